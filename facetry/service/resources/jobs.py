"""Starting, following and cancelling jobs."""

import time

from marshmallow import ValidationError

from facetry.errors import Conflict, InvalidInput
from facetry.plugins.parameters import named_organizations
from facetry.plugins.registry import get_algorithm
from facetry.schemas.common import WaitQuery, explain_faults
from facetry.schemas.jobs import Job, JobPage, JobQuery, JobRequest
from facetry.service.context import created, stores, wait_for_feed, workspace
from facetry.service.lookups import awaited, find_corpus, find_job, organization_in, submit
from facetry.service.paging import page, read_cursor
from facetry.service.presenting import Json, job_json
from facetry.service.routing import Blueprint
from facetry.storage.corpora import CorpusRecord
from facetry.storage.fields import require_field
from facetry.storage.selection import cluster_numbers
from facetry.workers.requests import algorithm_job

blueprint = Blueprint("jobs", "A job is one queued piece of work. It ends exactly once.")


@blueprint.post("/jobs")
@blueprint.query(WaitQuery)
@blueprint.body(JobRequest)
@blueprint.response(202, Job)
def create_job(query: Json, body: Json) -> Json:
    """Run an algorithm.

    A job on a corpus that is still indexing waits for it.
    """
    algorithm = get_algorithm(body["algorithm"])
    corpus = find_corpus(body["corpus"], InvalidInput)
    schema = algorithm.Params()
    try:
        params = schema.load(body["params"])
    except ValidationError as error:
        raise InvalidInput("invalid_params", explain_faults(error.messages, "params")) from None
    for place, organization in named_organizations(algorithm, params).items():
        organization_in(corpus.id, organization, f"params.{place}")
    if body["within"]:
        _check_scope(corpus, body["within"])
    request = {
        "algorithm": body["algorithm"],
        "algorithm_version": algorithm.version,
        "given": body["params"],
        "params": schema.dump(params),
        "seed": body["seed"],
        "within": body["within"],
    }
    built_in = type(algorithm).__module__.startswith("facetry.")
    with stores().database.write() as tx:
        job = submit(tx, algorithm_job(corpus, request, built_in=built_in))
        created(tx, f"/v1/jobs/{job.id}", 202)
    return job_json(awaited(job, query["wait"]))


@blueprint.get("/jobs")
@blueprint.query(JobQuery)
@blueprint.response(200, JobPage)
def list_jobs(query: Json) -> Json:
    """List jobs.

    The newest come first. With `finished_after`, it is a feed of all jobs as they end.
    """
    filters = {"status": query.get("status"), "corpus": query.get("corpus")}
    if "finished_after" in query:
        return _feed(query, filters)
    before = read_cursor(query)[0] or None
    with stores().database.read() as tx:
        found = stores().jobs.page(tx, workspace(), query["limit"] + 1, before=before, **filters)
    return page(found, query["limit"], job_json, lambda job: job.number)


@blueprint.get("/jobs/<job>")
@blueprint.query(WaitQuery)
@blueprint.response(200, Job)
def get_job(job: str, query: Json) -> Json:
    """Read a job."""
    return job_json(awaited(find_job(job), query["wait"]))


@blueprint.post("/jobs/<job>/cancel")
@blueprint.response(200, Job)
def cancel_job(job: str) -> Json:
    """Cancel a job.

    A running one is stopped and leaves nothing behind. One that has ended stays as it is.
    """
    find_job(job)
    with stores().database.write() as tx:
        stores().jobs.cancel(tx, workspace(), job)
    if not (cancelled := find_job(job)).finished:
        raise Conflict("not_cancellable", f"Job {job} erases documents, so it must run to its end.")
    return job_json(cancelled)


def _check_scope(corpus: CorpusRecord, within: Json) -> None:
    if "organization" in within:
        found = organization_in(corpus.id, within["organization"], "within.organization")
        cluster_numbers(found.stored.organization, within["clusters"], "within.clusters")
    elif corpus.stored:
        require_field(corpus.stored, within["field"], "within.field")


def _feed(query: Json, filters: Json) -> Json:
    (after,) = read_cursor(query, name="cursor" if query.get("cursor") else "finished_after")
    deadline, seen = time.monotonic() + query["wait"], -1
    while True:
        with stores().database.read() as tx:
            jobs = stores().jobs
            found = jobs.page(tx, workspace(), query["limit"], finished_after=after, **filters)
            # Endings that the filters leave out must not wake the wait again.
            seen, seen_before = jobs.last_finish_number(tx), seen
        if found or seen == seen_before or (left := deadline - time.monotonic()) <= 0:
            cursor = found[-1].finish_number if found else after
            return {"items": list(map(job_json, found)), "next": str(cursor)}
        wait_for_feed(max(seen, after), left)
