"""Loading what a job works on, and storing the organizations that it makes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from facetry.analysis.mapping import explain_merge
from facetry.analysis.organization import Organization
from facetry.errors import Conflict
from facetry.storage import corpora, organizations
from facetry.storage.columns import new_id
from facetry.storage.corpora import CorpusRecord
from facetry.storage.database import Transaction
from facetry.storage.organization_files import (
    History,
    StoredOrganization,
    read_organization,
    write_organization,
)
from facetry.storage.organizations import OrganizationRecord
from facetry.workers.contract import Finished, Task


def load_corpus(task: Task) -> CorpusRecord:
    with task.stores.database.read() as tx:
        return corpora.get(tx, task.job.workspace, task.job.corpus, Conflict)


def load_organization(task: Task, organization: str) -> StoredOrganization:
    with task.stores.database.read() as tx:
        record = organizations.get(tx, task.job.workspace, organization, Conflict)
    return read_organization(task.stores.objects, record)


def load_subject(task: Task) -> StoredOrganization:
    return load_organization(task, task.job.payload["params"]["organization"])


def write_folder(task: Task, organization: Organization, history: History) -> str:
    with task.writing() as draft:
        write_organization(draft.path, organization, history)
    return draft.id


def new_record(task: Task, revision: int, folder: str, **columns: Any) -> OrganizationRecord:
    job = task.job
    return OrganizationRecord(
        new_id("o"), job.workspace, job.corpus, revision, job.id, folder, **columns
    )


def child_record(
    task: Task, revision: int, folder: str, parent: OrganizationRecord
) -> OrganizationRecord:
    sources = {parent.corpus, *(parent.learned_from or ())} - {task.job.corpus}
    inherited = {"name": parent.name, "learned_from": sorted(sources) or None}
    return new_record(task, revision, folder, parent=parent.id, **inherited)


def finish(
    revision: int,
    made: Sequence[OrganizationRecord] = (),
    also: Callable[[Transaction], None] = lambda tx: None,
    **result: Any,
) -> Finished:
    """The job's result, and a commit that records the organizations that it made."""

    def commit(tx: Transaction) -> None:
        for record in made:
            organizations.add(tx, record)
        also(tx)

    usual = {"organizations": [record.id for record in made], "diagnostics": {}, "notices": []}
    return Finished(usual | result, commit, revision)


def explain_again(
    task: Task, organization: Organization, moved: Mapping[str, str] | None = None
) -> Organization:
    """A consensus whose clusters have changed, mapped afresh to those inputs that still exist.

    `moved` has the folders of inputs that this job has rewritten and not yet committed.
    """
    weights = {
        entry["organization"]: entry["weight"]
        for entry in organization.explanation.get("inputs", ())
    }
    if organization.origin != "consensus" or not weights:
        return organization
    with task.stores.database.read() as tx:
        records = [organizations.find(tx, task.job.workspace, name) for name in weights]
    inputs = {
        record.id: read_organization(
            task.stores.objects, replace(record, folder=(moved or {}).get(record.id, record.folder))
        ).organization
        for record in records
        if record and record.corpus == task.job.corpus
    }
    explanation = organization.explanation | explain_merge(organization, inputs, weights)
    return replace(organization, explanation=explanation)


def span(task: Task, start: float, stop: float) -> Callable[[float, str], None]:
    """Reports a step's own progress as a part of the job's."""
    return lambda fraction, stage: task.progress(start + fraction * (stop - start), stage)
