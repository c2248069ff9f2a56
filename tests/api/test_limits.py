import json

import pytest

from tests.api.helpers import Api, problem, reviews
from tests.deployments.deployment import Deployment

LIMITS = {
    "max_upload_bytes": 50_000,
    "max_json_bytes": 20_000,
    "max_documents": 50,
    "max_document_bytes": 1_000,
    "max_feedback_items": 3,
    "max_assign_documents": 3,
    "max_clusters": 5,
}


@pytest.fixture(scope="module")
def tight(tmp_path_factory):
    with Deployment(tmp_path_factory.mktemp("tight"), **LIMITS) as service:
        yield Api(service.http)


@pytest.fixture(scope="module")
def small(tight):
    return tight.upload(reviews(40), organization="topic")


def test_a_json_body_has_a_lower_limit_than_a_file(tight, small):
    body = json.dumps({"documents": [{"text": "word " * 150}] * 30}).encode()
    typed = {"headers": {"Content-Type": "application/json"}}
    for content in (body, iter([body])):
        assert "20,000" in problem(tight.http.post("/v1/corpora", content=content, **typed), 413)
    problem(tight.http.post("/v1/jobs", content=body, **typed), 413)
    assert tight.http.post("/v1/corpora?filename=a.json", content=body).status_code == 202
    too_large = {"file": ("a.txt", b"word\n" * 11_000)}
    assert "50,000" in problem(tight.http.post("/v1/corpora", files=too_large), 413)


@pytest.mark.parametrize("path", ["/v1/corpora", "/v1/jobs"])
@pytest.mark.parametrize("depth", [40, 5_000])
def test_deep_nesting_is_refused(tight, path, depth):
    body = '{"documents": [{"text": "a", "x": ' + "[" * depth + "]" * depth + "}]}"
    response = tight.http.post(path, content=body, headers={"Content-Type": "application/json"})
    assert response.json()["code"] in ("nested_too_deep", "malformed_json")
    assert response.is_client_error


def test_appends_count_towards_the_limit_on_documents(tight, small):
    job = tight.start(f"/v1/corpora/{small['id']}/documents", {"documents": reviews(51)[40:]})
    assert job["error"]["code"] == "too_many_documents"
    assert tight.get(f"/v1/corpora/{small['id']}")["n_documents"] == 40


def test_long_lists_and_long_documents_are_refused(tight, small):
    own = f"/v1/organizations/{small['organizations'][0]['id']}"
    items = [{"type": "rename", "cluster": "k1", "name": "a"}] * 4
    problem(tight.http.post(f"{own}/feedback", json={"feedback": items}), 422, "too_many_items")
    problem(tight.http.post(f"{own}/assign", json={"documents": ["a"] * 4}), 422, "too_many_items")
    problem(tight.http.post(f"{own}/assign", json={"documents": ["word " * 300]}), 413)


def test_too_many_clusters_are_refused_wherever_they_come_from(tight, small):
    request = {"corpus": small["id"], "algorithm": "speclustering", "params": {"n_clusters": 6}}
    problem(tight.http.post("/v1/jobs", json=request), 422, "invalid_params")
    labels = {"name": "x", "assignments": {row["id"]: row["id"] for row in reviews(6)}}
    response = tight.http.post(f"/v1/corpora/{small['id']}/organizations", json=labels)
    problem(response, 422, "too_many_clusters")
