"""How many clusters a consensus has when the user does not say."""

import numpy as np
from scipy import sparse

from facetry.plugins.consensus.votes import Votes, has_label

# An input covers a cluster if it labels its documents at least half as often as it labels any.
_OVERLAPPING = 0.5
# Or if it has a cluster with so near a centre. One subject gives 1, and a pair and its half 0.7.
_ALIKE = 0.65
_LEAST_SIGNAL = 0.1


def count_clusters(votes: Votes, vectors: np.ndarray) -> int:
    """The inputs' weighted mean number of clusters; more if they cover different subjects.

    Each input cluster counts as one over the number of inputs that cover its subject.
    """
    sizes = votes.labels.sum(axis=0)
    filled = np.flatnonzero(sizes)
    owners, members = votes.owners[filled], votes.labels[:, filled].T.tocsr()
    centres = _true_directions(members, vectors - vectors[votes.labelled].mean(axis=0))
    rivals = np.zeros(len(filled))
    for index, labels in enumerate(votes.inputs):
        present = has_label(labels)
        usual = present.sum() / votes.labelled.sum()
        covers = members @ present >= _OVERLAPPING * usual * sizes[filled]
        covers[~covers] = (centres[~covers] @ centres[owners == index].T >= _ALIKE).any(axis=1)
        rivals += votes.weights[index] * covers
    return round((votes.weights[owners] / rivals).sum())


def _true_directions(members: sparse.csr_array, vectors: np.ndarray) -> np.ndarray:
    """Centres whose products are cosines between subjects, however few documents show them.

    A centre's length is measured on pairs of different documents, which leaves their noise out.
    """
    sums, squares = members @ vectors, members.power(2)
    lengths = (sums**2).sum(axis=1)
    between_pairs = lengths - squares @ (vectors**2).sum(axis=1)
    sizes = members.sum(axis=1)
    signal = between_pairs * sizes**2 / np.maximum(sizes**2 - squares.sum(axis=1), 1e-9)
    # A centre that is nearly all noise would otherwise be stretched until it matched anything.
    return sums / np.sqrt(np.clip(signal, _LEAST_SIGNAL * lengths, lengths) + 1e-9)[:, None]
