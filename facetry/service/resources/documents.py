"""Appending, searching, reading and deleting documents."""

from collections.abc import Iterator
from dataclasses import replace
from functools import reduce

import numpy as np
import orjson
from marshmallow import RAISE

from facetry.analysis.organization import Organization
from facetry.errors import NotFound
from facetry.schemas.common import WaitQuery
from facetry.schemas.corpora import AppendQuery, Document, DocumentPage, DocumentQuery
from facetry.schemas.jobs import Job
from facetry.service import uploads
from facetry.service.context import created, stores, workspace
from facetry.service.lookups import (
    awaited,
    documents_of,
    find_corpus,
    organization_in,
    ready_corpus,
    submit,
)
from facetry.service.paging import read_cursor
from facetry.service.presenting import Json, job_json
from facetry.service.routing import Blueprint
from facetry.service.rows import placements
from facetry.storage import corpora, replies
from facetry.storage.corpora import CorpusRecord
from facetry.storage.database import Transaction
from facetry.storage.documents import NO_POSITION, Documents
from facetry.storage.indexes import search
from facetry.storage.selection import cluster_numbers, positions_in
from facetry.text.readers import Layout
from facetry.workers.requests import purge_job

blueprint = Blueprint("documents", "A corpus grows and shrinks. Each change raises its revision.")

_NOT_COVERED = {"cluster": None, "name": None, "confidence": None, "reason": "out_of_scope"}


@blueprint.post("/corpora/<corpus>/documents")
@blueprint.doc(requestBody=uploads.BODIES)
@blueprint.query(AppendQuery, unknown=RAISE)
@blueprint.response(202, Job)
def append_documents(corpus: str, query: Json) -> Json:
    """Append documents.

    They are read as the corpus's first file was, with its language and encoder. Without ids, a
    file that mostly repeats the corpus is refused.
    """
    record = find_corpus(corpus)
    if record.status == "failed":
        raise record.not_ready()
    with uploads.receiving(corpus, query) as upload:
        if record.stored:
            upload.check(Layout.from_json(record.stored.layout))
        with stores().database.write() as tx:
            job = submit(tx, upload.job("append", query))
            created(tx, f"/v1/jobs/{job.id}", 202)
    return job_json(awaited(job, query["wait"]))


@blueprint.get("/corpora/<corpus>/documents")
@blueprint.query(DocumentQuery)
@blueprint.response(200, DocumentPage)
def list_documents(corpus: str, query: Json) -> Json:
    """List or search documents.

    They come in the order in which they were added. Filters combine.
    """
    documents = documents_of(ready_corpus(corpus))
    named: dict[str, Organization] = {
        place: organization_in(corpus, query[place], place).stored.organization
        for place in ("organization", "other")
        if place in query
    }
    matches = _matches(documents, query, named)
    start = np.searchsorted(matches, read_cursor(query)[0], "right")
    shown = matches[start : start + query["limit"]]
    items = _read(documents, shown)
    if "organization" in named:
        placed = _placed(named["organization"], shown, query.get("cluster"))
        items = [item | place for item, place in zip(items, placed, strict=True)]
    more = start + len(shown) < len(matches)
    return {"items": items, "next": str(shown[-1]) if more else None, "total": len(matches)}


@blueprint.get("/corpora/<corpus>/documents/<anything:document>")
@blueprint.response(200, Document)
def get_document(corpus: str, document: str) -> Json:
    """Read a document."""
    documents = documents_of(ready_corpus(corpus))
    return _read(documents, np.array([_position(documents, document)]))[0]


@blueprint.delete("/corpora/<corpus>/documents/<anything:document>")
@blueprint.query(WaitQuery)
@blueprint.response(202, Job)
def delete_document(corpus: str, document: str, query: Json) -> tuple[Json, Json]:
    """Erase a document.

    It is hidden at once. The job then purges its text, its rows and the terms that only it had
    from every stored file, and cannot be cancelled.
    """
    job = None
    while job is None:
        seen = ready_corpus(corpus)
        position = _erasable(seen, document)
        with stores().database.write() as tx:
            # Looking up the id may fetch files, so it is done before taking the lock.
            if corpora.get(tx, workspace(), corpus).stored == seen.manifest:
                _hide(tx, seen, position)
                job = submit(tx, purge_job(seen))
    return job_json(awaited(job, query["wait"])), {"Location": f"/v1/jobs/{job.id}"}


def _erasable(corpus: CorpusRecord, document: str) -> int:
    """After a purge that failed, its documents may be deleted again to start another."""
    with stores().database.read() as tx:
        purge = stores().jobs.latest(tx, workspace(), "purge", corpus.id)
    documents = documents_of(corpus)
    if purge and purge.status == "failed" and documents.locate([document])[0] == NO_POSITION:
        documents = Documents(stores().objects, replace(corpus.manifest, hidden=[]))
    return _position(documents, document)


def _hide(tx: Transaction, corpus: CorpusRecord, position: int) -> None:
    if position not in corpus.manifest.hidden:
        hiding = replace(corpus.manifest, hidden=[*corpus.manifest.hidden, position])
        corpora.revise(tx, corpus.id, hiding, corpus.revision + 1)
        replies.forget_bodies(tx, corpus.id)


def _position(documents: Documents, document: str) -> int:
    (position,) = documents.locate([document]).tolist()
    if position == NO_POSITION:
        raise NotFound("unknown_document", f"The corpus has no document with the id {document!r}.")
    return position


def _matches(documents: Documents, query: Json, named: dict[str, Organization]) -> np.ndarray:
    def filters() -> Iterator[np.ndarray]:
        if "id" in query:
            yield np.setdiff1d(documents.locate(query["id"]), [NO_POSITION])
        for place, cluster in (("organization", "cluster"), ("other", "other_cluster")):
            if cluster in query:
                yield documents.visible(positions_in(named[place], [query[cluster]], cluster))
        if query.get("q", "").strip():
            yield documents.visible(search(stores().objects, documents.manifest, query["q"]))

    chosen = list(filters()) or [documents.positions()]
    return reduce(lambda some, others: some[np.isin(some, others)], chosen)


def _read(documents: Documents, positions: np.ndarray) -> list[Json]:
    return [
        row | {"fields": orjson.loads(row["fields"])}
        for rows in documents.take(positions, "id", "text", "fields")
        for row in rows.drop_columns("position").to_pylist()
    ]


def _placed(organization: Organization, positions: np.ndarray, cluster: str | None) -> list[Json]:
    """Each document's row: the one in `cluster` if that is given, and else its first."""
    rows = organization.assignments
    among = np.isin(rows.positions, positions)
    if cluster is not None:
        among &= rows.labels == cluster_numbers(organization, [cluster], "cluster")[0]
    chosen = np.flatnonzero(among)[::-1]
    found = dict(zip(rows.positions[chosen], placements(organization, rows, chosen), strict=True))
    return [found.get(position, _NOT_COVERED) for position in positions]
