"""The joint model of labels and text, fitted by EM.

    P(cluster | document) ∝ P(cluster | text) · Π over inputs  P(input's label | cluster) ^ weight

Each input has a confusion matrix, so a coarse input speaks for several clusters and a careless one
says little. How far the text is trusted is learned from how well it predicts the labels. During
the fit a document is scored without its own counts, or EM would only confirm its start.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from facetry.analysis.mixture import softmax
from facetry.plugins.consensus.reading import Texts
from facetry.plugins.consensus.votes import Votes
from facetry.text.linalg import indicator, product, transposed_product
from facetry.text.parallel import in_chunks, kernel

# Each cluster's word counts are mixed with this much of the whole corpus's.
_WORD_SMOOTHING = 0.2
# A document keeps this share of its own vote, so that a label with few documents can hold them.
_OWN_VOTE = 0.2
# Unlabelled documents teach the word model this much; at full weight it drifts from the labels.
_UNLABELLED_WEIGHT = 0.2
# The text is taken to mislead this often, so that it cannot overrule labels that are reliable.
_TEXT_MISLEADS = 0.01
_FIRST_NEWTON_STEPS = 5
# Two numbers are learned from them, so a few thousand documents are plenty.
_TRUST_DOCUMENTS = 4000


@dataclass(frozen=True)
class JointModel:
    label_rates: np.ndarray
    """log P(label | cluster), for the labels of all inputs."""
    term_rates: np.ndarray
    """log P(term | cluster)."""
    coefficients: np.ndarray
    """Ridge regression from a text's vector to its cluster."""
    trust: np.ndarray
    """Multipliers of the scores from terms and from vectors."""

    def posterior(self, votes: Votes, texts: Texts) -> np.ndarray:
        views = [product(texts.terms, self.term_rates), texts.predictors @ self.coefficients]
        from_labels = product(votes.weighted, self.label_rates)
        return softmax(_log_chances(np.stack(views), self.trust) + from_labels)


@dataclass(frozen=True)
class Fit:
    model: JointModel
    posterior: np.ndarray
    log_likelihood: float
    """Of a label given the text, on average."""

    @property
    def labels(self) -> np.ndarray:
        return self.posterior.argmax(axis=1)


