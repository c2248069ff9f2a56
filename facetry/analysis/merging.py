"""Clusterings made by cutting finely and joining the pieces, which a poor start cannot trap."""

import numpy as np

from facetry.analysis.kmeans import centres_of, kmeans, lloyd

MOST_PIECES = 160


class Hierarchy:
    """k-means pieces, joined two at a time where that loses least of the clusters' tightness."""

    def __init__(self, points: np.ndarray, n_pieces: int, seed: int) -> None:
        self._points = points
        self._pieces = np.unique(kmeans(points, n_pieces, seed, 1).labels, return_inverse=True)[1]
        sizes = np.bincount(self._pieces)
        self._joins = _join(centres_of(points, self._pieces) * sizes[:, None])

    def cut(self, n_clusters: int, n_rounds: int = 10) -> np.ndarray:
        owners = np.arange(len(self._joins) + 1)
        for kept, absorbed in self._joins[: max(0, len(owners) - n_clusters)]:
            owners[owners == absorbed] = kept
        labels = np.unique(owners, return_inverse=True)[1][self._pieces]
        return lloyd(self._points, centres_of(self._points, labels), n_rounds).labels


def _join(sums: np.ndarray) -> list[tuple[int, int]]:
    """Every join in order. A cluster's tightness is the length of the sum of its points."""
    products, alive = sums @ sums.T, np.arange(len(sums))
    joins = []
    while len(alive) > 1:
        squares = np.maximum(products.diagonal(), 0)
        joined = np.sqrt(np.maximum(squares[:, None] + squares + 2 * products, 0))
        losses = np.sqrt(squares)[:, None] + np.sqrt(squares) - joined
        np.fill_diagonal(losses, np.inf)
        kept, absorbed = divmod(int(losses.argmin()), len(alive))
        joins.append((int(alive[kept]), int(alive[absorbed])))
        products[kept] += products[absorbed]
        products[:, kept] += products[:, absorbed]
        others = np.arange(len(alive)) != absorbed
        products, alive = products[others][:, others], alive[others]
    return joins
