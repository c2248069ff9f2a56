"""Candidate clusterings for EM to start from."""

from collections.abc import Iterator

import numpy as np

from facetry.analysis.kmeans import kmeans, lloyd
from facetry.plugins.consensus.reading import Texts
from facetry.plugins.consensus.votes import Votes, first_labels, has_label
from facetry.text.linalg import indicator, product

# A document's own label against the one that its text predicts. The low share sees through
# careless inputs; the high one keeps distinctions that the text shows only faintly.
_OWN_LABEL_SHARES = (0.3, 0.85)
_TEXT_WEIGHT = 0.3
# More labels than this are projected at random onto so many axes.
_MOST_AXES = 192
# Starts find more groups than asked and merge them, which escapes most of k-means's local optima.
_EXTRA_GROUPS_FACTOR = 2
_MOST_EXTRA_GROUPS = 150


def joint_points(votes: Votes, texts: Texts, seed: int) -> list[np.ndarray]:
    """Each document's labels and its text as one point, for each share of its own labels.

    An input's missing labels are predicted from the text, which is what ties together inputs
    that have no document in common.
    """
    random, predictors = np.random.default_rng(seed), texts.predictors
    n_labels = len(votes.owners)
    codes = np.eye(min(n_labels, _MOST_AXES), dtype=np.float32)
    if n_labels > _MOST_AXES:
        codes = random.standard_normal((n_labels, _MOST_AXES), np.float32) / _MOST_AXES**0.5
    predicted, corrections = np.zeros((2, len(votes), codes.shape[1]), np.float32)
    for index, labels in enumerate(votes.inputs):
        own = codes[votes.owners == index] * float(votes.weights[index] / len(votes.inputs)) ** 0.5
        known = has_label(labels)
        examples = predictors[known]
        gram = examples.T @ examples + np.eye(examples.shape[1], dtype=np.float32)
        scores = predictors @ np.linalg.solve(gram, (labels[known].T @ examples).T)
        # Squaring sharpens a regression's flat scores into something like probabilities.
        chances = np.maximum(scores, 0) ** 2
        guess = chances / (chances.sum(axis=1, keepdims=True) + 1e-9) @ own
        predicted += guess
        corrections += product(labels, own) - guess * known[:, None]
    text = _TEXT_WEIGHT * texts.vectors
    return [np.hstack([predicted + share * corrections, text]) for share in _OWN_LABEL_SHARES]


def found_start(points: np.ndarray, n_clusters: int, seed: int) -> np.ndarray:
    groups = kmeans(points, min(_most_groups(n_clusters), len(points)), seed, n_starts=1).labels
    return settle(points, _merge_groups(points, groups, n_clusters))


def given_starts(votes: Votes, points: np.ndarray, n_clusters: int) -> Iterator[np.ndarray]:
    """An input's own clusters, filled out by the other inputs'. The heaviest leads first.

    These keep clusters too small for k-means to find, so inputs that agree are returned whole.
    """
    order = np.argsort(-votes.weights, kind="stable")
    firsts = [first_labels(labels) for labels in votes.inputs]
    offsets = np.searchsorted(votes.owners, np.arange(len(order)))
    for leader in order:
        groups = np.full(len(votes), -1)
        for index in (leader, *order):
            open_rows = (groups < 0) & (firsts[index] >= 0)
            groups[open_rows] = firsts[index][open_rows] + offsets[index]
        # If the leader has clusters enough, the others' only join them.
        led = firsts[leader] >= 0
        founders = led if len(np.unique(groups[led])) >= n_clusters else groups >= 0
        if n_clusters <= len(np.unique(groups[founders])) <= n_clusters + _MOST_EXTRA_GROUPS:
            labels = np.full(len(votes), -1)
            labels[founders] = _merge_groups(points[founders], groups[founders], n_clusters)
            # A group that joins moves as one, and an unlabelled document on its own.
            moved = centres_of(points, groups, len(votes.owners))[groups]
            moved[groups < 0] = points[groups < 0]
            nearest = lloyd(moved, centres_of(points, labels, n_clusters), n_rounds=1).labels
            yield np.where(founders, labels, nearest)


def settle(points: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """k-means from those labels."""
    return lloyd(points, centres_of(points, labels, labels.max() + 1)).labels


def centres_of(points: np.ndarray, labels: np.ndarray, n_clusters: int) -> np.ndarray:
    members = indicator(labels, n_clusters)
    return (members.T @ points) / np.maximum(members.sum(axis=0), 1)[:, None]


def _most_groups(n_clusters: int) -> int:
    return n_clusters + min(_EXTRA_GROUPS_FACTOR * n_clusters, _MOST_EXTRA_GROUPS)


def _merge_groups(points: np.ndarray, groups: np.ndarray, n_clusters: int) -> np.ndarray:
    """Ward's method, from groups and not from single points."""
    groups = np.unique(groups, return_inverse=True)[1]
    sizes = np.bincount(groups).astype(np.float64)
    centres = centres_of(points, groups, len(sizes))
    owner = np.arange(len(sizes))

    def costs_of(group: int) -> np.ndarray:
        squares = ((centres - centres[group]) ** 2).sum(axis=1)
        others = (owner == np.arange(len(owner))) & (owner != group)
        return np.where(others, squares * sizes * sizes[group] / (sizes + sizes[group]), np.inf)

    costs = np.array([costs_of(group) for group in range(len(sizes))])
    for _ in range(len(sizes) - n_clusters):
        kept, gone = pair = list(divmod(int(costs.argmin()), len(sizes)))
        centres[kept] = np.average(centres[pair], axis=0, weights=sizes[pair])
        sizes[kept] += sizes[gone]
        owner[owner == gone] = kept
        costs[kept] = costs[:, kept] = costs_of(kept)
        costs[gone] = costs[:, gone] = np.inf
    return np.unique(owner, return_inverse=True)[1][groups]
