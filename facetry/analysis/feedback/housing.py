"""Bring a draft's scorer up to date, and let it place whatever the sample did not."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from facetry.analysis.feedback.bayes import leads, rivals
from facetry.analysis.feedback.draft import Draft
from facetry.analysis.logistic import ABSENT
from facetry.analysis.neighbours import scale_rows
from facetry.analysis.organization import Reason
from facetry.analysis.scorer import Scorer
from facetry.text.corpus import Corpus
from facetry.text.linalg import indicator, with_data

_MOST_SCORES = 4_000_000
# A touched-up scorer puts each moved document this far ahead, in its own units.
_LEAD = 1.0
_N_PASSES = 4


def suits(scorer: Scorer, draft: Draft) -> bool:
    """Whether it knows exactly the clusters that have documents."""
    filled = np.bincount(draft.labels, minlength=len(draft.clusters)) > 0
    return bool(np.array_equal(filled, scorer.weights.bias > ABSENT / 2))


def touched_up(scorer: Scorer, corpus: Corpus, labels: np.ndarray) -> Scorer:
    """Teach it a few documents by their rarest terms, which changes little else."""
    features, weights = (
        scorer.features(corpus),
        replace(scorer.weights, terms=scorer.weights.terms.copy()),
    )
    rarity = 1 / np.maximum(scorer.space.frequencies[features.terms.indices], 1).astype(np.float32)
    peculiar = with_data(features.terms, features.terms.data * rarity)
    grip = np.maximum(peculiar.multiply(features.terms).sum(axis=1), 1e-12)
    for _ in range(_N_PASSES):
        scores = weights.support(features) + weights.bias
        steps = (_LEAD - leads(scores, labels)).clip(0) / (2 * grip)
        toward = indicator(labels, scorer.n_clusters) - indicator(
            rivals(scores, labels), scorer.n_clusters
        )
        change = sparse.coo_array(peculiar.T @ scale_rows(toward, steps))
        weights.terms[change.coords] += change.data
    return replace(scorer, weights=weights)


def follow(draft: Draft, rows: np.ndarray, scorer: Scorer, earlier: Scorer | None = None) -> None:
    """Move those rows to the scorer's choice, unless an `earlier` one chose the same."""
    chosen = scorer.predict(draft.corpus.select(rows)).labels
    moves = ~draft.holds(rows, chosen)
    if earlier and moves.any():
        moves[moves] = chosen[moves] != earlier.predict(draft.corpus.select(rows[moves])).labels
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
