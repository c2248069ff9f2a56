import secrets

import pytest

from tests.api.helpers import WAIT, cluster_named, problem, reviews


def test_algorithms_come_with_the_schema_of_their_params(embedded):
    algorithms = {each["name"]: each for each in embedded.all("/v1/algorithms", limit=2)}
    assert {"dimensions", "speclustering", "consensus"} <= algorithms.keys()
    assert algorithms["dimensions"]["description"]
    assert algorithms["consensus"]["params"]["required"] == ["organizations"]
    seeds = algorithms["speclustering"]["params"]["properties"]["seeds"]
    assert {"name", "text"} <= seeds["items"]["properties"].keys()


def test_a_job_waits_for_its_corpus_and_shows_its_defaults(api):
    corpus = api.http.post("/v1/corpora", json={"documents": reviews(120)}).json()
    request = {"corpus": corpus["id"], "algorithm": "dimensions", "params": {"n_dimensions": 2}}
    job = api.finish("/v1/jobs", request)
    assert (job["seed"], job["revision"], job["attempts"]) == (0, 1, 1)
    assert (job["params"]["n_clusters"], job["params"]["preset"]) == ("auto", "default")
    assert job["created_at"] <= job["started_at"] <= job["finished_at"]
    assert job["progress"]["fraction"] == 1
    listed = api.all(f"/v1/corpora/{corpus['id']}/organizations", limit=1)
    assert [each["id"] for each in listed] == job["result"]["organizations"]
    assert {(each["origin"], each["job"]) for each in listed} == {("dimensions", job["id"])}


def test_the_order_of_rows_does_not_matter(api, clustered):
    backwards = api.organize(api.upload(reviews()[::-1]), "speclustering", n_clusters=4)
    assert api.rows(backwards)[::-1] == api.rows(clustered)


@pytest.mark.parametrize(
    ("change", "code", "named"),
    [
        ({"algorithm": "magic"}, "unknown_algorithm", "speclustering"),
        ({"corpus": "c0"}, "unknown_corpus", "c0"),
        ({"params": {"n_cluster": 3}}, "invalid_params", "params.n_cluster"),
        ({"params": {"n_clusters": 2.7}}, "invalid_params", "params.n_clusters"),
        ({"params": {"n_clusters": 1001}}, "invalid_params", "1000"),
        ({"params": {"unlike": ["o0"]}}, "unknown_organization", "params.unlike[0]"),
        ({"seed": -1}, "invalid_request", "seed"),
        ({"seeed": 1}, "invalid_request", "seeed"),
        ({"within": {"field": "topic"}}, "invalid_request", "values"),
        ({"within": {"field": "colour", "values": ["red"]}}, "unknown_field", "colour"),
    ],
)
def test_a_bad_request_names_its_fault(api, corpus, change, code, named):
    request = {"corpus": corpus["id"], "algorithm": "dimensions"} | change
    assert named in problem(api.http.post("/v1/jobs", json=request), 422, code)


def test_an_input_from_another_corpus_is_refused(api, topic):
    other = api.upload(reviews(10), organization="tone")
    params = {"organizations": [other["organizations"][0]["id"], topic["id"]]}
    request = {"corpus": other["id"], "algorithm": "consensus", "params": params}
    assert "organizations[1]" in problem(api.http.post("/v1/jobs", json=request), 422)


def test_a_fault_found_by_the_work_fails_the_job_and_stores_nothing(embedded):
    corpus = embedded.upload(reviews(5))
    request = {"corpus": corpus["id"], "algorithm": "speclustering", "params": {"n_clusters": 6}}
    job = embedded.start("/v1/jobs", request)
    assert (job["status"], job["result"]) == ("failed", None)
    assert job["error"]["code"] == "too_many_clusters"
    assert embedded.all(f"/v1/corpora/{corpus['id']}/organizations") == []


def test_within_limits_a_job_to_a_cluster_or_a_value(api, corpus, topic):
    novels = {row["id"] for row in reviews() if row["topic"] == "novel"}
    for within in (
        {"organization": topic["id"], "clusters": [cluster_named(topic, "novel")]},
        {"field": " Topic", "values": ["novel"]},
    ):
        rows = api.rows(api.organize(corpus, "speclustering", within, n_clusters=2))
        assert {row["id"] for row in rows if row["cluster"]} == novels
        assert {row["reason"] for row in rows if not row["cluster"]} == {"out_of_scope"}


def test_cancel_ends_a_job_and_leaves_an_ended_one(api, corpus, tmp_path):
    job = api.block(corpus, tmp_path / "gate")
    assert api.get(f"/v1/jobs/{job['id']}", wait=0.05)["status"] in ("queued", "running")
    assert api.http.post(f"/v1/jobs/{job['id']}/cancel").json()["status"] == "cancelled"
    assert api.http.post(f"/v1/jobs/{corpus['job']}/cancel").json()["status"] == "succeeded"
    cancelled = api.all("/v1/jobs", status="cancelled", corpus=corpus["id"])
    assert [each["id"] for each in cancelled] == [job["id"]]
    problem(api.http.post("/v1/jobs/j0/cancel"), 404, "unknown_job")


def test_the_feed_gives_each_ending_once(api):
    corpus = api.upload(reviews(10))
    feed = api.get("/v1/jobs", finished_after=0, corpus=corpus["id"])
    assert [job["id"] for job in feed["items"]] == [corpus["job"]]
    assert api.get("/v1/jobs", finished_after=feed["next"], corpus=corpus["id"], wait=0.05) == {
        "items": [],
        "next": feed["next"],
    }
    path = f"/v1/corpora/{corpus['id']}/documents"
    job = api.http.post(path, json={"documents": reviews(12)[10:]}).json()
    feed = api.get("/v1/jobs", finished_after=feed["next"], corpus=corpus["id"], **WAIT)
    assert [each["id"] for each in feed["items"]] == [job["id"]]


def test_every_creating_call_can_be_repeated_under_its_key(api):
    def twice(path, body):
        keyed = {"json": body, "params": WAIT, "headers": {"Idempotency-Key": secrets.token_hex()}}
        first, second = api.http.post(path, **keyed), api.http.post(path, **keyed)
        assert first.is_success, first.text
        assert (second.status_code, second.json()) == (first.status_code, first.json())
        assert second.headers["Location"] == first.headers["Location"]
        problem(api.http.post(path, **keyed | {"json": body | {"a": 1}}), 422)
        return first.json()

    corpus = twice("/v1/corpora", {"documents": reviews(20)})
    base = f"/v1/corpora/{corpus['id']}"
    organization = twice(f"{base}/organizations", {"field": "tone"})
    twice(f"{base}/documents", {"documents": reviews(22)[20:]})
    twice("/v1/jobs", {"corpus": corpus["id"], "algorithm": "speclustering"})
    own = f"/v1/organizations/{organization['id']}"
    twice(f"{own}/feedback", {"feedback": [{"type": "rename", "cluster": "k1", "name": "glad"}]})
    twice(f"{own}/extend", {})
    assert len(api.all("/v1/jobs", corpus=corpus["id"], limit=2)) == 6
