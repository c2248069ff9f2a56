"""Decide which documents a round may move and how to learn, and keep the scorer in step."""

import numpy as np

from facetry.analysis.feedback.draft import Draft
from facetry.analysis.feedback.housing import follow, house, suits, touched_up
from facetry.analysis.feedback.refit import QUICK_REHEARSAL, Refit
from facetry.analysis.organization import Organization, Reason
from facetry.analysis.scorer import Scorer, fit_scorer
from facetry.text.linalg import indicator

# With more unlabelled documents than this, the labelled ones are examples rather than clusters.
_PARTIAL = 0.5
# When more documents move than this, a fresh scorer is better than one touched up.
_UPHEAVAL = 0.05
_FEW_ROWS = 2_000


class Learning:
    """Made before the draft is edited, so that it can tell what the round has changed."""

    def __init__(self, parent: Organization, draft: Draft, seed: int) -> None:
        self.parent, self.draft, self.seed = parent, draft, seed
        self.original = draft.first_labels()
        self.arrivals = np.zeros(len(draft.corpus), bool)
        """Documents appended since the parent was made, which a refit has taken in."""

    def run(
        self,
        before: np.ndarray,
        replacements: list[int],
        *,
        learns: bool,
        start: str | None,
        reshaped: bool,
    ) -> Scorer | None:
        """`before` has the labels before the round's confirmations. Gives the child's scorer."""
        draft, parent = self.draft, self.parent
        if learns:
            self._take_in()
        movable = draft.homeless | (learns & draft.mask(draft.rows))
        movable[draft.judged(True)[0]] = False
        has_gaps = draft.homeless.any() and len(np.unique(draft.labels)) < len(draft.clusters)
        scorer = None if reshaped else self._inherited_scorer()

        refit = (
            Refit(draft, movable, parent.scorer and parent.scorer.space, self.seed)
            if learns or has_gaps
            else None
        )
        if refit is None or not len(refit.sample):
            scorer = self._scorer_after_edits(scorer, before)
        else:
            before = refit.by_text(before)
            self._refit(refit, before, replacements, start if learns else "simple")
            refit.apply(before)
            scorer = self._scorer_after_refit(scorer, refit, before)
            self._reach_the_rest(refit, scorer)
        house(draft, scorer)
        return scorer

    def _take_in(self) -> None:
        """A refit also sorts unlabelled and appended documents, but none that was left out."""
        draft = self.draft
        left_out = draft.covered & np.isin(draft.reasons, [Reason.SET_ASIDE, Reason.OUT_OF_SCOPE])
        # Nothing here says whether an appended document is within a scope.
        if not (self.parent.assignments.reasons == Reason.OUT_OF_SCOPE).any():
            self.arrivals = ~draft.covered
            hashes = draft.corpus.hashes
            copies = self.arrivals & np.isin(hashes, hashes[left_out]) & (draft.corpus.lengths > 0)
            draft.leave_out(np.flatnonzero(copies), Reason.SET_ASIDE)
            draft.homeless |= self.arrivals & ~copies
        draft.homeless |= draft.covered & (draft.reasons == Reason.UNLABELLED)

    def _refit(
        self, refit: Refit, before: np.ndarray, replacements: list[int], start: str | None
    ) -> None:
        published = (self.parent.preset, self.parent.origin) == ("paper", "speclustering")
        if replacements and (start == "joint" or not published):
            refit.found_clusters(replacements, self.original)
        if published:
            refit.fit_published(start == "joint", replacements)
            return
        if start == "joint":
            refit.restart(QUICK_REHEARSAL)
        elif np.mean(refit.by_text(self.original) < 0) > _PARTIAL:
            refit.complete()
        elif start is None and not replacements:
            refit.restart(QUICK_REHEARSAL, only_if_better=True)
        refit.nudge(before if refit.confidence is None else refit.labels)

    def _inherited_scorer(self) -> Scorer | None:
        labels = {cluster.id: label for label, cluster in enumerate(self.parent.clusters)}
        kept = [labels.get(cluster_id, -1) for cluster_id in self.draft.cluster_ids]
        if self.parent.scorer is None or -1 in kept:
            return None
        return self.parent.scorer if len(kept) == len(labels) else self.parent.scorer.select(kept)

    def _scorer_after_edits(self, scorer: Scorer | None, before: np.ndarray) -> Scorer | None:
        draft = self.draft
        labels = draft.first_labels()
        rows = np.flatnonzero((labels >= 0) & (draft.corpus.lengths > 0))
        moved = labels[rows] != before[rows]
        if not len(rows):
            return None
        if scorer is None or not suits(scorer, draft) or moved.mean() > _UPHEAVAL:
            space = self.parent.scorer and self.parent.scorer.space
            return fit_scorer(draft.corpus, draft.membership(), space)
        if not moved.any():
            return scorer
        # Some documents that stay are there to keep the lesson from going too far.
        shown = moved | (np.arange(len(rows)) < _FEW_ROWS)
        features = scorer.features(draft.corpus.select(rows[shown]))
        return touched_up(scorer, features, labels[rows[shown]], moved[shown])

    def _scorer_after_refit(
        self, scorer: Scorer | None, refit: Refit, before: np.ndarray
    ) -> Scorer:
        labels = refit.by_text(self.draft.first_labels())
        moved = labels != before
        if (
            scorer
            and scorer.space is refit.space
            and suits(scorer, self.draft)
            and moved.mean() <= _UPHEAVAL
        ):
            features = scorer.features(refit.sample) if len(scorer.centre) else refit.features
            return touched_up(scorer, features, labels, moved)
        return fit_scorer(refit.sample, indicator(labels, len(self.draft.clusters)), refit.space)

    def _reach_the_rest(self, refit: Refit, scorer: Scorer) -> None:
        """Beyond the sample, a document moves where the scorer has changed its mind."""
        draft, earlier = self.draft, self.parent.scorer
        rows = np.flatnonzero(
            refit.movable & ~draft.homeless & (refit.places < 0) & (draft.corpus.lengths > 0)
        )
        if not len(rows) or earlier is None:
            return
        labels = {cluster_id: label for label, cluster_id in enumerate(draft.cluster_ids)}
        numbering = np.array([labels.get(cluster.id, -1) for cluster in self.parent.clusters])
        follow(draft, rows, scorer, numbering[earlier.predict(draft.corpus.select(rows)).labels])
