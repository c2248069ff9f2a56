"""An organization takes in appended documents, or sorts another corpus."""

from dataclasses import replace

import numpy as np

from facetry.analysis import extending
from facetry.analysis.describe import redescribe
from facetry.analysis.feedback import apply_to_lists
from facetry.analysis.organization import Organization, Reason
from facetry.errors import Conflict, InvalidInput
from facetry.storage import corpora, organizations
from facetry.storage.corpora import CorpusRecord
from facetry.storage.database import Transaction
from facetry.storage.fields import find_field
from facetry.storage.indexes import open_corpus
from facetry.storage.job import NewJob
from facetry.storage.manifest import Manifest
from facetry.storage.organization_files import StoredOrganization, with_scorer
from facetry.workers.contract import FanOut, Finished, Task
from facetry.workers.operations.placing import (
    covered,
    place_new,
    placed_by_children,
    read_labels,
    uncovered,
)
from facetry.workers.operations.records import (
    child_record,
    explain_again,
    finish,
    load_corpus,
    load_subject,
    write_folder,
)
from facetry.workers.operations.sharding import is_worth_sharing, shares


def extend(task: Task) -> Finished | FanOut:
    target, parent = load_corpus(task), load_subject(task)
    source, manifest = parent.history.field, target.manifest
    if source and (field := find_field(manifest, source["field"])):
        return _publish(task, target, parent, _by_field(task, manifest, parent, field), [])
    notices = _check_encoders(task, parent, manifest)
    if task.state is not None:
        placed = placed_by_children(task, manifest)
    elif is_worth_sharing(task, shards := uncovered(task, manifest, parent)):
        payloads = (task.job.payload | {"shards": group} for group in shares(task, shards))
        return FanOut([NewJob("place_shards", target.id, each) for each in payloads], {}, "sorting")
    else:
        task.progress(0.1, "sorting")
        placed = place_new(task, manifest, parent, shards)
    task.progress(0.9, "describing")
    objects = task.stores.objects
    child = extending.extend(
        with_scorer(objects, parent),
        open_corpus(objects, manifest),
        parent.record.corpus == target.id,
        placed,
    )
    return _publish(task, target, parent, child, notices)


def _check_encoders(task: Task, parent: StoredOrganization, target: Manifest) -> list[str]:
    """Vectors from two sources mean different things. Returns notices."""
    with task.stores.database.read() as tx:
        source = corpora.get(tx, task.job.workspace, parent.record.corpus, Conflict).manifest
    learned, given = _vector_source(source), _vector_source(target)
    if learned and given and learned != given:
        detail = f"corpus: it is encoded with {given}, and the organization's own with {learned}."
        raise InvalidInput("other_encoder", detail)
    if learned and not given:
        return [f"Sorted by words alone, as this corpus lacks {learned}"]
    return []


def _vector_source(manifest: Manifest) -> str | None:
    size = manifest.layout["vector_size"]
    return f"vectors of {size} numbers" if size else manifest.profile["encoder"]


def _by_field(
    task: Task, manifest: Manifest, parent: StoredOrganization, field: str
) -> Organization:
    task.progress(0.1, "importing")
    corpus = open_corpus(task.stores.objects, manifest)
    return apply_to_lists(redescribe(read_labels(task, manifest, parent, field), corpus), corpus)


def _publish(
    task: Task,
    target: CorpusRecord,
    parent: StoredOrganization,
    child: Organization,
    notices: list[str],
) -> Finished:
    history = replace(parent.history, feedback=None, described=True)
    folder = write_folder(task, explain_again(task, child), history)
    record = child_record(task, target.revision, folder, parent.record)
    rows = child.assignments
    added = rows.select(~np.isin(rows.positions, covered(task, parent)))
    n_unfamiliar = int((added.reasons == Reason.UNFAMILIAR).sum())
    counts = {"added": len(np.unique(added.positions)), "unfamiliar": n_unfamiliar}
    if n_unfamiliar:
        notices = [*notices, f"{n_unfamiliar:,} of the new documents fit no cluster well"]

    def commit(tx: Transaction) -> None:
        if parent.record.corpus != target.id:
            _check_not_erased(tx, parent)

    return finish(target.revision, [record], commit, diagnostics=counts, notices=notices)


def _check_not_erased(tx: Transaction, parent: StoredOrganization) -> None:
    """Jobs take turns only within a corpus, so a purge of the parent's could miss this child."""
    record = parent.record
    now = organizations.get(tx, record.workspace, record.id, Conflict)
    if now.folder != record.folder or corpora.get(tx, now.workspace, now.corpus).manifest.hidden:
        detail = f"A document of corpus {now.corpus} was erased meanwhile. Extend it again."
        raise Conflict("erased_meanwhile", detail)
