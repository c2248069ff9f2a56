"""Importing, listing, renaming and deleting organizations."""

from dataclasses import replace

import numpy as np

from facetry.analysis.importing import import_labels
from facetry.analysis.organization import Organization
from facetry.errors import InvalidInput
from facetry.schemas.common import PageQuery, WaitQuery
from facetry.schemas.organizations import ImportRequest, OrganizationPage, RenameRequest
from facetry.schemas.organizations import Organization as OrganizationSchema
from facetry.service.context import created, stores, workspace
from facetry.service.lookups import (
    Found,
    awaited,
    documents_of,
    find_organization,
    ready_corpus,
    submit,
)
from facetry.service.paging import page, read_cursor
from facetry.service.presenting import Json, organization_json
from facetry.service.routing import Blueprint
from facetry.storage import corpora, organizations
from facetry.storage.columns import new_id
from facetry.storage.corpora import CorpusRecord
from facetry.storage.documents import NO_POSITION, Documents
from facetry.storage.fields import import_field, require_field
from facetry.storage.organization_files import History, write_organization
from facetry.storage.organizations import OrganizationRecord
from facetry.workers.requests import organization_job

blueprint = Blueprint("organizations", "An organization is one way to sort a corpus into clusters.")


@blueprint.post("/corpora/<corpus>/organizations")
@blueprint.query(WaitQuery)
@blueprint.body(ImportRequest)
@blueprint.response(201, OrganizationSchema)
def import_organization(corpus: str, query: Json, body: Json) -> Json:
    """Import an organization.

    It can be used at once. Its keywords follow by a job, which `wait` awaits.
    """
    organization = None
    while organization is None:
        organization = _import(ready_corpus(corpus), body)
    return _awaited(organization, query["wait"])


@blueprint.get("/corpora/<corpus>/organizations")
@blueprint.query(PageQuery)
@blueprint.response(200, OrganizationPage)
def list_organizations(corpus: str, query: Json) -> Json:
    """List a corpus's organizations.

    The oldest come first.
    """
    (after,) = read_cursor(query)
    with stores().database.read() as tx:
        owner = corpora.get(tx, workspace(), corpus)
        records = organizations.of_corpus(tx, workspace(), corpus, query["limit"] + 1, after)
    return page(
        records,
        query["limit"],
        lambda record: organization_json(Found.of(owner, record)),
        lambda record: record.number,
    )


@blueprint.get("/organizations/<organization>")
@blueprint.query(WaitQuery)
@blueprint.response(200, OrganizationSchema)
def get_organization(organization: str, query: Json) -> Json:
    """Read an organization.

    `wait` awaits the keywords of one that was just imported.
    """
    return _awaited(organization, query["wait"])


@blueprint.patch("/organizations/<organization>")
@blueprint.body(RenameRequest)
@blueprint.response(200, OrganizationSchema)
def rename_organization(organization: str, body: Json) -> Json:
    """Rename an organization."""
    with stores().database.write() as tx:
        organizations.rename(tx, organizations.get(tx, workspace(), organization).id, body["name"])
    return organization_json(find_organization(organization))


@blueprint.delete("/organizations/<organization>")
@blueprint.response(204)
def delete_organization(organization: str) -> None:
    """Delete an organization.

    Its children stay whole.
    """
    with stores().database.write() as tx:
        record = organizations.get(tx, workspace(), organization)
        stores().folders.discard(tx, organizations.remove(tx, record))


def _awaited(organization: str, seconds: float) -> Json:
    found = find_organization(organization)
    if seconds > 0 and not found.stored.history.described:
        with stores().database.read() as tx:
            job = stores().jobs.latest(tx, workspace(), "describe", organization)
        if job:
            awaited(job, seconds)
            found = find_organization(organization)
    return organization_json(found)


def _import(corpus: CorpusRecord, body: Json) -> str | None:
    """The new id; or None if a document was deleted meanwhile, whose purge could miss it."""
    organization, source = _read_labels(documents_of(corpus), body)
    with stores().folders.writing(corpus.id) as draft:
        write_organization(draft.path, organization, History(field=source, described=False))
    record = OrganizationRecord(
        new_id("o"), workspace(), corpus.id, corpus.revision, "", draft.id, organization.name
    )
    try:
        return _record(corpus, record)
    finally:
        stores().folders.abandon([draft.id])  # Unless it was kept.


def _record(corpus: CorpusRecord, record: OrganizationRecord) -> str | None:
    with stores().database.write() as tx:
        if corpora.get(tx, workspace(), corpus.id).manifest.n_removed != corpus.manifest.n_removed:
            return None
        size = corpus.manifest.n_documents
        job = submit(tx, organization_job("describe", corpus.id, size, record.id))
        organizations.add(tx, replace(record, job=job.id))
        stores().folders.keep(tx, record.folder)
        created(tx, f"/v1/organizations/{record.id}", 201)
    return record.id


def _read_labels(documents: Documents, body: Json) -> tuple[Organization, Json | None]:
    separator, by = body.get("separator"), body.get("by")
    if "field" in body:
        field = require_field(documents.manifest, body["field"], "field")
        source: Json = {"field": field, "separator": separator, "by": by}
        return import_field(documents, body.get("name", field), **source), source
    positions, cells = _given_labels(documents, body["assignments"])
    name = body.get("name", "imported")
    return import_labels(name, positions, cells, separator=separator, by=by), None


def _given_labels(documents: Documents, assignments: Json) -> tuple[np.ndarray, list[object]]:
    """Every document's position, and its cell or None."""
    given, positions = documents.locate(list(assignments)), documents.positions()
    cells: list[object] = [None] * len(positions)
    places = np.where(given == NO_POSITION, -1, np.searchsorted(positions, given)).tolist()
    for place, (name, cell) in zip(places, assignments.items(), strict=True):
        if place < 0:
            detail = f"assignments: the corpus has no document with the id {name!r}."
            raise InvalidInput("unknown_document", detail)
        if any(isinstance(one, dict | list) for one in (cell if type(cell) is list else [cell])):
            detail = f"assignments.{name}: must be a label or a list of labels."
            raise InvalidInput("invalid_request", detail)
        cells[place] = cell
    return positions, cells
