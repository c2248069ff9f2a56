"""Dense coordinates in a space's own weighting, few enough for a handful of examples to place."""

import numpy as np
from scipy import sparse

from facetry.analysis.logistic import Features
from facetry.analysis.neighbours import scale_rows, vector_neighbours, word_neighbours
from facetry.text.linalg import product, truncated_svd, unit_rows

_N_AXES = 54
# Weak axes are mostly noise to a few examples. Of the powers 0 to 5, 3 served best.
_AXIS_POWER = 3
_WORDS_BESIDE_EMBEDDINGS = 0.5
_N_NEIGHBOURS = 10
_NEIGHBOUR_SHARE = 0.65


def main_axes(features: Features, seed: int) -> np.ndarray:
    """Unit rows. The first axis only says how ordinary a document is, and is left out."""
    terms = features.terms
    degrees = product(terms, terms.sum(axis=0))
    scaled = scale_rows(terms, (degrees + degrees.mean() + 1e-9) ** -0.5)
    left, values, _ = truncated_svd(scaled, _N_AXES, seed, n_rounds=3)
    weighted = left * (values / values[:1]) ** _AXIS_POWER
    # Among a handful of documents with little in common, the first axis is a subject too.
    points = unit_rows(weighted[:, 1:] if len(left) > _N_AXES else weighted)
    if not features.dense.shape[1]:
        return points
    return unit_rows(np.hstack([_WORDS_BESIDE_EMBEDDINGS * points, unit_rows(features.dense)]))


def among_neighbours(points: np.ndarray, features: Features) -> np.ndarray:
    """Averaged over near neighbours, which mostly share a subject but not a tone."""
    n_neighbours = min(_N_NEIGHBOURS, 1 + len(points) // 30)
    if features.dense.shape[1]:
        graph = vector_neighbours(unit_rows(features.dense), n_neighbours)
    else:
        graph = word_neighbours(features.terms, n_neighbours)
    graph = sparse.csr_array(graph + graph.T)
    walk, averaged = scale_rows(graph, 1 / (graph.sum(axis=1) + 1e-9)), points
    for _ in range(2):
        averaged = (1 - _NEIGHBOUR_SHARE) * points + _NEIGHBOUR_SHARE * product(walk, averaged)
    return unit_rows(averaged)
