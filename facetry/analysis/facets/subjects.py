"""Partitions by what documents are about."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from facetry.analysis.facets.algebra import explained, one_hot, span, without
from facetry.analysis.facets.factors import Factors
from facetry.analysis.kmeans import kmeans
from facetry.text.linalg import orthonormal, unit_rows

_MOST_NATURAL_CLUSTERS = 12
# Cutting a bell curve in two explains 2/π of its variance. Real clusters do better.
_SHARP = 0.65
_FEWEST_MEMBERS = 5
# How many more clusters to try after the last number that held.
_PATIENCE = 3
_N_TRIES = 8
# The strongest factors draw every first partition to themselves, so most tries go without some.
_MOST_SKIPPED = 3
_N_ROUNDS = 8


def split(points: np.ndarray, n_clusters: int | str, seed: int, n_starts: int = 4) -> np.ndarray:
    """Documents by clusters, with ones and zeros."""
    if isinstance(n_clusters, str):
        return _split_naturally(points, seed)
    return one_hot(kmeans(unit_rows(points), n_clusters, seed, n_starts).labels, n_clusters)


def _split_naturally(points: np.ndarray, seed: int) -> np.ndarray:
    """Into the most clusters of which no two are merely the ends of one cloud."""
    axes = orthonormal(points)
    most = min(_MOST_NATURAL_CLUSTERS, len(points) // _FEWEST_MEMBERS, axes.shape[1] + 1)
    best = split(points, 2, seed)
    for n_clusters in range(3, most + 1):
        if n_clusters > best.shape[1] + _PATIENCE:
            break
        tried = split(points, n_clusters, seed)
        correlations = np.linalg.svd(axes.T @ span(len(points), [tried]), compute_uv=False)
        if tried.any(axis=0).all() and correlations[n_clusters - 2] ** 2 > _SHARP:
            best = tried
    return best


def split_jointly(factors: Factors, sizes: Sequence[int], seed: int) -> list[np.ndarray]:
    """Several partitions at once, which are independent and told by different words."""
    points, tries = factors.points, []
    if len(sizes) == 1:
        return [split(points, sizes[0], seed)]
    for attempt in range(_N_TRIES):
        own_seed = seed * _N_TRIES + attempt
        skipped = min(attempt % (_MOST_SKIPPED + 1), points.shape[1] - 1)
        found = [split(points[:, skipped:], sizes[0], own_seed, n_starts=2)]
        for size in sizes[1:]:
            found.append(split(without(points, span(len(points), found)), size, own_seed, 2))
        tries.append(_share_words(factors, found))
    return max(tries, key=lambda tried: tried[0])[1]


def _share_words(factors: Factors, found: list[np.ndarray]) -> tuple[float, list[np.ndarray]]:
    """Give each word to the partition that explains it, and redraw each from its own words."""
    points, loadings = factors.points, factors.loadings
    for _ in range(_N_ROUNDS):
        sizes = [np.maximum(each.sum(axis=0), 1) for each in found]
        centres = [each.T @ points / size[:, None] for each, size in zip(found, sizes, strict=True)]
        told = [
            np.square(loadings @ own.T) @ size for own, size in zip(centres, sizes, strict=True)
        ]
        fit = 0.0
        for at, (own, share) in enumerate(zip(centres, word_shares(told), strict=True)):
            directions = own @ ((loadings.T * share) @ loadings)
            lengths = np.sqrt(np.abs((directions * own).sum(axis=1)) + 1e-12)
            scores = points @ directions.T / lengths
            found[at] = one_hot(scores.argmax(axis=1), len(own))
            fit += float(np.square(scores.max(axis=1)).sum())
    dependence = max(explained(first, [second]) for first, second in combinations(found, 2))
    return fit * (1 - dependence), found


def word_shares(told: Sequence[np.ndarray]) -> np.ndarray:
    """Each partition's share of each word, from how much of the word it explains."""
    claims = np.square(told)
    return claims / (claims.sum(axis=0) + 1e-30)
