"""SIGKILL every part of a running service, at random, while jobs flow through it."""

import random
import signal
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import httpx

from benchmarks.harness import Bench, Table
from tests.deployments import calls
from tests.deployments.deployment import Deployment
from tests.deployments.processes import Program, send, until
from tests.deployments.servers import Servers

SETTINGS = {"plugins": True, "lease_seconds": 3, "threads": 1, "log_level": "info"}
_N_DOCUMENTS = 40
_IN_FLIGHT = 15
_EVERY_NTH_APPENDS = 20


@dataclass(frozen=True)
class Outcome:
    succeeded: int
    retried: int
    """Jobs that took more than one attempt."""
    failures: list[str]
    """Error codes. A job whose process is killed three times is meant to fail, as `crashed`."""
    lost: int
    doubled: int
    partial: int


class Storm:
    def __init__(self, deployment: Deployment, n_jobs: int, n_kills: int, seed: int = 0) -> None:
        self._deployment = deployment
        self._n_jobs, self._n_kills = n_jobs, n_kills
        self._chance = random.Random(seed)
        self._sorted, self._growing = calls.upload(deployment.http), calls.upload(deployment.http)
        self._accepted: list[str] = []
        self._ended: list[dict[str, Any]] = []
        self._partial = 0
        self._over = False
        self.kills: Counter[str] = Counter()

    def run(self) -> Outcome:
        with ThreadPoolExecutor(2) as threads:
            clients = [threads.submit(self._submit_all), threads.submit(self._follow_feed)]
            try:
                self._kill_all(lambda: any(c.done() and c.exception() for c in clients))
                with suppress(TimeoutError):
                    until(lambda: len(self._ended) >= self._n_jobs, "the last job")
            finally:
                self._over = True
            for client in clients:
                client.result()
        return self._audit()

    def _kill_all(self, broken: Callable[[], bool]) -> None:
        victims = self._victims()
        order: list[str] = []
        for number in range(self._n_kills):
            due = (number + self._chance.random()) * self._n_jobs / (self._n_kills + 1)
            until(lambda due=due: len(self._ended) >= due or broken(), "jobs to flow")
            order = order or self._chance.sample(list(victims), len(victims))
            victim = order.pop()
            victims[victim]()
            self.kills[victim] += 1

    def _victims(self) -> dict[str, Callable[[], None]]:
        deployment, pick = self._deployment, self._chance.choice
        hosts = deployment.workers or [deployment.api]

        def kill_one(find: Callable[[Program], list[Any]]) -> None:
            found = until(lambda: [each for host in hosts for each in find(host)], "a victim")
            send(signal.SIGKILL, [pick(found)])

        def at_work(host: Program) -> list[Any]:
            """Not a spare, whose death would touch no job."""
            used = {line["pid"] for line in deployment.events("attempt_ended")}
            return [runner for runner in host.runners() if runner.pid in used]

        victims = {"runner": lambda: kill_one(lambda host: at_work(host) or host.runners())}
        if not deployment.servers:
            return victims | {
                "part": lambda: kill_one(lambda serve: serve.family()[1:]),
                "everything": lambda: _restart(deployment.api),
            }
        return victims | {
            "worker": lambda: _restart(pick(deployment.workers)),
            "API": lambda: _restart(deployment.api),
            "Redis": lambda: _restart(deployment.servers.redis),
            "PostgreSQL": lambda: _restart(deployment.servers.postgres),
        }

    def _submit_all(self) -> None:
        for number in range(self._n_jobs):
            until(lambda: len(self._accepted) < len(self._ended) + _IN_FLIGHT or self._over, "room")
            path = "/v1/jobs"
            body = {"corpus": self._sorted, "algorithm": "misbehaving", "params": {"seconds": 0.04}}
            if number % _EVERY_NTH_APPENDS == 1:
                path = f"/v1/corpora/{self._growing}/documents"
                body = {"documents": [{"id": f"new{number}", "text": f"Review number {number}"}]}
            key = {"Idempotency-Key": str(number)}
            self._accepted.append(self._call("POST", path, json=body, headers=key)["id"])

    def _follow_feed(self) -> None:
        """Look at each result the moment that it is announced."""
        cursor = "0"
        while not self._over:
            page = self._call("GET", "/v1/jobs", params={"finished_after": cursor, "wait": 1})
            for job in (job for job in page["items"] if job["kind"] != "index"):
                for name in (job["result"] or {}).get("organizations", []):
                    rows = self._call("GET", f"/v1/organizations/{name}/assignments?limit=1000")
                    self._partial += len(rows["items"]) != _N_DOCUMENTS
                self._ended.append(job)
            cursor = page["next"]

    def _audit(self) -> Outcome:
        listed = [job for job in self._list("/v1/jobs") if job["kind"] != "index"]
        succeeded = [job for job in listed if job["status"] == "succeeded"]
        endings = Counter(job["id"] for job in self._ended)
        made = Counter(o["job"] for o in self._list(f"/v1/corpora/{self._sorted}/organizations"))
        should_make = Counter(job["id"] for job in succeeded if job["kind"] == "algorithm")
        documents = len(list(self._list(f"/v1/corpora/{self._growing}/documents")))
        surplus = documents - _N_DOCUMENTS - sum(job["kind"] == "append" for job in succeeded)
        return Outcome(
            succeeded=len(succeeded),
            retried=sum(job["attempts"] > 1 for job in listed),
            failures=[job["error"]["code"] for job in listed if job["error"]],
            lost=len(set(self._accepted) - set(endings)) + (should_make - made).total(),
            doubled=(endings.total() - len(endings)) + len(listed) - len(self._accepted),
            partial=self._partial + (made - should_make).total() + abs(surplus),
        )

    def _list(self, path: str) -> Iterator[dict[str, Any]]:
        options: dict[str, Any] = {"limit": 1000}
        while options.get("cursor", True):
            page = self._call("GET", path, params=options)
            yield from page["items"]
            options["cursor"] = page["next"]

    def _call(self, method: str, path: str, **options: Any) -> Any:
        """Retries as any client must. An answer other than success or 503 ends the run."""

        def answer() -> Any:
            with suppress(httpx.TransportError):
                response = self._deployment.http.request(method, path, **options)
                return response.status_code != 503 and calls.accepted(response)

        return until(answer, path)


def _restart(program: Program) -> None:
    program.kill()
    program.start()


def run(bench: Bench, n_jobs: int = 1000, n_kills: int = 100) -> list[Table]:
    with (
        tempfile.TemporaryDirectory() as folder,
        Servers() as servers,
        Deployment(folder, servers, n_workers=2, **SETTINGS) as deployment,
    ):
        storm, start = Storm(deployment, n_jobs, n_kills), time.perf_counter()
        found = storm.run()
        seconds = time.perf_counter() - start
    columns = ["jobs", "kills", "succeeded", "after a retry", "failed", "lost", "finished twice"]
    row = [n_jobs, n_kills, found.succeeded, found.retried, len(found.failures), found.lost]
    kills = ", ".join(f"{victim} {count}" for victim, count in sorted(storm.kills.items()))
    note = (
        f"Two workers over Redis, PostgreSQL and S3, with a lease of 3 s. SIGKILLs: {kills}. "
        "A job fails if it is cut short three times."
    )
    rows = [[*row, found.doubled, found.partial, seconds]]
    return [Table("Jobs under random kills", [*columns, "partial results", "seconds"], rows, note)]
