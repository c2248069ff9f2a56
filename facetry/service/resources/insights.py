"""Ways to look at an organization: review, map, report, comparison and mapping."""

from functools import partial

from flask import Response, jsonify

from facetry.analysis.compare import compare
from facetry.analysis.mapping import MAPPING_COLUMNS
from facetry.errors import InvalidInput
from facetry.schemas.common import WaitQuery
from facetry.schemas.insights import Comparison, Map, Review, SharePage
from facetry.schemas.jobs import Job as JobSchema
from facetry.schemas.organizations import TableQuery
from facetry.service.context import stores
from facetry.service.lookups import (
    Found,
    awaited,
    check_succeeded,
    described,
    find_organization,
    job_under_way,
    organization_in,
)
from facetry.service.paging import page_of_list
from facetry.service.presenting import Json, corpus_json, job_json, organization_json, with_ids
from facetry.service.report import REPORT_POLICY, render_report
from facetry.service.routing import Blueprint
from facetry.service.rows import FILES, download
from facetry.storage import organizations
from facetry.storage.job import Job
from facetry.storage.organization_files import read_view

blueprint = Blueprint("insights", "Ways to look at an organization.")

_still_being_made = blueprint.alt_response(
    202, schema=JobSchema, description="Still being made. Ask again, or pass `wait`."
)


@blueprint.get("/organizations/<organization>/review")
@blueprint.query(WaitQuery)
@blueprint.response(200, Review)
@_still_being_made
def review_organization(organization: str, query: Json) -> Response:
    """What to judge next.

    The documents, keywords and people on which feedback would teach the most, best first.
    """
    return _view(organization, "review", query["wait"])


@blueprint.get("/organizations/<organization>/map")
@blueprint.query(WaitQuery)
@blueprint.response(200, Map)
@_still_being_made
def map_organization(organization: str, query: Json) -> Response:
    """A map of the documents.

    Points in two dimensions. A large corpus is sampled.
    """
    return _view(organization, "map", query["wait"])


@blueprint.get("/organizations/<organization>/report")
@blueprint.query(WaitQuery)
@blueprint.response(200, {"type": "string"}, content_type="text/html")
@_still_being_made
def report_organization(organization: str, query: Json) -> Response:
    """A report.

    One self-contained page, to send to a colleague.
    """
    found = described(find_organization(organization), query["wait"])
    if isinstance(found, Job):
        return _accepted(found)
    page = render_report(organization_json(found), corpus_json(found.corpus))
    return Response(page, headers={"Content-Security-Policy": REPORT_POLICY})


@blueprint.get("/organizations/<organization>/compare/<other>")
@blueprint.response(200, Comparison)
def compare_organizations(organization: str, other: str) -> Response:
    """Compare two organizations.

    The cross-table, NMI, ARI and best mapping, over the documents that have a cluster in both.
    """
    found = find_organization(organization)
    find_organization(other)  # An id in a path is a 404.
    second = organization_in(found.corpus.id, other, "other").stored.organization
    return jsonify(compare(found.stored.organization, second, hidden=found.documents.hidden))


@blueprint.get("/organizations/<organization>/mapping")
@blueprint.query(TableQuery)
@blueprint.response(200, SharePage)
@blueprint.doc(responses=FILES)
def get_mapping(organization: str, query: Json) -> Json | Response:
    """From the old clusters to the new.

    For a consensus, each input cluster's share in each new one.
    """
    merged = find_organization(organization).stored.organization
    if "mapping" not in merged.explanation:
        raise InvalidInput(
            "not_a_consensus",
            f"Organization {organization} merges no others, so it has no mapping. "
            "Use `compare` to map any organization to another.",
        )
    rows = merged.explanation["mapping"]
    if query["format"] == "json":
        return page_of_list(rows, query)
    return download(f"{merged.name} mapping", query["format"], MAPPING_COLUMNS, [rows])


def _view(organization: str, kind: str, seconds: float) -> Response:
    found = find_organization(organization)
    if (folder := _view_folder(found, kind)) is None:
        job = awaited(job_under_way(found, kind), seconds)
        check_succeeded(job)
        found = find_organization(organization)
        if (folder := _view_folder(found, kind)) is None:
            return _accepted(job)
    return jsonify(with_ids(folder, partial(read_view, stores().objects, folder), found.documents))


def _view_folder(found: Found, kind: str) -> str | None:
    with stores().database.read() as tx:
        return organizations.view_folder(tx, found.id, kind)


def _accepted(job: Job) -> Response:
    response = jsonify(JobSchema().dump(job_json(job)))
    response.status_code, response.location = 202, f"/v1/jobs/{job.id}"
    return response
