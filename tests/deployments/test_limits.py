"""One service with tight limits, and clients and jobs that go past them."""

import http.client
import json
import resource
import socket
import sys
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, closing, contextmanager

import pytest

from tests.deployments import calls
from tests.deployments.deployment import Deployment
from tests.deployments.processes import until

ROWS = b"text\n" + b"one more line about a hotel\n" * 5000


@pytest.fixture(scope="module")
def tight(tmp_path_factory):
    limits = {
        "max_queued_jobs": 2,
        "max_long_polls": 2,
        "max_uploads": 3,
        "max_upload_bytes": "8MiB",
    }
    more = {"job_memory_bytes": "700MiB", "client_timeout_seconds": 3, "log_level": "info"}
    with Deployment(tmp_path_factory.mktemp("tight"), plugins=True, **limits, **more) as service:
        yield service


@pytest.fixture(scope="module")
def corpus(tight):
    return calls.upload(tight.http)


@contextmanager
def unfinished_upload(service, framing, sent):
    with closing(http.client.HTTPConnection("127.0.0.1", service.port, timeout=60)) as connection:
        connection.putrequest("POST", "/v1/corpora?filename=a.csv")
        connection.putheader(*framing)
        connection.endheaders(sent)
        yield connection


def answer_to(connection):
    response = connection.getresponse()
    return response.status, json.load(response)["code"]


def stored(service):
    folders = {path.name for path in (service.data / "objects").iterdir()}
    return folders, service.http.get("/v1/corpora").json()


@pytest.mark.parametrize(
    ("framing", "sent"),
    [
        (("Content-Length", 2 * len(ROWS)), ROWS),
        (("Transfer-Encoding", "chunked"), b"%x\r\n%s\r\n" % (len(ROWS), ROWS)),
    ],
    ids=["length", "chunked"],
)
def test_an_aborted_upload_is_refused_and_leaves_nothing(tight, corpus, framing, sent):
    folders, corpora = stored(tight)
    with unfinished_upload(tight, framing, sent) as connection:
        connection.sock.shutdown(socket.SHUT_WR)
        assert answer_to(connection) == (400, "incomplete_body")
    assert stored(tight)[0] <= folders
    assert stored(tight)[1] == corpora


def test_an_answer_says_when_its_connection_cannot_be_used_again(tight):
    for content in (ROWS * 10, iter([ROWS] * 10)):
        refused = tight.http.post("/v1/corpora/none/documents?filename=a.csv", content=content)
        assert (refused.status_code, refused.headers["Connection"]) == (404, "close")
    for content in (b"{}", iter([b"{}"])):
        assert tight.http.post("/v1/jobs", content=content).headers["Connection"] == "keep-alive"


def test_an_oversized_upload_is_refused_before_it_is_sent(tight):
    with unfinished_upload(tight, ("Content-Length", 9 << 20), b"") as connection:
        assert answer_to(connection)[0] == 413


def test_what_the_web_server_refuses_is_a_problem_too(tight):
    long = "x" * 9000
    assert calls.problem(tight.http.get(f"/v1/jobs/{long}")) == (413, "url_too_long")
    assert calls.problem(tight.http.get("/", headers={"A": long})) == (413, "headers_too_large")


def test_stalled_uploads_are_capped_block_nobody_and_time_out(tight, corpus):
    with ExitStack() as stack:
        framing = ("Content-Length", len(ROWS))
        stalled = [
            stack.enter_context(unfinished_upload(tight, framing, b"text")) for _ in range(4)
        ]
        assert tight.http.get(f"/v1/corpora/{corpus}").status_code == 200
        answers = sorted(map(answer_to, stalled))
    assert answers == [*[(408, "request_timeout")] * 3, (429, "too_many_uploads")]
    assert tight.http.post("/v1/previews?filename=a.csv", content=ROWS).status_code == 200


