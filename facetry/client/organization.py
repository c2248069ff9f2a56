"""One way to sort a corpus, and all that can be done with it."""

import json
import os
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from facetry.client.connection import Connection, Json, route, save
from facetry.client.errors import ClientError
from facetry.client.job import Job
from facetry.client.records import Cluster, Comparison, Review, Rows, html_table
from facetry.client.sources import Documents, as_json, as_records

if TYPE_CHECKING:
    import pandas as pd

EXPORT_FORMATS = ("csv", "xlsx", "jsonl", "parquet")
_ASSIGN_BATCH = 10_000


class Identified(Protocol):
    @property
    def id(self) -> str: ...


def id_of(thing: Identified | str) -> str:
    return thing if isinstance(thing, str) else thing.id


class Organization:
    def __init__(self, connection: Connection, json: Json, job: Job | None = None) -> None:
        self._connection = connection
        self._job = job
        self.json = json
        self.id: str = json["id"]
        self.name: str = json["name"]
        self.corpus: str = json["corpus"]
        self.strength: float | None = json["strength"]
        self.fidelity: float | None = json["fidelity"]
        self.n_unassigned: int = json["n_unassigned"]
        self.explanation: Json = json["explanation"]
        self.clusters = [Cluster.from_json(cluster) for cluster in json["clusters"]]

    @classmethod
    def fetch(cls, connection: Connection, id: str, job: Job | None = None) -> "Organization":
        return cls(connection, connection.call("GET", route("organizations", id)), job)

    def __repr__(self) -> str:
        return f"<Organization {self.id}: {self.name!r}, {len(self.clusters)} clusters>"

    def _repr_html_(self) -> str:
        rows = ([c.id, c.name, c.size, ", ".join(c.keywords[:10])] for c in self.clusters)
        return html_table(self.name, ["cluster", "name", "size", "keywords"], rows)

    def __getitem__(self, id_or_name: str) -> Cluster:
        by_name = {cluster.name: cluster for cluster in reversed(self.clusters)}
        return (by_name | {cluster.id: cluster for cluster in self.clusters})[id_or_name]

    @property
    def parent(self) -> "Organization | None":
        """The one that this was made from. Going back to it is undo."""
        return self.fetch(self._connection, self.json["parent"]) if self.json["parent"] else None

    @property
    def job(self) -> Job:
        """The job that made it, whose `result` has notices and diagnostics."""
        if self._job is None:
            made = self._connection.call("GET", route("jobs", self.json["job"]))
            self._job = Job(self._connection, made)
        return self._job

    @property
    def effects(self) -> Json | None:
        """What the round of feedback that made it did."""
        return self.job.result.get("effects")

    def rows(self, fields: bool = False) -> Iterator[Json]:
        """Stream the assignments. With `fields`, each has its document's own columns too."""
        rest = b""
        for block in self._export("assignments", "jsonl", fields):
            *lines, rest = (rest + block).split(b"\n")
            yield from json.loads(b"[%b]" % b",".join(lines))

    def assignments(self, fields: bool = False) -> Rows:
        return Rows(self.rows(fields))

    def to_frame(self, fields: bool = True) -> "pd.DataFrame":
        return self.assignments(fields).to_frame()

    def export(self, path: str | os.PathLike[str], fields: bool = True) -> Path:
        """Save the assignments in the format that the file's name ends in."""
        return save(self._export("assignments", export_format(path), fields), Path(path))

    def refine(
        self, feedback: Iterable[Json], refit: bool | None = None, start: str | None = None
    ) -> "Organization":
        """The child that follows from a round of feedback. This one stays as it is."""
        return self._child("feedback", {"feedback": list(feedback), "refit": refit, "start": start})

    def review(self) -> Review:
        found = self._when_made("review")
        return Review(*(Rows(found[key]) for key in ("documents", "keywords", "people")))

    def assign(self, documents: Documents) -> Rows:
        """Sort new documents without storing them, with the terms that decided each."""
        records, rows = as_records(documents), Rows()
        while batch := [json.loads(as_json(record)) for record in islice(records, _ASSIGN_BATCH)]:
            answer = self._connection.call("POST", self._route("assign"), {"documents": batch})
            rows.extend(answer["items"])
        return rows

    def extend(self, corpus: Identified | str | None = None) -> "Organization":
        """The child that also covers appended documents, or that sorts another corpus."""
        return self._child("extend", {"corpus": corpus and id_of(corpus)})

    def compare(self, other: Identified | str) -> Comparison:
        return Comparison.from_json(
            self._connection.call("GET", self._route("compare", id_of(other)))
        )

    def mapping(self) -> Rows:
        """For a consensus: each input cluster's share in each new one."""
        return Rows(self._connection.items(self._route("mapping")))

    def export_mapping(self, path: str | os.PathLike[str]) -> Path:
        return save(self._export("mapping", export_format(path)), Path(path))

    def map(self) -> Rows:
        """Documents as points from 0 to 1; a sample of a large corpus."""
        return Rows(self._when_made("map")["points"])

    def report(self, path: str | os.PathLike[str]) -> Path:
        """Save one self-contained HTML page."""
        self.job.wait()
        return save(self._connection.blocks(self._route("report")), Path(path))

    def rename(self, name: str) -> "Organization":
        renamed = self._connection.call("PATCH", self._route(), {"name": name})
        return Organization(self._connection, renamed, self._job)

    def delete(self) -> None:
        self._connection.call("DELETE", self._route())

    def _route(self, *rest: str) -> str:
        return route("organizations", self.id, *rest)

    def _export(self, table: str, format: str, fields: bool = False) -> Iterator[bytes]:
        return self._connection.blocks(
            self._route(table), format=format, fields="all" if fields else None
        )

    def _child(self, action: str, body: Json) -> "Organization":
        given = {name: value for name, value in body.items() if value is not None}
        job = Job(self._connection, self._connection.call("POST", self._route(action), given))
        return Organizations.of(self._connection, job)[0]

    def _when_made(self, view: str) -> Json:
        while True:
            response = self._connection.send("GET", self._route(view), {})
            answer = self._connection.read(response)
            if response.status_code != 202:
                return answer
            Job(self._connection, answer).wait()


class Organizations(list[Organization]):
    @classmethod
    def of(cls, connection: Connection, job: Job) -> "Organizations":
        """Wait for the job, and fetch what it made."""
        return cls(Organization.fetch(connection, id, job) for id in job.result["organizations"])

    def _repr_html_(self) -> str:
        return "".join(organization._repr_html_() for organization in self)


def export_format(path: str | os.PathLike[str]) -> str:
    format = Path(path).suffix.lower().removeprefix(".")
    if format not in EXPORT_FORMATS:
        endings = ", ".join(f".{known}" for known in EXPORT_FORMATS)
        raise ClientError(f"The name {Path(path).name!r} must end in one of {endings}.")
    return format
