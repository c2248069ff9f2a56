"""An organization while a round changes it: lined up with the rows of a corpus, and mutable."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from facetry.analysis.feedback.memory import Memory, Verdicts
from facetry.analysis.organization import NO_CLUSTER, Assignments, Cluster, Organization, Reason
from facetry.text.corpus import Corpus


class Draft:
    """`rows`, `labels` and `confidence` have one entry for each label of each document.

    `reasons`, `covered` and `homeless` have one for each row of the corpus. A homeless document
    has lost its cluster in this round, and waits for the model to choose another.
    """

    def __init__(self, organization: Organization, corpus: Corpus) -> None:
        self.corpus = corpus
        self.clusters = list(organization.clusters)
        self.memory = Memory.from_json(organization.memory)
        self.memory.reserve(self.cluster_ids)

        stored = organization.assignments
        rows = corpus.rows_of(stored.positions)
        present = rows >= 0
        placed = present & (stored.labels != NO_CLUSTER)
        self.rows, self.labels = rows[placed], stored.labels[placed]
        self.confidence = stored.confidence[placed]
        self.reasons = np.where(corpus.lengths > 0, Reason.UNLABELLED, Reason.EMPTY).astype(
            np.uint8
        )
        self.reasons[rows[present]] = stored.reasons[present]
        self.covered = self.mask(rows[present])
        self.homeless = np.zeros(len(corpus), bool)
        self.has_merged = False

    @property
    def cluster_ids(self) -> list[str]:
        return [cluster.id for cluster in self.clusters]

    def label_of(self, cluster_id: str) -> int:
        return self.cluster_ids.index(cluster_id)

    def verdicts(self, label: int) -> Verdicts:
        return self.memory.of(self.clusters[label].id)

    def members(self, label: int) -> np.ndarray:
        return np.sort(self.rows[self.labels == label])

    def mask(self, rows: np.ndarray) -> np.ndarray:
        mask = np.zeros(len(self.corpus), bool)
        mask[rows] = True
        return mask

    def first_labels(self) -> np.ndarray:
        labels = np.full(len(self.corpus), NO_CLUSTER, np.int32)
        labels[self.rows[::-1]] = self.labels[::-1]
        return labels

    def membership(self) -> sparse.csr_array:
        """Documents by clusters. Several labels share a document's weight of 1."""
        shares = 1 / np.bincount(self.rows)[self.rows].astype(np.float32)
        shape = len(self.corpus), len(self.clusters)
        return sparse.csr_array((shares, (self.rows, self.labels)), shape)

    def judged(self, belongs: bool) -> tuple[np.ndarray, np.ndarray]:
        """The rows and labels of every verdict of that kind on a document of the corpus."""
        positions = [self.verdicts(label).positions(belongs) for label in range(len(self.clusters))]
        rows = self.corpus.rows_of(np.concatenate(positions))
        labels = np.repeat(np.arange(len(positions), dtype=np.int32), list(map(len, positions)))
        return rows[rows >= 0], labels[rows >= 0]

    def open_cluster(self, name: str | None = None) -> int:
        cluster_id = self.memory.issue_id()
        self.clusters.append(Cluster(cluster_id, name or cluster_id, named=name is not None))
        return len(self.clusters) - 1

    def close_cluster(self, label: int) -> None:
        """Its documents become homeless, and later clusters move up by one."""
        self.evict(self.labels == label)
        self.labels = self.labels - (self.labels > label)
        self.memory.verdicts.pop(self.clusters.pop(label).id, None)

    def rename(self, label: int, name: str) -> None:
        self.clusters[label] = replace(self.clusters[label], name=name, named=True)

    def give(self, rows: np.ndarray, labels: np.ndarray | int, sure: np.ndarray | float) -> None:
        """Add a label to each of those rows, beside any others that it has."""
        labels = np.broadcast_to(labels, rows.shape).astype(np.int32)
        self._keep(~self.among(rows, labels))
        self.rows = np.concatenate([self.rows, rows])
        self.labels = np.concatenate([self.labels, labels])
        sure = np.broadcast_to(sure, rows.shape).astype(np.float32)
        self.confidence = np.concatenate([self.confidence, sure])
        self.reasons[rows], self.covered[rows], self.homeless[rows] = Reason.NONE, True, False

    def move(self, rows: np.ndarray, labels: np.ndarray | int, sure: np.ndarray | float) -> None:
        """Make that the only label of each of those rows."""
        self._keep(~self.mask(rows)[self.rows])
        self.give(rows, labels, sure)

    def evict(self, entries: np.ndarray) -> None:
        """Take those labels away. A document that is left with none becomes homeless."""
        losers = self.mask(self.rows[entries])
        self._keep(~entries)
        self.homeless |= losers & ~self.mask(self.rows)

    def enforce_refusals(self) -> None:
        self.evict(self.among(*self.judged(False)))

    def leave_out(self, rows: np.ndarray, reason: Reason) -> None:
        """For rows without a label: say why, and seek them none."""
        self.reasons[rows], self.covered[rows], self.homeless[rows] = reason, True, False

    def among(self, rows: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """Which entries are one of those pairs of a row and a label."""
        width = len(self.clusters)
        found = self.mask(rows)[self.rows]
        found[found] = np.isin(self.rows[found] * width + self.labels[found], rows * width + labels)
        return found

    def holds(self, rows: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """Whether each of those rows has that label already."""
        return self.mask(self.rows[self.among(rows, labels)])[rows]

    def assignments(self) -> Assignments:
        bare = np.flatnonzero(self.covered & ~self.mask(self.rows))
        rows = np.concatenate([self.rows, bare])
        labels = np.concatenate([self.labels, np.full(len(bare), NO_CLUSTER)]).astype(np.int32)
        confidence = np.concatenate([self.confidence, np.full(len(bare), np.nan)])
        return Assignments.of(self.corpus.positions[rows], labels, confidence, self.reasons[rows])

    def _keep(self, entries: np.ndarray) -> None:
        self.rows, self.labels = self.rows[entries], self.labels[entries]
        self.confidence = self.confidence[entries]
