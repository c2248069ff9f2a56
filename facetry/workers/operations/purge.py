"""Erasure: rewriting everything stored that knows of a deleted or replaced document."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import numpy as np

from facetry.analysis.erasure import Erasure
from facetry.analysis.importing import IMPORTED
from facetry.analysis.organization import Organization
from facetry.storage import corpora, organizations, redaction
from facetry.storage.database import Transaction
from facetry.storage.documents import read_documents, rows_except
from facetry.storage.indexes import open_corpus, open_shard, open_shards
from facetry.storage.manifest import Manifest, ShardEntry, folders_of
from facetry.storage.organization_files import (
    History,
    read_organization,
    with_scorer,
    write_organization,
)
from facetry.storage.organizations import OrganizationRecord
from facetry.storage.selection import without_documents
from facetry.workers.contract import Finished, Task
from facetry.workers.operations.records import explain_again, finish, load_corpus
from facetry.workers.operations.sharding import store_documents, store_index


@dataclass(frozen=True)
class Rewritten:
    """New files, which take effect when they are committed."""

    task: Task
    positions: set[int]
    shards: list[ShardEntry]
    organizations: list[tuple[OrganizationRecord, str]] = field(default_factory=list)
    jobs: list[dict[str, Any]] = field(default_factory=list)

    def commit(self, tx: Transaction, manifest: Manifest) -> Manifest:
        """Swaps in the new files. Documents that were hidden meanwhile await their own purge."""
        stale = list(folders_of(manifest.shards) - folders_of(self.shards))
        for record, folder in self.organizations:
            stale += organizations.move(tx, record, folder) + organizations.remove_views(tx, record)
        redaction.charge_to(tx, stale, self.task.job.corpus)
        self.task.stores.folders.discard(tx, stale)
        redaction.rewrite_jobs(tx, self.jobs)
        hidden = [position for position in manifest.hidden if position not in self.positions]
        return replace(manifest, shards=self.shards, hidden=hidden)


def purge(task: Task) -> Finished:
    """Takes every hidden document, so in a run of deletions the later jobs have nothing to do."""
    corpus = load_corpus(task)
    rewritten = erase_documents(task, corpus.manifest, corpus.manifest.hidden)

    def commit(tx: Transaction) -> None:
        now = corpora.get(tx, task.job.workspace, corpus.id)
        corpora.revise(tx, now.id, rewritten.commit(tx, now.manifest), now.revision)

    return finish(corpus.revision, also=commit)


def erase_documents(task: Task, manifest: Manifest, erased: Sequence[int]) -> Rewritten:
    if not erased:
        return Rewritten(task, set(), manifest.shards)
    task.progress(0.1, "erasing")
    objects, positions = task.stores.objects, np.array(erased, np.int64)
    # Other hidden documents still count, or a term that they share would never be found unique.
    before = replace(manifest, hidden=[])
    touched = [s for s in before.shards if s.spans_any(positions)]
    shards = [_without(task, s, positions) if s in touched else s for s in before.shards]
    after = replace(before, shards=[shard for shard in shards if shard])
    holding = open_shards(objects, before, touched)
    erasure = Erasure(
        holding.select(np.isin(holding.positions, positions)), open_corpus(objects, after)
    )
    moved = _clean_organizations(task, erasure, positions)
    with task.stores.database.read() as tx:
        jobs = redaction.quoting_jobs(tx, task.job.corpus)
    changed = list(redaction.redacted_jobs(jobs, cache(erasure.mentions), set(erased)))
    return Rewritten(task, set(erased), after.shards, moved, changed)


def _without(task: Task, shard: ShardEntry, positions: np.ndarray) -> ShardEntry | None:
    documents = rows_except(read_documents(task.stores.objects, shard), positions)
    if not len(documents):
        return None
    index = open_shard(task.stores.objects, shard).without(positions)
    return store_index(task, store_documents(task, documents), index)


def _clean_organizations(
    task: Task, erasure: Erasure, positions: np.ndarray
) -> list[tuple[OrganizationRecord, str]]:
    """Each organization that could know of the documents, and its new folder."""
    job, objects = task.job, task.stores.objects
    with task.stores.database.read() as tx:
        own = organizations.of_corpus(tx, job.workspace, job.corpus)
        records = own + organizations.carried_from(tx, job.workspace, job.corpus)
    labels = _labels_lost((read_organization(objects, r).organization for r in own), positions)
    moved: dict[str, str] = {}  # Oldest first, so a consensus finds its inputs already clean.
    for number, record in enumerate(records):
        task.progress(0.3 + 0.6 * number / len(records), "erasing")
        stored = read_organization(objects, record)
        clean = _without_labels(with_scorer(objects, stored), labels)
        if record.corpus == job.corpus:
            clean, gone = explain_again(task, erasure.apply(clean), moved), set(positions.tolist())
        else:
            clean, gone = erasure.without_terms(clean), set()
        history = History(**redaction.redact(vars(stored.history), erasure.mentions, gone))
        with task.stores.folders.writing(record.corpus, job=job.id, claim=job.claims) as draft:
            write_organization(draft.path, clean, history)
        moved[record.id] = draft.id
    return [(record, moved[record.id]) for record in records]


def _labels_lost(every: Iterable[Organization], positions: np.ndarray) -> set[str]:
    """Imported labels that only those documents had. Descendants carry them even when empty."""
    emptied, in_use = set(), set()
    for organization in every:
        left = without_documents(organization, positions).clusters
        for before, after in zip(organization.clusters, left, strict=True):
            if after.size:
                in_use.add(after.name)
            elif before.size and organization.origin == IMPORTED:
                emptied.add(before.name)
    return emptied - in_use


def _without_labels(organization: Organization, labels: set[str]) -> Organization:
    clusters = [
        replace(cluster, name=redaction.ERASED) if cluster.name in labels else cluster
        for cluster in organization.clusters
    ]
    return replace(organization, clusters=clusters)