class Evidence:
    """The labels and texts of a sample, ready for EM from any start."""

    def __init__(self, votes: Votes, texts: Texts) -> None:
        self._labels, self._owners = votes.weighted, votes.owners
        self._of_input = indicator(votes.owners, len(votes.inputs))
        self._labelled = votes.labelled
        self._trust_rows = np.flatnonzero(votes.labelled)[:_TRUST_DOCUMENTS]
        self._terms = texts.terms
        self._predictors = texts.predictors
        gram = self._predictors.T @ self._predictors + np.eye(self._predictors.shape[1])
        self._ridge = np.linalg.inv(gram).astype(np.float32)
        self._leverage = ((self._predictors @ self._ridge) * self._predictors).sum(1, keepdims=True)
        self._by_input = self._labels @ self._of_input
        self._by_text = sparse.csr_array(texts.terms.sum(axis=1)[:, None])

    def fit(self, start: np.ndarray, n_clusters: int, n_rounds: int, pinned: bool = False) -> Fit:
        """With `pinned`, labelled documents stay where they start.

        It stops short of any round that would empty one of the start's clusters.
        """
        posterior = first = indicator(start, n_clusters).toarray()
        n_filled, fit = len(np.unique(start)), None
        for _ in range(n_rounds):
            better = self._round(posterior, None if fit is None else fit.model.trust)
            if pinned:
                better.posterior[self._labelled] = first[self._labelled]
            if len(np.unique(better.labels)) < n_filled:
                return fit or Fit(better.model, first, better.log_likelihood)
            fit, posterior = better, better.posterior
        assert fit is not None
        return fit

    def _round(self, posterior: np.ndarray, trust: np.ndarray | None) -> Fit:
        label_rates, from_labels = self._label_model(posterior)
        term_rates, from_terms = self._term_model(posterior)
        coefficients = self._ridge @ (self._predictors.T @ posterior)
        fitted = self._predictors @ coefficients
        views = np.stack([from_terms, (fitted - self._leverage * posterior) / (1 - self._leverage)])

        rows = self._trust_rows
        if trust is None:
            trust = np.zeros(len(views), np.float32)
            for _ in range(_FIRST_NEWTON_STEPS):
                trust = _newton_step(views[:, rows], posterior[rows], trust)
        else:
            targets = softmax(_log_chances(views[:, rows], trust) + from_labels[rows])
            trust = _newton_step(views[:, rows], targets, trust)

        joint = _log_chances(views, trust) + from_labels
        posterior = softmax(joint)
        evidence = (joint.max(axis=1) - np.log(posterior.max(axis=1)))[self._labelled]
        model = JointModel(label_rates, term_rates, coefficients, trust)
        return Fit(model, posterior, float(evidence.sum(dtype=np.float64) / self._labels.sum()))

    def _label_model(self, posterior: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each input's confusion matrix, smoothed by one document's worth of its label shares."""
        counts = transposed_product(self._labels, posterior)
        overall = counts.sum(axis=1) + np.float32(1e-6)
        counts += (overall / (self._of_input.T @ overall)[self._owners])[:, None]
        totals = self._of_input.T @ counts
        rates = np.log(counts / totals[self._owners])
        left_out = posterior * np.float32(1 - _OWN_VOTE)
        scores = product(self._labels, rates) + _without_itself(self._labels, left_out, counts)
        return rates, scores - _without_itself(self._by_input, left_out, totals)

    def _term_model(self, posterior: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Naive Bayes. Smoothing grows with a cluster's size, or large clusters would attract."""
        posterior = posterior * np.where(self._labelled, 1, _UNLABELLED_WEIGHT)[:, None].astype(
            "f4"
        )
        counts = transposed_product(self._terms, posterior)
        overall = counts.sum(axis=1) + np.float32(1e-6)
        background = (overall / overall.sum() + 1 / len(overall)) / 2
        counts += np.outer(background, _WORD_SMOOTHING * (counts.sum(axis=0) + 1))
        totals = counts.sum(axis=0, keepdims=True)
        rates = np.log(counts / totals)
        scores = product(self._terms, rates) + _without_itself(self._terms, posterior, counts)
        return rates, scores - _without_itself(self._by_text, posterior, totals)


def _log_chances(views: np.ndarray, trust: np.ndarray) -> np.ndarray:
    """log P(cluster | text)."""
    chances = softmax(np.tensordot(trust, views, 1))
    return np.log(chances * (1 - _TEXT_MISLEADS) + _TEXT_MISLEADS / chances.shape[1])


def _newton_step(views: np.ndarray, targets: np.ndarray, trust: np.ndarray) -> np.ndarray:
    """Towards the multipliers under which the views best predict `targets`."""
    chances = softmax(np.tensordot(trust, views, 1))
    centred = (views - (views * chances).sum(axis=2, keepdims=True)).reshape(len(views), -1)
    slope = centred @ targets.ravel()
    curvature = ((centred * chances.ravel()) @ centred.T).astype(np.float64)
    step = np.linalg.solve(curvature + 1e-2 * np.eye(len(views)), slope)
    # Far from the optimum Newton overshoots, so a step moves the scores by about 1 at most.
    reach = np.sqrt(abs(step @ curvature @ step) / len(targets))
    return np.maximum(trust + step / max(1, reach), 0).astype(np.float32)


def _without_itself(rows: sparse.csr_array, shares: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """How `rows @ log(counts)` changes when each row's own share is taken out of the counts."""
    changes = np.zeros_like(shares)
    indices = (np.asarray(part, np.int32) for part in (rows.indptr, rows.indices))
    arguments = (*indices, rows.data, shares, np.ascontiguousarray(counts), changes)
    in_chunks(lambda start, stop: _leave_out(*arguments, start, stop), len(shares))
    return changes


@kernel
def _leave_out(
    indptr: np.ndarray,
    indices: np.ndarray,
    values: np.ndarray,
    shares: np.ndarray,
    counts: np.ndarray,
    changes: np.ndarray,
    start: int,
    stop: int,
) -> None:
    for row in range(start, stop):
        for cluster in range(shares.shape[1]):
            share = shares[row, cluster]
            if share < 0.01:  # too little to change a logarithm
                continue
            for entry in range(indptr[row], indptr[row + 1]):
                left = np.float32(1) - share * values[entry] / counts[indices[entry], cluster]
                changes[row, cluster] += values[entry] * np.log(max(left, np.float32(1e-6)))
