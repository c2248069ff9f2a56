"""An organization as a value: its clusters, its assignments and what it has learned."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import IntEnum
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse

if TYPE_CHECKING:
    from facetry.analysis.scorer import Scorer

NO_CLUSTER = -1

Term = tuple[str, float]
"""A word or a person, as written, with its score."""


class Reason(IntEnum):
    """Why a row has no cluster, or a doubtful one. The numbers are stored."""

    NONE = 0
    EMPTY = 1
    UNLABELLED = 2
    SET_ASIDE = 3
    OUT_OF_SCOPE = 4
    UNFAMILIAR = 5


@dataclass(frozen=True)
class Cluster:
    id: str
    name: str
    named: bool = False
    """A person chose the name, so descendants keep it."""
    size: int = 0
    keywords: list[Term] = field(default_factory=list)
    people: list[Term] = field(default_factory=list)
    examples: list[int] = field(default_factory=list)
    """Positions of typical documents."""


@dataclass(frozen=True)
class Assignments:
    """One row for each label of each document, sorted by the document's position."""

    positions: np.ndarray  # int64
    labels: np.ndarray  # int32 index into the clusters, or NO_CLUSTER
    confidence: np.ndarray  # float32, NaN without a cluster
    reasons: np.ndarray  # uint8 Reason

    @classmethod
    def of(
        cls, positions: np.ndarray, labels: np.ndarray, confidence: np.ndarray, reasons: np.ndarray
    ) -> Assignments:
        """From rows in any order."""
        order = np.argsort(positions, kind="stable")
        return cls(
            positions[order].astype(np.int64),
            labels[order].astype(np.int32),
            np.where(labels == NO_CLUSTER, np.nan, confidence)[order].astype(np.float32),
            reasons[order].astype(np.uint8),
        )

    @classmethod
    def joined(cls, parts: list[Assignments]) -> Assignments:
        return cls.of(
            *(np.concatenate([vars(part)[name] for part in parts]) for name in vars(parts[0]))
        )

    def select(self, rows: np.ndarray) -> Assignments:
        return Assignments(*(column[rows] for column in vars(self).values()))

    def sizes(self, n_clusters: int) -> np.ndarray:
        return np.bincount(self.labels[self.labels != NO_CLUSTER], minlength=n_clusters)

    def membership(self, positions: np.ndarray, n_clusters: int) -> sparse.csr_array:
        """Those documents by clusters. Several labels share a document's weight of 1."""
        placed = self.labels != NO_CLUSTER
        own, labels = self.positions[placed], self.labels[placed]
        # A table by position, as binary searches in no order miss the processor's cache.
        counts = np.bincount(own, minlength=np.max(positions, initial=0) + 1)
        n_labels = counts[positions]
        first = np.cumsum(counts)[positions] - n_labels
        indptr = np.concatenate([[0], np.cumsum(n_labels)]).astype(np.int32)
        rows = np.repeat(first - indptr[:-1], n_labels) + np.arange(indptr[-1])
        shares = 1 / np.repeat(n_labels, n_labels).astype(np.float32)
        return sparse.csr_array((shares, labels[rows], indptr), (len(positions), n_clusters))


@dataclass(frozen=True)
class Organization:
    name: str
    origin: str
    """The algorithm that made it, or "imported". Descendants keep it."""
    clusters: list[Cluster]
    assignments: Assignments
    scorer: Scorer | None = None
    """None until an imported organization has been described."""
    strength: float | None = None
    fidelity: float | None = None
    refits: bool = True
    """Whether feedback moves other documents too, unless the request says."""
    preset: str = "default"
    memory: dict[str, Any] = field(default_factory=dict)
    """What the feedback so far still binds, as JSON. Only `analysis.feedback` reads it."""
    explanation: dict[str, Any] = field(default_factory=dict)
    """JSON for users. It refers to a document only as {"position": n, ...} within a list."""


@dataclass(frozen=True)
class Labelling:
    """An organization as a plugin receives it: lined up with the rows of the plugin's corpus."""

    id: str
    organization: Organization
    membership: sparse.csr_array
    """Documents by clusters. A row sums to 1, or is empty if the document has no label."""

    @property
    def labels(self) -> np.ndarray:
        """Each document's first cluster, or NO_CLUSTER."""
        labels = np.full(self.membership.shape[0], NO_CLUSTER, np.int32)
        labelled = np.diff(self.membership.indptr) > 0
        labels[labelled] = self.membership.indices[self.membership.indptr[:-1][labelled]]
        return labels
