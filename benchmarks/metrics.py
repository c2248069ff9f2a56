"""Scores against gold labels. A label of -1 is a document in no cluster, and counts as wrong."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import adjusted_mutual_info_score, normalized_mutual_info_score
from sklearn.metrics.cluster import contingency_matrix

Score = Callable[[np.ndarray, np.ndarray], float]


def accuracy(labels: np.ndarray, gold: np.ndarray) -> float:
    """In percent, under the best one-to-one match of clusters to gold labels."""
    table = contingency_matrix(gold[labels >= 0], labels[labels >= 0])
    return 100 * table[linear_sum_assignment(-table)].sum() / len(gold)


def nmi(labels: np.ndarray, gold: np.ndarray) -> float:
    return 100 * normalized_mutual_info_score(gold, labels)


def ami(labels: np.ndarray, gold: np.ndarray) -> float:
    return adjusted_mutual_info_score(gold, labels)


def matched(
    dimensions: Sequence[np.ndarray], golds: Sequence[np.ndarray], score: Score
) -> np.ndarray:
    """Each gold label's score on a dimension of its own."""
    table = np.zeros((len(golds), max(len(golds), len(dimensions))))
    table[:, : len(dimensions)] = [[score(found, gold) for found in dimensions] for gold in golds]
    return table[linear_sum_assignment(-table)]
