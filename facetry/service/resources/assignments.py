"""Where an organization puts its own documents, and where it would put new ones."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
from flask import Response, jsonify

from facetry.analysis.extending import place
from facetry.analysis.organization import Organization
from facetry.errors import Unavailable
from facetry.schemas.common import MAX_WAIT_SECONDS
from facetry.schemas.organizations import (
    AssignmentPage,
    AssignmentQuery,
    AssignRequest,
    Predictions,
)
from facetry.service.context import stores
from facetry.service.lookups import Found, described, find_organization
from facetry.service.paging import read_cursor
from facetry.service.presenting import Json
from facetry.service.routing import Blueprint
from facetry.service.rows import COLUMNS, FILES, assignment_rows, download, placements
from facetry.storage.job import Job
from facetry.storage.manifest import Manifest
from facetry.storage.organization_files import with_scorer
from facetry.text.corpus import Corpus
from facetry.text.exports import OwnColumns
from facetry.text.indexing import index_shard
from facetry.text.profile import Profile
from facetry.text.readers import Layout, documents_from_records

blueprint = Blueprint("assignments", "Each document's cluster, for stored and for new documents.")


@blueprint.get("/organizations/<organization>/assignments")
@blueprint.query(AssignmentQuery)
@blueprint.response(200, AssignmentPage)
@blueprint.doc(responses=FILES)
def get_assignments(organization: str, query: Json) -> Response:
    """List or export assignments.

    A document with several labels has a row for each.
    """
    found = find_organization(organization)
    whole = "fields" in query
    if query["format"] == "json":
        return jsonify(_page(found, query, whole))
    batches = assignment_rows(found.visible, found.documents, slice(None), whole=whole)
    columns = list(COLUMNS)
    if whole:
        own = OwnColumns(Layout.from_json(found.corpus.manifest.layout), COLUMNS)
        columns, batches = columns + own.names, _flattened(batches, own)
    return download(found.stored.organization.name, query["format"], columns, batches)


@blueprint.post("/organizations/<organization>/assign")
@blueprint.body(AssignRequest)
@blueprint.response(200, Predictions)
def assign_documents(organization: str, body: Json) -> Response:
    """Sort new documents.

    They are not stored. The rows come in the order given, with the terms that decided each.
    """
    found = described(find_organization(organization), MAX_WAIT_SECONDS)
    if isinstance(found, Job):
        raise Unavailable("still_learning", f"Job {found.id} is still learning these clusters.")
    if not body["documents"]:
        return jsonify(items=[])
    sorter = with_scorer(stores().objects, found.stored)
    ids, corpus = _index(body["documents"], found.corpus.manifest)
    return jsonify(items=_predictions(sorter, corpus, ids))


def _predictions(sorter: Organization, corpus: Corpus, ids: list[str | None]) -> list[Json]:
    rows = place(sorter, corpus)
    assert sorter.scorer is not None
    # The corpus has an order of its own, while rows and ids are in the order given.
    evidence = sorter.scorer.evidence(corpus, rows.labels[corpus.positions - 1])
    items = placements(sorter, rows, slice(None))
    for position, terms in zip(corpus.positions.tolist(), evidence, strict=True):
        items[position - 1] = {
            "id": ids[position - 1] or str(position),
            **items[position - 1],
            "evidence": [{"term": term, "score": score} for term, score in terms],
        }
    return items


def _index(documents: list[Any], manifest: Manifest) -> tuple[list[str | None], Corpus]:
    """New documents take the path that the stored ones took."""
    records = [{"text": each} if isinstance(each, str) else each for each in documents]
    settings, profile = stores().settings, Profile.from_json(manifest.profile)
    batch = documents_from_records(records, Layout.from_json(manifest.layout), settings.limits)
    numbered = batch.append_column("position", pa.array(np.arange(1, len(batch) + 1)))
    return batch["id"].to_pylist(), Corpus.open([index_shard(numbered, profile, settings)], profile)


def _page(found: Found, query: Json, whole: bool) -> Json:
    """The cursor is a position and a count of its rows, so an erasure cannot shift a page."""
    organization = found.visible
    positions = organization.assignments.positions
    position, n_shown = read_cursor(query, parts=2)
    first, after = np.searchsorted(positions, [position, position + 1])
    start = min(first + n_shown, after)
    stop = start + query["limit"]
    rows = assignment_rows(organization, found.documents, slice(start, stop), whole=whole)
    cursor = None
    if stop < len(positions):
        cursor = f"{positions[stop]}.{stop - np.searchsorted(positions, positions[stop])}"
    return {"items": list(chain.from_iterable(rows)), "next": cursor}


def _flattened(batches: Iterator[list[Json]], own: OwnColumns) -> Iterator[list[Json]]:
    for rows in batches:
        for row in rows:
            row.update(own.values(row["id"], row.pop("text"), row.pop("fields")))
        yield rows
