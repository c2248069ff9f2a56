"""Finding the caller's records, and submitting jobs on them."""

from dataclasses import dataclass, replace
from typing import Any

from facetry.analysis.organization import Organization
from facetry.errors import Conflict, FacetryError, InvalidInput, NotFound
from facetry.schemas.common import MAX_WAIT_SECONDS
from facetry.service.context import caller, stores, wait_for_job, workspace
from facetry.storage import corpora, organizations
from facetry.storage.corpora import CorpusRecord
from facetry.storage.database import Transaction
from facetry.storage.documents import Documents
from facetry.storage.job import Job, NewJob
from facetry.storage.organization_files import StoredOrganization, read_organization
from facetry.storage.organizations import OrganizationRecord
from facetry.storage.selection import without_documents
from facetry.workers.requests import organization_job


@dataclass(frozen=True)
class Found:
    """An organization with its corpus, as one moment saw them."""

    corpus: CorpusRecord
    documents: Documents
    stored: StoredOrganization

    @classmethod
    def of(cls, corpus: CorpusRecord, record: OrganizationRecord) -> "Found":
        return cls(corpus, documents_of(corpus), read_organization(stores().objects, record))

    @property
    def id(self) -> str:
        return self.stored.record.id

    @property
    def visible(self) -> Organization:
        """Without the documents that are deleted but not yet purged."""
        return without_documents(self.stored.organization, self.documents.hidden)

    def job(self, kind: str, **params: Any) -> NewJob:
        if kind in ("feedback", "review") and not self.stored.organization.clusters:
            raise Conflict("no_clusters", f"All of organization {self.id}'s documents were erased.")
        size = self.corpus.manifest.n_documents
        job = organization_job(kind, self.corpus.id, size, self.id, **params)
        return job if kind == "describe" else replace(job, after=self.describing())

    def describing(self) -> str | None:
        """The job that an import's keywords and scorer are still to come from."""
        return None if self.stored.history.described else job_under_way(self, "describe").id


def find_corpus(corpus: str, missing: type[FacetryError] = NotFound) -> CorpusRecord:
    with stores().database.read() as tx:
        return corpora.get(tx, workspace(), corpus, missing)


def ready_corpus(corpus: str) -> CorpusRecord:
    """For calls that need the documents now: they bear with a corpus that is still indexing."""
    record = find_corpus(corpus)
    if record.status == "indexing":
        wait_for_job(record.job, MAX_WAIT_SECONDS)
        record = find_corpus(corpus)
    if record.status != "ready":
        raise record.not_ready()
    return record


def documents_of(corpus: CorpusRecord) -> Documents:
    return Documents(stores().objects, corpus.manifest)


def find_organization(organization: str, missing: type[FacetryError] = NotFound) -> Found:
    with stores().database.read() as tx:
        record = organizations.get(tx, workspace(), organization, missing)
        corpus = corpora.get(tx, workspace(), record.corpus)
    return Found.of(corpus, record)


def organization_in(corpus: str, organization: str, place: str) -> Found:
    """One that a request names beside a corpus."""
    try:
        found = find_organization(organization)
    except NotFound as error:
        raise InvalidInput(error.code, f"{place}: {error.detail}") from None
    if found.corpus.id != corpus:
        raise InvalidInput(
            "other_corpus",
            f"{place}: {organization} belongs to corpus {found.corpus.id}, not {corpus}. "
            "Import it into this corpus, or extend it over this corpus, first.",
        )
    return found


def find_job(job: str) -> Job:
    with stores().database.read() as tx:
        found = stores().jobs.get(tx, workspace(), job)
    if found is None:
        raise NotFound("unknown_job", f"There is no job with the id {job!r}.")
    return found


def awaited(job: Job, seconds: float) -> Job:
    if job.finished or seconds <= 0:
        return job
    wait_for_job(job.id, seconds)
    return find_job(job.id)


def submit(tx: Transaction, job: NewJob) -> Job:
    """The corpus is read again, since it may have been deleted or failed a moment ago."""
    corpus = corpora.get(tx, workspace(), job.corpus)
    if corpus.status == "failed":
        raise corpus.not_ready()
    return stores().jobs.submit(tx, replace(job, revision=corpus.revision), workspace(), caller())


def job_under_way(found: Found, kind: str) -> Job:
    """The unfinished job of that kind on the organization, which is started if there is none."""
    new = found.job(kind)
    with stores().database.write() as tx:
        job = stores().jobs.latest(tx, workspace(), kind, found.id)
        return job if job and not job.finished else submit(tx, new)


def described(found: Found, seconds: float) -> Found | Job:
    """The organization with its keywords; or, when the time is up, the job that is finding them."""
    if found.stored.history.described:
        return found
    job = awaited(job_under_way(found, "describe"), seconds)
    check_succeeded(job)
    return find_organization(found.id) if job.finished else job


def check_succeeded(job: Job) -> None:
    if job.status == "cancelled":
        raise Conflict("cancelled", f"Job {job.id} was cancelled. Ask again to start another.")
    if job.error:
        error = FacetryError(job.error["code"], job.error["detail"])
        error.status = job.error["status"]
        raise error
