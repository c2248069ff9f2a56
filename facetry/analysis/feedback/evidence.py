"""Verdicts as a model sees them: each one speaks of a cluster and reaches some documents."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from facetry.analysis.feedback.cues import Cues
from facetry.analysis.feedback.draft import Draft
from facetry.analysis.mixture import DocumentClamps
from facetry.analysis.neighbours import scale_rows
from facetry.text.corpus import Corpus
from facetry.text.linalg import indicator, transposed_product, weigh

# Rejecting a word says only that it is no reason to be there.
_REJECTION = -0.5
# In words. A keyword says more of a text where all texts are shorter than this.
_ORDINARY_LENGTH = 150


@dataclass(frozen=True)
class Evidence:
    reach: sparse.csr_array
    """Verdicts by documents: the judged document, or how strongly each has the word or person."""
    labels: np.ndarray
    belongs: np.ndarray
    of_document: np.ndarray
    weights: np.ndarray
    """1 for a document. Less for a word that is too common to mark one cluster."""
    n_clusters: int

    @classmethod
    def gather(cls, draft: Draft, sample: Corpus, places: np.ndarray) -> Evidence:
        """The verdicts that bear on `sample`. `places` has each draft row's row there, or -1."""
        n_clusters = len(draft.clusters)
        confirmed, refused = draft.judged(True), draft.judged(False)
        rows, labels = map(np.concatenate, zip(confirmed, refused, strict=True))
        cues = Cues.remembered(draft)
        strengths = _strengths(cues.count(sample), sample.lengths)
        rarity = np.log((len(sample) + 1) / np.maximum(np.diff(strengths.indptr), 1))
        evidence = cls(
            sparse.vstack([indicator(places[rows], len(sample)), strengths], "csr", np.float32),
            np.concatenate([labels, cues.labels]),
            np.concatenate([np.arange(len(rows)) < len(confirmed[0]), cues.belongs]),
            np.arange(len(rows) + len(cues.labels)) < len(rows),
            np.concatenate([np.ones(len(rows)), rarity / np.log(min(2 * n_clusters, 20))]).clip(
                0, 1
            ),
            n_clusters,
        )
        return evidence.select(np.diff(evidence.reach.indptr) > 0)

    def __len__(self) -> int:
        return len(self.labels)

    def select(self, verdicts: np.ndarray) -> Evidence:
        parts = self.reach, self.labels, self.belongs, self.of_document, self.weights
        chosen = np.flatnonzero(verdicts)
        reach, labels, belongs, of_document, weights = (part[chosen] for part in parts)
        return Evidence(reach, labels, belongs, of_document, weights, self.n_clusters)

    def with_examples(self, labels: np.ndarray) -> Evidence:
        """Also taking as confirmed every label that is not -1, where there is no verdict yet."""
        rows = np.setdiff1d(np.flatnonzero(labels >= 0), self.judged_rows)
        yes = np.ones(len(rows), bool)
        own = self.labels, self.belongs, self.of_document, self.weights
        joined = map(np.concatenate, zip(own, (labels[rows], yes, yes, yes), strict=True))
        reach = sparse.vstack([self.reach, indicator(rows, len(labels))], "csr")
        return Evidence(
            reach, next(joined), next(joined), next(joined), next(joined), self.n_clusters
        )

    def within(self, rows: np.ndarray) -> Evidence:
        """The same verdicts, for a corpus of only those rows."""
        narrowed = replace(self, reach=self.reach[:, rows])
        return narrowed.select(np.diff(narrowed.reach.indptr) > 0)

    @property
    def examples(self) -> Evidence:
        """All but rejected words and people, which say little of where their documents go."""
        return self.select(self.belongs | self.of_document)

    @property
    def exemplified(self) -> np.ndarray:
        """Which clusters have anything confirmed."""
        return np.bincount(self.labels[self.belongs], minlength=self.n_clusters) > 0

    @property
    def judged_rows(self) -> np.ndarray:
        """The document of each verdict on a document."""
        return self.reach.indices[self.reach.indptr[:-1][self.of_document]]

    @property
    def spread(self) -> sparse.csr_array:
        """`reach`, with rows that sum to 1."""
        return scale_rows(self.reach, 1 / self.reach.sum(axis=1))

    @cached_property
    def confirmed(self) -> sparse.csr_array:
        """Documents by clusters. A row sums to 1, or is empty."""
        counts = self._by_document(self.belongs)
        return scale_rows(counts, 1 / np.maximum(counts.sum(axis=1), 1))

    @cached_property
    def clamps(self) -> DocumentClamps:
        return DocumentClamps(self.confirmed, self._by_document(~self.belongs))

    def _by_document(self, verdicts: np.ndarray) -> sparse.csr_array:
        chosen = self.select(verdicts & self.of_document)
        return sparse.csr_array(chosen.reach.T @ indicator(chosen.labels, self.n_clusters))

    @cached_property
    def pushes(self) -> np.ndarray:
        """Documents by clusters: how far the judged words and people speak for each."""
        cues = self.select(~self.of_document)
        signed = np.zeros((len(cues), self.n_clusters), np.float32)
        signed[np.arange(len(cues)), cues.labels] = np.where(cues.belongs, 1, _REJECTION)
        return transposed_product(cues.reach, signed * cues.weights[:, None])

    def shares(self, labels: np.ndarray) -> np.ndarray:
        """Verdicts by labels: where those labels put each verdict's documents."""
        return (self.spread @ indicator(labels, max(self.n_clusters, labels.max() + 1))).toarray()

    def objections(self, labels: np.ndarray) -> np.ndarray:
        """The verdicts that go against those labels.

        A confirmed word does only if another cluster has more of it: most words stand in many.
        """
        shares = self.shares(labels)
        own = shares[np.arange(len(self)), self.labels]
        return ((own > 0) & (own == shares.max(axis=1))) != self.belongs

    def agreement(self, labels: np.ndarray) -> np.ndarray:
        """For each verdict, the share of its documents that those labels put as it says."""
        inside = self.shares(labels)[np.arange(len(self)), self.labels]
        return np.where(self.belongs, inside, 1 - inside)


def _strengths(counts: sparse.csr_array, lengths: np.ndarray) -> sparse.csr_array:
    """Cues by documents. One mention in a text of usual length is 1; a long text dilutes it."""
    damped = weigh(counts, np.ones(counts.shape[1]), unit=False)
    brevity = np.sqrt(np.sqrt(np.median(lengths) * _ORDINARY_LENGTH) / lengths).clip(max=2)
    return sparse.csr_array(scale_rows(damped, brevity).T)
