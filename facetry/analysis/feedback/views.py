"""Rival readings of the same verdicts. Each is rehearsed on a sample before it runs on all."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from facetry.analysis.clustering import Clustering
from facetry.analysis.facets import discover
from facetry.analysis.features import FeatureSpace
from facetry.analysis.feedback.axes import among_neighbours, main_axes
from facetry.analysis.feedback.bayes import standardized
from facetry.analysis.feedback.evidence import Evidence
from facetry.analysis.feedback.spreading import Lesson
from facetry.analysis.scorer import fit_scorer
from facetry.text.corpus import Corpus
from facetry.text.linalg import indicator

_REHEARSED_STEPS = 3
_FURTHER_STEPS = 4
# A share of the start is kept, against the drift of self-training.
_START_KEPT = 0.2
# Where a document was counts for this much beside its words, whose scores have a spread of 1.
_HOLD = 0.7
# Log odds. Users more often mean a grouping that the documents show, and most often the one shown.
_NATURAL_PRIOR = 1.0
_UNCHANGED_PRIOR = 2.0
# Self-training gains from documents, so on a sample it shows less than it can do.
_HANDICAP = 0.15


@dataclass(frozen=True)
class View:
    rehearse: Callable[[Lesson], np.ndarray]
    """Scores for the sample, from a lesson that lacks some verdicts."""
    perform: Callable[[], np.ndarray]
    """Scores for all the documents, from all the verdicts."""
    prior: float = 0.0
    """Log odds in its favour before any verdict is counted."""
    space: FeatureSpace | None = None
    handicap: float = 0.0
    """How much likelier, in log odds, it makes each verdict in performance than in rehearsal."""


class Stage:
    """The documents, and the `rows` of them on which views are rehearsed."""

    def __init__(self, corpus: Corpus, whole: Lesson, rows: np.ndarray, seed: int) -> None:
        self.corpus, self.whole, self.rows, self.seed = corpus, whole, rows, seed
        self.sample = whole.within(rows)

    @cached_property
    def axes(self) -> np.ndarray:
        return main_axes(self.sample.features, self.seed)

    @cached_property
    def smoothed(self) -> np.ndarray:
        return among_neighbours(self.axes, self.sample.features)

    def unchanged(self, unaided: np.ndarray) -> View:
        """The organization as it stands: what its words suggest, and where each document was."""
        held = _HOLD * indicator(unaided, self.whole.evidence.n_clusters).toarray()
        return View(
            lambda lesson: standardized(lesson.as_it_stands() + held[self.rows]),
            lambda: standardized(self.whole.as_it_stands() + held),
            prior=_UNCHANGED_PRIOR,
        )

    def classifier(self) -> View:
        return View(Lesson.classify, self.whole.classify)

    def cautious(self) -> View:
        """Stays near the examples, which suits a distinction that is not the corpus's strongest."""

        def start(lesson: Lesson) -> np.ndarray:
            return lesson.posterior(lesson.regress(self.axes))

        return View(
            lambda lesson: lesson.self_train(start(lesson), 1),
            lambda: self.whole.self_train(self._lifted(start(self.sample)), 1),
        )

    def settled(self) -> View:
        """Lets the documents gather into the natural groups that the examples point to."""

        def rehearse(lesson: Lesson) -> np.ndarray:
            return lesson.self_train(
                lesson.posterior(lesson.regress(self.smoothed)), _REHEARSED_STEPS
            )

        def perform() -> np.ndarray:
            start = self.sample.regress(self.smoothed)
            posterior = self._lifted(self.sample.posterior(rehearse(self.sample)))
            scores = self.whole.self_train(posterior, _FURTHER_STEPS)
            scores[self.rows] += _START_KEPT * (start - scores[self.rows])
            return standardized(scores)

        unseen = 1 - len(self.rows) / len(self.corpus)
        return View(rehearse, perform, prior=_NATURAL_PRIOR, handicap=_HANDICAP * unseen)

    def dimensions(self) -> list[View]:
        """Ways to sort the sample that were found without the verdicts."""
        n_clusters = self.whole.evidence.n_clusters
        # A tone shows only once the subjects, however many, are out of its way.
        sizes: list[int | str] = ["auto", 2, 2, 2] if n_clusters == 2 else [n_clusters] * 2
        found = discover(self.corpus.select(self.rows), sizes, self.seed)
        return [self._dimension(one) for one in found if one.labels.max() + 1 == n_clusters]

    def _dimension(self, found: Clustering) -> View:
        sample, n_clusters = self.corpus.select(self.rows), self.whole.evidence.n_clusters
        scorer = found.scorer or fit_scorer(
            sample, indicator(found.labels, n_clusters), found.space
        )

        def scores(corpus: Corpus) -> np.ndarray:
            return standardized(
                scorer.weights.support(scorer.features(corpus)) + scorer.weights.bias
            )

        own = scores(sample)
        return View(
            lambda lesson: own[:, match(found.labels, lesson.evidence)],
            lambda: scores(self.corpus)[:, match(found.labels, self.sample.evidence)],
            prior=_NATURAL_PRIOR,
            space=scorer.space,
        )

    def _lifted(self, posterior: np.ndarray) -> np.ndarray:
        whole = self.whole.evidence.confirmed.toarray().astype(np.float32)
        whole[self.rows] = posterior
        return whole


def match(labels: np.ndarray, evidence: Evidence) -> np.ndarray:
    """For each cluster of the evidence, the label that its verdicts fit best, one to one."""
    from scipy.optimize import linear_sum_assignment  # slow to import, and seldom needed

    signed = np.where(evidence.belongs, evidence.weights, -evidence.weights)[:, None]
    table = indicator(evidence.labels, evidence.n_clusters).T @ (signed * evidence.shares(labels))
    return linear_sum_assignment(table, maximize=True)[1]
