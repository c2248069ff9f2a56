"""The linear model that sorts new documents into any organization's clusters."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse

from facetry.analysis.calibration import Calibration, Signs, calibrate
from facetry.analysis.features import FeatureSpace
from facetry.analysis.logistic import Features, Weights
from facetry.analysis.mixture import softmax
from facetry.analysis.organization import Term
from facetry.analysis.parts import Packed, nest, unnest
from facetry.analysis.ranking import largest_cells
from facetry.analysis.training import choose_examples, train
from facetry.text.corpus import BATCH_SIZE, Corpus
from facetry.text.linalg import unit_rows, weigh, with_data

N_DECIDING_TERMS = 5
# These bound memory: cells of terms by clusters, and of documents by clusters or by axes.
_MOST_WEIGHTS = 16_000_000
_MOST_SCORES = 16_000_000
_MOST_EXAMPLES = 60_000
# Up to so many documents, even a word that only one of them has is worth knowing.
_SMALL_CORPUS = 500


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
    prototypes: np.ndarray
    """The direction of each cluster's embeddings when it was fitted. They only judge novelty."""
    calibration: Calibration

    @property
    def n_clusters(self) -> int:
        return len(self.weights.bias)

    def features(self, corpus: Corpus) -> Features:
        return features_and_counts(self.space, self.centre, corpus)[0]

    def probabilities(self, corpus: Corpus) -> np.ndarray:
        """Documents by clusters."""
        batches = self._batches(corpus)
        supports = (self.weights.support(self.features(batch)) for batch in batches)
        return np.vstack([self.chances(support) for support in supports])

    def predict(self, corpus: Corpus) -> Prediction:
        parts = [self._predict(batch) for batch in self._batches(corpus)]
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
        arrays |= {"centre": self.centre, "prototypes": self.prototypes}
        return facts | {"calibration": vars(self.calibration)}, arrays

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
            arrays["prototypes"],
            Calibration(**facts["calibration"]),
        )

    def chances(self, support: np.ndarray) -> np.ndarray:
        return softmax((support + self.weights.bias) * np.float32(self.calibration.sharpness))

    def _predict(self, corpus: Corpus) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        features, counts = features_and_counts(self.space, self.centre, corpus)
        support = self.weights.support(features)
        chances = self.chances(support)
        labels = chances.argmax(axis=1).astype(np.int32)
        signs = Signs(support, counts.sum(axis=1), corpus.lengths, self._closeness(corpus))
        return (
            labels,
            chances[np.arange(len(labels)), labels],
            self.calibration.is_unfamiliar(signs),
        )

    def _closeness(self, corpus: Corpus) -> np.ndarray | float:
        if corpus.embeddings is None or corpus.embedding_size != len(self.centre):
            return 1.0
        best = (corpus.embeddings @ self.prototypes.T).max(axis=1)
        return np.where(corpus.embeddings.any(axis=1), best, 1)

    def _batches(self, corpus: Corpus) -> Iterator[Corpus]:
        width = max(1, self.n_clusters, len(self.centre))
        return corpus.batches(min(BATCH_SIZE, _MOST_SCORES // (4 * width)))


def fit_scorer(
    corpus: Corpus, membership: sparse.csr_array, space: FeatureSpace | None = None
) -> Scorer:
    """Learn `membership` (documents by clusters). A row holds shares, or is empty if unlabelled."""
    n_clusters = membership.shape[1]
    space = bounded_space(space or default_space(corpus), n_clusters)
    most = _MOST_SCORES // max(1, n_clusters, corpus.embedding_size)
    examples, targets = choose_examples(corpus, membership, min(most, _MOST_EXAMPLES))
    embeddings = space.embeddings_of(examples) if len(examples) else None
    if embeddings is None:
        embeddings = np.zeros((len(examples), 0), np.float32)
    centre, sums = embeddings.sum(axis=0) / max(1, len(examples)), targets.T @ unit_rows(embeddings)
    features, counts = features_and_counts(space, centre, examples)

    # Without the document itself, its rarest words would have missed the vocabulary.
    frequencies = space.vocabulary.frequencies
    shared = (frequencies > frequencies.min(initial=2)).astype(np.float32)
    as_new = _terms(replace(space, term_weights=space.term_weights * shared), examples, counts)
    weights, held, support = train(features, targets, Features(as_new, features.dense))
    closeness = _closeness_without_itself(unit_rows(embeddings[held]), targets[held], sums)
    signs = Signs(
        support, counts[held] @ shared, examples.lengths[held], closeness if len(centre) else 1.0
    )
    calibration = calibrate(signs, weights.bias, targets[held])
    return Scorer(space, weights, centre, unit_rows(sums), calibration)


def features_and_counts(
    space: FeatureSpace, centre: np.ndarray, corpus: Corpus
) -> tuple[Features, sparse.csr_array]:
    """The features, with embeddings less `centre`, and the counts of words behind them."""
    counts = corpus.count(space.vocabulary)
    terms = _terms(space, corpus, counts)
    embeddings = space.embeddings_of(corpus) if corpus.embedding_size == len(centre) else None
    if embeddings is None:
        return Features(terms, np.zeros((len(corpus), 0), np.float32)), counts
    return Features(terms, (embeddings - centre) * embeddings.any(axis=1, keepdims=True)), counts


def _terms(space: FeatureSpace, corpus: Corpus, counts: sparse.csr_array) -> sparse.csr_array:
    words = weigh(counts, space.term_weights)
    if not len(space.people):
        return words
    return sparse.hstack([words, space.people_of(corpus)], "csr", np.float32)


def default_space(corpus: Corpus) -> FeatureSpace:
    space = FeatureSpace.plain(corpus)
    if len(corpus) > _SMALL_CORPUS or not len(words := corpus.vocabulary(min_documents=1)):
        return space
    return replace(space, vocabulary=words, term_weights=words.idf)


def bounded_space(space: FeatureSpace, n_clusters: int) -> FeatureSpace:
    """Only as many of its commonest terms as a scorer of so many clusters can hold."""
    most = _MOST_WEIGHTS // max(1, n_clusters)
    if len(space.vocabulary) + len(space.people) <= most:
        return space
    frequencies = space.frequencies
    kept = np.zeros(len(frequencies), bool)
    kept[np.argsort(-frequencies, kind="stable")[:most]] = True
    return space.keep_terms(*np.split(kept, [len(space.vocabulary)]))


def _closeness_without_itself(
    vectors: np.ndarray, shares: np.ndarray, sums: np.ndarray
) -> np.ndarray:
    """Each unit vector's best cosine with a cluster's sum, once its own share is taken out."""
    products = vectors @ sums.T
    squares = (sums**2).sum(axis=1) - 2 * shares * products + shares**2
    return ((products - shares) / np.sqrt(np.maximum(squares, 0.01))).max(axis=1, initial=0)
