"""Tell a fair sample of judged documents from hard cases, by a control group of ordinary ones.

Someone who corrects only errors shows mostly borderline documents. Taken for ordinary examples,
those would turn a good organization inside out.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from facetry.analysis.feedback.bayes import leads
from facetry.analysis.feedback.evidence import Evidence
from facetry.analysis.feedback.spreading import Lesson

_CONTROL_SHARE = 0.2
_CLUSTERS_COVERED = 0.75
# The share of all documents that count as doubtful. The others are plain.
_DOUBTFUL = 0.25
_FEWEST_PLAIN = 5
# It takes this many corrections, and this share of the verdicts, to show another meaning.
_FEWEST_DISAGREEING = 8
_OFTEN = 0.33
# They may be only so many standard errors less sure than ordinary documents.
_LEEWAY = 2.5
# Between two clusters, errors alone read exactly like a wish to swap them, so some must agree.
_LEAST_AGREEING = 0.15
# Errors taken for examples pass clusters round: one keeps under this share of its documents, or
# the corrections lie less deep than this.
_LEAST_KEPT = 0.15
_SHALLOW = 0.4


@dataclass(frozen=True)
class Control:
    scores: np.ndarray
    """From a model of the present clusters that saw neither the judged nor the control rows."""
    rows: np.ndarray
    judged: Evidence
    unaided: np.ndarray

    @classmethod
    def of(cls, lesson: Lesson, unaided: np.ndarray, seed: int) -> Control:
        evidence, present = lesson.evidence, lesson.present.copy()
        rows = np.flatnonzero(np.random.default_rng(seed).random(len(present)) < _CONTROL_SHARE)
        present[rows] = present[evidence.judged_rows] = -1
        scores = replace(lesson, present=present).as_it_stands()
        return cls(scores, rows, evidence.select(evidence.of_document), unaided)

    @cached_property
    def confirmed(self) -> Evidence:
        return self.judged.select(self.judged.belongs)

    @cached_property
    def _choices(self) -> np.ndarray:
        """Each document's cluster, as far as it can be known without its verdict."""
        return np.where(self.unaided >= 0, self.unaided, self.scores.argmax(axis=1))

    def _ranks(self, rows: np.ndarray) -> np.ndarray:
        """From 0 for the most doubtful of documents to 1 for the surest."""
        sureness = leads(self.scores, self._choices)
        return _ranks(sureness[rows], sureness[self.rows])

    @cached_property
    def _fresh(self) -> tuple[np.ndarray, np.ndarray]:
        """Ranks of this round's confirmed documents, and which of them were in place already.

        The clusters have learned from earlier verdicts, so those cannot tell.
        """
        fresh = self.confirmed.select(self.unaided[self.confirmed.judged_rows] >= 0)
        if not len(fresh) or not len(self.rows):
            return np.zeros(0), np.zeros(0, bool)
        return self._ranks(fresh.judged_rows), fresh.agreement(self.unaided) > 0

    def is_fair(self) -> bool:
        """Whether the confirmed documents cover the clusters, and are not just the errors."""
        if self.confirmed.exemplified.mean() < _CLUSTERS_COVERED:
            return False
        ranks, agree = self._fresh
        plain = agree[ranks > _DOUBTFUL]
        return (len(plain) >= _FEWEST_PLAIN and plain.mean() >= 0.5) or self.means_otherwise()

    def means_otherwise(self, fewest: int = _FEWEST_DISAGREEING) -> bool:
        """Whether ordinary documents are corrected as often as doubtful ones, and often."""
        ranks, agree = self._fresh
        if np.sum(~agree) < max(fewest, _OFTEN * len(agree)):
            return False
        is_swap = self.confirmed.n_clusters == 2 and agree.mean() < _LEAST_AGREEING
        # A fair sample's mean rank is 1/2, give or take 1/sqrt(12 n).
        return bool(
            ranks[~agree].mean() > 0.5 - _LEEWAY / (12 * np.sum(~agree)) ** 0.5 and not is_swap
        )

    def evened(self, evidence: Evidence) -> Evidence:
        """With doubtful documents weighing no more in all than they would in a fair sample."""
        doubtful = np.flatnonzero(evidence.of_document)[
            self._ranks(evidence.judged_rows) <= _DOUBTFUL
        ]
        due = (evidence.of_document.sum() - len(doubtful)) * _DOUBTFUL / (1 - _DOUBTFUL)
        weights = evidence.weights.copy()
        weights[doubtful] *= min(1, (due + 1) / max(1, len(doubtful)))
        return replace(evidence, weights=weights)

    def overturns(self, labels: np.ndarray) -> bool:
        """Whether those labels come of a round that is mostly corrections, read as examples."""
        agree, placed = self._fresh[1], self.unaided >= 0
        if not len(agree) or agree.mean() > 0.5:
            return False
        before, n_clusters = self.unaided[placed], self.confirmed.n_clusters
        kept = np.bincount(before[labels[placed] == before], minlength=n_clusters)
        is_emptied = kept < _LEAST_KEPT * np.bincount(before, minlength=n_clusters)
        only_errors = agree.mean() < _LEAST_AGREEING
        return bool(only_errors and is_emptied.any()) or self.depth(labels) < _SHALLOW

    def depth(self, labels: np.ndarray) -> float:
        """How far inside the region that `labels` would move the corrections lie, from 0 to 1.

        It is about 1/2 if the whole region is wrong, and less if only its rim is.
        """
        behind = self.scores.max(axis=1) - self.scores[np.arange(len(labels)), labels]
        rows = self.judged.judged_rows
        mended = rows[(self.judged.agreement(labels) > 0) & (behind[rows] > 0)]
        moving = self.rows[behind[self.rows] > 0]
        return (
            float(_ranks(behind[mended], behind[moving]).mean())
            if len(mended) and len(moving)
            else 0.5
        )


def _ranks(values: np.ndarray, among: np.ndarray) -> np.ndarray:
    return np.searchsorted(np.sort(among), values) / len(among)
