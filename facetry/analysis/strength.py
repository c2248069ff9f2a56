"""How much of a split is structure, and how much is chance."""

import numpy as np
from scipy import sparse

from facetry.analysis.features import FeatureSpace
from facetry.text.corpus import Corpus
from facetry.text.linalg import cluster_sums, indicator, orthonormal, product

# Enough to know a correlation to about 0.02.
_SAMPLE_SIZE = 3000
_DOCUMENTS_FOR_A_CLUSTER = 10
_MOST_TERMS = 10_000
_N_FOLDS = 4


def strength(
    corpus: Corpus, labels: np.ndarray, space: FeatureSpace | None = None, seed: int = 0
) -> float:
    """From 0 for noise to 1 for a split that either half of the words would find again.

    Each half of the vocabulary scores documents by what other documents' labels say of its words.
    A split fitted to noise fails because the halves disagree. Arbitrary labels on real text fail
    because the scores, though they agree, do not follow the labels. The lower figure counts.
    """
    random = np.random.default_rng(seed)
    rows = np.flatnonzero(labels >= 0)
    # The first rows are a fair sample, as their order is a hash's.
    rows = rows[: max(_SAMPLE_SIZE, _DOCUMENTS_FOR_A_CLUSTER * len(np.unique(labels)))]
    used, labels = np.unique(labels[rows], return_inverse=True)
    if len(used) < 2 or len(rows) < _N_FOLDS:
        return 0.0
    sample = corpus.select(rows)
    terms = _terms(sample, space or FeatureSpace.plain(corpus))
    members = indicator(labels, len(used))
    # Two terms of like frequency go to different halves.
    in_first = (random.integers(2, size=terms.shape[1] // 2 + 1)[:, None] == (0, 1)).ravel()
    halves = in_first[: terms.shape[1]], ~in_first[: terms.shape[1]]

    trend = orthonormal(np.vander(np.log1p(sample.lengths) - np.log1p(sample.lengths).mean(), 2))
    first, second = (
        scores - trend @ (trend.T @ scores) for scores in _scores(terms, members, halves)
    )
    agreement = max(0.0, _correlation(first, second))
    # Spearman and Brown: how well all the words would agree with as many others.
    reliability = 2 * agreement / (1 + agreement)
    return float(np.clip(min(reliability, _correlation(first + second, members.toarray())), 0, 1))


def _terms(sample: Corpus, space: FeatureSpace) -> sparse.csr_array:
    # A pair agrees with its own words in any text.
    single = np.flatnonzero(~space.vocabulary.is_pair)[:_MOST_TERMS]
    space = space.keep_terms(single, np.arange(len(space.people))[:_MOST_TERMS])
    words = space.words_of(sample)
    return sparse.hstack([words, space.people_of(sample)], "csr") if len(space.people) else words


def _scores(
    terms: sparse.csr_array, members: sparse.csr_array, halves: tuple[np.ndarray, np.ndarray]
) -> np.ndarray:
    """Halves by documents by clusters. No document's label has a part in its own scores."""
    scores = np.empty((2, *members.shape), np.float32)
    all_sums, all_sizes = cluster_sums(terms, members), members.sum(axis=0)
    for fold in np.array_split(np.arange(members.shape[0]), _N_FOLDS):
        held = terms[fold]
        sums = all_sums - cluster_sums(held, members[fold])
        sizes = all_sizes - members[fold].sum(axis=0)
        mean = sums.sum(axis=0) / sizes.sum()
        contrasts = (sums - np.outer(sizes, mean)).T
        for at, half in enumerate(halves):
            own = contrasts * half[:, None]
            scores[at, fold] = product(held, own) - mean @ own
    return scores


def _correlation(first: np.ndarray, second: np.ndarray) -> float:
    """Of each cluster's two columns, averaged."""
    first, second = first - first.mean(axis=0), second - second.mean(axis=0)
    norms = np.linalg.norm(first, axis=0) * np.linalg.norm(second, axis=0)
    return float(np.mean((first * second).sum(axis=0) / (norms + 1e-9)))
