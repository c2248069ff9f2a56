"""Partitions by what documents are about.

Where two dimensions cross, k-means tends to take some clusters from each. Such a mixture shows in
two ways: it explains its own words only in part, and some contrast between its clusters is blunt.
"""

from collections.abc import Sequence

import numpy as np

from facetry.analysis.facets.algebra import explained, one_hot
from facetry.analysis.facets.factors import Factors
from facetry.analysis.kmeans import kmeans
from facetry.text.linalg import orthonormal, unit_rows

# Cutting a bell curve in two leaves 1 − 2/π of its variance. Real clusters leave less.
_BLUNT = 0.35
# More clusters must not be this many times blunter than fewer were.
_MOST_BLUNTING = 2.2
_MOST_NATURAL_CLUSTERS = 12
_FEWEST_MEMBERS = 5
_SIZING_SAMPLE = 2000
# How many more clusters to try after the last number that held.
_PATIENCE = 3
# A rival to k-means must be this much less blunt, and keep this share of its fit.
_RIVAL_BLUNTNESS = 0.6
_RIVAL_FIT = 0.75
_MOST_CLUSTERS_WITH_RIVALS = 6
_N_TRIES = 8
# The strongest factors draw every start to themselves, so most tries go without some.
_MOST_SKIPPED = 3
_N_ROUNDS = 6
# A word that is half explained then has a sixteenth of the say of one that is wholly so.
_PURITY_POWER = 4


def natural_size(factors: Factors, seed: int) -> tuple[int, float]:
    """The most clusters of which no two are merely the ends of one cloud, and their bluntness."""
    # The first rows are a fair sample, as their order is a hash's.
    factors = Factors(factors.points[:_SIZING_SAMPLE], factors.loadings).without([])
    best, bluntness = 2, factors.bluntness(split(factors, 2, seed))
    for size in range(3, min(_MOST_NATURAL_CLUSTERS, len(factors.points) // _FEWEST_MEMBERS) + 1):
        if size > best + _PATIENCE:
            break
        tried = factors.bluntness(split(factors, size, seed))
        if tried < min(_BLUNT, _MOST_BLUNTING * bluntness):
            best, bluntness = size, tried
    return best, bluntness


def split(factors: Factors, n_clusters: int, seed: int) -> np.ndarray:
    """Documents by clusters, with ones and zeros."""
    points = factors.points
    plain = rough_split(points, n_clusters, seed, n_starts=5)
    if n_clusters > _MOST_CLUSTERS_WITH_RIVALS:
        return plain
    # With the leading factors on one scale, a small and distant cluster holds its own.
    level = orthonormal(points[:, : n_clusters - 1])
    leading = one_hot(kmeans(level, n_clusters, seed, n_starts=2).labels, n_clusters)
    starts = [plain, leading, *(_start(points, n_clusters, seed, attempt) for attempt in (1, 2))]
    least_fit = _RIVAL_FIT * explained(points, [plain])
    rivals = [leading, *(_purify(factors, start) for start in starts)]
    fitting = [rival for rival in rivals if explained(points, [rival]) >= least_fit]
    best = min(fitting, key=factors.bluntness, default=plain)
    return best if factors.bluntness(best) < _RIVAL_BLUNTNESS * factors.bluntness(plain) else plain


def rough_split(points: np.ndarray, n_clusters: int, seed: int, n_starts: int = 3) -> np.ndarray:
    return one_hot(kmeans(unit_rows(points), n_clusters, seed, n_starts).labels, n_clusters)


def split_jointly(factors: Factors, sizes: Sequence[int], seed: int) -> list[np.ndarray]:
    """One partition, or two that are independent and told by different words."""
    firsts = [split(factors, sizes[0], seed)]
    if len(sizes) == 1:
        return firsts
    if max(sizes) > _MOST_NATURAL_CLUSTERS:
        return [*firsts, split(factors.without(firsts), sizes[1], seed)]
    firsts += [_start(factors.points, sizes[0], seed, attempt) for attempt in range(_N_TRIES)]
    tries = [
        _share_words(factors, [first, rough_split(factors.without([first]).points, sizes[1], seed)])
        for first in firsts
    ]
    found = max(tries, key=lambda tried: tried[0])[1]
    return sorted(found, key=factors.bluntness) if sizes[0] == sizes[1] else found


def word_shares(told: Sequence[np.ndarray]) -> np.ndarray:
    """Each partition's share of each word, from how much of the word it explains."""
    claims = np.square(told)
    return claims / (claims.sum(axis=0) + 1e-30)


def _start(points: np.ndarray, n_clusters: int, seed: int, attempt: int) -> np.ndarray:
    skipped = min(attempt % (_MOST_SKIPPED + 1), points.shape[1] - 1)
    return rough_split(points[:, skipped:], n_clusters, seed * _N_TRIES + attempt, n_starts=2)


def _purify(factors: Factors, members: np.ndarray) -> np.ndarray:
    """Redraw a partition from the words that it explains most fully."""
    points, loadings = factors.points, factors.loadings
    variances = ((loadings @ (points.T @ points)) * loadings).sum(axis=1)
    for _ in range(_N_ROUNDS):
        before, purity = members, _told(factors, members) / (variances + 1e-12)
        members, _ = _redraw(factors, members, purity**_PURITY_POWER)
        if np.array_equal(before, members):
            break
    return members


def _share_words(factors: Factors, found: list[np.ndarray]) -> tuple[float, list[np.ndarray]]:
    """Give each word to the partition that explains it, and redraw each from its own words."""
    for _ in range(_N_ROUNDS):
        shares = word_shares([_told(factors, members) for members in found])
        redrawn = [_redraw(factors, *each) for each in zip(found, shares, strict=True)]
        found = [members for members, _ in redrawn]
    dependence = explained(found[0], found[1:])
    return sum(fit for _, fit in redrawn) * (1 - dependence), found


def _told(factors: Factors, members: np.ndarray) -> np.ndarray:
    """How much of each word's variance lies between the clusters."""
    spreads = factors.points.T @ members / np.sqrt(np.maximum(members.sum(axis=0), 1))
    return np.square(spreads.T @ factors.loadings.T).sum(axis=0)


def _redraw(factors: Factors, members: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, float]:
    """One round of spherical k-means on those weights of the words, and its fit."""
    centres = members.T @ factors.points
    directions = centres @ ((factors.loadings.T * weights) @ factors.loadings)
    lengths = np.sqrt(np.abs((directions * centres).sum(axis=1)) + 1e-12)
    scores = factors.points @ directions.T / lengths
    fit = float(np.square(scores.max(axis=1)).sum())
    return one_hot(scores.argmax(axis=1), members.shape[1]), fit
