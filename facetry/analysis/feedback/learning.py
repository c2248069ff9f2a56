"""Decide which documents a round may move and how to learn, and keep the scorer in step."""

import numpy as np

from facetry.analysis.describe import is_published_mixture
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
        self.space = parent.scorer.space if parent.scorer else None
        self.original = draft.first_labels()
        self._judged_earlier = np.concatenate([draft.judged(True)[0], draft.judged(False)[0]])
        self.arrivals = np.zeros(len(draft.corpus), bool)
        """Documents appended since the parent was made, which a refit has taken in."""

    def run(
        self, before: np.ndarray, replacements: list[int], learns: bool, start: str | None
    ) -> Scorer | None:
        """`before` has the labels before the round's confirmations. Gives the child's scorer."""
        draft = self.draft
        if learns:
            self._take_in()
        refit = self._prepare(learns)
        if refit:
            # Whoever asks to refit their own tags wants the plainly wrong ones mended.
            doubts = learns and not self.parent.refits
            before = refit.by_text(before)
            self._refit(refit, before, replacements, start if learns else "simple", doubts)
            refit.apply(before)
        for label in reversed(replacements):
            if label not in draft.labels:
                draft.close_cluster(label)
        if refit:
            scorer: Scorer | None = self._scorer_after_refit(refit, before)
        else:
            scorer = self._scorer_after_edits(before)
        house(draft, scorer)
        return scorer

    def _prepare(self, learns: bool) -> Refit | None:
        """Without learning, a refit is needed only to fill new clusters with the homeless."""
        draft = self.draft
        has_gaps = draft.homeless.any() and len(np.unique(draft.labels)) < len(draft.clusters)
        if not (learns or has_gaps):
            return None
        movable = draft.homeless | (learns & draft.mask(draft.rows))
        movable[draft.judged(True)[0]] = False
        if not draft.corpus.lengths[movable].any():
            return None
        return Refit(draft, movable, self.space, self.seed)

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
        self,
        refit: Refit,
        before: np.ndarray,
        replacements: list[int],
        start: str | None,
        doubts_labels: bool,
    ) -> None:
        published = is_published_mixture(self.parent)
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
            unaided, judged = before.copy(), refit.places[self._judged_earlier]
            unaided[judged[judged >= 0]] = -1
            refit.restart_if_better(unaided)
        if refit.confidence is None and doubts_labels:
            refit.mend_strays()
        refit.nudge(before if refit.confidence is None else refit.labels)

    def _inherited_scorer(self) -> Scorer | None:
        """The parent's, if every cluster is one that it knows. A merged one is not."""
        scorer, draft = self.parent.scorer, self.draft
        labels = {cluster.id: label for label, cluster in enumerate(self.parent.clusters)}
        kept = [labels.get(cluster_id, -1) for cluster_id in draft.cluster_ids]
        if scorer is None or -1 in kept or draft.has_merged:
            return None
        scorer = scorer if len(kept) == len(labels) else scorer.select(kept)
        return scorer if suits(scorer, draft) else None

    def _scorer_after_edits(self, before: np.ndarray) -> Scorer | None:
        draft, scorer = self.draft, self._inherited_scorer()
        labels = draft.first_labels()
        rows = np.flatnonzero((labels >= 0) & (draft.corpus.lengths > 0))
        moved = labels[rows] != before[rows]
        if not len(rows):
            return None
        if scorer is None or moved.mean() > _UPHEAVAL:
            return fit_scorer(draft.corpus, draft.membership(), self.space)
        if not moved.any():
            return scorer
        # Some documents that stay are there to keep the lesson from going too far.
        shown = moved | (np.arange(len(rows)) < _FEW_ROWS)
        features = scorer.features(draft.corpus.select(rows[shown]))
        return touched_up(scorer, features, labels[rows[shown]], moved[shown])

    def _scorer_after_refit(self, refit: Refit, before: np.ndarray) -> Scorer:
        scorer, labels = self._inherited_scorer(), refit.by_text(self.draft.first_labels())
        moved = labels != before
        if scorer and scorer.space is refit.space and moved.mean() <= _UPHEAVAL:
            features = scorer.features(refit.sample) if len(scorer.centre) else refit.features
            scorer = touched_up(scorer, features, labels, moved)
        else:
            membership = indicator(labels, len(self.draft.clusters))
            scorer = fit_scorer(refit.sample, membership, refit.space)
        self._reach_the_rest(refit, scorer)
        return scorer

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
