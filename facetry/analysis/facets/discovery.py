"""Search a sample for dimensions, then carry them over to every document."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy import sparse

from facetry.analysis.clustering import Clustering
from facetry.analysis.facets.evidence import Evidence
from facetry.analysis.facets.known import known_clusters
from facetry.analysis.facets.search import Facet, Search
from facetry.analysis.scorer import Scorer, fit_scorer
from facetry.analysis.strength import strength
from facetry.text.corpus import BATCH_SIZE, Corpus
from facetry.text.linalg import indicator

# Of the progress bar.
_SEARCH_SHARE = 0.7
# Bounds the memory of one batch: cells of documents by clusters.
_MOST_SCORES = 4_000_000


def discover(
    corpus: Corpus,
    n_clusters: Sequence[int | str],
    seed: int = 0,
    unlike: Sequence[sparse.csr_array] = (),
    progress: Callable[[float, str], None] = lambda fraction, stage: None,
) -> list[Clustering]:
    """One dimension for each item of `n_clusters`, or fewer if the documents hold no more.

    `unlike` lists memberships (documents by clusters) that the dimensions must not repeat.
    """
    progress(0.0, "counting")
    sizes = [size if isinstance(size, str) else int(size) for size in n_clusters]
    most = max((size for size in sizes if isinstance(size, int)), default=0)
    evidence = Evidence.gather(corpus, most, seed)
    known = known_clusters(corpus, unlike, evidence.rows)
    progress(0.1, "searching")
    found: dict[int, Facet] = {}
    for slot, facet in Search(evidence, known, sizes, seed).facets():
        found[slot] = facet
        progress(0.1 + (_SEARCH_SHARE - 0.1) * len(found) / len(n_clusters), "searching")
    facets = [found[slot] for slot in sorted(found)]

    progress(_SEARCH_SHARE, "assigning")
    scorers = [
        fit_scorer(evidence.sample, indicator(facet.labels, facet.n_clusters), facet.space)
        for facet in facets
    ]
    labels, confidence = _assign(corpus, evidence.rows, facets, scorers)
    return [
        Clustering(
            labels=labels[at],
            confidence=confidence[at],
            strength=strength(evidence.sample, facet.labels, facet.space, seed),
            space=facet.space,
            scorer=scorers[at],
        )
        for at, facet in enumerate(facets)
    ]


def _assign(
    corpus: Corpus, sampled: np.ndarray, facets: list[Facet], scorers: list[Scorer]
) -> tuple[np.ndarray, np.ndarray]:
    """Labels and confidence, dimensions by documents."""
    labels = np.empty((len(facets), len(corpus)), np.int32)
    confidence = np.empty(labels.shape, np.float32)
    for at, facet in enumerate(facets):
        labels[at, sampled], confidence[at, sampled] = facet.labels, facet.chances.max(axis=1)

    others = np.delete(np.arange(len(corpus)), sampled)
    size = min(BATCH_SIZE, _MOST_SCORES // max((each.n_clusters for each in facets), default=1))
    batches = corpus.select(others).batches(size)
    for start, batch in zip(range(0, len(others), size), batches, strict=False):
        rows = others[start : start + size]
        # Dimensions that share a space share one pass over the text.
        for space in dict.fromkeys(scorer.space for scorer in scorers):
            sharing = [at for at, scorer in enumerate(scorers) if scorer.space is space]
            features = scorers[sharing[0]].features(batch)
            for at in sharing:
                chances = scorers[at].chances(scorers[at].weights.support(features))
                labels[at, rows], confidence[at, rows] = chances.argmax(axis=1), chances.max(axis=1)
    return labels, confidence
