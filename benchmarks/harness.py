"""What every benchmark shares. Each is a module with `run(bench) -> list[Table]`."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import httpx
import numpy as np

from benchmarks.peers.asking import Peers
from benchmarks.tasks import TASKS, Row, Task
from facetry.client import Client, Corpus, Organization

Result = TypeVar("Result")
ROOT = Path(__file__).parent.parent


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Any]]
    note: str = ""
    """How it was measured."""

    def markdown(self) -> str:
        lines = [self.columns, ["---"] * len(self.columns), *self.rows]
        table = "\n".join("| " + " | ".join(map(_cell, line)) + " |" for line in lines)
        return "\n\n".join(filter(None, [f"### {self.title}", self.note, table]))


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:,.1f}"
    return f"{value:,}" if isinstance(value, int) else "" if value is None else str(value)


@dataclass(frozen=True)
class Uploaded:
    task: Task
    rows: list[Row]
    corpus: Corpus

    @cached_property
    def ids(self) -> list[str]:
        return [str(row["id"]) for row in self.rows]

    def gold(self, name: str | None = None) -> np.ndarray:
        return np.array([str(row[name or self.task.gold[0]]) for row in self.rows])

    def labels(self, organization: Organization) -> np.ndarray:
        """Each row's place in `organization.clusters`, or -1."""
        numbers = {cluster.id: at for at, cluster in enumerate(organization.clusters)}
        found = {row["id"]: numbers.get(row["cluster"], -1) for row in organization.rows()}
        return np.array([found.get(id, -1) for id in self.ids])


@dataclass
class Bench:
    folder: Path
    """Holds the corpora."""
    url: str | None = None
    seeds: range = range(3)
    peers: Peers = field(default_factory=Peers)
    images: Path | None = None
    """Where to save plots."""
    _uploaded: dict[str, Uploaded] = field(default_factory=dict)

    @cached_property
    def client(self) -> Client:
        """Of a started service, whose runners are warm."""
        client = Client(self.url, progress=False)
        wait_until_ready(client)
        return client

    def upload(self, name: str, task: Task | None = None) -> Uploaded:
        """A task's text, people and input organizations, and none of its gold labels."""
        if name not in self._uploaded:
            task = task or TASKS[name]
            rows = task.rows(self.folder)
            sent = ("id", *task.text, *task.people, *task.organizations)
            corpus = self.client.upload(
                ({key: row.get(key) for key in sent} for row in rows),
                name=name,
                text=task.text,
                people=task.people,
                organization=task.organizations,
            )
            self._uploaded[name] = Uploaded(task, rows, corpus)
        return self._uploaded[name]

    def close(self) -> None:
        """Stop the service, so that a benchmark with servers of its own has the machine."""
        self._uploaded.clear()
        if client := vars(self).pop("client", None):
            client.close()


def timed(work: Callable[[], Result]) -> tuple[float, Result]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def wait_until_ready(client: Client) -> None:
    while not httpx.get(f"{client.url}/ready", trust_env=False, timeout=60).is_success:
        time.sleep(0.2)
