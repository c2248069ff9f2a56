"""How jobs start, wait and stop, on both deployments."""

import signal
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.deployments import calls
from tests.deployments.processes import is_running, until


@pytest.fixture(scope="module")
def corpus(service):
    return calls.upload(service.http)


@pytest.fixture
def gate(tmp_path):
    """A job that is given this path goes on once it exists."""
    yield tmp_path / "gate"
    (tmp_path / "gate").touch()


def organizations_of(http, corpus, job):
    listed = calls.accepted(http.get(f"/v1/corpora/{corpus}/organizations"))["items"]
    return [organization for organization in listed if organization["job"] == job]


def test_cancel_kills_a_job_that_is_stuck_in_compiled_code(service, corpus):
    http = service.http
    job = calls.submit(http, corpus, fault="spin")
    runner, behind = calls.runner_of(http, job), calls.submit(http, corpus)
    for cancelled in (behind, job):
        assert calls.accepted(http.post(f"/v1/jobs/{cancelled}/cancel"))["status"] == "cancelled"
    until(lambda: not is_running(runner), "the runner to die", seconds=20)
    calls.succeeded(http, calls.submit(http, corpus))
    assert calls.read_job(http, behind)["attempts"] == 0
    assert organizations_of(http, corpus, job) == []


def test_a_killed_runner_costs_one_attempt(service, corpus, gate):
    job = calls.submit(service.http, corpus, gate=str(gate))
    calls.runner_of(service.http, job).send_signal(signal.SIGKILL)
    gate.touch()
    assert calls.succeeded(service.http, job)["attempts"] == 2
    assert len(organizations_of(service.http, corpus, job)) == 1


def test_a_plugin_that_raises_fails_only_its_own_job(service, corpus):
    bad, good = (calls.submit(service.http, corpus, fault=fault) for fault in ("raise", "none"))
    failed = calls.ended(service.http, bad)
    assert (failed["status"], failed["attempts"]) == ("failed", 1)
    calls.succeeded(service.http, good)


def test_small_work_passes_a_long_job(service, corpus, gate):
    long = calls.submit(service.http, corpus, gate=str(gate))
    calls.runner_of(service.http, long)
    calls.upload(service.http)
    assert calls.read_job(service.http, long)["status"] == "running"


def test_a_long_job_gives_way_to_small_work(embedded_service, gate):
    http = embedded_service.http
    long = calls.runner_of(http, calls.submit(http, calls.upload(http), gate=str(gate)))
    for _ in range(2):
        calls.upload(http)
        assert long.nice() > psutil.Process().nice()
    others = {runner.nice() for runner in embedded_service.api.runners() if runner != long}
    assert psutil.Process().nice() in others


def test_appends_sent_at_once_all_arrive_and_a_later_job_sees_them(service):
    http, corpus = service.http, calls.upload(service.http)

    def append(number):
        body = {"documents": calls.reviews(5, start=40 + 5 * number)}
        return calls.accepted(http.post(f"/v1/corpora/{corpus}/documents", json=body))

    with ThreadPoolExecutor(6) as threads:
        list(threads.map(append, range(6)))
    assert calls.succeeded(http, calls.submit(http, corpus))["revision"] == 7
    assert calls.accepted(http.get(f"/v1/corpora/{corpus}"))["n_documents"] == 70


def test_a_large_corpus_fans_out_over_workers_that_share_no_disk(scaled_service):
    corpus = calls.upload(
        scaled_service.http, [{"text": row["text"]} for row in calls.reviews(400)] * 2
    )
    started = [e["kind"] for e in scaled_service.events("attempt_started") if e["corpus"] == corpus]
    assert started[0] == started[-1] == "index"
    assert started.count("index_shards") > 1
    listed = calls.accepted(scaled_service.http.get("/v1/jobs", params={"corpus": corpus}))["items"]
    assert [(job["kind"], job["attempts"]) for job in listed] == [("index", 1)]


def test_one_ending_answers_every_long_poll_and_the_feed(service, corpus, gate):
    http, cursor = service.http, "0"
    while (page := http.get("/v1/jobs", params={"finished_after": cursor}).json())["items"]:
        cursor = page["next"]
    job = calls.submit(http, corpus, gate=str(gate))
    calls.runner_of(http, job)
    with ThreadPoolExecutor(41) as threads:
        polls = [threads.submit(calls.read_job, http, job, 60) for _ in range(40)]
        options = {"finished_after": cursor, "corpus": corpus, "status": "succeeded", "wait": 60}
        feed = threads.submit(http.get, "/v1/jobs", params=options)
        assert http.get("/v1/corpora").status_code == 200
        assert not any(waiting.done() for waiting in [*polls, feed])
        gate.touch()
    assert {poll.result()["status"] for poll in polls} == {"succeeded"}
    assert feed.result().json()["items"]


def test_deleting_a_corpus_stops_its_jobs_and_frees_its_files(service, gate):
    def traces():
        return [name for name, content in service.stored_files().items() if b"quokka" in content]

    documents = [{"text": f"quokka sighting on island {name}"} for name in ("north", "south")]
    corpus = calls.upload(service.http, documents)
    job = calls.submit(service.http, corpus, gate=str(gate))
    calls.runner_of(service.http, job)
    assert traces()
    assert service.http.delete(f"/v1/corpora/{corpus}").status_code == 204
    assert calls.read_job(service.http, job)["status"] == "cancelled"
    until(lambda: not traces(), "the files to go", seconds=30)


def test_metrics_count_the_queue_and_what_has_ended(service, corpus, gate):
    def sample(name, **labels):
        families = text_string_to_metric_families(service.http.get("/metrics").text)
        samples = [sample for family in families for sample in family.samples]
        return sum(
            s.value for s in samples if s.name == name and labels.items() <= s.labels.items()
        )

    totals = [
        ("facetry_jobs_finished_total", {"kind": "algorithm"}, 2),
        ("facetry_jobs_failed_total", {}, 1),
        ("facetry_job_wait_seconds_count", {"queue": "batch"}, 2),
        ("facetry_job_duration_seconds_bucket", {"kind": "algorithm", "le": "+Inf"}, 2),
        ("facetry_request_seconds_count", {"route": "/v1/jobs", "method": "POST"}, 2),
    ]
    calls.succeeded(service.http, calls.submit(service.http, corpus))
    expected = [sample(name, **labels) + rise for name, labels, rise in totals]
    calls.runner_of(service.http, calls.submit(service.http, corpus, gate=str(gate)))
    last = calls.submit(service.http, corpus, fault="raise")
    assert sample("facetry_queue_depth", queue="batch") == 1
    assert sample("facetry_jobs_running", queue="batch") == 1
    gate.touch()
    calls.ended(service.http, last)
    assert [sample(name, **labels) for name, labels, _ in totals] == expected
