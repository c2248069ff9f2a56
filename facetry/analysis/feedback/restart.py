"""The joint start: sort afresh from the verdicts, in the ways that best predict unseen verdicts."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from facetry.analysis.features import FeatureSpace
from facetry.analysis.feedback.control import Control
from facetry.analysis.feedback.examination import USUAL_SHARPNESS, Answers, Examination
from facetry.analysis.feedback.views import Stage, View
from facetry.analysis.mixture import softmax

# The classifier's share in a blend, and the log odds of that: it matters with a training set.
_CLASSIFIER_SHARES = ((0.0, 0.0), (0.3, 0.0), (0.6, -0.5), (1.0, -1.0))
# Discovery seldom finds a second way to make more clusters than this.
_MOST_DISCOVERED = 10
# Above this agreement, corrected for chance, the corpus's main subjects are what the user means.
_GOOD_ENOUGH = 0.85
# Held-out likelihoods of a few dozen verdicts are noisy, so they count for less than in full.
_TEMPER = 0.7
_NEGLIGIBLE = 0.1
# A few examples of each cluster say nothing of its size, so that is estimated from the documents.
_SIZING_ROUNDS = 5
_SIZING_SHARPNESS = 2.0
# At 1, a large cluster would go on swallowing a small one.
_SIZE_WEIGHT = 0.9
# Examples this lopsided were not picked cluster by cluster, and so tell the sizes themselves.
_UNEVEN = 1.5

_FEWEST_ERRORS = 4
_FEWEST_AGAINST_A_MANNER = 16
# How much likelier, in log odds, a fresh start must make a fair sample of verdicts.
_CONVINCING = 4.0
# The rest apply to corrections alone. Beside those, a cluster's documents count as two examples.
_TRUST = 2.0
# Regression alone mends this share of the errors, if they have anything in common.
_PROMISING = 0.25
_FEWEST_GAINS = 3
# Each held-out verdict that is mended earns the right to move this share of the documents.
_MOVING_FOR_A_GAIN = 0.05
# Corrections that would move more than this share only swap the clusters round.
_MOST_MOVING = 0.5
# In trials, restarts that helped had a depth of 0.5 or more, and those that hurt mostly under 0.45.
_LEAST_DEPTH = 0.46


@dataclass(frozen=True)
class Restart:
    scores: np.ndarray
    """Documents by clusters, in log odds."""
    space: FeatureSpace | None
    """The weighting of a discovered dimension, if the verdicts chose one."""


@dataclass(frozen=True)
class Comparison:
    views: list[View]
    weights: np.ndarray
    sharpness: float
    log_evidence: float
    """How likely the held-out verdicts are, on average over all the blends that were tried."""
    n_examples: np.ndarray

    def perform(self) -> Restart:
        chosen = np.flatnonzero(self.weights > _NEGLIGIBLE * self.weights.max())
        parts = [
            np.float32(self.sharpness * self.weights[at]) * self.views[at].perform()
            for at in chosen
        ]
        scores = np.sum(parts, axis=0)
        if self.n_examples.max() <= _UNEVEN * self.n_examples.min():
            scores = _with_sizes(scores)
        return Restart(scores, self.views[self.weights.argmax()].space)


def restart(stage: Stage) -> Restart:
    return _compare(stage, Examination(stage.sample, stage.seed), {}, discovers=True).perform()


def restart_if_better(stage: Stage, unaided: np.ndarray, is_manner: bool) -> Restart | None:
    """None unless the verdicts show that a fresh start would mend more than it breaks.

    `unaided` has the labels that documents had before anyone judged them, or -1. An organization
    that `is_manner` runs across the subjects, to which any fresh start would draw it back.
    """
    exam, unchanged = Examination(stage.sample, stage.seed), stage.unchanged(unaided)
    standing = exam.sit(unchanged.rehearse)
    if (1 - exam.marks(standing)) @ exam.weights < _FEWEST_ERRORS:
        return None
    control = Control.of(stage.sample, unaided[stage.rows], stage.seed)
    if is_manner and not control.means_otherwise(_FEWEST_AGAINST_A_MANNER):
        return None
    if control.is_fair():
        stage.sample = replace(stage.sample, evidence=control.evened(stage.sample.evidence))
        found = _from_fair_sample(stage, unchanged, standing, control.means_otherwise())
        overturns = found and control.overturns(found.scores[stage.rows].argmax(axis=1))
        return None if overturns else found
    stage.sample = replace(stage.sample, trust=_TRUST)
    return _from_corrections(stage, control, standing)


def _with_sizes(scores: np.ndarray) -> np.ndarray:
    """Favour the clusters that many documents choose, by EM on their priors."""
    unit = np.float32(scores.std() / _SIZING_SHARPNESS + 1e-12)
    odds, priors = scores / unit, np.zeros(scores.shape[1], np.float32)
    for _ in range(_SIZING_ROUNDS):
        priors = _SIZE_WEIGHT * np.log(softmax(odds + priors).mean(axis=0))
    return scores + unit * priors


def _from_fair_sample(
    stage: Stage, unchanged: View, standing: Answers, discovers: bool
) -> Restart | None:
    exam = Examination(stage.sample, stage.seed)
    fresh = _compare(stage, exam, {unchanged: standing}, discovers)
    convinces = fresh.log_evidence - exam.log_likelihood(standing) > _CONVINCING
    return fresh.perform() if convinces else None


def _from_corrections(stage: Stage, control: Control, standing: Answers) -> Restart | None:
    """Any change at all looks good on errors alone, so only a natural grouping is tried."""
    exam, settled = Examination(stage.sample, stage.seed), stage.settled()
    errors = (1 - exam.marks(standing)) * exam.weights
    rough = exam.sit(lambda lesson: lesson.regress(stage.axes))
    if exam.marks(rough) @ errors < _PROMISING * errors.sum():
        return None
    fresh = exam.sit(settled.rehearse)
    gain = (exam.marks(fresh) - exam.marks(standing)) @ exam.weights
    if gain < _FEWEST_GAINS:
        return None
    labels = settled.rehearse(stage.sample).argmax(axis=1)
    moving = np.mean(labels != standing.sample.argmax(axis=1))
    if (
        moving > min(_MOST_MOVING, gain * _MOVING_FOR_A_GAIN)
        or control.depth(labels) < _LEAST_DEPTH
    ):
        return None
    return Restart(np.float32(USUAL_SHARPNESS) * settled.perform(), None)


def _compare(
    stage: Stage, exam: Examination, answers: dict[View, Answers], discovers: bool
) -> Comparison:
    """Weigh more views beside those that have given their `answers`."""
    answers = answers | {v: exam.sit(v.rehearse) for v in (stage.settled(), stage.cautious())}
    evidence = stage.sample.evidence
    # Words are found again by any view that is trained on their like, so they prove little.
    explained = evidence.of_document.any() and max(map(exam.kappa, answers.values())) > _GOOD_ENOUGH
    can_choose = evidence.exemplified.all() and exam.weights.any()
    if discovers and can_choose and 2 <= evidence.n_clusters <= _MOST_DISCOVERED and not explained:
        answers |= {view: exam.sit(view.rehearse) for view in stage.dimensions()}

    blends, priors = np.eye(len(answers)), np.array([view.prior for view in answers])
    if (n_examples := evidence.confirmed.sum(axis=0)).all():
        classifier = stage.classifier()
        answers[classifier] = exam.sit(classifier.rehearse)
        ones = np.ones((len(blends), 1))
        blends = np.vstack(
            [np.hstack([blends * (1 - share), ones * share]) for share, _ in _CLASSIFIER_SHARES]
        )
        priors = np.concatenate([priors + prior for _, prior in _CLASSIFIER_SHARES])
    sat = list(answers.values())
    likelihoods = np.array([exam.log_likelihood(Answers.blend(sat, blend)) for blend in blends])
    likelihoods += exam.weights.sum() * blends @ [view.handicap for view in answers]
    weights = softmax(_TEMPER * likelihoods[None] + priors)[0] @ blends
    log_evidence = np.logaddexp.reduce(likelihoods + priors) - np.logaddexp.reduce(priors)
    sharpness = exam.sharpness(Answers.blend(sat, weights))
    return Comparison(list(answers), weights, sharpness, log_evidence, n_examples)
