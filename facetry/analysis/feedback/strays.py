"""Find the labels that are plainly wrong, in an organization that people made."""

from dataclasses import replace

import numpy as np

from facetry.analysis.feedback.bayes import leads, margins
from facetry.analysis.feedback.spreading import Lesson

_N_FOLDS = 3
# A label is plainly wrong if a rival is this far ahead, in units of the median margin.
_STRAY = 0.6
# A smaller cluster cannot do without any of its documents.
_SMALLEST = 8


def without_strays(lesson: Lesson) -> np.ndarray:
    """The present labels, but where two models that never saw a document agree on another."""
    labels, n_clusters = lesson.present, lesson.evidence.n_clusters
    folds = np.arange(len(labels)) % _N_FOLDS
    opinions = np.empty((2, len(labels), n_clusters), np.float32)
    for fold in range(_N_FOLDS):
        shown = np.where(folds == fold, -1, labels)
        others = replace(lesson, present=shown, evidence=lesson.evidence.with_examples(shown))
        for own, scores in zip(opinions, (others.as_it_stands(), others.classify()), strict=True):
            own[folds == fold] = scores[folds == fold]

    first, second = opinions.argmax(axis=2)
    strays = (labels >= 0) & (np.bincount(labels + 1)[labels + 1] >= _SMALLEST) & (first == second)
    for scores in opinions:
        strays &= leads(scores, labels) < -_STRAY * np.median(margins(scores))
    return np.where(strays, first, labels)
