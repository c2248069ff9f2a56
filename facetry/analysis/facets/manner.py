"""Scales of how documents speak, such as their tone.

Three things tell such a scale from a topic, in any language. It holds throughout a document, so
its words meet across passages and not just in set phrases. Its words are calm: having been said
once, they are no likelier to be said again. And it has such words at both of its ends.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from facetry.analysis.facets.algebra import leading_axes, length_trend, span, squared, without
from facetry.analysis.facets.calm import calmness
from facetry.analysis.facets.evidence import Evidence
from facetry.text.linalg import indicator, product, transposed_product, unit_rows, weigh, with_data

# About a sentence: longer than any set phrase.
_PASSAGE_WORDS = 20
_MOST_PASSAGES = 16
# Enough to hold a tone. With more, chance offers other mixes that look as good.
_N_FACTORS = 10
# A tone is barely stronger than the factors after it, so it takes more rounds than a subject.
_N_PRODUCTS = 8
_N_ROUNDS = 25


@dataclass(frozen=True)
class Scale:
    places: np.ndarray
    """Each document's place between the two ends, with 0 in the middle."""
    points: np.ndarray
    """Documents by the factors that it is a mix of."""


class Manner:
    def __init__(self, evidence: Evidence, points: np.ndarray) -> None:
        sample, counts, vocabulary = evidence.sample, evidence.counts, evidence.space.vocabulary
        self.calm = calmness(evidence, points)
        self._is_content = evidence.is_content
        self._trend = length_trend(sample.lengths)
        self._presence = _presence(counts, vocabulary.idf)

        n_passages = np.clip(np.round(sample.lengths / _PASSAGE_WORDS), 2, _MOST_PASSAGES)
        self._owners = np.repeat(np.arange(len(sample)), n_passages.astype(int))
        self._shares = (1 / n_passages[self._owners, None]).astype(np.float32)
        self._gather = sparse.csr_array(indicator(self._owners, len(sample)).T)
        # A document's weight for a term is divided among the passages that use the term.
        self._passages = passages = sample.count_passages(vocabulary, n_passages.astype(int))
        for_one_use = with_data(counts, self._presence.data / counts.data)
        if passages.nnz:
            documents = np.repeat(self._owners, np.diff(passages.indptr))
            passages.data *= for_one_use[documents, passages.indices]
        self._squares = _column_squares(self._presence)
        self._repeats = self._squares - _column_squares(passages)

    def scale(self, known: Sequence[np.ndarray], seed: int) -> Scale:
        """The clearest scale that `known` leaves. Every place is 0 if there is none."""
        basis = span(len(self._trend), [self._trend, *known])
        axes = self._factors(basis, seed)
        points = without(product(self._presence, axes), basis)
        if not axes[self._is_content].any():
            return Scale(np.zeros(len(basis)), points)
        turn = _most_bipolar(axes[self._is_content], self.calm[self._is_content])
        return Scale(points @ turn, points)

    def scale_within(self, points: np.ndarray) -> Scale:
        """The same among given factors (documents by factors), such as those of embeddings."""
        points = without(points, span(len(points), [self._trend]))
        loadings = transposed_product(self._presence, points)[self._is_content]
        return Scale(points @ _most_bipolar(loadings, self.calm[self._is_content]), points)

    def merit(self, chances: np.ndarray) -> float:
        """The product of the calm words' energies, beyond chance, on the two sides of a split."""
        sides = without(chances.argmax(axis=1), span(len(chances), [self._trend]))
        leanings = transposed_product(self._presence, sides / (np.linalg.norm(sides) + 1e-9))
        energies = (leanings**2 - self._squares[:, 0] / len(sides)) * self.calm * self._is_content
        return float(max(0, energies[leanings > 0].sum()) * max(0, energies[leanings < 0].sum()))

    def _factors(self, basis: np.ndarray, seed: int) -> np.ndarray:
        """Terms by factors, of the covariance of different terms in different passages."""
        owners, shares, means = (
            self._owners,
            self._shares,
            transposed_product(self._presence, basis),
        )

        def covariance(axes: np.ndarray) -> np.ndarray:
            scores = product(self._passages, axes) - shares * (basis @ (means.T @ axes))[owners]
            elsewhere = product(self._gather, scores)[owners] - scores
            expected = means @ (basis.T @ product(self._gather, shares * elsewhere))
            return transposed_product(self._passages, elsewhere) - expected - self._repeats * axes

        return leading_axes(covariance, len(means), _N_FACTORS, seed, _N_PRODUCTS)[1]


def _presence(counts: sparse.csr_array, weights: np.ndarray) -> sparse.csr_array:
    """Each term's weight however often it is used, in rows of unit length."""
    return weigh(with_data(counts, np.ones_like(counts.data)), weights)


def _column_squares(matrix: sparse.csr_array) -> np.ndarray:
    return transposed_product(squared(matrix), np.ones((matrix.shape[0], 1)))


def _most_bipolar(loadings: np.ndarray, calm: np.ndarray) -> np.ndarray:
    """The mix of factors that maximises the product of the calm words' energies at its two ends."""
    turns = np.eye(loadings.shape[1], dtype=np.float32)
    for _ in range(_N_ROUNDS):
        weights = loadings @ turns
        above, below = calm[:, None] * weights.clip(min=0), calm[:, None] * weights.clip(max=0)
        high, low = ((end * weights).sum(axis=0) + 1e-12 for end in (above, below))
        turns = unit_rows((above / high + below / low).T @ loadings).T
    return turns[:, np.argmax(high * low)]
