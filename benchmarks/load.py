"""Many polling clients on busy workers, and what a second worker is worth."""

import http.client
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import psutil

from benchmarks.harness import Bench, Table
from benchmarks.tasks import TASKS
from tests.deployments import calls
from tests.deployments.deployment import Deployment
from tests.deployments.processes import until
from tests.deployments.servers import Servers

_TASK = "newsgroups"


def run(bench: Bench, n_jobs: int = 40, n_clients: int = 200) -> list[Table]:
    documents = [{"text": row["text"]} for row in TASKS[_TASK].rows(bench.folder)]
    with (
        tempfile.TemporaryDirectory() as folder,
        Servers() as servers,
        Deployment(folder, servers, n_workers=0, threads=1, log_level="info") as deployment,
    ):
        _add_pinned_worker(deployment)
        corpus = calls.upload(deployment.http, documents)
        alone = _time_batch(deployment, corpus, n_jobs)
        _add_pinned_worker(deployment)
        together = _time_batch(deployment, corpus, n_jobs)
        polling = _poll(deployment, _submit(deployment, corpus, n_jobs), n_clients)
    note = (
        f"{n_jobs} `speclustering` jobs on {_TASK}, over Redis, PostgreSQL and S3. Each worker is "
        "pinned to one core, and the API and the three servers share those cores."
    )
    rows = [[1, alone, None], [2, together, f"{alone / together:.2f}×"]]
    return [
        Table("One worker against two", ["workers", "seconds", "speed-up"], rows, note),
        polling,
    ]


def _add_pinned_worker(deployment: Deployment) -> None:
    core = psutil.Process().cpu_affinity()[len(deployment.workers)]
    worker = deployment.add_worker()
    psutil.Process(worker.process.pid).cpu_affinity([core])  # Its runners inherit this.
    warm = f"facetry_workers {len(deployment.workers)}.0"
    until(lambda: warm in deployment.http.get("/metrics").text, "a warm worker")


def _submit(deployment: Deployment, corpus: str, n_jobs: int) -> list[str]:
    request = {"corpus": corpus, "algorithm": "speclustering", "params": {"n_clusters": 20}}
    posted = (deployment.http.post("/v1/jobs", json=request | {"seed": n}) for n in range(n_jobs))
    return [calls.accepted(response)["id"] for response in posted]


def _time_batch(deployment: Deployment, corpus: str, n_jobs: int) -> float:
    """A first, untimed job for each worker brings the corpus into its cache."""
    for count in (len(deployment.workers), n_jobs):
        start = time.perf_counter()
        for job in _submit(deployment, corpus, count):
            calls.succeeded(deployment.http, job)
    return time.perf_counter() - start


def _poll(deployment: Deployment, jobs: list[str], n_clients: int) -> Table:
    done, headers = threading.Event(), {"Authorization": f"Bearer {deployment.key}"}

    def client(number: int) -> list[tuple[bool, Any, float]]:
        """Half hold long polls on the last job. The others ask about a job once a second."""
        waits, answers = number % 2 == 0, []
        path = f"/v1/jobs/{jobs[-1]}?wait=10" if waits else f"/v1/jobs/{jobs[number % len(jobs)]}"
        connection = http.client.HTTPConnection("127.0.0.1", deployment.port, timeout=60)
        pause = number / n_clients
        while not done.wait(pause):
            start, pause = time.perf_counter(), 0.1 if waits else 1.0
            try:
                connection.request("GET", path, headers=headers)
                response = connection.getresponse()
                response.read()
                answers.append((waits, response.status, time.perf_counter() - start))
            except (OSError, http.client.HTTPException) as error:
                connection.close()
                answers.append((waits, error, time.perf_counter() - start))
        connection.close()
        return answers

    with ThreadPoolExecutor(n_clients) as threads:
        results = threads.map(client, range(n_clients))
        try:
            for job in jobs:
                calls.succeeded(deployment.http, job)
        finally:
            done.set()
        answers = [answer for result in results for answer in result]
    errors = sum(status != 200 for _, status, _ in answers)
    milliseconds = [1000 * seconds for waits, _, seconds in answers if not waits]
    row = [n_clients, len(answers), errors, *np.percentile(milliseconds, [50, 99]).tolist()]
    columns = ["clients", "requests", "errors", "median ms", "99th percentile ms"]
    note = (
        "While both workers run that batch again. Half of the clients hold long polls. The others "
        "read a job once a second, and the times are theirs."
    )
    return Table("Polling clients", columns, [row], note)
