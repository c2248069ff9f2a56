"""The simple start: move only the documents that the feedback gives a reason to move.

Each document's present cluster gets whatever bonus makes it the model's choice. So with no
feedback nothing moves, even in an organization that this model would never have found.
"""

import numpy as np

from facetry.analysis.feedback.bayes import bayes_scores, margins
from facetry.analysis.feedback.evidence import Evidence
from facetry.analysis.logistic import Features
from facetry.analysis.neighbours import scale_rows
from facetry.text.linalg import indicator, product, transposed_product, with_data

# These are in units of the median document's margin. With them, one correction moves under one
# document in a thousand, and a confirmed keyword moves the doubtful half of those that have it.
_INERTIA = 0.2
_KEYWORD_PUSH = 0.8
_LOOKALIKE_PUSH = 1.5
# An empty cluster has no words yet. It starts this close, so that one keyword can fill it.
_HEAD_START = 0.4
# More steps would let the model drift to its own liking, but a new cluster needs them to grow.
_MOST_STEPS = 2
_MOST_STEPS_WHEN_GROWING = 5
# Fewer moves than this share of the documents change the model too little for another step.
_SETTLED = 0.005


def nudge(
    features: Features, before: np.ndarray, start: np.ndarray, evidence: Evidence
) -> np.ndarray:
    """New labels, from those `before` the round's verdicts and those to `start` from.

    In both, -1 is a document that has no cluster.
    """
    n_clusters, clamps = evidence.n_clusters, evidence.clamps
    scores = bayes_scores(features, indicator(before, n_clusters))
    best, margin = scores.max(axis=1), margins(scores)
    unit = max(float(np.median(margin)), 1e-3)
    extra = _LOOKALIKE_PUSH * _lookalikes(
        features, _corrections(evidence, before), scores.argmax(axis=1)
    )
    extra = unit * (extra + _KEYWORD_PUSH * evidence.pushes)

    stay = np.flatnonzero((before >= 0) & (before == start))
    extra[stay, before[stay]] += best[stay] - scores[stay, before[stay]] + _INERTIA * unit
    empty = np.bincount(before[before >= 0], minlength=n_clusters) == 0
    scores[:, empty] = (best - _HEAD_START * margin.clip(1e-3, unit))[:, None]

    fitted, labels = before, clamps.posterior(scores + extra).argmax(axis=1)
    labels = np.where((start >= 0) & (start != before), start, labels)
    for _ in range(_MOST_STEPS_WHEN_GROWING if empty[labels].any() else _MOST_STEPS):
        gained = np.bincount(labels[labels != fitted], minlength=n_clusters)
        if gained.sum() < _SETTLED * len(labels) and not gained[empty].any():
            break
        fitted, scores = labels, bayes_scores(features, indicator(labels, n_clusters))
        labels = clamps.posterior(scores + extra).argmax(axis=1)
    return labels


def _corrections(evidence: Evidence, before: np.ndarray) -> Evidence:
    """Verdicts that have just moved a document. The clusters have taken in all the others."""
    judged = evidence.select(evidence.of_document)
    return judged.select((judged.agreement(before) < 1) | (before[judged.judged_rows] < 0))


def _lookalikes(features: Features, evidence: Evidence, predicted: np.ndarray) -> np.ndarray:
    """Documents by clusters: likeness to judged documents that the model had wrong."""
    wrong = evidence.select(evidence.agreement(predicted) < 1)
    if not len(wrong):
        return np.zeros((len(predicted), evidence.n_clusters), np.float32)
    rows = wrong.judged_rows
    errors = -indicator(predicted[rows], evidence.n_clusters).toarray()
    errors[np.arange(len(rows)), wrong.labels] += wrong.belongs
    # Common words would move documents that have nothing else in common, so rare ones count most.
    terms = features.terms[rows]
    squared = with_data(terms, terms.data**2)
    terms = scale_rows(squared, 1 / (squared.multiply(terms).sum(axis=1) + 1e-9))
    # Corrections that resemble each other share one push, so that many do not swamp the model.
    overlap = product(terms, transposed_product(terms, np.ones(len(rows))))
    pushes = product(features.terms, transposed_product(terms, errors / (1 + overlap[:, None])))
    # Where common words count, as in a tone, every document is a little like every correction.
    return pushes - np.median(pushes, axis=0)
