"""Ways to spread verdicts over a corpus. Each gives scores of unit spread for every cluster."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from facetry.analysis.feedback.bayes import bayes_scores, standardized
from facetry.analysis.feedback.evidence import Evidence
from facetry.analysis.logistic import Features, Learner
from facetry.text.linalg import indicator, unit_rows

# Turns scores into chances. Softer steps travel further from their start.
_SHARPNESS = 3.5
_CUE_PUSH = 0.5
_N_PASSES = 4
_SETTLING_STEPS = 3
# At 0, EM spoiled up to a fifth of a perfect start; at 0.8 it left a poor one as it was.
_HOLD = 0.4
# A cluster whose examples are all held out must not stretch the scale of the other scores.
_LOWEST_BIAS = -3.0


@dataclass(frozen=True)
class Lesson:
    """Documents, their present clusters (or -1), and what users said of them."""

    features: Features
    present: np.ndarray
    evidence: Evidence
    trust: float = 0.5
    """What a cluster's present documents count for, in examples, once it has examples."""

    def within(self, rows: np.ndarray) -> Lesson:
        """Those documents, with only the terms that they share."""
        if len(rows) == len(self.present):
            return self
        features = self.features[rows]
        shared = np.flatnonzero(np.bincount(features.terms.indices) > 1)
        features = replace(features, terms=features.terms[:, shared])
        return Lesson(features, self.present[rows], self.evidence.within(rows), self.trust)

    def without(self, verdicts: np.ndarray) -> Lesson:
        """As if those verdicts had not been given, and their documents had no cluster."""
        present = self.present.copy()
        present[self.evidence.select(verdicts).judged_rows] = -1
        return replace(self, present=present, evidence=self.evidence.select(~verdicts))

    def posterior(self, scores: np.ndarray) -> np.ndarray:
        pushed = scores + _CUE_PUSH * self.evidence.pushes
        return self.evidence.clamps.posterior(_SHARPNESS * pushed)

    def self_train(self, posterior: np.ndarray, n_steps: int) -> np.ndarray:
        """Steps of EM. Rows of zeros sit out the first."""
        scores = bayes_scores(self.features, posterior)
        for _ in range(n_steps - 1):
            scores = bayes_scores(self.features, self.posterior(scores))
        return scores

    def as_it_stands(self) -> np.ndarray:
        return bayes_scores(self.features, indicator(self.present, self.evidence.n_clusters))

    def settle(self) -> np.ndarray:
        """The posterior after a few steps of EM, in which the present clusters keep a say."""
        held = _HOLD * indicator(self.present, self.evidence.n_clusters).toarray()
        scores = self.as_it_stands()
        for _ in range(_SETTLING_STEPS):
            scores = bayes_scores(self.features, self.posterior(scores + held))
        return self.posterior(scores + held)

    def classify(self) -> np.ndarray:
        """Logistic regression on the confirmed documents alone."""
        confirmed = self.evidence.confirmed
        rows = np.flatnonzero(np.diff(confirmed.indptr))
        learner = Learner(self.features[rows], confirmed[rows].toarray())
        weights = learner.learn(np.arange(len(rows)), _N_PASSES)
        return standardized(weights.support(self.features) + np.maximum(weights.bias, _LOWEST_BIAS))

    def regress(self, points: np.ndarray) -> np.ndarray:
        """Ridge regression on dense `points`, in which every cluster weighs the same."""
        examples, targets, weights = self._examples(points)
        totals = weights @ targets
        weights = weights * totals.mean() / (targets @ totals + 1e-9)
        weighted = examples.T * weights
        centred = targets - weights @ targets / (weights.sum() + 1e-9)
        slopes = np.linalg.solve(weighted @ examples + np.eye(len(weighted)), weighted @ centred)
        scores = points @ slopes.astype(np.float32)
        scores = standardized(scores - scores.mean(axis=0))
        scores[:, totals == 0] = scores.min() - 10
        return scores

    def _examples(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """One for each verdict, at the middle of its documents, and one for each cluster."""
        evidence, n_clusters = self.evidence.examples, self.evidence.n_clusters
        own, others = indicator(evidence.labels, n_clusters).toarray(), max(1, n_clusters - 1)
        targets = np.where(evidence.belongs[:, None], own, (1 - own) / others)
        weights = evidence.weights * np.where(evidence.belongs, 1, 1 / others)

        members = sparse.csr_array(indicator(self.present, n_clusters).T)
        trust = np.where(evidence.exemplified, self.trust, max(self.trust, 1))
        standing = trust * (np.diff(members.indptr) > 0)
        return (
            unit_rows(np.vstack([evidence.reach @ points, members @ points])),
            np.vstack([targets, np.eye(n_clusters, dtype=np.float32)]),
            np.concatenate([weights, standing]).astype(np.float32),
        )
