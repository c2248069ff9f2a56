"""Redraw rough dimensions by letting every word vote, but never on the strength of its own vote.

Documents are split into folds, and each fold is judged by what the others say of its words.
Without that, a document's rare words would only confirm the label that it has.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy import sparse

from facetry.analysis.facets.algebra import MOST_CLUSTERS, explained, span, squared, without
from facetry.analysis.facets.subjects import word_shares
from facetry.analysis.mixture import softmax
from facetry.text.linalg import product, transposed_product

_N_FOLDS = 5
# Uses of a term that are added to what each cluster has, and to what chance would give it.
_PRIOR = 1.0
# Votes are measured against labels that are partly wrong, which understates them.
_BOLDNESS = 1.5
# At 1, the largest cluster slowly swallows every document that says little.
_SIZE_WEIGHT = 0.5
# A round that leaves a cluster less than this share of its first size is following noise.
_SMALLEST_REMNANT = 0.2
# How much more of a dimension's variance the others may come to explain.
_MOST_DRIFT = 0.15
# Voting ends once no more than this share of the documents change cluster.
_SETTLED = 0.005


class VectorVoter:
    """Dense, centred rows that vote beside the words, by a linear discriminant."""

    def __init__(self, vectors: np.ndarray, weight: float, ridge: float) -> None:
        """`weight` is relative to the words', and `ridge` to the mean variance of an axis."""
        self.weight, self._vectors = weight, vectors
        gram = vectors.T @ vectors
        gram[np.diag_indices_from(gram)] += ridge * np.trace(gram) / max(1, len(gram)) + 1e-6
        self._whitened = vectors @ np.linalg.inv(gram)

    def votes(self, chances: np.ndarray, folds: list[slice]) -> np.ndarray:
        parts = [self._whitened[fold].T @ chances[fold] for fold in folds]
        total = sum(parts)
        pairs = zip(folds, parts, strict=True)
        return np.vstack([self._vectors[fold] @ (total - own) for fold, own in pairs])


class Tally:
    """What each term says of each cluster, as each fold hears it from the other folds."""

    def __init__(self, uses: np.ndarray) -> None:
        """`uses` is folds by clusters by terms."""
        shares = uses.sum(axis=2, keepdims=True) / (uses.sum(axis=(1, 2), keepdims=True) + 1e-9)
        expected = shares * uses.sum(axis=1, keepdims=True)
        self.log_ratios = np.log((uses + _PRIOR) / (expected + _PRIOR))
        self.chi_squared = (np.square(uses - expected) / (expected + _PRIOR)).sum(axis=1)


class Voters:
    def __init__(self, terms: sparse.csr_array) -> None:
        n_documents = terms.shape[0]
        bounds = np.linspace(0, n_documents, min(_N_FOLDS, n_documents) + 1).astype(int)
        self._folds = [slice(*each) for each in pairwise(bounds)]
        self._parts = [terms[fold] for fold in self._folds]
        totals = transposed_product(terms, np.ones(n_documents))
        squares = transposed_product(squared(terms), np.ones(n_documents))
        self._means = totals / np.float32(n_documents)
        self._uses_per_weight = totals / (squares + 1e-12)
        self.held: list[np.ndarray] = []
        self._told: list[np.ndarray] = []

    def hold(self, chances: np.ndarray) -> None:
        """Fix a dimension. The words that it explains no longer vote on others."""
        self.held.append(chances)
        self._told.append(self._tally(chances).chi_squared)

    def redraw(
        self,
        found: Sequence[np.ndarray],
        n_rounds: int,
        helpers: Sequence[VectorVoter] = (),
        say: np.ndarray | None = None,
    ) -> list[np.ndarray]:
        """The chances (documents by clusters) of `found`, each given all the other dimensions.

        `say` scales the votes of the first terms, for as many as it lists.
        """
        chances = list(found)
        if max(each.shape[1] for each in found) > MOST_CLUSTERS:
            return chances  # too few documents in each for their words to say much
        for _ in range(n_rounds):
            before, tallies = list(chances), [self._tally(each) for each in chances]
            shares = word_shares([*(tally.chi_squared for tally in tallies), *self._told])
            if say is not None:
                shares[:, :, : len(say)] *= say
            for at, first in enumerate(found):
                others = [*chances[:at], *chances[at + 1 :], *self.held]
                weights = tallies[at].log_ratios * shares[at][:, None]
                new = self._vote(chances[at], others, weights, helpers)
                chances[at] = new if _is_sound(new, first, self.held) else chances[at]
            if all(_moved(old, new) <= _SETTLED for old, new in zip(before, chances, strict=True)):
                break
        return chances

    def _tally(self, chances: np.ndarray) -> Tally:
        pairs = zip(self._parts, self._folds, strict=True)
        own = np.array([transposed_product(part, chances[fold]).T for part, fold in pairs])
        return Tally(np.maximum(own.sum(axis=0) - own, 0) * self._uses_per_weight)

    def _vote(
        self,
        chances: np.ndarray,
        others: list[np.ndarray],
        weights: np.ndarray,
        helpers: Sequence[VectorVoter],
    ) -> np.ndarray:
        basis = span(len(chances), others)
        news = without(chances, basis)
        pairs = zip(self._parts, weights, strict=True)
        words = np.vstack([product(part, own.T) - own @ self._means for part, own in pairs])
        votes = _standardised(words, basis)
        for helper in helpers:
            votes += helper.weight * _standardised(helper.votes(news, self._folds), basis)
        return _posterior(chances, news, votes)


def _standardised(votes: np.ndarray, basis: np.ndarray) -> np.ndarray:
    votes = without(votes - votes.mean(axis=1, keepdims=True), basis)
    return votes / (votes.std() + 1e-9)


def _posterior(chances: np.ndarray, news: np.ndarray, votes: np.ndarray) -> np.ndarray:
    """Bayes' rule, with the votes taken as `news` times a gain, plus normal noise.

    `news` is the part of `chances` that no other dimension explains.
    """
    gain = (news * votes).sum() / (np.square(news).sum() + 1e-9)
    if gain <= 0:
        return chances
    noise = np.square(votes - gain * news).sum() / (votes.size - len(votes)) + 1e-6
    evidence = (votes + gain * (chances - news)) * (_BOLDNESS * gain / noise)
    return softmax(evidence + _SIZE_WEIGHT * np.log(chances.mean(axis=0) + 1e-9)).astype(np.float32)


def _is_sound(new: np.ndarray, first: np.ndarray, fixed: Sequence[np.ndarray]) -> bool:
    """False if votes are emptying a cluster, or drifting back to a dimension that is known."""
    if (_sizes(new) < _SMALLEST_REMNANT * _sizes(first)).any():
        return False
    return not fixed or explained(new, fixed) <= explained(first, fixed) + _MOST_DRIFT


def _sizes(chances: np.ndarray) -> np.ndarray:
    return np.bincount(chances.argmax(axis=1), minlength=chances.shape[1])


def _moved(before: np.ndarray, after: np.ndarray) -> float:
    return float(np.mean(before.argmax(axis=1) != after.argmax(axis=1)))
