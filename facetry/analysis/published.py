"""SpeClustering as it was published: raw counts, a naive Bayes start, chi-squared lists."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc
from scipy import sparse

from facetry.analysis.clustering import Clustering
from facetry.analysis.describe import N_KEYWORDS, N_PEOPLE
from facetry.analysis.keywords import best_terms, chi_squared
from facetry.analysis.mixture import PEOPLE_SHARES, WORD_SHARES, Block, Fit, fit_mixture
from facetry.analysis.partition import label_all, working_sample
from facetry.text.corpus import Corpus
from facetry.text.linalg import indicator, with_data

# Features times clusters. It bounds memory, and leaves any vocabulary whole up to 80 clusters.
_MOST_CELLS = 8_000_000
# Under raw counts one encoded attachment outweighs a thousand letters, so its scraps are no words.
_CODE = r"\d|^[a-z]{2}$"
# The paper searches for a good start without saying how. We keep the likelier of two.
_N_STARTS = 2


def cluster_as_published(corpus: Corpus, n_clusters: int, seed: int = 0) -> tuple[Clustering, Fit]:
    sample, most = working_sample(corpus), _MOST_CELLS // n_clusters
    people = sample.count_people(sample.people_vocabulary())
    blocks = [
        Block(published_words(sample)[:, :most], WORD_SHARES),
        Block(people[:, :most], PEOPLE_SHARES),
    ]
    fit = fit_mixture(blocks, _naive_bayes_start(blocks, n_clusters, seed))
    certain = indicator(fit.posterior.argmax(axis=1), n_clusters).toarray()
    return with_published_lists(label_all(corpus, sample, certain), corpus, n_clusters), fit


def published_words(corpus: Corpus, spared: Sequence[int] | np.ndarray = ()) -> sparse.csr_array:
    """`corpus.counts` with zeros for scraps of code, but for the `spared` columns."""
    coded = pc.match_substring_regex(corpus.terms.keys, _CODE).to_numpy(zero_copy_only=False)
    coded[np.asarray(spared, np.int64)] = False
    if coded.mean() > 0.9:  # then such codes are this corpus's words
        return corpus.counts
    return with_data(corpus.counts, corpus.counts.data * ~coded[corpus.counts.indices])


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


def _naive_bayes_start(blocks: list[Block], n_clusters: int, seed: int) -> np.ndarray:
    """Documents by clusters: a mixture of multinomials, add-one smoothed, from random labels."""
    random, n_documents = np.random.default_rng(seed), blocks[0].counts.shape[0]
    plain = [replace(block, shares=(1, 1), smoothing=1) for block in blocks]
    starts = (random.permutation(n_documents) % n_clusters for _ in range(_N_STARTS))
    fits = (fit_mixture(plain, indicator(labels, n_clusters).toarray()) for labels in starts)
    return _revived(max(fits, key=lambda fit: fit.log_likelihoods[-1]).posterior, random)


def _revived(posterior: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """As in the paper, no cluster is lost: an empty one takes half of the largest."""
    labels, n_clusters = posterior.argmax(axis=1), posterior.shape[1]
    for empty in np.setdiff1d(np.arange(n_clusters), labels):
        members = np.flatnonzero(labels == np.bincount(labels).argmax())
        moved = random.choice(members, len(members) // 2, replace=False)
        labels[moved], posterior[moved] = empty, np.arange(n_clusters) == empty
    return posterior
