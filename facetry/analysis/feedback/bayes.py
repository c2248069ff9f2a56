"""A quick model of clusters, for the steps of a refit: one pass to fit it and one to score."""

import numpy as np
from scipy import sparse

from facetry.analysis.logistic import Features
from facetry.text.linalg import cluster_sums, product, transposed_product

# General words added to each cluster, as a share of the mean cluster's own.
_SMOOTHING = 0.3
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
    general = sums.sum(axis=1, keepdims=True) + np.float32(1e-3)
    totals = sums.sum(axis=0)
    added = np.float32(_SMOOTHING) * np.sqrt(totals * totals.mean()) + np.float32(1e-3)
    sums *= general.sum() / general
    sums += added
    sums /= totals + added
    scores = standardized(product(features.terms, np.log(sums, out=sums)))
    sizes = membership.sum(axis=0)
    if features.dense.shape[1]:
        centres = (membership.T @ features.dense) / (sizes[:, None] + 1)
        nearness = features.dense @ centres.T - (centres**2).sum(axis=1) / 2
        scores = standardized(scores + _EMBEDDING_WEIGHT * standardized(nearness))
    scores[:, sizes < 0.5] = scores.min() - 1
    return scores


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
