"""Multinomial logistic regression by dual coordinate ascent, which needs only a few passes.

The weights are C Σ_i x_i α_i, and at the optimum α_i = target_i − softmax(score_i). Visiting a
document moves its α toward that, so each visit costs two rows' worth of a sparse product.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from facetry.text.linalg import product
from facetry.text.parallel import kernel

# C, for rows of unit length. At 10 a few labels are not reproduced; at 40 new documents suffer.
_FREEDOM = 20.0
# The square of the constant feature that carries the bias.
_BIAS_FEATURE = 0.1
# p(1 − p) is at most 0.25 for one cluster, and somewhat more where two trade places.
_STEEPEST = 0.35
ABSENT = -1e4
"""The bias of a cluster with no examples."""


@dataclass(frozen=True)
class Features:
    """The same documents in a sparse block and a dense one, which may have no columns."""

    terms: sparse.csr_array
    dense: np.ndarray

    def __getitem__(self, rows: np.ndarray) -> "Features":
        return Features(self.terms[rows], self.dense[rows])


@dataclass(frozen=True)
class Weights:
    """A column for each cluster. Every row sums to zero, so 0 is no evidence either way."""

    terms: np.ndarray
    dense: np.ndarray
    bias: np.ndarray

    def support(self, features: Features) -> np.ndarray:
        """Documents by clusters, without the bias."""
        support = product(features.terms, self.terms)
        return support + features.dense @ self.dense if features.dense.shape[1] else support


class Learner:
    """Learns `targets` (documents by clusters, rows that sum to 1), and can take in more rows."""

    def __init__(self, features: Features, targets: np.ndarray) -> None:
        self._features, self._targets = features, targets
        self._duals = np.zeros_like(targets)
        self.weights = Weights(
            np.zeros((features.terms.shape[1], targets.shape[1]), np.float32),
            np.zeros((features.dense.shape[1], targets.shape[1]), np.float32),
            np.where(targets.any(axis=0), 0, ABSENT).astype(np.float32),
        )

    def learn(self, rows: np.ndarray, n_passes: int) -> Weights:
        terms, weights, random = self._features.terms, self.weights, np.random.default_rng(0)
        _ascend(
            terms.indptr.astype(np.int64),
            np.require(terms.indices, np.int32).view(np.uint32),
            terms.data,
            self._features.dense,
            self._targets,
            np.concatenate([random.permutation(rows) for _ in range(n_passes)]),
            self._duals,
            weights.terms,
            weights.dense,
            weights.bias,
        )
        return weights


@kernel
def _ascend(
    indptr: np.ndarray,
    indices: np.ndarray,
    data: np.ndarray,
    dense: np.ndarray,
    targets: np.ndarray,
    order: np.ndarray,
    duals: np.ndarray,
    term_weights: np.ndarray,
    dense_weights: np.ndarray,
    bias: np.ndarray,
) -> None:
    n_clusters = len(bias)
    own = np.empty(n_clusters, np.float32)  # scores, then errors, then the step
    for row in order:
        columns = indices[indptr[row] : indptr[row + 1]]
        values, vector = data[indptr[row] : indptr[row + 1]], dense[row]
        squares = np.float32(_BIAS_FEATURE)
        for cluster in range(n_clusters):
            own[cluster] = bias[cluster]
        for at in range(len(columns)):
            column, value = columns[at], values[at]
            squares += value * value
            for cluster in range(n_clusters):
                own[cluster] += value * term_weights[column, cluster]
        for axis in range(len(vector)):
            value = vector[axis]
            squares += value * value
            for cluster in range(n_clusters):
                own[cluster] += value * dense_weights[axis, cluster]

        top, total, curvature = own[0], np.float32(0), np.float32(0)
        for cluster in range(n_clusters):
            top = max(top, own[cluster])
        for cluster in range(n_clusters):
            own[cluster] = np.exp(max(own[cluster] - top, np.float32(-25)))
            total += own[cluster]
        for cluster in range(n_clusters):
            chance = own[cluster] / total
            own[cluster] = targets[row, cluster] - chance
            doubt = max(abs(own[cluster]), abs(duals[row, cluster]), chance * (1 - chance))
            curvature = max(curvature, doubt)
        rate = 1 / (1 + _FREEDOM * squares * min(curvature, np.float32(_STEEPEST)))
        for cluster in range(n_clusters):
            step = rate * (own[cluster] - duals[row, cluster])
            duals[row, cluster] += step
            own[cluster] = _FREEDOM * step
            bias[cluster] += _BIAS_FEATURE * own[cluster]

        for at in range(len(columns)):
            column, value = columns[at], values[at]
            for cluster in range(n_clusters):
                term_weights[column, cluster] += value * own[cluster]
        for axis in range(len(vector)):
            value = vector[axis]
            for cluster in range(n_clusters):
                dense_weights[axis, cluster] += value * own[cluster]
