"""A stored corpus: its documents, and the algorithms that run on it."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypeAlias, TypedDict, Unpack

from facetry.client.connection import Connection, Json, route
from facetry.client.feedback import cluster_id
from facetry.client.job import Job
from facetry.client.organization import Identified, Organization, Organizations, id_of
from facetry.client.records import Cluster, Rows, html_table
from facetry.client.sources import Source, upload

Count: TypeAlias = int | Literal["auto"]
Preset: TypeAlias = Literal["default", "paper"]


class ReadOptions(TypedDict, total=False):
    """How to read a file. Each is the query parameter of that name."""

    filename: str | None
    sheet: str | None
    encoding: str | None
    text: str | Sequence[str] | None
    id: str | None
    people: str | Sequence[str] | None
    organization: str | Sequence[str] | None
    separator: str | None
    guess: bool | None


class Corpus:
    def __init__(self, connection: Connection, json: Json) -> None:
        self._connection = connection
        self.json = json
        self.id: str = json["id"]
        self.name: str = json["name"]

    def __repr__(self) -> str:
        return f"<Corpus {self.id}: {self.name!r}, {self.n_documents:,} documents>"

    def _repr_html_(self) -> str:
        shown = ("id", "n_documents", "language", "encoder", "fields", "notices")
        return html_table(self.name, shown, [[self.json[key] for key in shown]])

    @property
    def n_documents(self) -> int:
        return self.json["n_documents"]

    @property
    def notices(self) -> list[str]:
        return self.json["notices"]

    def refresh(self) -> "Corpus":
        self.json = self._connection.call("GET", self._route())
        return self

    def discover(
        self,
        n_dimensions: int | None = None,
        n_clusters: Count | Sequence[Count] | None = None,
        *,
        unlike: Sequence[Identified | str] | None = None,
        preset: Preset | None = None,
        within: Json | None = None,
        seed: int = 0,
    ) -> Organizations:
        """Several different ways to sort the documents."""
        params = {"n_dimensions": n_dimensions, "n_clusters": n_clusters, "unlike": unlike}
        return self.run("dimensions", params | {"preset": preset}, within=within, seed=seed)

    def cluster(
        self,
        n_clusters: Count | None = None,
        *,
        start_from: Identified | str | None = None,
        confirmed: Identified | str | None = None,
        seeds: Mapping[str, str] | None = None,
        preset: Preset | None = None,
        within: Json | None = None,
        seed: int = 0,
    ) -> Organization:
        """One clustering. `seeds` describes clusters in words, by their names."""
        described = [{"name": name, "text": text} for name, text in (seeds or {}).items()]
        params = {
            "n_clusters": n_clusters,
            "start_from": start_from,
            "confirmed": confirmed,
            "seeds": described or None,
            "preset": preset,
        }
        return self.run("speclustering", params, within=within, seed=seed)[0]

    def consensus(
        self,
        organizations: Sequence[Identified | str],
        n_clusters: Count | None = None,
        *,
        weights: Sequence[float] | None = None,
        within: Json | None = None,
        seed: int = 0,
        **params: Any,
    ) -> Organization:
        """Merge several organizations into one."""
        params |= {"organizations": organizations, "n_clusters": n_clusters, "weights": weights}
        return self.run("consensus", params, within=within, seed=seed)[0]

    def submit(
        self,
        algorithm: str,
        params: Json | None = None,
        *,
        within: Json | None = None,
        seed: int = 0,
    ) -> Job:
        """Queue any algorithm, and return at once. A parameter of None takes its default."""
        given = {name: value for name, value in (params or {}).items() if value is not None}
        body = {"corpus": self.id, "algorithm": algorithm, "params": given, "seed": seed}
        body |= {"within": within} if within else {}
        return Job(self._connection, self._connection.call("POST", route("jobs"), _with_ids(body)))

    def run(
        self,
        algorithm: str,
        params: Json | None = None,
        *,
        within: Json | None = None,
        seed: int = 0,
    ) -> Organizations:
        """Run any algorithm, and wait. Ctrl-C cancels the job."""
        job = self.submit(algorithm, params, within=within, seed=seed)
        try:
            return Organizations.of(self._connection, job)
        except KeyboardInterrupt:
            job.cancel()
            raise

    def organize(
        self,
        field: str | None = None,
        *,
        assignments: Mapping[Any, Any] | None = None,
        name: str | None = None,
        separator: str | None = None,
        by: Literal["day", "week", "month", "year"] | None = None,
    ) -> Organization:
        """Import labels that exist already: a field's values, or labels by document id."""
        labels = None if assignments is None else {str(id): own for id, own in assignments.items()}
        body = {
            "field": field,
            "assignments": labels,
            "name": name,
            "separator": separator,
            "by": by,
        }
        given = {key: value for key, value in body.items() if value is not None}
        made = self._connection.call("POST", self._route("organizations"), given)
        job = Organization(self._connection, made).job.wait()
        return Organization.fetch(self._connection, made["id"], job)

    def organizations(self) -> Organizations:
        found = self._connection.items(self._route("organizations"))
        return Organizations(Organization(self._connection, json) for json in found)

    def documents(
        self,
        query: str | None = None,
        *,
        organization: Identified | str | None = None,
        cluster: Cluster | str | None = None,
        limit: int | None = 100,
    ) -> Rows:
        """Documents that have every word of the query, or that are in a cluster, or both."""
        filters = {
            "q": query,
            "organization": organization and id_of(organization),
            "cluster": cluster and cluster_id(cluster),
        }
        return Rows(self._connection.items(self._route("documents"), limit, **filters))

    def document(self, id: str | int) -> Json:
        return self._connection.call("GET", self._route("documents", str(id)))

    def append(
        self,
        source: Source,
        on_existing: Literal["error", "skip", "replace"] = "error",
        **options: Unpack[ReadOptions],
    ) -> Job:
        """Add documents, and wait. `Organization.extend` then sorts them."""
        query = {**options, "on_existing": on_existing}
        return self._finish(upload(self._connection, self._route("documents"), source, query))

    def delete_document(self, id: str | int) -> Job:
        """Erase a document from every stored file, and wait."""
        return self._finish(self._connection.call("DELETE", self._route("documents", str(id))))

    def delete(self) -> None:
        self._connection.call("DELETE", self._route())

    def _route(self, *rest: str) -> str:
        return route("corpora", self.id, *rest)

    def _finish(self, started: Json) -> Job:
        job = Job(self._connection, started).wait()
        self.refresh()
        return job


def _with_ids(value: Any) -> Any:
    """Organizations and clusters may stand wherever their ids do."""
    if isinstance(value, dict):
        return {key: _with_ids(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_with_ids(item) for item in value]
    return value.id if isinstance(value, Organization | Cluster) else value
