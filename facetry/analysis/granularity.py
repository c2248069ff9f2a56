"""How many clusters a corpus has, for `n_clusters: "auto"`.

A good number keeps near neighbours together, says much, and gives the same clusters in two
differently smoothed views.
"""

from functools import cache

import numpy as np
from scipy import sparse

from facetry.analysis.agreement import ari, cross_table, entropy
from facetry.analysis.merging import MOST_PIECES, Hierarchy
from facetry.text.linalg import indicator
from facetry.text.parallel import thread_map

_MOST_CLUSTERS = 100
_SMALLEST_PIECE = 6
_LADDER = np.unique(np.rint(2 * 1.2 ** np.arange(22)).astype(int))
# More clusters say more, but cut more links. Near this power of entropy the choice tracks the
# categories that people gave a corpus; well above it, it follows threads and single products.
_DETAIL = 0.35
# What it is worth that the two views agree. Much more, and the coarsest split always wins.
_STABILITY = 0.22
# Where nothing else decides, lean toward this power of the number of documents, by so much.
_USUAL_POWER, _LEANING = 0.27, 0.012
# Merits within about this of the best are a tie, whose middle is sought.
_TIE = 0.012
# A number up to so far from that middle wins if its merit stands out against this pull.
_REACH, _PULL = 3, 0.2


def choose_n_clusters(views: list[np.ndarray], graph: sparse.csr_array, seed: int) -> int:
    """`views` are the documents' points under light and under deep smoothing."""
    n_documents = graph.shape[0]
    n_pieces = min(MOST_PIECES, max(n_documents // _SMALLEST_PIECE, min(n_documents, 12)))
    most = min(_MOST_CLUSTERS, n_pieces, max(2, n_documents // 3))
    hierarchies = thread_map(lambda at: Hierarchy(views[at], n_pieces, seed + at), (0, 1))

    @cache
    def merit(number: int) -> float:
        light, deep = (hierarchy.cut(number, n_rounds=3) for hierarchy in hierarchies)
        stability = ari(cross_table(indicator(light, number), indicator(deep, number)))
        surprise = np.log(number / n_documents**_USUAL_POWER) ** 2
        return _quality(graph, deep) + _STABILITY * stability - _LEANING * surprise

    ladder = _LADDER[most >= _LADDER]
    merits = np.array(thread_map(merit, ladder.tolist()))
    middle = np.exp(np.average(np.log(ladder), weights=np.exp((merits - merits.max()) / _TIE)))
    near = range(max(2, round(middle) - _REACH), min(most, round(middle) + _REACH) + 1)
    return max(near, key=lambda number: merit(number) - _PULL * np.log(number / middle) ** 2)


def _quality(graph: sparse.csr_array, labels: np.ndarray) -> float:
    """Cohen's kappa between the clusters at the two ends of a link, times a power of entropy."""
    degrees = np.diff(graph.indptr)
    ends = np.bincount(labels, degrees)
    if np.count_nonzero(ends) < 2:
        return 0.0
    kept = np.count_nonzero(np.repeat(labels, degrees) == labels[graph.indices]) / graph.nnz
    chance = ends @ ends / graph.nnz**2
    return float((kept - chance) / (1 - chance) * entropy(ends) ** _DETAIL)
