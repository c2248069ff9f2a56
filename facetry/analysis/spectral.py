"""Dense coordinates in which documents on one subject lie together."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from facetry.analysis.features import PEOPLE_WEIGHT
from facetry.analysis.neighbours import scale_rows, vector_neighbours, word_neighbours
from facetry.text.corpus import Corpus
from facetry.text.linalg import orthonormal, product, transposed_product, unit_rows, weigh

RANK = 56
_EMBEDDING_RANK = 128
_N_ROUNDS = 3
_N_NEIGHBOURS = 20
# A term is weighed down by this power of its mass in the corpus, beyond its idf. Axes need more
# of that than neighbours do, or the first few only follow the commonest words.
_AXIS_DAMPING = 0.4
_NEIGHBOUR_DAMPING = 0.2
# An encoder's leading axes are shrunk a little, so that finer distinctions count.
_EMBEDDING_SPREAD = 0.3
# Beside embeddings, words matter only where people come with them or a document has no vector.
_WORDS_BESIDE_EMBEDDINGS = 0.7


@dataclass(frozen=True)
class Spectrum:
    points: np.ndarray
    """A unit row for each document."""
    graph: sparse.csr_array
    """Symmetric links between near neighbours."""

    def smoothed(self, n_steps: int, pull: float) -> np.ndarray:
        """Move each point toward its neighbours, which mends what a few words got wrong."""
        walk = scale_rows(self.graph, pull / (self.graph.sum(axis=1) + 1e-9))
        points, anchor = self.points, (1 - pull) * self.points
        for _ in range(n_steps):
            points = product(walk, points) + anchor
        return unit_rows(points)


def spectral_space(corpus: Corpus, rank: int = RANK) -> np.ndarray:
    """A unit row for each document. All of them are used, so sample a large corpus first."""
    return corpus.cached(("spectral", rank), lambda: spectrum(corpus, rank).smoothed(3, 0.75))


def spectrum(corpus: Corpus, rank: int = RANK) -> Spectrum:
    def build() -> Spectrum:
        n_neighbours = min(_N_NEIGHBOURS, int(len(corpus) ** 0.5))
        if (embeddings := usable_embeddings(corpus)) is None:
            points = _word_axes(corpus, rank)
            graph = word_neighbours(_weighted(corpus, _NEIGHBOUR_DAMPING), n_neighbours)
        else:
            points = _embedding_axes(embeddings)
            if len(corpus.people_vocabulary()) or not points.any(axis=1).all():
                words = _WORDS_BESIDE_EMBEDDINGS * _word_axes(corpus, rank)
                points = unit_rows(np.hstack([points, words]))
            graph = vector_neighbours(points, n_neighbours)
        return Spectrum(_scatter_loners(points), sparse.csr_array(graph + graph.T))

    return corpus.cached(("spectrum", rank), build)


def usable_embeddings(corpus: Corpus) -> np.ndarray | None:
    """None unless most documents have one: a caller's own vectors can be missing."""
    embeddings = corpus.embeddings
    return None if embeddings is None or embeddings.any(axis=1).mean() < 0.5 else embeddings


def _weighted(corpus: Corpus, damping: float) -> sparse.csr_array:
    mass = transposed_product(corpus.tfidf, np.ones(len(corpus), np.float32))
    words = weigh(corpus.counts, corpus.terms.idf * (mass + mass.mean()) ** -damping)
    people = corpus.people_vocabulary()
    if not len(people):
        return words
    named = weigh(corpus.count_people(people), people.idf) * PEOPLE_WEIGHT
    return sparse.hstack([words, named], "csr", np.float32)


def _word_axes(corpus: Corpus, rank: int) -> np.ndarray:
    """Eigenvectors of the normalised similarity between different documents, never formed."""
    matrix = _weighted(corpus, _AXIS_DAMPING)
    degrees = product(matrix, transposed_product(matrix, np.ones(len(corpus), np.float32)))
    # The mean degree is added, or documents with few links would take the leading axes.
    scale = (degrees + degrees.mean() + 1e-9) ** -0.5
    scaled = scale_rows(matrix, scale)
    own = scaled.power(2).sum(axis=1)[:, None]
    typical = unit_rows((degrees * scale)[None, :])

    def similarity(basis: np.ndarray) -> np.ndarray:
        image = product(scaled, transposed_product(scaled, basis)) - own * basis
        return image - typical.T @ (typical @ image)

    vectors, values = _eigenpairs(similarity, len(corpus), rank)
    return unit_rows(vectors * values)


def _embedding_axes(embeddings: np.ndarray) -> np.ndarray:
    given = embeddings.any(axis=1, keepdims=True)
    centred = unit_rows(embeddings - embeddings.mean(axis=0, where=given)) * given
    vectors, values = _eigenpairs(
        lambda basis: centred @ (centred.T @ basis), len(centred), _EMBEDDING_RANK
    )
    return unit_rows(vectors * values**_EMBEDDING_SPREAD)


def _eigenpairs(
    operator: Callable[[np.ndarray], np.ndarray], size: int, rank: int
) -> tuple[np.ndarray, np.ndarray]:
    """Up to `rank` with positive values, largest first, by subspace iteration."""
    basis = np.random.default_rng(0).standard_normal((size, rank), np.float32)
    for _ in range(_N_ROUNDS):
        basis = orthonormal(operator(basis))
    image = operator(basis)
    values, turn = np.linalg.eigh(basis.T @ image)
    kept = np.flatnonzero(values > 1e-5)[::-1]
    return image @ (turn[:, kept] / values[kept]), values[kept]


def _scatter_loners(points: np.ndarray) -> np.ndarray:
    """Documents that are like no other point their own ways, and so do not pass for a cluster."""
    points = np.pad(points, ((0, 0), (0, max(0, RANK - points.shape[1]))))
    loners = ~points.any(axis=1)
    shape = (loners.sum(), points.shape[1])
    points[loners] = unit_rows(np.random.default_rng(0).standard_normal(shape, np.float32))
    return points
