"""The few operations on tall, thin matrices that every step of the search needs."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy import sparse

from facetry.text.linalg import orthonormal, with_data

# Extra directions that make the leading ones converge in a few rounds.
_OVERSAMPLING = 8
# Bounds the memory for a dimension that is voted on or held fixed.
MOST_CLUSTERS = 100


def one_hot(labels: np.ndarray, n_clusters: int) -> np.ndarray:
    return (labels[:, None] == np.arange(n_clusters)).astype(np.float32)


def hardened(chances: np.ndarray) -> np.ndarray:
    return one_hot(chances.argmax(axis=1), chances.shape[1])


def largest_clusters(
    membership: np.ndarray | sparse.csr_array, most: int = MOST_CLUSTERS
) -> np.ndarray:
    """The columns of up to `most` clusters that are not empty."""
    sizes = membership.sum(axis=0)
    return np.argsort(-sizes, kind="stable")[: min(most, np.count_nonzero(sizes))]


def squared(matrix: sparse.csr_array) -> sparse.csr_array:
    return with_data(matrix, np.square(matrix.data))


def span(n_rows: int, blocks: Sequence[np.ndarray]) -> np.ndarray:
    """An orthonormal basis of a constant and those blocks' columns."""
    return orthonormal(np.hstack([np.ones((n_rows, 1)), *blocks])).astype(np.float32)


def length_trend(lengths: np.ndarray) -> np.ndarray:
    """Columns that account for whatever only follows the length of a document."""
    size = np.log1p(lengths) - np.log1p(lengths).mean()
    return np.column_stack([size, size**2])


def without(values: np.ndarray, basis: np.ndarray) -> np.ndarray:
    """What an orthonormal basis leaves unexplained."""
    return values - basis @ (basis.T @ values)


def explained(values: np.ndarray, blocks: Sequence[np.ndarray]) -> float:
    """The share of the variance of `values` that those blocks account for."""
    centred = values - values.mean(axis=0)
    total = np.square(centred).sum()
    return float(np.square(span(len(values), blocks).T @ centred).sum() / total) if total else 1.0


def leading_axes(
    operator: Callable[[np.ndarray], np.ndarray], size: int, rank: int, seed: int, n_rounds: int = 5
) -> tuple[np.ndarray, np.ndarray]:
    """A symmetric operator's largest positive eigenvalues and their vectors: at most `rank`."""
    width = min(rank + _OVERSAMPLING, size)
    axes = np.random.default_rng(seed).standard_normal((size, width), np.float32)
    for _ in range(n_rounds):
        axes = orthonormal(operator(axes))
    values, turn = np.linalg.eigh(axes.T @ operator(axes))
    kept = np.flatnonzero(values > 1e-4)[::-1][:rank]
    return values[kept], axes @ turn[:, kept]
