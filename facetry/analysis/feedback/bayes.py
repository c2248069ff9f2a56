"""A quick model of clusters, for the steps of a refit: one pass to fit it and one to score."""

import numpy as np
from scipy import sparse

from facetry.analysis.logistic import Features
from facetry.text.linalg import cluster_sums, product, transposed_product
from facetry.text.parallel import kernel

# General words added to each cluster, as a share of the mean cluster's own.
_SMOOTHING = 0.3
_TRACE = np.float32(1e-3)
# Where there are embeddings, they count this many times as much as the words.
_EMBEDDING_WEIGHT = 2.0


def bayes_scores(features: Features, membership: np.ndarray | sparse.csr_array) -> np.ndarray:
    """Documents by clusters, under naive Bayes with equal priors. They have unit spread.

    A cluster without documents comes last for every document.
    """
    if isinstance(membership, np.ndarray):
        sums = transposed_product(features.terms, membership)
    else:
        sums = np.ascontiguousarray(cluster_sums(features.terms, membership).T)
    _as_ratios(sums)
    scores = standardized(product(features.terms, np.log(sums, out=sums)))
    sizes = membership.sum(axis=0)
    if features.dense.shape[1]:
        centres = (membership.T @ features.dense) / (sizes[:, None] + 1)
        nearness = features.dense @ centres.T - (centres**2).sum(axis=1) / 2
        scores = standardized(scores + _EMBEDDING_WEIGHT * standardized(nearness))
    scores[:, sizes < 0.5] = scores.min() - 1
    return scores


@kernel
def _as_ratios(sums: np.ndarray) -> None:
    """In place: each term's smoothed chance in each cluster, over its chance in general."""
    totals, general = np.zeros(sums.shape[1], np.float32), np.full(len(sums), _TRACE)
    for term in range(len(sums)):
        for cluster in range(len(totals)):
            totals[cluster] += sums[term, cluster]
            general[term] += sums[term, cluster]
    added = np.float32(_SMOOTHING) * np.sqrt(totals * np.float32(totals.mean())) + _TRACE
    shares, everything = np.float32(1) / (totals + added), general.sum()
    for term in range(len(sums)):
        rarity = everything / general[term]
        for cluster in range(len(totals)):
            sums[term, cluster] = (sums[term, cluster] * rarity + added[cluster]) * shares[cluster]


def standardized(scores: np.ndarray) -> np.ndarray:
    """With rows that sum to zero and a spread of one, so that unlike models can be added."""
    scores = scores - scores.mean(axis=1, keepdims=True)
    return (scores / (scores.std() + 1e-12)).astype(np.float32)


def margins(scores: np.ndarray) -> np.ndarray:
    """How far each row's best score is ahead of its next."""
    if scores.shape[1] < 2:
        return np.ones(len(scores), np.float32)
    top = np.partition(scores, -2, axis=1)
    return top[:, -1] - top[:, -2]


def rivals(scores: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Each row's best cluster apart from its label."""
    return np.where(np.arange(scores.shape[1]) == labels[:, None], -np.inf, scores).argmax(axis=1)


def leads(scores: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """How far each row's label is ahead of its rival. It is negative where the model disagrees."""
    rows = np.arange(len(labels))
    return scores[rows, labels] - scores[rows, rivals(scores, labels)]
