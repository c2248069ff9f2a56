"""Bring a draft's scorer up to date, and let it place whatever the sample did not."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from facetry.analysis.feedback.draft import Draft
from facetry.analysis.logistic import ABSENT, Features, Learner, Weights
from facetry.analysis.organization import Reason
from facetry.analysis.scorer import Scorer
from facetry.text.linalg import indicator

_MOST_SCORES = 4_000_000
# A scorer is touched up until it misplaces no more than this share of the documents.
_MISPLACED = 0.004
_MOST_TOUCH_UPS = 3


def suits(scorer: Scorer, draft: Draft) -> bool:
    """Whether it knows exactly the clusters that have documents."""
    filled = np.bincount(draft.labels, minlength=len(draft.clusters)) > 0
    return bool(np.array_equal(filled, scorer.weights.bias > ABSENT / 2))


def touched_up(scorer: Scorer, features: Features, labels: np.ndarray, moved: np.ndarray) -> Scorer:
    """Teach it the documents that `moved`. A fresh fit would change its mind on others too."""
    learner = Learner(features, indicator(labels, scorer.n_clusters).toarray())
    weights = learner.weights = Weights(*(np.array(part) for part in vars(scorer.weights).values()))
    rows = np.flatnonzero(moved & (labels >= 0))
    for _ in range(_MOST_TOUCH_UPS if len(rows) else 0):
        learner.learn(rows, 2)
        predicted = (weights.support(features) + weights.bias).argmax(axis=1)
        wrong = np.flatnonzero((predicted != labels) & (labels >= 0))
        if len(wrong) <= _MISPLACED * len(labels):
            break
        rows = np.union1d(rows, wrong)
    return replace(scorer, weights=weights)


def follow(draft: Draft, rows: np.ndarray, scorer: Scorer, earlier: np.ndarray) -> None:
    """Move those rows to the scorer's choice, where that differs from the `earlier` choice."""
    chosen = scorer.predict(draft.corpus.select(rows)).labels
    moves = (chosen != earlier) & ~draft.holds(rows, chosen)
    draft.move(rows[moves], chosen[moves], np.nan)


def house(draft: Draft, scorer: Scorer | None) -> None:
    """Enforce refusals, give each homeless document its best cluster, and fill in confidences."""
    draft.enforce_refusals()
    draft.leave_out(np.flatnonzero(draft.homeless & (draft.corpus.lengths == 0)), Reason.EMPTY)
    if scorer is not None:
        refused, shape = draft.judged(False), (len(draft.corpus), len(draft.clusters))
        _place(draft, scorer, sparse.csr_array((np.ones(len(refused[0]), bool), refused), shape))
    draft.leave_out(np.flatnonzero(draft.homeless), Reason.UNLABELLED)


def _place(draft: Draft, scorer: Scorer, refusals: sparse.csr_array) -> None:
    unsure = np.isnan(draft.confidence)
    waiting = np.flatnonzero(draft.homeless | draft.mask(draft.rows[unsure]))
    labels, chances = draft.first_labels()[waiting], np.empty(len(waiting), np.float32)
    allowed = scorer.weights.bias > ABSENT / 2
    done = 0
    for batch in draft.corpus.select(waiting).batches(_MOST_SCORES // max(80, len(allowed))):
        part = slice(done, done := done + len(batch))
        odds = scorer.probabilities(batch) * (allowed & ~refusals[waiting[part]].toarray())
        best = np.where(odds.any(axis=1), odds.argmax(axis=1), -1)
        labels[part] = np.where(labels[part] >= 0, labels[part], best)
        chances[part] = odds[np.arange(len(odds)), labels[part]] / (odds.sum(axis=1) + 1e-30)
    draft.give(waiting[labels >= 0], labels[labels >= 0], chances[labels >= 0])
