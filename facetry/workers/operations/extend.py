"""An organization takes in appended documents, or sorts another corpus."""

from dataclasses import replace
from typing import Any

import numpy as np

from facetry.analysis import extending
from facetry.analysis.describe import redescribe
from facetry.analysis.feedback import apply_to_lists, forget
from facetry.analysis.importing import extend_labels
from facetry.analysis.organization import NO_CLUSTER, Assignments, Organization, Reason
from facetry.errors import Conflict
from facetry.storage import corpora, organizations
from facetry.storage.corpora import CorpusRecord
from facetry.storage.database import Transaction
from facetry.storage.documents import Documents
from facetry.storage.fields import field_values, find_field, positions_with
from facetry.storage.formats import read_bundle, write_bundle
from facetry.storage.indexes import open_corpus, open_shards
from facetry.storage.job import NewJob
from facetry.storage.manifest import Manifest, ShardEntry
from facetry.storage.organization_files import StoredOrganization, read_organization, with_scorer
from facetry.text.corpus import Corpus
from facetry.workers.contract import FanOut, Finished, Task
from facetry.workers.operations.records import (
    child_record,
    explain_again,
    finish,
    load_corpus,
    load_subject,
    write_folder,
)
from facetry.workers.operations.sharding import is_worth_sharing, shares

_ROWS = "rows.npz"


def extend(task: Task) -> Finished | FanOut:
    target, parent = load_corpus(task), load_subject(task)
    source, manifest = parent.history.field, target.manifest
    if source and (field := find_field(manifest, source["field"])):
        return _publish(task, target, parent, _by_field(task, manifest, parent, field))
    if task.state is not None:
        placed = Assignments.joined([_read_rows(task, child["folder"]) for child in task.children])
        placed = placed.select(~np.isin(placed.positions, manifest.hidden))
    elif is_worth_sharing(task, shards := _uncovered(task, manifest, parent)):
        payloads = (task.job.payload | {"shards": group} for group in shares(task, shards))
        return FanOut([NewJob("place_shards", target.id, each) for each in payloads], {}, "sorting")
    else:
        task.progress(0.1, "sorting")
        placed = _place(task, manifest, parent, shards)
    task.progress(0.9, "describing")
    objects = task.stores.objects
    child = extending.extend(
        with_scorer(objects, parent),
        open_corpus(objects, manifest),
        parent.record.corpus == target.id,
        placed,
    )
    return _publish(task, target, parent, child)


def place_shards(task: Task) -> Finished:
    shards = [ShardEntry(**shard) for shard in task.job.payload["shards"]]
    placed = _place(task, load_corpus(task).manifest, load_subject(task), shards)
    with task.writing(temporary=True) as draft:
        write_bundle(draft.path / _ROWS, None, vars(placed))
    return Finished({"folder": draft.id})


def _read_rows(task: Task, folder: str) -> Assignments:
    return Assignments(**read_bundle(task.stores.objects.fetch(folder, _ROWS) / _ROWS)[1])


def _covered(task: Task, parent: StoredOrganization) -> np.ndarray:
    positions = parent.organization.assignments.positions
    return positions if parent.record.corpus == task.job.corpus else positions[:0]


def _uncovered(task: Task, manifest: Manifest, parent: StoredOrganization) -> list[ShardEntry]:
    positions = Documents(task.stores.objects, manifest).positions()
    new = positions[~np.isin(positions, _covered(task, parent))]
    return [shard for shard in manifest.shards if shard.spans_any(new)]


def _place(
    task: Task, manifest: Manifest, parent: StoredOrganization, shards: list[ShardEntry]
) -> Assignments:
    """Rows for those documents of the shards that the parent lacks."""
    corpus = open_shards(task.stores.objects, manifest, shards)
    corpus = corpus.select(~np.isin(corpus.positions, _covered(task, parent)))
    if not len(corpus):
        return parent.organization.assignments.select(np.arange(0))
    rows = extending.place(with_scorer(task.stores.objects, parent), corpus)
    if not (within := parent.history.within):
        return rows
    outside = ~np.isin(
        rows.positions, _scope(task, replace(manifest, shards=shards), within, corpus)
    )
    return Assignments.of(
        rows.positions,
        np.where(outside, NO_CLUSTER, rows.labels),
        rows.confidence,
        np.where(outside, Reason.OUT_OF_SCOPE, rows.reasons),
    )


def _scope(task: Task, manifest: Manifest, within: dict[str, Any], corpus: Corpus) -> np.ndarray:
    """The new documents that a drill-down would have taken; all, if there is no telling."""
    objects = task.stores.objects
    if "field" in within:
        if field := find_field(manifest, within["field"]):
            return positions_with(Documents(objects, manifest), field, within["values"])
        return corpus.positions
    with task.stores.database.read() as tx:
        record = organizations.find(tx, task.job.workspace, within["organization"])
    if record is None or not (outer := read_organization(objects, record)).has_scorer:
        return corpus.positions
    if outer.history.field and (field := find_field(manifest, outer.history.field["field"])):
        sorted_ = _read_labels(task, manifest, outer, field)
        clusters, rows = sorted_.clusters, sorted_.assignments
    else:
        clusters = outer.organization.clusters
        rows = extending.place(with_scorer(objects, outer), corpus)
    chosen = [label for label, cluster in enumerate(clusters) if cluster.id in within["clusters"]]
    return rows.positions[np.isin(rows.labels, chosen)]


def _by_field(
    task: Task, manifest: Manifest, parent: StoredOrganization, field: str
) -> Organization:
    task.progress(0.1, "importing")
    corpus = open_corpus(task.stores.objects, manifest)
    return apply_to_lists(redescribe(_read_labels(task, manifest, parent, field), corpus), corpus)


def _read_labels(
    task: Task, manifest: Manifest, stored: StoredOrganization, field: str
) -> Organization:
    organization, source = stored.organization, stored.history.field or {}
    if stored.record.corpus != task.job.corpus:
        rows = organization.assignments
        memory = forget(organization.memory, rows.positions, ())
        organization = replace(organization, assignments=rows.select(np.arange(0)), memory=memory)
    positions, cells = field_values(Documents(task.stores.objects, manifest), field)
    return extend_labels(organization, positions, cells, source["separator"], source["by"])


def _publish(
    task: Task, target: CorpusRecord, parent: StoredOrganization, child: Organization
) -> Finished:
    history = replace(parent.history, feedback=None, described=True)
    folder = write_folder(task, explain_again(task, child), history)
    record = child_record(task, target.revision, folder, parent.record)
    rows = child.assignments
    added = rows.select(~np.isin(rows.positions, _covered(task, parent)))
    n_unfamiliar = int((added.reasons == Reason.UNFAMILIAR).sum())
    counts = {"added": len(np.unique(added.positions)), "unfamiliar": n_unfamiliar}
    notices = [f"{n_unfamiliar:,} of the new documents fit no cluster well"] if n_unfamiliar else []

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
