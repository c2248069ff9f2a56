"""Keys, workspaces, and what protects a service that has no key."""

import pytest

from facetry.errors import InvalidInput
from facetry.service.launch import listen
from tests.deployments import calls

DOCUMENTS = {"documents": [{"id": "new", "text": "a noisy flight"}]}


def every_request(corpus, organization, job):
    """A valid request for each route that names something. The destructive ones come last."""
    mine, theirs = f"/v1/corpora/{corpus}", f"/v1/organizations/{organization}"
    rename = {"feedback": [{"type": "rename", "cluster": "k1", "name": "first"}]}
    views = [
        "",
        "/assignments",
        "/review",
        "/map",
        "/report",
        "/mapping",
        f"/compare/{organization}",
    ]
    return [
        *[
            ("GET", mine + end, None)
            for end in ("", "/documents", "/documents/r001", "/organizations")
        ],
        *[("GET", theirs + end, None) for end in views],
        ("GET", f"/v1/jobs/{job}", None),
        ("POST", f"/v1/jobs/{job}/cancel", None),
        ("POST", f"{mine}/organizations", {"name": "tones", "field": "tone"}),
        ("POST", f"{mine}/documents", DOCUMENTS),
        ("POST", f"{theirs}/assign", DOCUMENTS),
        ("POST", f"{theirs}/feedback", rename),
        ("POST", f"{theirs}/extend", {}),
        ("PATCH", theirs, {"name": "renamed"}),
        ("DELETE", f"{mine}/documents/r001", None),
        ("DELETE", theirs, None),
        ("DELETE", mine, None),
    ]


def holdings(http):
    """A new corpus, a consensus on it, and the job that made that."""
    corpus = calls.upload(http, organization=["topic", "folder"])
    imported = [each["id"] for each in http.get(f"/v1/corpora/{corpus}").json()["organizations"]]
    job = calls.succeeded(http, calls.submit(http, corpus, "consensus", organizations=imported))
    return corpus, job["result"]["organizations"][0], job["id"]


@pytest.fixture(scope="module")
def stranger(scaled_service):
    with scaled_service.client(scaled_service.create_key("strangers")) as http:
        yield http


def test_the_requests_here_cover_every_route_that_names_something(embedded_service):
    paths = embedded_service.http.get("/openapi.json").json()["paths"]
    routes = {(method.upper(), path) for path in paths if "{" in path for method in paths[path]}
    tried = {
        (
            method,
            path.replace("r001", "{document}").replace("compare/{organization}", "compare/{other}"),
        )
        for method, path, _ in every_request("{corpus}", "{organization}", "{job}")
    }
    assert tried == {route for route in routes if route[0] != "PARAMETERS"}


def test_every_route_is_closed_to_another_workspace_and_open_to_its_owner(scaled_service, stranger):
    requests = every_request(*holdings(scaled_service.http))
    with scaled_service.client() as keyless:
        for method, path, body in requests:
            assert stranger.request(method, path, json=body).status_code == 404, (method, path)
            assert keyless.request(method, path, json=body).status_code == 401, (method, path)
    for method, path, body in requests:
        answer = scaled_service.http.request(method, path, json=body)
        assert answer.is_success, (method, path, answer.text)


def test_another_workspace_cannot_list_or_name_what_is_not_its_own(scaled_service, stranger):
    corpus, organization, job = holdings(scaled_service.http)
    own_corpus, own, _ = holdings(stranger)
    for path in ("corpora", "jobs", f"jobs?corpus={corpus}", "jobs?finished_after=0"):
        listing = stranger.get(f"/v1/{path}")
        assert listing.status_code == 200
        assert corpus not in listing.text and job not in listing.text
    sort = {"corpus": own_corpus, "algorithm": "speclustering"}
    for path, body in [
        ("/v1/jobs", sort | {"corpus": corpus}),
        ("/v1/jobs", sort | {"params": {"start_from": organization}}),
        ("/v1/jobs", sort | {"within": {"organization": organization, "clusters": ["k1"]}}),
        (f"/v1/organizations/{own}/extend", {"corpus": corpus}),
    ]:
        status, code = calls.problem(stranger.post(path, json=body))
        assert (status, code.partition("_")[0]) == (422, "unknown"), body
    assert stranger.get(f"/v1/organizations/{own}/compare/{organization}").status_code == 404
    filtered = stranger.get(f"/v1/corpora/{own_corpus}/documents?organization={organization}")
    assert calls.problem(filtered)[1] == "unknown_organization"


def test_workspaces_do_not_share_idempotency_keys(scaled_service, stranger):
    options = {"json": DOCUMENTS, "headers": {"Idempotency-Key": "the same"}}
    made = [http.post("/v1/corpora", **options) for http in (scaled_service.http, stranger)]
    assert calls.accepted(made[0])["id"] != calls.accepted(made[1])["id"]


def test_only_data_and_metrics_need_a_key(scaled_service):
    with scaled_service.client() as keyless, scaled_service.client("wrong") as wrong:
        for path in ("/v1/algorithms", "/v1/unknown", "/metrics"):
            assert calls.problem(keyless.get(path)) == (401, "missing_key")
            assert calls.problem(wrong.get(path)) == (401, "invalid_key")
        assert keyless.get("/v1/corpora").headers["WWW-Authenticate"] == "Bearer"
        for path in ("/", "/docs", "/openapi.json", "/health"):
            assert keyless.get(path, headers={"Host": "facetry.example"}).status_code == 200


def test_a_key_locks_a_running_service_and_revoking_it_does_not_unlock_it(deploy):
    service = deploy()
    corpus = calls.accepted(service.http.post("/v1/corpora", json=DOCUMENTS))["id"]
    secret = service.create_key("default")
    assert service.http.get("/v1/corpora").status_code == 401
    assert not any(secret.encode() in content for content in service.stored_files().values())
    with service.client(secret) as http:
        assert http.get(f"/v1/corpora/{corpus}").status_code == 200
        key, workspace, _, state = service.run("keys", "list").stdout.split()
        assert (workspace, state) == ("default", "active")
        assert service.run("keys", "revoke", key).returncode == 0
        assert http.get("/v1/corpora").status_code == 401
    assert service.http.get("/v1/corpora").status_code == 401


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:8000", "Origin": "http://localhost:8000"}, 200),
        ({"Host": "[::1]:8000"}, 200),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, 200),
        ({"Host": "rebound.example"}, 403),
        ({"Host": "localhost.example"}, 403),
        ({"Host": "127.0.0.1.example:8000", "Origin": "http://127.0.0.1.example:8000"}, 403),
        ({"Origin": "https://page.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "script"}, 403),
    ],
)
def test_without_a_key_a_foreign_page_is_refused(embedded_service, headers, status):
    for path in ("/", "/health", "/v1/corpora", "/metrics"):
        assert embedded_service.http.get(path, headers=headers).status_code == status


def test_without_a_key_it_listens_on_loopback_only():
    with pytest.raises(InvalidInput, match="facetry keys create"):
        listen("0.0.0.0", 0, has_key=False)
    listener, url = listen("localhost", 0, has_key=False)
    listener.close()
    assert url.startswith("http://127.0.0.1:")
