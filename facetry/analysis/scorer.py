"""The linear model that sorts new documents into any organization's clusters."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse

from facetry.analysis.calibration import Calibration, HeldOut, calibrate
from facetry.analysis.features import FeatureSpace
from facetry.analysis.logistic import Features, Learner, Weights
from facetry.analysis.mixture import softmax
from facetry.analysis.organization import Term
from facetry.analysis.parts import Packed, nest, unnest
from facetry.analysis.ranking import largest_cells
from facetry.text.corpus import BATCH_SIZE, Corpus
from facetry.text.linalg import indicator, weigh, with_data

N_DECIDING_TERMS = 5
# These bound memory: cells of terms by clusters, and of documents by clusters.
_MOST_WEIGHTS = 16_000_000
_MOST_SCORES = 16_000_000
_MOST_EXAMPLES = 60_000
# Up to so many documents, even a word that only one of them has is worth knowing.
_SMALL_CORPUS = 500
# Enough to place a temperature and a low quantile.
_HELD_OUT = 1500
_N_FOLDS = 5
_N_PASSES = 2


@dataclass(frozen=True)
class Prediction:
    labels: np.ndarray
    confidence: np.ndarray
    unfamiliar: np.ndarray
    """True where a document fits even its nearest cluster worse than nearly all members do."""


@dataclass(frozen=True, eq=False)
class Scorer:
    space: FeatureSpace
    weights: Weights
    """Its terms are the space's words, then its people."""
    centre: np.ndarray
    """The mean embedding. A document that comes without one counts as this."""
    calibration: Calibration

    @property
    def n_clusters(self) -> int:
        return len(self.weights.bias)

    def features(self, corpus: Corpus) -> Features:
        return features_and_counts(self.space, self.centre, corpus)[0]

    def probabilities(self, corpus: Corpus) -> np.ndarray:
        """Documents by clusters."""
        batches = corpus.batches(_batch_size(self.n_clusters))
        supports = (self.weights.support(self.features(batch)) for batch in batches)
        return np.vstack([self._chances(support) for support in supports])

    def predict(self, corpus: Corpus) -> Prediction:
        parts = [self._predict(batch) for batch in corpus.batches(_batch_size(self.n_clusters))]
        return Prediction(*(np.concatenate(column) for column in zip(*parts, strict=True)))

    def evidence(self, corpus: Corpus, labels: np.ndarray) -> list[list[Term]]:
        """Each document's words and people that speak most for its label, in log odds."""
        terms = self.features(corpus).terms
        own = np.repeat(labels, np.diff(terms.indptr))
        support = terms.data * self.weights.terms[terms.indices, own] * (own >= 0)
        best = largest_cells(with_data(terms, support), N_DECIDING_TERMS)
        words, people = self.space.vocabulary.terms, self.space.people.terms
        names = [
            words[at] if at < len(words) else people[at - len(words)]
            for at in best.indices.tolist()
        ]
        scores = (best.data.astype(float) * self.calibration.sharpness).round(4).tolist()
        found = list(zip(names, scores, strict=True))
        return [found[start:stop] for start, stop in pairwise(best.indptr.tolist())]

    def select(self, clusters: np.ndarray | list[int]) -> Scorer:
        """Only those clusters, in that order."""
        old = self.weights
        kept = (np.take(part, clusters, axis=-1) for part in (old.terms, old.dense, old.bias))
        return replace(self, weights=Weights(*kept))

    def keep_terms(self, terms: np.ndarray, people: np.ndarray) -> Scorer:
        """Only those columns of the vocabulary and of the people, as numbers or masks."""
        of_words, of_people = np.split(self.weights.terms, [len(self.space.vocabulary)])
        weights = replace(self.weights, terms=np.vstack([of_words[terms], of_people[people]]))
        return replace(self, space=self.space.keep_terms(terms, people), weights=weights)

    def pack(self) -> Packed:
        facts, arrays = nest(space=self.space.pack(), weights=({}, vars(self.weights)))
        return facts | {"calibration": vars(self.calibration)}, arrays | {"centre": self.centre}

    @classmethod
    def unpack(cls, facts: dict[str, Any], arrays: dict[str, np.ndarray]) -> Scorer:
        # The kernels want writable arrays; copying once here spares a copy for every request.
        weights = {
            name: np.array(part) for name, part in unnest("weights", facts, arrays)[1].items()
        }
        return cls(
            FeatureSpace.unpack(*unnest("space", facts, arrays)),
            Weights(**weights),
            arrays["centre"],
            Calibration(**facts["calibration"]),
        )

    def _chances(self, support: np.ndarray) -> np.ndarray:
        return softmax((support + self.weights.bias) * np.float32(self.calibration.sharpness))

    def _predict(self, corpus: Corpus) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        features, counts = features_and_counts(self.space, self.centre, corpus)
        support = self.weights.support(features)
        chances = self._chances(support)
        labels = chances.argmax(axis=1).astype(np.int32)
        unfamiliar = self.calibration.is_unfamiliar(support, counts.sum(axis=1), corpus.lengths)
        return labels, chances[np.arange(len(labels)), labels], unfamiliar


