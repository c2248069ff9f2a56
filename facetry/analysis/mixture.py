"""The SpeClustering mixture (Huang and Mitchell 2006), fitted by EM under a user's clamps.

Cluster c draws feature v with probability  m_vc = ξ_c β_vc + (1 − ξ_c) g_v:  a share ξ_c comes
from its own distribution β_c, the rest from a general one, g. Whether an occurrence is specific
depends on the feature and not on the token, so an iteration is two sparse products for each block.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from facetry.text.linalg import product, transposed_product

WORD_SHARES = (0.1, 0.4)
PEOPLE_SHARES = (0.6, 0.9)
"""The paper's bounds on ξ, which keep it from running to 0 or 1."""

TINY = 1e-30
"""Keeps logarithms and quotients finite in single precision."""


@dataclass(frozen=True)
class Block:
    """One kind of feature: words, or people."""

    counts: sparse.csr_array
    """Documents by features."""
    shares: tuple[float, float] = WORD_SHARES
    """Bounds on ξ. With (1, 1) nothing is general, which is multinomial naive Bayes."""
    smoothing: float = 0.0
    """Added to every count behind β and g."""
    verdicts: sparse.coo_array | None = None
    """Features by clusters: positive where a user confirmed one, negative where they refused it."""


@dataclass(frozen=True)
class DocumentClamps:
    """What a user said of documents. Both are documents by clusters."""

    confirmed: sparse.csr_array | None = None
    """A row that is not empty replaces the document's posterior."""
    refused: sparse.csr_array | None = None

    def posterior(self, scores: np.ndarray) -> np.ndarray:
        """The softmax of `scores`, within what the user allows."""
        if self.refused is not None:
            scores = scores.copy()
            scores[self.refused.nonzero()] = np.finfo(scores.dtype).min / 2
        posterior = softmax(scores)
        if self.confirmed is not None:
            rows = np.flatnonzero(np.diff(self.confirmed.indptr))
            posterior[rows] = self.confirmed[rows].toarray()
        return posterior


UNCLAMPED = DocumentClamps()


@dataclass(frozen=True)
class Topics:
    """The parameters of one block."""

    share: np.ndarray  # ξ, clusters
    specific: np.ndarray  # β, features by clusters
    general: np.ndarray  # g, features

    @classmethod
    def guess(cls, block: Block, expected: np.ndarray) -> Topics:
        """Naive Bayes estimates from `expected` counts. They are smoothed, as EM keeps any zero."""
        share = np.full(expected.shape[1], np.mean(block.shares), expected.dtype)
        return cls(share, _distribution(expected + 1), _distribution(expected.sum(axis=1) + 1))

    def probabilities(self) -> np.ndarray:
        """m, features by clusters."""
        return self.share * self.specific + np.outer(self.general, 1 - self.share) + TINY

    def updated(self, block: Block, expected: np.ndarray) -> Topics:
        """The M-step, given each feature's `expected` count in each cluster."""
        is_specific = self.share * self.specific / self.probabilities()  # ψ
        if block.verdicts is not None:
            is_specific[block.verdicts.coords] = block.verdicts.data > 0
        specific = expected * is_specific
        share = specific.sum(axis=0) / (expected.sum(axis=0) + TINY)
        return Topics(
            share.clip(*block.shares),
            _distribution(specific + block.smoothing),
            _distribution((expected - specific).sum(axis=1) + block.smoothing),
        )


@dataclass(frozen=True)
class Mixture:
    prior: np.ndarray  # π, clusters
    topics: list[Topics]
    """One for each block."""

    def log_joint(self, blocks: Sequence[Block]) -> np.ndarray:
        """log P(document, cluster), documents by clusters."""
        scores = np.log(self.prior + TINY)
        for block, topics in zip(blocks, self.topics, strict=True):
            scores = scores + product(block.counts, np.log(topics.probabilities()))
        return scores

    def updated(self, blocks: Sequence[Block], posterior: np.ndarray) -> Mixture:
        topics = [
            topics.updated(block, transposed_product(block.counts, posterior))
            for block, topics in zip(blocks, self.topics, strict=True)
        ]
        return Mixture(_distribution(posterior.sum(axis=0)), topics)

    @classmethod
    def guess(cls, blocks: Sequence[Block], posterior: np.ndarray) -> Mixture:
        topics = [
            Topics.guess(block, transposed_product(block.counts, posterior)) for block in blocks
        ]
        return cls(_distribution(posterior.sum(axis=0)), topics)


@dataclass(frozen=True)
class Fit:
    mixture: Mixture
    posterior: np.ndarray
    """φ, documents by clusters, with the clamps applied."""
    log_likelihoods: list[float]
    """One for each iteration."""
    converged: bool


def fit_mixture(
    blocks: Sequence[Block],
    start: np.ndarray,
    clamps: DocumentClamps = UNCLAMPED,
    *,
    max_iterations: int = 100,
    tolerance: float = 1e-5,
) -> Fit:
    """Run EM from `start` (documents by clusters), whose empty rows sit out the first M-step.

    It stops when the log likelihood changes by less than `tolerance` of itself. Scaling a
    document's counts down tempers its posterior and caps its weight at once.
    """
    posterior = start
    mixture = Mixture.guess(blocks, posterior)
    history: list[float] = []
    for _ in range(max_iterations):
        mixture = mixture.updated(blocks, posterior)
        scores = mixture.log_joint(blocks)
        posterior = clamps.posterior(scores)
        history.append(_log_likelihood(scores))
        if len(history) > 1 and abs(history[-1] - history[-2]) <= tolerance * abs(history[-1]):
            return Fit(mixture, posterior, history, converged=True)
    return Fit(mixture, posterior, history, converged=False)


def softmax(scores: np.ndarray) -> np.ndarray:
    """By row. Chances too small to matter are floored, as denormal numbers slow products down."""
    chances = np.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), -40))
    return chances / chances.sum(axis=1, keepdims=True)


def _log_likelihood(scores: np.ndarray) -> float:
    top = scores.max(axis=1)
    rest = np.log(np.exp(scores - top[:, None]).sum(axis=1))
    return float(top.sum(dtype=np.float64) + rest.sum(dtype=np.float64))


def _distribution(weights: np.ndarray) -> np.ndarray:
    return weights / (weights.sum(axis=0) + TINY)
