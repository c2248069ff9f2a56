"""Rough clusterings to start from. The start decides the result, so there are several kinds."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import sparse

from facetry.analysis.granularity import choose_n_clusters
from facetry.analysis.islands import islands
from facetry.analysis.kmeans import kmeans
from facetry.analysis.merging import MOST_PIECES, Hierarchy
from facetry.analysis.spectral import RANK, spectrum, usable_embeddings
from facetry.text.corpus import Corpus
from facetry.text.linalg import indicator, unit_rows
from facetry.text.parallel import thread_map

_MOST_AXES = 160
# Steps and pull. Light smoothing keeps small clusters; deep smoothing mends loose ones.
_LIGHT, _DEEP = (1, 0.5), (5, 0.85)
# An encoder's neighbours are right more often than those of words, so they are trusted further.
_LIGHT_FOR_EMBEDDINGS, _DEEP_FOR_EMBEDDINGS = (5, 0.85), (15, 0.97)
# Far enough that k-means parts even the smallest island before it splits any other.
_ISLAND_DISTANCE = 20.0
_PIECES_FOR_A_CLUSTER = 3
# Runs of k-means in each view. Small problems get more, as they cost little and vary much.
_FEWEST_RUNS, _MOST_RUNS, _RUN_BUDGET = 3, 10, 600_000


@dataclass(frozen=True)
class Starts:
    n_clusters: int
    points: np.ndarray
    """The deeply smoothed view."""
    candidates: list[np.ndarray]
    runs: list[np.ndarray]
    """Independent clusterings, whose disagreement shows what is in doubt."""


def find_starts(corpus: Corpus, n_clusters: int | str, seed: int) -> Starts:
    number = resolve_n_clusters(corpus, n_clusters, seed)
    rank = RANK if n_clusters == "auto" else int(np.clip(2 * number, RANK, _MOST_AXES))
    views = _views(corpus, rank)
    if 1.5 * number > MOST_PIECES:  # with so many clusters, one run costs much and varies little
        runs = thread_map(lambda view: kmeans(view, number, seed, 1).labels, views)
        return Starts(number, views[-1], runs[1:], runs[:1])

    n_runs = int(np.clip(_RUN_BUDGET // (len(corpus) * number), _FEWEST_RUNS, _MOST_RUNS))
    seeds = np.random.default_rng(seed).integers(2**31, size=(len(views), n_runs)).tolist()
    best, runs = [], []
    for view, own_seeds in zip(views, seeds, strict=True):
        found = thread_map(partial(kmeans, view, number, n_starts=1), own_seeds)
        best.append(min(found, key=lambda run: run.inertia).labels)
        runs += [run.labels for run in found]
    n_pieces = min(_PIECES_FOR_A_CLUSTER * number, MOST_PIECES, len(corpus))
    joined = Hierarchy(views[-1], n_pieces, seed).cut(number)
    agreed = _consensus([*runs, joined], number, seed)
    return Starts(number, views[-1], [agreed, joined, *best], runs)


def resolve_n_clusters(corpus: Corpus, n_clusters: int | str, seed: int) -> int:
    """The number that was asked for, or the one that suits the corpus if that was "auto"."""
    if n_clusters == "auto":
        return choose_n_clusters(_views(corpus, RANK), spectrum(corpus).graph, seed)
    return min(int(n_clusters), len(corpus))


def _views(corpus: Corpus, rank: int) -> list[np.ndarray]:
    def build() -> list[np.ndarray]:
        by_words = usable_embeddings(corpus) is None
        depths = (_LIGHT, _DEEP) if by_words else (_LIGHT_FOR_EMBEDDINGS, _DEEP_FOR_EMBEDDINGS)
        views = [spectrum(corpus, rank).smoothed(*depth) for depth in depths]
        if (parts := islands(corpus.counts)) is None:
            return views
        apart = _ISLAND_DISTANCE * np.eye(parts.max() + 1, dtype=np.float32)[parts]
        return [np.hstack([view, apart]) for view in views]

    return corpus.cached(("views", rank), build)


def _consensus(runs: list[np.ndarray], n_clusters: int, seed: int) -> np.ndarray:
    """k-means on which clusters each document was put in."""
    votes = sparse.hstack([indicator(labels, n_clusters) for labels in runs]).toarray()
    return kmeans(unit_rows(votes / np.sqrt(votes.sum(axis=0) + 1)), n_clusters, seed).labels
