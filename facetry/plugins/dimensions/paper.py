"""The method as published: each eigenvector of a similarity graph is one dimension."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc
from scipy import sparse

from facetry.analysis.clustering import Clustering
from facetry.analysis.facets.algebra import without
from facetry.analysis.facets.known import known_clusters
from facetry.analysis.features import FeatureSpace
from facetry.analysis.kmeans import kmeans
from facetry.analysis.organization import Term
from facetry.analysis.strength import strength
from facetry.text.corpus import Corpus
from facetry.text.linalg import cluster_sums, indicator, orthonormal, with_data
from facetry.text.vocabulary import Vocabulary

N_KEYWORDS = 100
# The paper drops "words with high document frequency". This share reproduces its table.
_COMMONEST_SHARE = 0.015
# Larger corpora are solved on a sample, and the rest placed by their similarity to it.
_SAMPLE_SIZE = 20_000
_MOST_EIGENVECTORS = 200
# Lifts the spectrum, which starts at -1, clear of the zeros that the projection leaves.
_SHIFT = 2.0


@dataclass(frozen=True)
class Spectrum:
    values: np.ndarray
    vectors: np.ndarray
    """Documents by eigenvectors, from the largest eigenvalue down."""
    scales: np.ndarray
    """D^-½, and 0 for a document that shares no word."""


def published_dimensions(
    corpus: Corpus,
    n_clusters: Sequence[int | str],
    seed: int,
    unlike: Sequence[sparse.csr_array],
    progress: Callable[[float, str], None],
) -> list[Clustering]:
    """A dimension of k clusters takes the next k − 1 eigenvectors. "auto" is 2."""
    sizes = [size if isinstance(size, int) else 2 for size in n_clusters]
    progress(0.0, "counting")
    rows = corpus.sample_rows(_SAMPLE_SIZE, seed)
    sample = corpus.select(rows)
    vocabulary = _vocabulary(sample)
    presence = _presence(sample, vocabulary)
    progress(0.2, "solving")
    widths = np.minimum(np.array(sizes) - 1, _MOST_EIGENVECTORS // len(sizes))
    spectrum = solve(presence, int(widths.sum()), known_clusters(corpus, unlike, rows), seed)
    points = _place_everyone(corpus, rows, vocabulary, presence, spectrum)

    progress(0.7, "splitting")
    nobody = sample.people_vocabulary().select(np.zeros(0, int))
    space = FeatureSpace(vocabulary, np.ones(len(vocabulary), np.float32), nobody)
    found = []
    for size, own in zip(sizes, np.split(points, np.cumsum(widths)[:-1], axis=1), strict=True):
        if own.size:
            labels = kmeans(own * np.sqrt(len(rows)), size, seed).labels
            found.append(
                Clustering(
                    labels=labels,
                    keywords=wllr_keywords(presence, labels[rows], size, vocabulary),
                    strength=strength(corpus, labels, space, seed),
                    space=space,
                    preset="paper",
                )
            )
    return found


def solve(
    presence: sparse.csr_array, n_vectors: int, known: Sequence[np.ndarray] = (), seed: int = 0
) -> Spectrum:
    """Eigenvectors 2 onward of D^-½ S D^-½, where S = XXᵀ less its diagonal. S is never formed."""
    from scipy.sparse.linalg import LinearOperator, eigsh  # Slow to import, and rarely needed.

    words = presence.astype(np.float64)
    n_documents, own = words.shape[0], words.sum(axis=1)
    degrees = words @ words.sum(axis=0) - own
    connected = degrees > 0
    scales = connected / np.sqrt(np.maximum(degrees, 1))
    # The first eigenvector is D^½ 1. Known clusters are ruled out in the same way.
    spent = orthonormal(np.sqrt(degrees)[:, None] * np.hstack([connected[:, None], *known]))
    n_vectors = min(n_vectors, int(connected.sum()) - spent.shape[1])
    if n_vectors < 1:
        return Spectrum(np.zeros(0), np.zeros((n_documents, 0)), scales)

    def apply(vector: np.ndarray) -> np.ndarray:
        vector = without(vector.ravel() * connected, spent)
        scaled = scales * vector
        similar = scales * (words @ (words.T @ scaled) - own * scaled)
        return without(similar + _SHIFT * vector, spent)

    operator = LinearOperator((n_documents, n_documents), apply, dtype=np.float64)
    values, vectors = eigsh(operator, n_vectors, which="LA", rng=np.random.default_rng(seed))
    return Spectrum(values[::-1] - _SHIFT, vectors[:, ::-1], scales)


def wllr_keywords(
    presence: sparse.csr_array, labels: np.ndarray, n_clusters: int, vocabulary: Vocabulary
) -> list[list[Term]]:
    """Each cluster's words by P(w|C) · log(P(w|C) / P(w|not C)), add-one smoothed."""
    counts = cluster_sums(presence, indicator(labels, n_clusters))
    totals, lists = counts.sum(axis=0, dtype=np.float64), []
    for own in counts:
        inside, outside = ((side + 1.0) / (side + 1.0).sum() for side in (own, totals - own))
        scores = inside * np.log(inside / outside)
        best = np.argsort(-scores, kind="stable")[:N_KEYWORDS]
        lists.append([(vocabulary.terms[at], float(scores[at])) for at in best if scores[at] > 0])
    return lists


def _vocabulary(sample: Corpus) -> Vocabulary:
    """Unstemmed words without digits or punctuation, neither in one document nor in very many."""
    words = sample.vocabulary(stem=False, stop_words=True, min_documents=2)
    marked = pc.match_substring_regex(words.keys, r"[\p{N}\p{P}]")
    words = words.select(~marked.to_numpy(zero_copy_only=False))
    return words.select(np.arange(int(_COMMONEST_SHARE * len(words)), len(words)))


def _presence(corpus: Corpus, vocabulary: Vocabulary) -> sparse.csr_array:
    counts = corpus.count(vocabulary)
    return with_data(counts, np.ones_like(counts.data))


def _place_everyone(
    corpus: Corpus,
    rows: np.ndarray,
    vocabulary: Vocabulary,
    presence: sparse.csr_array,
    spectrum: Spectrum,
) -> np.ndarray:
    """Nyström's extension: a document takes the values of the sampled ones that it is like."""
    if len(rows) == len(corpus):
        return spectrum.vectors
    loadings = presence.T @ (spectrum.scales[:, None] * spectrum.vectors / spectrum.values)
    frequencies, parts = presence.sum(axis=0), []
    for batch in corpus.batches():
        words = _presence(batch, vocabulary)
        placed = words @ loadings / np.sqrt(np.maximum(words @ frequencies, 1))[:, None]
        parts.append(placed.astype(np.float32))
    points = np.vstack(parts)
    points[rows] = spectrum.vectors
    return points
