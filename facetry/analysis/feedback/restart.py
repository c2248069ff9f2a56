"""The joint start: sort afresh from the verdicts, in the ways that best predict unseen verdicts."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from facetry.analysis.features import FeatureSpace
from facetry.analysis.feedback.bayes import margins
from facetry.analysis.feedback.examination import Answers, Examination
from facetry.analysis.feedback.views import Stage, View
from facetry.analysis.mixture import softmax

# How much the classifier adds to a view: little with a few examples, most with a training set.
_CLASSIFIER_SHARES = ((0.25, 0.0), (0.7, -1.0))
# Discovery seldom finds a second way to make more clusters than this.
_MOST_DISCOVERED = 10
# Above this agreement, corrected for chance, the corpus's main subjects are what the user means.
_GOOD_ENOUGH = 0.85
_NEGLIGIBLE = 0.05
TEMPER = 0.7

_FEWEST_ERRORS = 4
_FEWEST_GAINS = 3
# Users mostly show us errors, so their share says little of how many there are. Assume no more.
_MOST_ERRORS = 0.35
# Regression alone mends this share of the errors, if they have anything in common.
_PROMISING = 0.25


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


def restart_if_better(stage: Stage) -> Restart | None:
    """None unless the verdicts show that a fresh start would mend more than it breaks."""
    exam, unchanged = Examination(stage.sample, stage.seed), stage.unchanged()
    standing = exam.sit(unchanged.rehearse)
    right = exam.marks(standing)
    n_errors = (1 - right) @ exam.weights
    if n_errors < _FEWEST_ERRORS:
        return None
    rough = exam.marks(exam.sit(lambda lesson: lesson.regress(stage.axes)))
    if (rough * (1 - right)) @ exam.weights < _PROMISING * n_errors:
        return None

    fair = _is_fair_sample(exam, standing)
    discovers = fair and exam.kappa(standing) < _GOOD_ENOUGH / 2
    views, weights, fresh = _compare(stage, exam, {unchanged: standing}, discovers)
    mended = exam.marks(fresh)
    gain = (mended - right) @ exam.weights
    if fair:
        return _perform(views, weights, exam.sharpness(fresh)) if gain > 0 else None
    # Of the documents that move, those that were errors may be mended; all the others break.
    touched = (mended + exam.differences(fresh, standing)) * (1 - right)
    error_rate = min(n_errors / exam.weights.sum(), _MOST_ERRORS)
    moving = np.mean(fresh.sample.argmax(axis=1) != standing.sample.argmax(axis=1))
    worthwhile = error_rate * (touched @ exam.weights) / (n_errors + 2) > moving
    return (
        _perform(views, weights, exam.sharpness(fresh))
        if worthwhile and gain >= _FEWEST_GAINS
        else None
    )


def _is_fair_sample(exam: Examination, standing: Answers) -> bool:
    """Whether the judged documents are ordinary ones from most clusters, or chosen hard cases."""
    evidence = exam.lesson.evidence
    confirmed = evidence.select(evidence.of_document & evidence.belongs)
    if np.mean(np.bincount(confirmed.labels, minlength=evidence.n_clusters) >= 2) < 0.75:
        return False
    sureness = margins(standing.sample)
    ranks = np.searchsorted(np.sort(sureness), sureness[confirmed.judged_rows]) / len(sureness)
    some_agree = confirmed.agreement(standing.sample.argmax(axis=1)).any()
    # A fair sample's mean rank is 1/2, give or take 1/sqrt(12 n).
    return bool(ranks.mean() > 0.5 - (2.0 if some_agree else 0.3) / np.sqrt(12 * len(ranks)))


def _compare(
    stage: Stage, exam: Examination, answers: dict[View, Answers], discovers: bool
) -> tuple[list[View], np.ndarray, Answers]:
    """The views, the weight of each, and the answers of their blend."""
    answers = answers | {
        view: exam.sit(view.rehearse) for view in (stage.settled(), stage.cautious())
    }
    evidence = stage.sample.evidence
    exemplified = np.bincount(evidence.labels[evidence.belongs], minlength=evidence.n_clusters) > 0
    if (
        discovers
        and 2 <= evidence.n_clusters <= _MOST_DISCOVERED
        and exemplified.all()
        and (
            not evidence.of_document.any() or max(map(exam.kappa, answers.values())) < _GOOD_ENOUGH
        )
    ):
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
    weights = softmax(TEMPER * likelihoods[None] + priors)[0] @ blends
    LOG[:] = [likelihoods.round(1), weights.round(2)]
    return list(answers), weights, Answers.blend(sat, weights)


def _perform(views: list[View], weights: np.ndarray, sharpness: float) -> Restart:
    chosen = [
        (view, weight) for view, weight in zip(views, weights, strict=True) if weight > _NEGLIGIBLE
    ]
    scores = np.sum([np.float32(weight) * view.perform() for view, weight in chosen], axis=0)
    return Restart(np.float32(sharpness) * scores, max(chosen, key=lambda pair: pair[1])[0].space)


LOG = []
