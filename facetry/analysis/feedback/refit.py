"""Learn from a draft's verdicts, on a bounded sample of its distinct texts."""

from functools import cached_property

import numpy as np

from facetry.analysis.features import FeatureSpace
from facetry.analysis.feedback import paper
from facetry.analysis.feedback.draft import Draft
from facetry.analysis.feedback.evidence import Evidence
from facetry.analysis.feedback.nudge import nudge
from facetry.analysis.feedback.reseeding import founders
from facetry.analysis.feedback.restart import restart, restart_if_better
from facetry.analysis.feedback.spreading import Lesson
from facetry.analysis.feedback.strays import without_strays
from facetry.analysis.feedback.views import Stage
from facetry.analysis.logistic import Features
from facetry.analysis.scorer import bounded_space, default_space, features_and_counts

# These bound memory and time: documents, and cells of documents by clusters.
_MOST_DOCUMENTS = 50_000
_MOST_SCORES = 4_000_000
# A round should feel instant, so it rehearses on fewer documents than a job does.
QUICK_REHEARSAL = 6_000
FULL_REHEARSAL = 20_000


class Refit:
    """`labels` holds the sample's clusters, which each method improves. `apply` moves documents."""

    def __init__(
        self, draft: Draft, movable: np.ndarray, space: FeatureSpace | None, seed: int
    ) -> None:
        self.draft, self.movable, self.seed = draft, movable, seed
        texts, places = draft.corpus.distinct()
        places = np.where(movable | draft.mask(draft.rows), places, -1)
        judged = np.concatenate([draft.judged(True)[0], draft.judged(False)[0]])
        size = min(_MOST_DOCUMENTS, _MOST_SCORES // len(draft.clusters))
        rows = _sample(np.flatnonzero(np.bincount(places[places >= 0])), places[judged], size)
        self.sample = texts.select(rows)
        numbering = np.full(len(texts) + 1, -1)
        numbering[rows] = np.arange(len(rows))
        self.places = numbering[places]
        """For each row of the draft, its text's row in the sample, or -1."""
        self.space = bounded_space(space or default_space(self.sample), len(draft.clusters))
        self.labels = self.by_text(draft.first_labels())
        self.confidence: np.ndarray | None = None
        """Known once the documents have been sorted afresh."""

    def by_text(self, labels: np.ndarray) -> np.ndarray:
        """For each text of the sample, the label of its first copy that has one."""
        rows = np.flatnonzero((self.places >= 0) & (labels >= 0))[::-1]
        own = np.full(len(self.sample), -1)
        own[self.places[rows]] = labels[rows]
        return own

    @cached_property
    def features(self) -> Features:
        embeddings = self.space.embeddings_of(self.sample)
        centre = np.zeros(0, np.float32) if embeddings is None else embeddings.mean(axis=0)
        return features_and_counts(self.space, centre, self.sample)[0]

    @cached_property
    def evidence(self) -> Evidence:
        return Evidence.gather(self.draft, self.sample, self.places)

    @property
    def lesson(self) -> Lesson:
        return Lesson(self.features, self.labels, self.evidence)

    def found_clusters(self, labels: list[int], earlier: np.ndarray) -> None:
        """Give those empty clusters their first documents, unlike any of the `earlier` clusters."""
        stage = self.stage(self.lesson, QUICK_REHEARSAL)
        free = self.by_text(self.movable - 1) == 0
        free[self.evidence.judged_rows] = False
        rows = stage.rows
        groups = founders(
            stage.axes, self.by_text(earlier)[rows], free[rows], len(labels), self.seed
        )
        for label, group in zip(labels, groups, strict=False):
            self.labels[rows[group]] = label

    def complete(self) -> None:
        """Sort the documents that have no cluster, with all the others as examples."""
        evidence = self.evidence.with_examples(self.labels)
        lesson = Lesson(self.features, np.full_like(self.labels, -1), evidence)
        found = restart(self.stage(lesson, FULL_REHEARSAL))
        self._adopt(evidence.clamps.posterior(found.scores), found.space)

    def restart(self, size: int) -> None:
        found = restart(self.stage(self.lesson, size))
        self._adopt(self.evidence.clamps.posterior(found.scores), found.space)

    def restart_if_better(self, unaided: np.ndarray) -> None:
        is_manner = not np.allclose(self.space.term_weights, self.space.vocabulary.idf)
        if found := restart_if_better(self.stage(self.lesson, QUICK_REHEARSAL), unaided, is_manner):
            self._adopt(self.evidence.clamps.posterior(found.scores), found.space)

    def settle(self) -> None:
        self._adopt(self.lesson.settle())

    def nudge(self, before: np.ndarray) -> None:
        self.labels = nudge(self.features, before, self.labels, self.evidence)

    def mend_strays(self) -> None:
        self.labels = without_strays(self.lesson)

    def fit_published(self, joint: bool, replacements: list[int]) -> None:
        lesson = self.lesson
        start = paper.joint_start(lesson) if joint else paper.simple_start(lesson, replacements)
        self._adopt(paper.fit_published(self.draft, self.sample, lesson, start))

    def apply(self, before: np.ndarray) -> None:
        """Move each movable copy of a text whose cluster is not what it was `before`."""
        draft = self.draft
        rows = np.flatnonzero(self.movable & (self.places >= 0))
        labels = self.labels[self.places[rows]]
        changed = (labels != before[self.places[rows]]) | draft.homeless[rows]
        moves = changed & ~draft.holds(rows, labels)
        draft.move(rows[moves], labels[moves], np.nan)
        if self.confidence is not None:
            entries = draft.among(rows, labels)
            draft.confidence[entries] = self.confidence[self.places[draft.rows[entries]]]

    def stage(self, lesson: Lesson, size: int) -> Stage:
        size = min(size, _MOST_SCORES // (4 * len(self.draft.clusters)))
        rows = _sample(np.arange(len(self.sample)), lesson.evidence.judged_rows, size)
        return Stage(self.sample, lesson, rows, self.seed)

    def _adopt(self, chances: np.ndarray, space: FeatureSpace | None = None) -> None:
        self.labels, self.confidence = chances.argmax(axis=1), chances.max(axis=1)
        if space is not None:
            self.space = space
            del self.features


def _sample(rows: np.ndarray, favoured: np.ndarray, size: int) -> np.ndarray:
    """Up to `size` of those rows. The favoured come first, until they fill two thirds."""
    # Rows are in the order of a hash, so the first ones are a fair sample.
    favoured = rows[np.isin(rows, favoured)]
    others = np.setdiff1d(rows, favoured, assume_unique=True)
    others = others[: size - min(len(favoured), 2 * size // 3)]
    return np.sort(np.concatenate([favoured[: size - len(others)], others]))
