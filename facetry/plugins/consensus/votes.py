"""What the inputs say of some documents, as one matrix."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy import sparse

from facetry.text.linalg import indicator, with_data

# A sample takes about so many documents of an input's cluster, however small its share.
_ASSURED_FOR_A_CLUSTER = 20
# An unlabelled document shows only what the text is like, so it is this much less often sampled.
_UNLABELLED_CHANCE = 0.1


@dataclass(frozen=True)
class Votes:
    inputs: list[sparse.csr_array]
    """For each input, documents by its clusters."""
    weights: np.ndarray
    """Positive, with a mean of 1."""

    def __len__(self) -> int:
        return self.inputs[0].shape[0]

    def select(self, rows: np.ndarray | slice) -> "Votes":
        return Votes([labels[rows] for labels in self.inputs], self.weights)

    @cached_property
    def labels(self) -> sparse.csr_array:
        """Documents by the clusters of all inputs."""
        return sparse.hstack(self.inputs, "csr", np.float32)

    @cached_property
    def owners(self) -> np.ndarray:
        """The input of each column of `labels`."""
        return np.repeat(np.arange(len(self.inputs)), [labels.shape[1] for labels in self.inputs])

    @cached_property
    def labelled(self) -> np.ndarray:
        anywhere = np.zeros(len(self), bool)
        for labels in self.inputs:
            anywhere |= has_label(labels)
        return anywhere

    @cached_property
    def weighted(self) -> sparse.csr_array:
        """`labels`, weighted among the inputs that label each document.

        A light input then yields to a heavy one, yet counts in full where it is alone.
        """
        labels, column_weights = self.labels, self.weights[self.owners]
        mean_weight = (labels @ column_weights) / np.maximum(labels.sum(axis=1), 1)
        scale = column_weights[labels.indices] / np.repeat(mean_weight, np.diff(labels.indptr))
        return with_data(labels, (labels.data * scale).astype(np.float32))

    def tables(self, clusters: np.ndarray, n_clusters: int) -> list[np.ndarray]:
        """Each input's cross-table with a clustering."""
        stacked = (indicator(clusters, n_clusters).T.tocsr() @ self.labels).toarray().T
        bounds = np.searchsorted(self.owners, np.arange(len(self.inputs) + 1))
        return [stacked[start:stop].astype(np.float64) for start, stop in pairwise(bounds)]

    def sample_rows(self, n_rows: int, seed: int) -> np.ndarray:
        """Up to so many rows, in order: labelled ones first, and some of every cluster."""
        if n_rows >= len(self):
            return np.arange(len(self))
        even = n_rows / self.labelled.sum()
        chances = np.where(self.labelled, even, _UNLABELLED_CHANCE * n_rows / len(self))
        for labels in self.inputs:
            assured = _ASSURED_FOR_A_CLUSTER / np.maximum(labels.sum(axis=0), 1)
            chances = np.maximum(chances, labels @ assured)
        turns = np.random.default_rng(seed).random(len(self)) / chances
        return np.sort(np.argpartition(turns, n_rows)[:n_rows])


def has_label(labels: sparse.csr_array) -> np.ndarray:
    return np.diff(labels.indptr) > 0


def first_labels(labels: sparse.csr_array) -> np.ndarray:
    """Each document's first cluster, or -1."""
    firsts = np.full(labels.shape[0], -1)
    firsts[has_label(labels)] = labels.indices[labels.indptr[:-1][has_label(labels)]]
    return firsts


def relative(weights: Sequence[float]) -> np.ndarray:
    """Weights with a mean of 1. Ones too small for single precision are raised to fit it."""
    scaled = np.maximum(np.array(weights) / max(weights), 1e-6)
    return scaled / scaled.mean()
