"""The entry point: a connection to a service, or to a private one that it starts."""

import os
import sys
from typing import Self, Unpack

from facetry.client.connection import Connection, Json, route
from facetry.client.corpus import Corpus, ReadOptions
from facetry.client.embedded import EmbeddedService
from facetry.client.errors import JobFailed
from facetry.client.job import Job
from facetry.client.organization import Organization, Organizations
from facetry.client.records import Rows
from facetry.client.sources import Source, upload


class Client:
    def __init__(
        self,
        url: str | None = None,
        key: str | None = None,
        *,
        data: str | os.PathLike[str] | None = None,
        progress: bool | None = None,
        retries: int = 5,
    ) -> None:
        """`url` and `key` default to FACETRY_URL and FACETRY_API_KEY.

        With no URL, a private service runs until `close`. It keeps its results in the folder
        `data`, or nowhere. A progress bar shows in a terminal or a notebook unless `progress` says.
        """
        if url and data is not None:
            raise ValueError(
                "Give `url` for a running service or `data` for a private one, not both."
            )
        url = url or (os.environ.get("FACETRY_URL") if data is None else None)
        key = key or os.environ.get("FACETRY_API_KEY")
        self._service = None
        if not url:
            self._service = EmbeddedService(data, key)
            url, key = self._service.url, self._service.key
        if progress is None:
            progress = sys.stderr.isatty() or "ipykernel" in sys.modules
        self.url = url
        self.key = key
        self.connection = Connection(url, key, retries, progress, self._service)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.connection.close()
        if self._service:
            self._service.stop()

    def upload(
        self,
        source: Source,
        *,
        name: str | None = None,
        language: str | None = None,
        encoder: str | None = None,
        **options: Unpack[ReadOptions],
    ) -> Corpus:
        """Index a file, a folder, a list of strings or dictionaries, or a data frame, and wait."""
        query = {**options, "name": name, "language": language, "encoder": encoder}
        corpus = Corpus(self.connection, upload(self.connection, route("corpora"), source, query))
        try:
            self.job(corpus.json["job"]).wait()
        except JobFailed:
            corpus.delete()  # the caller never learns its id
            raise
        return corpus.refresh()

    def preview(self, source: Source, **options: Unpack[ReadOptions]) -> Json:
        """The first rows, and how an upload would read the columns. Nothing is stored."""
        return upload(self.connection, route("previews"), source, dict(options))

    def corpus(self, id: str) -> Corpus:
        return Corpus(self.connection, self.connection.call("GET", route("corpora", id)))

    def corpora(self) -> list[Corpus]:
        return [Corpus(self.connection, json) for json in self.connection.items(route("corpora"))]

    def organization(self, id: str) -> Organization:
        return Organization.fetch(self.connection, id)

    def job(self, id: str) -> Job:
        return Job(self.connection, self.connection.call("GET", route("jobs", id)))

    def jobs(
        self, status: str | None = None, corpus: str | None = None, limit: int | None = 100
    ) -> list[Job]:
        found = self.connection.items(route("jobs"), limit, status=status, corpus=corpus)
        return [Job(self.connection, json) for json in found]

    def results(self, job: Job) -> Organizations:
        """Wait for a job from `Corpus.submit`, and fetch what it made."""
        return Organizations.of(self.connection, job)

    def algorithms(self) -> Rows:
        return Rows(self.connection.items(route("algorithms")))