def test_too_many_jobs_or_long_polls_get_a_429(tight, corpus, tmp_path):
    gate = tmp_path / "gate"
    running = calls.submit(tight.http, corpus, gate=str(gate))
    calls.runner_of(tight.http, running)
    queued = [calls.submit(tight.http, corpus) for _ in range(2)]
    refused = tight.http.post("/v1/jobs", json={"corpus": corpus, "algorithm": "misbehaving"})
    with ThreadPoolExecutor(3) as threads:
        polls = [threads.submit(tight.http.get, f"/v1/jobs/{running}?wait=60") for _ in range(3)]
        first = next(as_completed(polls)).result()
        gate.touch()
    assert calls.problem(refused) == (429, "too_many_jobs")
    assert calls.problem(first) == (429, "too_many_waits")
    assert int(refused.headers["Retry-After"]) > 0
    assert sorted(poll.result().status_code for poll in polls) == [200, 200, 429]
    calls.succeeded(tight.http, queued[-1])


def test_a_job_over_its_memory_cap_fails_alone_with_advice(tight, corpus):
    hog, modest = (calls.submit(tight.http, corpus, fault=fault) for fault in ("hog", "none"))
    error = calls.ended(tight.http, hog)["error"]
    assert error["code"] == "out_of_memory"
    assert "700 MiB" in error["detail"] and "FACETRY_JOB_MEMORY_BYTES" in error["detail"]
    calls.succeeded(tight.http, modest)


def test_a_job_that_keeps_killing_its_process_fails_after_three_attempts(tight, corpus):
    failed = calls.ended(tight.http, calls.submit(tight.http, corpus, fault="exit"))
    assert (failed["error"]["code"], failed["attempts"]) == ("crashed", 3)
    calls.succeeded(tight.http, calls.submit(tight.http, corpus))


@contextmanager
def no_room(processes):
    """The kernel refuses these processes any file of more than a few megabytes."""
    for process in processes:
        process.rlimit(resource.RLIMIT_FSIZE, (5 << 20, resource.RLIM_INFINITY))
    yield
    for process in processes:
        process.rlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)


@pytest.mark.skipif(sys.platform != "linux", reason="sets a limit on another process")
def test_a_write_that_finds_no_room_is_an_error_and_earlier_data_stays_whole(tight, corpus):
    documents, before = tight.http.get(f"/v1/corpora/{corpus}/documents").json(), stored(tight)
    with no_room(tight.api.family()):
        refused = tight.http.post(
            f"/v1/corpora/{corpus}/documents?filename=a.csv", content=ROWS * 50
        )
    assert calls.problem(refused) == (507, "disk_full")
    assert stored(tight)[0] <= before[0]
    assert tight.http.get(f"/v1/corpora/{corpus}/documents").json() == documents
    calls.succeeded(tight.http, calls.submit(tight.http, corpus))


def test_logs_carry_request_and_job_ids_and_no_text(tight):
    documents = [{"id": f"numbat{number}", "text": "numbat " * number} for number in (1, 2, 3)]
    corpus = calls.upload(tight.http, documents, name="numbat")
    tight.http.get(f"/v1/corpora/{corpus}/documents?q=numbat")
    tight.http.get(f"/v1/corpora/{corpus}/documents/numbat1")
    request = {"corpus": corpus, "algorithm": "misbehaving", "params": {"fault": "raise"}}
    answer = tight.http.post("/v1/jobs", json=request, headers={"X-Request-Id": "trace-7"})
    job = calls.ended(tight.http, answer.json()["id"])["id"]
    until(lambda: any(line["job"] == job for line in tight.events("attempt_ended")), "the log")
    (submitted,) = (line for line in tight.events("request") if line["request"] == "trace-7")
    assert (submitted["created"], answer.headers["X-Request-Id"]) == (f"/v1/jobs/{job}", "trace-7")
    assert "KeyError" in str([line for line in tight.events("job_fault") if line["job"] == job])
    assert "numbat" not in tight.log_text()