def fit_scorer(
    corpus: Corpus, membership: sparse.csr_array, space: FeatureSpace | None = None
) -> Scorer:
    """Learn `membership` (documents by clusters). A row holds shares, or is empty if unlabelled."""
    n_clusters = membership.shape[1]
    space = bounded_space(space or _default_space(corpus), n_clusters)
    examples, targets = _examples(corpus, membership)
    embeddings = space.embeddings_of(examples) if len(examples) else None
    centre = np.zeros(0, np.float32) if embeddings is None else embeddings.mean(axis=0)
    features, counts = features_and_counts(space, centre, examples)

    learner, rows, support = _cross_validate(features, targets)
    # Without the document itself, its rarest words would have missed the vocabulary.
    frequencies = space.vocabulary.frequencies
    known = counts[rows] @ (frequencies > min(2, frequencies.min(initial=2))).astype(np.float32)
    held_out = HeldOut(support, learner.weights.bias, targets[rows], known, examples.lengths[rows])
    calibration = calibrate(held_out)
    return Scorer(space, learner.learn(np.arange(len(targets)), _N_PASSES), centre, calibration)


def features_and_counts(
    space: FeatureSpace, centre: np.ndarray, corpus: Corpus
) -> tuple[Features, sparse.csr_array]:
    """The features, with embeddings less `centre`, and the counts of words behind them."""
    counts = corpus.count(space.vocabulary)
    terms = weigh(counts, space.term_weights)
    if len(space.people):
        terms = sparse.hstack([terms, space.people_of(corpus)], "csr", np.float32)
    embeddings = space.embeddings_of(corpus) if len(centre) else None
    if embeddings is None:
        return Features(terms, np.zeros((len(corpus), 0), np.float32)), counts
    return Features(terms, (embeddings - centre) * embeddings.any(axis=1)[:, None]), counts


def _default_space(corpus: Corpus) -> FeatureSpace:
    space = FeatureSpace.plain(corpus)
    if len(corpus) > _SMALL_CORPUS or not len(words := corpus.vocabulary(min_documents=1)):
        return space
    return replace(space, vocabulary=words, term_weights=words.idf)


def _batch_size(n_clusters: int) -> int:
    return min(BATCH_SIZE, _MOST_SCORES // (4 * max(1, n_clusters)))


def bounded_space(space: FeatureSpace, n_clusters: int) -> FeatureSpace:
    """Only as many of its commonest terms as a scorer of so many clusters can hold."""
    most = _MOST_WEIGHTS // max(1, n_clusters)
    if len(space.vocabulary) + len(space.people) <= most:
        return space
    frequencies = np.concatenate([space.vocabulary.frequencies, space.people.frequencies])
    kept = np.zeros(len(frequencies), bool)
    kept[np.argsort(-frequencies, kind="stable")[:most]] = True
    return space.keep_terms(*np.split(kept, [len(space.vocabulary)]))


def _examples(corpus: Corpus, membership: sparse.csr_array) -> tuple[Corpus, np.ndarray]:
    """A bounded sample of the distinct labelled texts, each with the mean label of its copies."""
    labelled = np.flatnonzero(np.diff(membership.indptr))
    texts, places = corpus.select(labelled).distinct()
    pooled = sparse.csr_array(indicator(places, len(texts)).T) @ membership[labelled]
    most = min(_MOST_EXAMPLES, _MOST_SCORES // max(1, membership.shape[1]))
    rows = np.arange(len(texts))
    if len(texts) > most:
        # A few documents of every cluster come first, however small it is.
        shuffled = np.random.default_rng(0).permutation(len(texts))
        by_cluster = sparse.csc_array(pooled[shuffled])
        rank = np.arange(by_cluster.nnz) - np.repeat(
            by_cluster.indptr[:-1], np.diff(by_cluster.indptr)
        )
        assured = np.zeros(len(texts), bool)
        assured[by_cluster.indices[rank < most // (2 * membership.shape[1])]] = True
        rows = np.sort(shuffled[np.argsort(~assured, kind="stable")[:most]])
    targets = pooled[rows].toarray().astype(np.float32)
    return texts.select(rows), targets / targets.sum(axis=1, keepdims=True)


def _cross_validate(
    features: Features, targets: np.ndarray
) -> tuple[Learner, np.ndarray, np.ndarray]:
    """The last fold's learner, some rows, and their support from a learner that lacked them."""
    order = np.random.default_rng(0).permutation(len(targets))
    n_folds = min(_N_FOLDS, -(-_HELD_OUT * _N_FOLDS // max(1, len(order))))
    size = min(_HELD_OUT, -(-len(order) // _N_FOLDS))
    rows, support = [], []
    for fold in range(n_folds):
        held = order[fold * size : (fold + 1) * size]
        rest = np.setdiff1d(order, held)
        learner = Learner(features, targets)
        weights = learner.learn(rest, _N_PASSES)
        # A document says nothing of the fit if its cluster's other examples were held out too.
        held = held[targets[held] @ targets[rest].any(axis=0) > 0]
        rows.append(held)
        support.append(weights.support(features[held]))
    return learner, np.concatenate(rows), np.vstack(support)
