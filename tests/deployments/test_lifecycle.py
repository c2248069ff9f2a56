"""Starting and stopping, and workers that freeze or overrun."""

import signal
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import httpx
import psutil
import pytest

from facetry.settings import Settings
from facetry.storage.stores import Stores
from tests.deployments import calls
from tests.deployments.deployment import FACETRY, environment
from tests.deployments.processes import is_running, send, until


def all_end(processes):
    until(lambda: not any(map(is_running, processes)), "every process to end", seconds=30)


def test_sigterm_answers_long_polls_hands_jobs_back_and_leaves_no_process(deploy, tmp_path):
    service, gate = deploy(plugins=True, shutdown_seconds=1, lease_seconds=600), tmp_path / "gate"
    job = calls.submit(service.http, calls.upload(service.http), gate=str(gate))
    calls.runner_of(service.http, job)
    family = service.api.family()
    with ThreadPoolExecutor(1) as threads:
        poll = threads.submit(calls.read_job, service.http, job, 60)
        with pytest.raises(TimeoutError):
            poll.result(timeout=1)
        assert service.api.stop() == 0
        assert poll.result()["status"] == "running"
    all_end(family)

    service.api.start()
    service.wait_for("/health")
    runner = calls.runner_of(service.http, job, attempt=2)
    assert "facetry_jobs_crashed_total 1" not in service.http.get("/metrics").text

    family = service.api.family()
    service.api.process.kill()
    all_end([runner, *family])


def test_serve_restarts_parts_that_die_and_their_runners_die_with_them(deploy):
    service = deploy(plugins=True, lease_seconds=600)
    corpus = calls.upload(service.http)
    stuck = calls.runner_of(service.http, calls.submit(service.http, corpus, fault="spin"))
    serve, *family = service.api.family()
    parts = serve.children()
    assert len(parts) == 2
    send(signal.SIGKILL, parts)
    assert stuck in family
    all_end(family)
    service.wait_for("/health")
    calls.succeeded(service.http, calls.submit(service.http, corpus))


def test_an_embedded_service_names_its_url_and_goes_with_its_parent(tmp_path):
    script = (
        "import os, subprocess, sys; options = '--port 0 --temporary --parent'.split();"
        "subprocess.run([*sys.argv[1:], 'serve', *options, str(os.getpid())])"
    )
    variables = environment({}) | {"TMPDIR": str(tmp_path)}
    command = [sys.executable, "-c", script, *FACETRY]
    with subprocess.Popen(command, env=variables, stdout=subprocess.PIPE, text=True) as parent:
        try:
            url = parent.stdout.readline().split()[-1]
            assert httpx.get(f"{url}/v1/corpora", timeout=120, trust_env=False).status_code == 200
            assert list(tmp_path.glob("facetry-*/records.sqlite"))
            family = psutil.Process(parent.pid).children(recursive=True)
        finally:
            parent.kill()
    all_end(family)
    assert list(tmp_path.iterdir()) == []


def test_a_frozen_worker_is_fenced_out(deploy, servers, tmp_path):
    service, gate = deploy(servers, plugins=True, lease_seconds=3), tmp_path / "gate"
    corpus = calls.upload(service.http)
    job = calls.submit(service.http, corpus, gate=str(gate))
    runner, frozen = calls.runner_of(service.http, job), service.workers[0].family()
    send(signal.SIGSTOP, frozen)
    service.add_worker()
    gate.touch()
    won = calls.succeeded(service.http, job)

    # Only the runner wakes, so nothing but the fence stands between its result and the database.
    runner.send_signal(signal.SIGCONT)
    until(lambda: "fenced_out" in service.workers[0].log.read_text(), "its late finish")
    assert (won["attempts"], calls.read_job(service.http, job)) == (2, won)
    listed = service.http.get(f"/v1/corpora/{corpus}/organizations").json()["items"]
    assert [organization["id"] for organization in listed] == won["result"]["organizations"]


def test_a_job_waits_for_a_worker_and_fails_at_its_deadline(deploy, servers):
    service = deploy(servers, n_workers=0, job_deadline_seconds=0.01)
    assert calls.problem(service.http.get("/ready")) == (503, "no_worker")
    accepted = service.http.post("/v1/corpora", json={"documents": calls.reviews()}).json()
    service.add_worker()
    error = calls.ended(service.http, accepted["job"])["error"]
    assert error["code"] == "deadline_exceeded"
    assert "FACETRY_JOB_DEADLINE_SECONDS" in error["detail"]
    assert service.http.get(f"/v1/corpora/{accepted['id']}").json()["error"] == error


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ({"threads": "many"}, "FACETRY_THREADS"),
        ({"first_key": "short"}, "FACETRY_FIRST_KEY"),
        ({"broker_url": "amqp://localhost"}, "FACETRY_BROKER_URL"),
        ({}, "newer release"),
    ],
)
def test_what_cannot_start_says_why_in_a_line(tmp_path, settings, complaint):
    Stores(Settings(data=tmp_path)).database.close()
    if not settings:
        with closing(sqlite3.connect(tmp_path / "records.sqlite")) as records, records:
            records.execute("UPDATE alembic_version SET version_num = '9999'")
    variables = environment({"data": tmp_path, **settings})
    command = [*FACETRY, "serve", "--port", "0"]
    done = subprocess.run(command, env=variables, capture_output=True, text=True, timeout=120)
    assert done.returncode == 1
    (line,) = done.stderr.splitlines()
    assert complaint in line
