"""How much of a split is structure, and how much is chance."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from facetry.analysis.features import FeatureSpace
from facetry.text.corpus import Corpus
from facetry.text.linalg import indicator, orthonormal, product, transposed_product, truncated_svd

# Enough to know a correlation to about 0.02.
_SAMPLE_SIZE = 3000
_DOCUMENTS_FOR_A_CLUSTER = 10
_FEWEST_DOCUMENTS = 6
_MOST_TERMS = 5000
_FEWEST_FACTORS = 20
_MOST_FACTORS = 100
# Standard errors by which the halves agree even on noise, once labels were fitted to that noise.
_CHANCE = 2.0


@dataclass(frozen=True)
class _Fold:
    """Factors learned from half of the documents, without labels, and seen in the other half."""

    learned_from: np.ndarray
    points: np.ndarray
    held_out: np.ndarray
    held_points: np.ndarray
    unshared: np.ndarray
    """The scatter that `held_points` would have if no word went with any other."""


def strength(
    corpus: Corpus, labels: np.ndarray, space: FeatureSpace | None = None, seed: int = 0
) -> float:
    """From 0 for noise to 1 for a split that any half of the words would find again.

    Documents are scored by what other documents say of their words. A split fitted to noise fails
    because two halves of the vocabulary disagree. Arbitrary labels on real text fail because the
    scores, though their halves agree, do not follow the labels. The lower figure counts.
    """
    # The first rows are a fair sample, as their order is a hash's.
    size = max(_SAMPLE_SIZE, _DOCUMENTS_FOR_A_CLUSTER * len(np.unique(labels)))
    rows = np.flatnonzero(labels >= 0)[:size]
    used, labels = np.unique(labels[rows], return_inverse=True)
    if len(used) < 2 or len(rows) < _FEWEST_DOCUMENTS:
        return 0.0
    sample, members = corpus.select(rows), indicator(labels, len(used)).toarray()
    rank = int(np.clip(2 * len(used), _FEWEST_FACTORS, _MOST_FACTORS))
    folds = sample.cached(("folds", space, rank, seed), lambda: _folds(sample, space, rank, seed))

    scores, unshared = np.empty_like(members), np.zeros(len(used))
    for fold in folds:
        contrasts = fold.points.T @ members[fold.learned_from]
        scores[fold.held_out] = fold.held_points @ contrasts
        unshared += (contrasts * (fold.unshared @ contrasts)).sum(axis=0)
    # All words follow a document's length, whatever it says.
    trend = orthonormal(np.vander(np.log1p(sample.lengths), 2))
    scores = scores - trend @ (trend.T @ scores)
    reliability = _reliability(np.square(scores).sum(axis=0), unshared, len(rows))
    return float(np.clip(min(reliability, _correlation(scores, members)), 0, 1))


def _reliability(scatter: np.ndarray, unshared: np.ndarray, n_documents: int) -> float:
    """Cronbach's alpha of the words, less what chance gives."""
    # The correlation between two halves of the vocabulary, over all ways to halve it.
    agreement = np.mean((scatter - unshared) / (scatter + unshared + 1e-12))
    chance = _CHANCE / np.sqrt(n_documents)
    beyond = max(0.0, agreement - chance) / (1 - chance)
    return float(2 * beyond / (1 + beyond))


def _folds(sample: Corpus, space: FeatureSpace | None, rank: int, seed: int) -> list[_Fold]:
    terms = _terms(sample, space or FeatureSpace.plain(sample))
    first, second = np.array_split(np.arange(len(sample)), 2)
    folds = []
    for learned_from, held_out in ((first, second), (second, first)):
        seen, held = terms[learned_from], terms[held_out]
        if sample.embeddings is None:
            points = truncated_svd(seen, rank, seed, n_rounds=2)[0]
        else:  # short texts share too few words to show their factors
            vectors = sample.embeddings[learned_from]
            points = vectors @ np.linalg.eigh(vectors.T @ vectors)[1][:, -rank:]
        points = orthonormal(points - points.mean(axis=0))
        loadings = transposed_product(seen, points)
        held_points = product(held, loadings)
        held_points -= held_points.mean(axis=0)
        spreads = held.power(2).sum(axis=0) - held.sum(axis=0) ** 2 / len(held_out)
        unshared = (loadings.T * spreads) @ loadings
        folds.append(_Fold(learned_from, points, held_out, held_points, unshared))
    return folds


def _terms(sample: Corpus, space: FeatureSpace) -> sparse.csr_array:
    # A pair goes with its own words in any text.
    single = np.flatnonzero(~space.vocabulary.is_pair)[:_MOST_TERMS]
    space = space.keep_terms(single, np.arange(len(space.people))[:_MOST_TERMS])
    words = space.words_of(sample)
    return sparse.hstack([words, space.people_of(sample)], "csr") if len(space.people) else words


def _correlation(scores: np.ndarray, members: np.ndarray) -> float:
    """Of each cluster's two columns, averaged. The scores are centred."""
    members = members - members.mean(axis=0)
    norms = np.linalg.norm(scores, axis=0) * np.linalg.norm(members, axis=0)
    return float(np.mean((scores * members).sum(axis=0) / (norms + 1e-9)))
