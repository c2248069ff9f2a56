"""SpeClustering as Huang and Mitchell ran it: raw counts, a naive Bayes start, chi-squared lists."""

from dataclasses import replace

import numpy as np

from facetry.analysis.clustering import Clustering
from facetry.analysis.describe import N_KEYWORDS, N_PEOPLE
from facetry.analysis.keywords import best_terms, chi_squared
from facetry.analysis.mixture import PEOPLE_SHARES, WORD_SHARES, Block, Fit, fit_mixture
from facetry.analysis.partition import label_all, working_sample
from facetry.text.corpus import Corpus
from facetry.text.linalg import indicator

# Features times clusters. It bounds memory, and leaves any vocabulary whole up to 80 clusters.
_MOST_CELLS = 8_000_000
# The paper searches for a good start without saying how. We keep the likeliest of a few.
_N_STARTS = 3


def cluster_as_published(corpus: Corpus, n_clusters: int, seed: int = 0) -> tuple[Clustering, Fit]:
    sample = working_sample(corpus)
    blocks = published_blocks(sample, n_clusters)
    fit = fit_mixture(blocks, naive_bayes_start(blocks, n_clusters, seed))
    clustering = label_all(
        corpus, sample, indicator(fit.posterior.argmax(axis=1), n_clusters).toarray()
    )
    return with_published_lists(clustering, corpus, n_clusters), fit


def published_blocks(corpus: Corpus, n_clusters: int) -> list[Block]:
    """Words, then people. Their columns are those of `terms` and of `people_vocabulary()`."""
    most = _MOST_CELLS // n_clusters
    people = corpus.count_people(corpus.people_vocabulary())
    return [Block(corpus.counts[:, :most], WORD_SHARES), Block(people[:, :most], PEOPLE_SHARES)]


def naive_bayes_start(blocks: list[Block], n_clusters: int, seed: int) -> np.ndarray:
    """Documents by clusters, from a multinomial mixture with random starts."""
    plain = [replace(block, shares=(1, 1), smoothing=1) for block in blocks]
    random, shape = np.random.default_rng(seed), (blocks[0].counts.shape[0], n_clusters)
    starts = (random.random(shape, np.float32) for _ in range(_N_STARTS))
    fits = (fit_mixture(plain, start / start.sum(axis=1, keepdims=True)) for start in starts)
    return _revived(max(fits, key=lambda fit: fit.log_likelihoods[-1]).posterior, random)


def with_published_lists(clustering: Clustering, corpus: Corpus, n_clusters: int) -> Clustering:
    """With keywords and key people ranked by chi-squared."""
    sample = working_sample(corpus)
    membership, people = (
        indicator(clustering.labels[: len(sample)], n_clusters),
        sample.people_vocabulary(),
    )
    return replace(
        clustering,
        keywords=best_terms(chi_squared(sample.counts, membership), sample.terms, N_KEYWORDS),
        people=best_terms(chi_squared(sample.count_people(people), membership), people, N_PEOPLE),
        preset="paper",
    )


def _revived(posterior: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """As in the paper, no cluster is lost: an empty one takes half of the largest."""
    labels, n_clusters = posterior.argmax(axis=1), posterior.shape[1]
    for empty in np.setdiff1d(np.arange(n_clusters), labels):
        members = np.flatnonzero(labels == np.bincount(labels).argmax())
        moved = random.choice(members, len(members) // 2, replace=False)
        labels[moved], posterior[moved] = empty, np.arange(n_clusters) == empty
    return posterior
