"""Rows for the documents that an organization does not cover yet."""

from dataclasses import replace
from typing import Any

import numpy as np

from facetry.analysis import extending
from facetry.analysis.feedback import forget
from facetry.analysis.importing import extend_labels
from facetry.analysis.organization import NO_CLUSTER, Assignments, Organization, Reason
from facetry.storage import organizations
from facetry.storage.documents import Documents
from facetry.storage.fields import field_values, find_field, positions_with
from facetry.storage.formats import read_bundle, write_bundle
from facetry.storage.indexes import open_shards
from facetry.storage.manifest import Manifest, ShardEntry
from facetry.storage.organization_files import StoredOrganization, read_organization, with_scorer
from facetry.text.corpus import Corpus
from facetry.workers.contract import Finished, Task
from facetry.workers.operations.records import (
    load_corpus,
    load_subject,
)

_ROWS = "rows.npz"


def place_shards(task: Task) -> Finished:
    shards = [ShardEntry(**shard) for shard in task.job.payload["shards"]]
    placed = place_new(task, load_corpus(task).manifest, load_subject(task), shards)
    with task.writing(temporary=True) as draft:
        write_bundle(draft.path / _ROWS, None, vars(placed))
    return Finished({"folder": draft.id})


def placed_by_children(task: Task, manifest: Manifest) -> Assignments:
    paths = (task.stores.objects.fetch(child["folder"], _ROWS) / _ROWS for child in task.children)
    placed = Assignments.joined([Assignments(**read_bundle(path)[1]) for path in paths])
    return placed.select(~np.isin(placed.positions, manifest.hidden))


def covered(task: Task, parent: StoredOrganization) -> np.ndarray:
    positions = parent.organization.assignments.positions
    return positions if parent.record.corpus == task.job.corpus else positions[:0]


def uncovered(task: Task, manifest: Manifest, parent: StoredOrganization) -> list[ShardEntry]:
    positions = Documents(task.stores.objects, manifest).positions()
    new = positions[~np.isin(positions, covered(task, parent))]
    return [shard for shard in manifest.shards if shard.spans_any(new)]


def place_new(
    task: Task, manifest: Manifest, parent: StoredOrganization, shards: list[ShardEntry]
) -> Assignments:
    """Rows for those documents of the shards that the parent lacks."""
    corpus = open_shards(task.stores.objects, manifest, shards)
    corpus = corpus.select(~np.isin(corpus.positions, covered(task, parent)))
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
        labelled = read_labels(task, manifest, outer, field)
        clusters, rows = labelled.clusters, labelled.assignments
    else:
        clusters = outer.organization.clusters
        rows = extending.place(with_scorer(objects, outer), corpus)
    chosen = [label for label, cluster in enumerate(clusters) if cluster.id in within["clusters"]]
    return rows.positions[np.isin(rows.labels, chosen)]


def read_labels(
    task: Task, manifest: Manifest, stored: StoredOrganization, field: str
) -> Organization:
    organization, source = stored.organization, stored.history.field or {}
    if stored.record.corpus != task.job.corpus:
        rows = organization.assignments
        memory = forget(organization.memory, rows.positions, ())
        organization = replace(organization, assignments=rows.select(np.arange(0)), memory=memory)
    positions, cells = field_values(Documents(task.stores.objects, manifest), field)
    return extend_labels(organization, positions, cells, source["separator"], source["by"])
