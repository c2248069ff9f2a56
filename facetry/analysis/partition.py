"""The default clustering: start well, polish, and let one scorer label every document."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from facetry.analysis.calibration import fit_sharpness
from facetry.analysis.clustering import Clustering
from facetry.analysis.kmeans import centres_of
from facetry.analysis.mixture import softmax
from facetry.analysis.polish import Polished, damped_blocks, polish
from facetry.analysis.scorer import fit_scorer
from facetry.analysis.spectral import usable_embeddings
from facetry.analysis.starts import Starts, find_starts
from facetry.text.corpus import Corpus
from facetry.text.linalg import indicator
from facetry.text.parallel import thread_map

SAMPLE_SIZE = 20_000
# Of long documents fewer are taken, but enough for the most clusters that there can be.
_SAMPLE_WORDS, _SMALLEST_SAMPLE = 12_000_000, 4000
# Each start gets one round of EM to show its worth, and the likeliest gets the rest.
_TRIAL_ROUNDS = 1
_FINAL_ROUNDS = 6
# Log odds that stand for certainty.
_CERTAIN = 12
# Below the even share among the most clusters that there can be.
_NEGLIGIBLE = 1e-4
# Log odds for a unit of distance between points, before they are calibrated.
_POINT_SCALE = 48
# Documents from which the doubt is gauged.
_GAUGED = 2000


def working_sample(corpus: Corpus) -> Corpus:
    """The first rows, which are a fair sample as their order is a hash's."""
    within_budget = int((np.cumsum(corpus.lengths[:SAMPLE_SIZE]) <= _SAMPLE_WORDS).sum())
    size = min(len(corpus), SAMPLE_SIZE, max(within_budget, _SMALLEST_SAMPLE))
    return corpus.select(np.arange(size))


def cluster(
    corpus: Corpus,
    n_clusters: int | str,
    seed: int = 0,
    progress: Callable[[float, str], None] = lambda fraction, stage: None,
) -> Clustering:
    """Documents that nothing tells apart stay together, so there may be fewer clusters."""
    sample = working_sample(corpus)
    progress(0.0, "finding a start")
    starts = find_starts(sample, n_clusters, seed)
    progress(0.5, "refining")
    by_words = usable_embeddings(sample) is None
    scores = _best_by_words(sample, starts) if by_words else _best_by_points(starts)
    progress(0.8, "assigning")
    return label_all(corpus, sample, _with_doubt(scores, starts.runs))


def label_all(corpus: Corpus, sample: Corpus, chances: np.ndarray) -> Clustering:
    """Teach a scorer the sample's `chances`. Its answers are the labels, so `assign` agrees."""
    labels = chances.argmax(axis=1)
    scorer = fit_scorer(sample, sparse.csr_array(chances * (chances > _NEGLIGIBLE)))
    found = scorer.predict(corpus)
    if (drowned := ~np.isin(labels, found.labels)).any():  # by doubt, in larger neighbours
        chances = np.where(drowned[:, None], indicator(labels, chances.shape[1]).toarray(), chances)
        scorer = fit_scorer(sample, sparse.csr_array(chances * (chances > _NEGLIGIBLE)))
        found = scorer.predict(corpus)
    return Clustering(found.labels, confidence=found.confidence, scorer=scorer)


def _best_by_words(sample: Corpus, starts: Starts) -> np.ndarray:
    blocks = damped_blocks(sample, starts.n_clusters)
    rough = [
        _CERTAIN * indicator(labels, starts.n_clusters).toarray() for labels in starts.candidates
    ]
    if not blocks or starts.n_clusters < 2:
        return rough[0]
    trials = thread_map(lambda scores: polish(blocks, scores, _TRIAL_ROUNDS), rough)
    best = max(trials, key=lambda trial: trial.likelihood)
    return polish(blocks, best.scores, _FINAL_ROUNDS).scores


def _best_by_points(starts: Starts) -> np.ndarray:
    """Embeddings know more than the few words of a short text, which would only add noise."""

    def nearness(labels: np.ndarray) -> Polished:
        centres = centres_of(starts.points, np.unique(labels, return_inverse=True)[1])
        scores = starts.points @ centres.T - (centres**2).sum(axis=1) / 2
        return Polished(scores * _POINT_SCALE, float(scores.max(axis=1).sum(dtype=np.float64)))

    return max(map(nearness, starts.candidates), key=lambda trial: trial.likelihood).scores


def _with_doubt(scores: np.ndarray, runs: list[np.ndarray]) -> np.ndarray:
    """Chances that say how often an independent run groups a document with the same others."""
    n_clusters = scores.shape[1]
    final = indicator(scores.argmax(axis=1), n_clusters)
    rows = slice(0, _GAUGED)
    agreed = np.zeros_like(scores[rows])
    for labels in runs:
        overlap = (indicator(labels, labels.max() + 1).T @ final).toarray()
        agreed += (overlap / np.maximum(overlap.sum(axis=1, keepdims=True), 1))[labels[rows]]
    # A vast lead is no surer than a large one.
    scores = np.maximum(scores - scores.max(axis=1, keepdims=True), -2.5 * _CERTAIN) / 3
    return softmax(scores * fit_sharpness(scores[rows], agreed / len(runs)))
