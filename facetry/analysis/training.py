"""Which documents a scorer learns from, and how some of them are held out to test it."""

import numpy as np
from scipy import sparse

from facetry.analysis.logistic import Features, Learner, Weights
from facetry.text.corpus import Corpus
from facetry.text.linalg import indicator

# Enough to place a temperature and a low quantile.
_HELD_OUT = 1500
_N_FOLDS = 5
_N_PASSES = 2


def choose_examples(
    corpus: Corpus, membership: sparse.csr_array, most: int
) -> tuple[Corpus, np.ndarray]:
    """Up to `most` distinct labelled texts, and the shares of the clusters in each."""
    labelled = np.flatnonzero(np.diff(membership.indptr))
    texts, places = corpus.select(labelled).distinct()
    pooled = sparse.csr_array(indicator(places, len(texts)).T) @ membership[labelled]
    rows = np.arange(len(texts))
    if len(texts) > most:
        # Some documents of every cluster come first, however small it is.
        by_cluster = sparse.csc_array(pooled)
        firsts = np.repeat(by_cluster.indptr[:-1], np.diff(by_cluster.indptr))
        early = np.arange(by_cluster.nnz) - firsts < most // (2 * membership.shape[1])
        assured = np.isin(rows, by_cluster.indices[early])
        rows = np.sort(np.argsort(~assured, kind="stable")[:most])
    targets = pooled[rows].toarray().astype(np.float32)
    # Copies can only get one answer, so it had better be their majority's.
    targets[np.bincount(places[places >= 0], minlength=len(texts))[rows] > 1] **= 4
    return texts.select(rows), targets / targets.sum(axis=1, keepdims=True)


def train(
    features: Features, targets: np.ndarray, as_new: Features
) -> tuple[Weights, np.ndarray, np.ndarray]:
    """Weights learned from all rows; then some rows, and their support from fits without them.

    `as_new` has the features that each document would have had as a new one.
    """
    order = np.random.default_rng(0).permutation(len(targets))
    size = max(1, min(_HELD_OUT, -(-len(order) // _N_FOLDS)))
    rows, support = [], []
    for fold in range(min(_N_FOLDS, -(-_HELD_OUT // size))):
        held = order[fold * size : (fold + 1) * size]
        rest = np.delete(order, np.s_[fold * size : (fold + 1) * size])
        learner = Learner(features, targets)
        weights = learner.learn(rest, _N_PASSES)
        # A document says nothing of the fit if its cluster's other examples were held out too.
        held = held[targets[held] @ targets[rest].any(axis=0) > 0]
        rows.append(held)
        support.append(weights.support(as_new[held]))
    return learner.learn(order, _N_PASSES), np.concatenate(rows), np.vstack(support)
