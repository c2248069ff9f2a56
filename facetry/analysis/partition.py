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
from facetry.analysis.starts import Starts, find_starts
from facetry.text.corpus import Corpus
from facetry.text.linalg import indicator

SAMPLE_SIZE = 20_000
_TRIAL_ROUNDS = 2
_FINAL_ROUNDS = 5
# Log odds that stand for certainty.
_CERTAIN = 12


def working_sample(corpus: Corpus) -> Corpus:
    """The first rows, which are a fair sample as their order is a hash's."""
    return corpus.select(np.arange(min(len(corpus), SAMPLE_SIZE)))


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
    scores = (
        _best_by_words(sample, starts) if sample.embeddings is None else _best_by_points(starts)
    )
    progress(0.8, "assigning")
    return label_all(corpus, sample, _with_doubt(scores, starts.runs))


def label_all(corpus: Corpus, sample: Corpus, chances: np.ndarray) -> Clustering:
    """Teach a scorer the sample's `chances`. Its answers are the labels, so `assign` agrees."""
    labels = chances.argmax(axis=1)
    likely = np.where(chances >= 0.01 * chances.max(axis=1, keepdims=True), chances, 0)
    for membership in (sparse.csr_array(likely), indicator(labels, chances.shape[1])):
        scorer = fit_scorer(sample, membership)
        found = scorer.predict(corpus)
        if np.isin(labels, found.labels).all():  # else the doubt has drowned a small cluster
            break
    return Clustering(found.labels, confidence=found.confidence, scorer=scorer)


def _best_by_words(sample: Corpus, starts: Starts) -> np.ndarray:
    blocks = damped_blocks(sample, starts.n_clusters)
    rough = [
        _CERTAIN * indicator(labels, starts.n_clusters).toarray() for labels in starts.candidates
    ]
    if not blocks or starts.n_clusters < 2:
        return rough[0]
    trials = [polish(blocks, scores, _TRIAL_ROUNDS) for scores in rough]
    best = max(trials, key=lambda trial: trial.likelihood)
    return polish(blocks, best.scores, _FINAL_ROUNDS).scores


def _best_by_points(starts: Starts) -> np.ndarray:
    """Embeddings know more than the few words of a short text, which would only add noise."""

    def nearness(labels: np.ndarray) -> Polished:
        centres = centres_of(starts.points, np.unique(labels, return_inverse=True)[1])
        scores = starts.points @ centres.T - (centres**2).sum(axis=1) / 2
        return Polished(scores * 4 * _CERTAIN, float(scores.max(axis=1).sum(dtype=np.float64)))

    return max(map(nearness, starts.candidates), key=lambda trial: trial.likelihood).scores


def _with_doubt(scores: np.ndarray, runs: list[np.ndarray]) -> np.ndarray:
    """Chances that say how often an independent run groups a document with the same others."""
    n_clusters = scores.shape[1]
    final = indicator(scores.argmax(axis=1), n_clusters)
    rows = slice(0, 2000)
    agreed = np.zeros_like(scores[rows])
    for labels in runs:
        overlap = (indicator(labels, labels.max() + 1).T @ final).toarray()
        agreed += (overlap / np.maximum(overlap.sum(axis=1, keepdims=True), 1))[labels[rows]]
    scores = np.maximum(scores - scores.max(axis=1, keepdims=True), -30) / 3
    return softmax(scores * fit_sharpness(scores[rows], agreed / len(runs)))
