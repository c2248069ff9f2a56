"""Cross-validation on the verdicts: how well does a view predict those that it was not shown?"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from facetry.analysis.feedback.spreading import Lesson
from facetry.analysis.mixture import softmax

_N_FOLDS = 3
# A word is judged on many documents at once, so it settles more than one document does.
_CUE_WEIGHT = 3.0
_SHARPNESSES = (0.0, 0.25, 0.5, 0.8, 1.2, 1.8, 2.6, 4.0)
USUAL_SHARPNESS = 1.8
"""About what fair samples of verdicts call for, where there are enough to tell."""
_FEWEST_QUESTIONS = 10
# Users make mistakes too.
_DOUBT = 0.02


@dataclass(frozen=True)
class Answers:
    held_out: np.ndarray
    """Scores for each document that each verdict reaches, made without that verdict."""
    sample: np.ndarray
    """Scores for every document, from one of the folds."""

    @classmethod
    def blend(cls, parts: list[Answers], weights: np.ndarray) -> Answers:
        return cls(
            np.tensordot(weights, [part.held_out for part in parts], 1),
            np.tensordot(weights, [part.sample for part in parts], 1),
        )


class Examination:
    """A question is one document that one verdict reaches."""

    def __init__(self, lesson: Lesson, seed: int) -> None:
        self.lesson, evidence = lesson, lesson.evidence
        shuffled = np.random.default_rng(seed).permutation(len(evidence))
        folds = np.empty(len(evidence), np.int64)
        folds[shuffled[np.argsort(evidence.labels[shuffled], kind="stable")]] = (
            np.arange(len(evidence)) % _N_FOLDS
        )
        # A cluster's only example cannot be predicted from the others, unless it has documents.
        known = np.bincount(evidence.labels[evidence.belongs], minlength=evidence.n_clusters) > 1
        unjudged = np.delete(lesson.present, evidence.judged_rows)
        known[unjudged[unjudged >= 0]] = True
        asked = known[evidence.labels] & (evidence.belongs | evidence.of_document)
        self._lessons = [lesson.without(asked & (folds == fold)) for fold in range(_N_FOLDS)]

        questions = evidence.select(asked)
        cells = sparse.coo_array(questions.spread)
        self._rows, self._folds = cells.col, folds[asked][cells.row]
        self._labels, self._belongs = questions.labels[cells.row], questions.belongs[cells.row]
        worth = np.where(questions.of_document, 1, _CUE_WEIGHT) * questions.weights
        self.weights = cells.data * worth[cells.row]

    def sit(self, rehearse: Callable[[Lesson], np.ndarray]) -> Answers:
        held_out = np.empty((len(self._rows), self.lesson.evidence.n_clusters), np.float32)
        for fold, lesson in enumerate(self._lessons):
            scores, asked = rehearse(lesson), self._folds == fold
            held_out[asked] = scores[self._rows[asked]]
        return Answers(held_out, scores)

    def marks(self, answers: Answers) -> np.ndarray:
        """1 for each question that was answered as its verdict says, else 0."""
        return 1.0 * ((answers.held_out.argmax(axis=1) == self._labels) == self._belongs)

    def kappa(self, answers: Answers) -> float:
        """From 0 for guessing to 1 for no errors."""
        chance = 1 / answers.sample.shape[1]
        share = self.marks(answers) @ self.weights / (self.weights.sum() + 1e-9)
        return float((share - chance) / (1 - chance + 1e-9))

    def log_likelihood(self, answers: Answers) -> float:
        """Of the verdicts, at the sharpness that suits these answers best."""
        return max(self._log_likelihood(answers, sharpness) for sharpness in _SHARPNESSES)

    def sharpness(self, answers: Answers) -> float:
        """The factor that turns those scores into honest chances."""
        if self.weights.sum() < _FEWEST_QUESTIONS:
            return USUAL_SHARPNESS
        return max(_SHARPNESSES[1:], key=lambda sharpness: self._log_likelihood(answers, sharpness))

    def _log_likelihood(self, answers: Answers, sharpness: float) -> float:
        chances = softmax(sharpness * answers.held_out)[np.arange(len(self._rows)), self._labels]
        chances = (1 - _DOUBT) * chances + _DOUBT / answers.sample.shape[1]
        return float(np.log(np.where(self._belongs, chances, 1 - chances) + 1e-9) @ self.weights)
