"""Dense coordinates in which documents on one subject lie together, for k-means and feedback."""

import numpy as np
from scipy import sparse

from facetry.analysis.features import PEOPLE_WEIGHT
from facetry.analysis.neighbours import scale_rows, word_neighbours
from facetry.text.corpus import Corpus
from facetry.text.linalg import orthonormal, product, transposed_product, unit_rows, weigh

RANK = 48
_N_ROUNDS = 3
_N_NEIGHBOURS = 10


def spectral_space(corpus: Corpus, rank: int = RANK) -> np.ndarray:
    """Unit rows, one for each document. It works on all of them, so sample a large corpus first."""

    def build() -> np.ndarray:
        graph = word_neighbours(_weighted(corpus, 0.2), _N_NEIGHBOURS)
        graph = sparse.csr_array(graph + graph.T)
        walk = scale_rows(graph, 1 / (graph.sum(axis=1) + 1e-9))
        start = points = unit_rows(_leading_axes(_weighted(corpus, 0.4), rank))
        for _ in range(3):
            points = 0.25 * start + 0.75 * product(walk, points)
        return unit_rows(points)

    return corpus.cached(("spectral space", rank), build)


def _weighted(corpus: Corpus, damping: float) -> sparse.csr_array:
    mass = transposed_product(corpus.tfidf, np.ones(len(corpus), np.float32))
    words = weigh(corpus.counts, corpus.terms.idf * (mass + mass.mean()) ** -damping)
    people = corpus.people_vocabulary()
    if not len(people):
        return words
    return sparse.hstack(
        [words, weigh(corpus.count_people(people), people.idf) * PEOPLE_WEIGHT], "csr"
    )


def _leading_axes(matrix: sparse.csr_array, rank: int) -> np.ndarray:
    degrees = product(matrix, transposed_product(matrix, np.ones(matrix.shape[0], np.float32)))
    scale = (degrees + degrees.mean()) ** -0.5
    scaled = scale_rows(matrix, scale)
    basis = np.random.default_rng(0).standard_normal((len(scale), rank), np.float32)
    for _ in range(_N_ROUNDS):
        basis = orthonormal(product(scaled, transposed_product(scaled, basis)))
    image = product(scaled, transposed_product(scaled, basis))
    turn = np.linalg.eigh(basis.T @ image)[1][:, ::-1]
    return image @ turn[:, 1:]
