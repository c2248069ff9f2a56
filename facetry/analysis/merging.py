"""Clusterings made by cutting finely and joining the pieces, and the choice of how many to keep."""

import numpy as np
from scipy import sparse

from facetry.analysis.kmeans import centres_of, kmeans, lloyd

MOST_PIECES = 160
_MOST_AUTOMATIC = 100
_SMALLEST_PIECE = 6
# The numbers of clusters that are tried grow by this factor.
_LADDER_STEP = 1.2
# More clusters say more, but cut more links. Between 0.2 and 0.3 the choice tracks the number of
# categories that people gave a corpus; above that it follows threads and single products.
_DETAIL = 0.27
# Merits within about this of the best are a tie, and the middle of a tie is taken.
_TIE = 0.015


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


def choose_n_clusters(points: np.ndarray, graph: sparse.csr_array, seed: int) -> int:
    """The number that best keeps neighbours together, for the detail that it gives."""
    n_pieces = min(MOST_PIECES, max(len(points) // _SMALLEST_PIECE, min(len(points), 12)))
    most = min(_MOST_AUTOMATIC, n_pieces, max(2, len(points) // 3))
    ladder = np.unique(np.rint(2 * _LADDER_STEP ** np.arange(30)).astype(int))
    ladder = ladder[ladder <= most]
    hierarchy = Hierarchy(points, n_pieces, seed)
    merits = np.array([_merit(graph, hierarchy.cut(number, n_rounds=3)) for number in ladder])
    if merits.max() <= 0:
        return 2
    votes = np.exp((merits - merits.max()) / _TIE)
    return round(np.exp(np.average(np.log(ladder), weights=votes)))


def _merit(graph: sparse.csr_array, labels: np.ndarray) -> float:
    """Cohen's kappa between the clusters at the two ends of a link, times a power of entropy."""
    degrees = np.diff(graph.indptr)
    shares = np.bincount(labels, degrees) / max(1, graph.nnz)
    shares = shares[shares > 0]
    if len(shares) < 2:
        return 0.0
    kept = np.count_nonzero(np.repeat(labels, degrees) == labels[graph.indices]) / graph.nnz
    chance = shares @ shares
    return float((kept - chance) / (1 - chance) * (-shares @ np.log(shares)) ** _DETAIL)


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
