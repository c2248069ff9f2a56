"""The service against its own OpenAPI document."""

import re

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from tests.api.helpers import problem, reviews

CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_headers_conformance,
    checks.response_schema_conformance,
]
FUZZING = settings(
    max_examples=8,
    derandomize=True,
    database=None,
    deadline=None,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)


@pytest.fixture(scope="module")
def document(embedded):
    return embedded.get("/openapi.json")


@pytest.fixture(scope="module")
def schema(document):
    return schemathesis.openapi.from_dict(document)


def operations(schema):
    """Those that delete come last, so that the others find their records."""
    found = [result.ok() for result in schema.get_all_operations()]
    return sorted(found, key=lambda each: (each.method == "delete", -len(each.path)))


def real_ids(api):
    corpus = api.upload(reviews(30), organization=["topic", "tone"])
    inputs = [each["id"] for each in corpus["organizations"]]
    return {
        "corpus": corpus["id"],
        "job": corpus["job"],
        "document": "r001",
        "organization": api.organize(corpus, "consensus", organizations=inputs)["id"],
        "other": inputs[0],
    }


def test_the_document_is_valid_and_has_each_plugins_params(document, schema):
    schema.validate()
    assert document["openapi"].startswith("3.1")
    assert "n_dimensions" in document["components"]["schemas"]["Params.dimensions"]["properties"]


def test_generated_requests_get_documented_answers(api, service, schema):
    ids, answered = real_ids(api), set()
    headers = {"Authorization": f"Bearer {service.key}"} if service.key else {}
    service.wait_for("/ready")

    @FUZZING
    @given(data=st.data())
    def fuzz(operation, mode, data):
        case = data.draw(operation.as_strategy(generation_mode=mode))
        if mode is GenerationMode.POSITIVE:
            case.path_parameters = {name: ids[name] for name in case.path_parameters or ()}
        if isinstance(case.body, dict) and "algorithm" in case.body:
            case.body |= {"corpus": ids["corpus"], "algorithm": "speclustering"}
        if "finished_after" in (case.query or ()):
            case.query.pop("wait", None)
        response = case.call(base_url=service.url, headers=headers)
        case.validate_response(response, checks=CHECKS)
        if response.status_code < 300:
            answered.add(operation.label)

    for operation in operations(schema):
        for mode in (GenerationMode.POSITIVE, GenerationMode.NEGATIVE):
            if mode is GenerationMode.POSITIVE or operation.query or operation.body:
                fuzz(operation, mode)
    assert {each.label for each in operations(schema) if each.method == "get"} <= answered


def test_real_answers_fit_the_document(embedded, schema):
    """Generated bodies seldom get past the checks, so the calls that create are made by hand."""
    ids = real_ids(embedded)
    rename = {"type": "rename", "cluster": "k1", "name": "a"}
    for path, body in {
        "/v1/corpora": {"documents": reviews(3)},
        "/v1/previews": {"documents": reviews(3)},
        "/v1/corpora/{corpus}/documents": {"documents": reviews(33)[30:]},
        "/v1/corpora/{corpus}/organizations": {"field": "tag"},
        "/v1/jobs": {"corpus": ids["corpus"], "algorithm": "dimensions"},
        "/v1/organizations/{organization}/feedback": {"feedback": [rename]},
        "/v1/organizations/{organization}/assign": {"documents": ["a late flight", ""]},
        "/v1/organizations/{organization}/extend": {},
    }.items():
        response = embedded.http.post(path.format(**ids), json=body, params={"wait": 60})
        assert response.is_success, response.text
        schema[path]["POST"].validate_response(response)


def test_errors_outside_any_route_are_problems_too(embedded):
    assert "/v1/nothing" in problem(embedded.http.get("/v1/nothing"), 404, "not_found")
    wrong = embedded.http.put("/v1/corpora")
    problem(wrong, 405, "method_not_allowed")
    assert "POST" in wrong.headers["Allow"]
    broken = embedded.http.post("/v1/jobs", content=b'{"corpus":\n oops}')
    assert "line 2" in problem(broken, 400, "malformed_json")
    problem(embedded.http.post("/v1/jobs", json=[]), 422, "invalid_request")


def test_the_reference_page_lists_every_route_and_needs_nothing_from_outside(embedded, document):
    page = embedded.http.get("/docs")
    assert page.headers["Content-Security-Policy"].startswith("default-src 'none'")
    assert all(f"<code>{path}</code>" in page.text for path in document["paths"])
    assert "<script" not in page.text
    for link in set(re.findall(r'(?:href|src)="([^"]*)"', page.text)) - {"data:,"}:
        if link.startswith("#"):
            assert f'id="{link[1:]}"' in page.text
        else:
            assert link.startswith("/")
            assert embedded.http.get(link).status_code == 200
