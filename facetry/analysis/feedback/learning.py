"""Decide which documents a round may move and how to learn, and keep the scorer in step."""

import numpy as np

from facetry.analysis.describe import fidelity, is_published_mixture
from facetry.analysis.feedback.draft import Draft
from facetry.analysis.feedback.housing import follow, house, suits, touched_up
from facetry.analysis.feedback.refit import QUICK_REHEARSAL, Refit
from facetry.analysis.organization import Organization, Reason
from facetry.analysis.scorer import Scorer, fit_scorer
from facetry.text.linalg import indicator

# With more unlabelled documents than this, the labelled ones are examples rather than clusters.
_PARTIAL = 0.5
# A scorer is touched up, not fitted afresh, if it stays this faithful and fewer documents move.
_FAITHFUL = 0.995
_FEW_MOVES = 0.003
_FEWEST_TO_RESTART = 4
# Fewer objections than this share of the earlier verdicts do not reopen what those settled.
_NEWS = 0.01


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
            self._refit(refit, refit.by_text(before), replacements, learns, start)
            refit.apply(refit.by_text(before))
        for label in reversed(replacements):
            if label not in draft.labels:
                draft.close_cluster(label)
                before = before - (before > label)
        scorer = self._touched_up_scorer(before, refit) or self._fresh_scorer(before, refit)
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
        learns: bool,
        start: str | None,
    ) -> None:
        published, joint = is_published_mixture(self.parent), learns and start == "joint"
        if replacements and (joint or not published):
            refit.found_clusters(replacements, self.original)
        if published:
            refit.fit_published(joint, replacements)
            return
        if joint:
            refit.restart(QUICK_REHEARSAL)
        elif np.mean(refit.by_text(self.original) < 0) > _PARTIAL:
            refit.complete()
        elif learns and start is None and not replacements:
            self._restart_if_better(refit, before)
        # Whoever asks to refit their own tags wants the plainly wrong ones mended.
        if learns and not self.parent.refits and refit.confidence is None:
            refit.mend_strays()
        refit.nudge(before if refit.confidence is None else refit.labels)

    def _restart_if_better(self, refit: Refit, before: np.ndarray) -> None:
        """Only a round that disagrees, with enough behind it, is worth the trial."""
        judged = refit.places[self._judged_earlier]
        n_disagreeing = np.sum(refit.evidence.examples.objections(before))
        n_disagreeing += np.sum(before[refit.evidence.judged_rows] < 0)
        is_news = n_disagreeing > _NEWS * len(judged)
        if is_news and n_disagreeing + len(judged) >= _FEWEST_TO_RESTART:
            unaided = before.copy()
            unaided[judged[judged >= 0]] = -1
            refit.restart_if_better(unaided)

    def _inherited_scorer(self) -> Scorer | None:
        """The parent's, if every cluster is one that it knows. A merged one is not."""
        scorer, draft = self.parent.scorer, self.draft
        labels = {cluster.id: label for label, cluster in enumerate(self.parent.clusters)}
        kept = [labels.get(cluster_id, -1) for cluster_id in draft.cluster_ids]
        if scorer is None or -1 in kept or draft.has_merged:
            return None
        scorer = scorer if len(kept) == len(labels) else scorer.select(kept)
        return scorer if suits(scorer, draft) else None

    def _touched_up_scorer(self, before: np.ndarray, refit: Refit | None) -> Scorer | None:
        draft, scorer = self.draft, self._inherited_scorer()
        labels = draft.first_labels()
        moved = np.flatnonzero((labels >= 0) & (labels != before) & (draft.corpus.lengths > 0))
        if scorer is None or (refit and refit.space is not scorer.space):
            return None
        if not len(moved):
            return scorer
        n_seen = len(refit.sample) if refit else len(draft.rows)
        if len(moved) > _FEW_MOVES * n_seen:
            return None
        scorer = touched_up(scorer, draft.corpus.select(moved), labels[moved])
        is_faithful = (fidelity(scorer, draft.assignments(), draft.corpus) or 0) >= _FAITHFUL
        return scorer if is_faithful else None

    def _fresh_scorer(self, before: np.ndarray, refit: Refit | None) -> Scorer | None:
        draft = self.draft
        if not draft.corpus.lengths[draft.rows].any():
            return None
        if refit is None:
            return fit_scorer(draft.corpus, draft.membership(), self.space)

        def fitted(labels: np.ndarray) -> Scorer:
            membership = indicator(refit.by_text(labels), len(draft.clusters))
            return fit_scorer(refit.sample, membership, refit.space)

        scorer = fitted(draft.first_labels())
        # Beyond the sample, a document moves only where the round has changed a scorer's mind.
        rest = refit.movable & ~draft.homeless & (refit.places < 0) & (draft.corpus.lengths > 0)
        if rest.any():
            follow(draft, np.flatnonzero(rest), scorer, earlier=fitted(before))
        return scorer
