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
_CLASSIFIER_SHARES = ((0.25, 0.0), (0.7, -1.0))
# Discovery seldom finds a second way to make more clusters than this.
_MOST_DISCOVERED = 10
# Above this agreement, corrected for chance, the corpus's main subjects are what the user means.
_GOOD_ENOUGH = 0.85
# Held-out likelihoods of a few dozen verdicts are noisy, so they count for less than in full.
_TEMPER = 0.7
_NEGLIGIBLE = 0.05

_FEWEST_ERRORS = 4
# How much likelier, in log odds, a fresh start must make a fair sample of verdicts.
_CONVINCING = 3.0
# The rest apply to corrections alone. Beside those, a cluster's documents count as two examples.
_TRUST = 2.0
# Regression alone mends this share of the errors, if they have anything in common.
_PROMISING = 0.25
_FEWEST_GAINS = 3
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


def restart(stage: Stage) -> Restart:
    exam = Examination(stage.sample, stage.seed)
    views, weights, fresh = _compare(stage, exam, {}, discovers=True)
    return _perform(views, weights, exam.sharpness(fresh))


def restart_if_better(stage: Stage, unaided: np.ndarray) -> Restart | None:
    """None unless the verdicts show that a fresh start would mend more than it breaks.

    `unaided` has the labels that documents had before anyone judged them, or -1.
    """
    exam, unchanged = Examination(stage.sample, stage.seed), stage.unchanged(unaided)
    standing = exam.sit(unchanged.rehearse)
    if (1 - exam.marks(standing)) @ exam.weights < _FEWEST_ERRORS:
        return None
    control = Control.of(stage.sample, unaided[stage.rows], stage.seed)
    if control.is_fair():
        stage.sample = replace(stage.sample, evidence=control.evened(stage.sample.evidence))
        return _from_fair_sample(stage, unchanged, standing)
    stage.sample = replace(stage.sample, trust=_TRUST)
    return _from_corrections(stage, control, standing)


def _from_fair_sample(stage: Stage, unchanged: View, standing: Answers) -> Restart | None:
    exam = Examination(stage.sample, stage.seed)
    # Discovery takes a while, and is for an organization that is about something else entirely.
    discovers = exam.kappa(standing) < _GOOD_ENOUGH / 2
    views, weights, fresh = _compare(stage, exam, {unchanged: standing}, discovers)
    if exam.log_likelihood(fresh) - exam.log_likelihood(standing) < _CONVINCING:
        return None
    return _perform(views, weights, exam.sharpness(fresh))


def _from_corrections(stage: Stage, control: Control, standing: Answers) -> Restart | None:
    """Any change at all looks good on errors alone, so only a natural grouping is tried."""
    exam, settled = Examination(stage.sample, stage.seed), stage.settled()
    errors = (1 - exam.marks(standing)) * exam.weights
    rough = exam.sit(lambda lesson: lesson.regress(stage.axes))
    if exam.marks(rough) @ errors < _PROMISING * errors.sum():
        return None
    fresh = exam.sit(settled.rehearse)
    if (exam.marks(fresh) - exam.marks(standing)) @ exam.weights < _FEWEST_GAINS:
        return None
    labels = settled.rehearse(stage.sample).argmax(axis=1)
    moving = np.mean(labels != standing.sample.argmax(axis=1))
    if moving > _MOST_MOVING or control.depth(labels) < _LEAST_DEPTH:
        return None
    return _perform([settled], np.ones(1), USUAL_SHARPNESS)


def _compare(
    stage: Stage, exam: Examination, answers: dict[View, Answers], discovers: bool
) -> tuple[list[View], np.ndarray, Answers]:
    """The views, the weight of each, and the answers of their blend."""
    answers = answers | {v: exam.sit(v.rehearse) for v in (stage.settled(), stage.cautious())}
    evidence = stage.sample.evidence
    # Words are found again by any view that is trained on their like, so they prove little.
    explained = evidence.of_document.any() and max(map(exam.kappa, answers.values())) > _GOOD_ENOUGH
    few_enough = 2 <= evidence.n_clusters <= _MOST_DISCOVERED
    if discovers and few_enough and evidence.exemplified.all() and not explained:
        answers |= {view: exam.sit(view.rehearse) for view in stage.dimensions()}

    blends, priors = np.eye(len(answers)), np.array([view.prior for view in answers])
    if evidence.clamps.confirmed.sum(axis=0).all():
        classifier = stage.classifier()
        answers[classifier] = exam.sit(classifier.rehearse)
        ones = np.ones((len(blends), 1))
        blends = np.vstack(
            [np.hstack([blends * (1 - share), ones * share]) for share, _ in _CLASSIFIER_SHARES]
        )
        priors = np.concatenate([priors + prior for _, prior in _CLASSIFIER_SHARES])
    sat = list(answers.values())
    likelihoods = np.array([exam.log_likelihood(Answers.blend(sat, blend)) for blend in blends])
    weights = softmax(_TEMPER * likelihoods[None] + priors)[0] @ blends
    return list(answers), weights, Answers.blend(sat, weights)


def _perform(views: list[View], weights: np.ndarray, sharpness: float) -> Restart:
    chosen = [
        (view, weight) for view, weight in zip(views, weights, strict=True) if weight > _NEGLIGIBLE
    ]
    scores = np.sum([np.float32(weight) * view.perform() for view, weight in chosen], axis=0)
    return Restart(np.float32(sharpness) * scores, max(chosen, key=lambda pair: pair[1])[0].space)
