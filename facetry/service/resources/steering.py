"""Making an organization's children: by feedback, and over more documents."""

from dataclasses import replace

from facetry.analysis.feedback import check_feedback
from facetry.errors import InvalidInput
from facetry.schemas.common import WaitQuery
from facetry.schemas.feedback import FeedbackRequest
from facetry.schemas.jobs import Job
from facetry.schemas.organizations import ExtendRequest
from facetry.service.context import created, stores, workspace
from facetry.service.lookups import (
    Found,
    awaited,
    find_corpus,
    find_organization,
    submit,
)
from facetry.service.presenting import Json, job_json
from facetry.service.routing import Blueprint
from facetry.storage.documents import NO_POSITION, Documents
from facetry.storage.job import NewJob
from facetry.workers.requests import organization_job

blueprint = Blueprint(
    "steering", "An organization never changes. A change makes a child, so undo is going back."
)


@blueprint.post("/organizations/<organization>/feedback")
@blueprint.query(WaitQuery)
@blueprint.body(FeedbackRequest)
@blueprint.response(202, Job)
def give_feedback(organization: str, query: Json, body: Json) -> Json:
    """Give feedback.

    The job's result names the child, and its `effects` say what each item did.
    """
    found = find_organization(organization)
    _add_positions(body["feedback"], found.documents)
    most = stores().settings.limits.clusters
    check_feedback(found.stored.organization, body["feedback"], max_clusters=most)
    return _start(found.job("feedback", **body), query["wait"])


@blueprint.post("/organizations/<organization>/extend")
@blueprint.query(WaitQuery)
@blueprint.body(ExtendRequest, required=False)
@blueprint.response(202, Job)
def extend_organization(organization: str, query: Json, body: Json) -> Json:
    """Extend an organization.

    The child also covers appended documents, with the old assignments untouched; or it sorts
    another corpus into the same clusters. One made from a field extends by reading that field.
    """
    found = find_organization(organization)
    target = found.corpus if body["corpus"] is None else find_corpus(body["corpus"], InvalidInput)
    size = target.stored.n_documents if target.stored else stores().settings.limits.documents
    job = organization_job("extend", target.id, size, found.id)
    return _start(replace(job, after=_work_on(found)), query["wait"])


def _work_on(found: Found) -> str | None:
    """A job that will rewrite the organization, and that the target's own turns know nothing of."""
    with stores().database.read() as tx:
        purge = stores().jobs.latest(tx, workspace(), "purge", found.corpus.id)
    return purge.id if purge and not purge.finished else found.describing()


def _add_positions(items: list[Json], documents: Documents) -> None:
    numbers = [number for number, item in enumerate(items) if item["type"] == "document"]
    positions = documents.locate([items[number]["document"] for number in numbers])
    for number, position in zip(numbers, positions.tolist(), strict=True):
        if position == NO_POSITION:
            name = items[number]["document"]
            detail = f"feedback[{number}]: the corpus has no document with the id {name!r}."
            raise InvalidInput("unknown_document", detail)
        items[number]["position"] = position


def _start(new: NewJob, seconds: float) -> Json:
    with stores().database.write() as tx:
        job = submit(tx, new)
        created(tx, f"/v1/jobs/{job.id}", 202)
    return job_json(awaited(job, seconds))
