"""The paper's four steps, at a size that fits: mine sets, weigh the tensor, decompose, induce."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil, prod

import numpy as np

from facetry.errors import InvalidInput
from facetry.plugins.consensus.options import TensorOptions
from facetry.plugins.consensus.products import DOCUMENTS, SETS, WORDS, Tucker
from facetry.plugins.consensus.sets import DocumentSets, mine_sets
from facetry.plugins.consensus.tensor import SetTensor
from facetry.plugins.consensus.tucker import als_start, decompose, guided_start
from facetry.plugins.consensus.votes import Votes
from facetry.plugins.contract import Context
from facetry.text.corpus import Corpus
from facetry.text.linalg import indicator, product, unit_rows


@dataclass(frozen=True)
class Bounds:
    sets: int
    words: int
    documents: int
    members: int
    """The sets' sizes, summed."""
    iterations: int


# Room for the paper's largest tensor: 17,443 sets of about 100 documents, by 2,692 words.
PAPER_BOUNDS = Bounds(sets=20_000, words=3000, documents=25_000, members=3_000_000, iterations=200)
# The default starts from a good clustering, which a few sets and steps can refine.
DEFAULT_BOUNDS = Bounds(sets=400, words=3000, documents=25_000, members=150_000, iterations=10)
# Any β but 2 visits every cell, five times an iteration.
GENERAL_BOUNDS = Bounds(sets=100, words=500, documents=1500, members=150_000, iterations=20)

# Multiplications in one decomposition: some 20 s on two cores. Large ones stop sooner.
_MOST_WORK = 3e11
_FEWEST_ITERATIONS = 10
# Several arrays of the core's size are alive at once, and each rank has a Gram matrix to invert.
_MOST_CORE_CELLS = 64_000_000
_HIGHEST_RANK = 2000
# The paper's smallest sets hold 50 of its 3,081 documents.
_SMALLEST_SHARE = 1 / 60
MODES = ("sets", "words", "documents")


class Factoring:
    """The tensor of a sample, and what its decomposition says of the sample's documents."""

    def __init__(
        self,
        sample: Corpus,
        votes: Votes,
        options: TensorOptions,
        bounds: Bounds,
        n_clusters: int,
        n_labelled: int,
        context: Context,
    ) -> None:
        """`n_labelled` counts the whole corpus, which a given `min_size` refers to."""
        self._options, self._context = options, context
        self._bounds = bounds = bounds if options.beta == 2 else GENERAL_BOUNDS
        self._rows = votes.sample_rows(bounds.documents, context.seed)
        self._sets = _mine(
            votes.select(self._rows), options, bounds, n_clusters, n_labelled, context
        )
        self._counts = sample.counts[:, : bounds.words]
        self._tensor = SetTensor.weighted(self._sets, self._counts[self._rows])
        shape = self._tensor.shape
        _check_ranks(options.ranks or [], shape)
        context.diagnostics["tensor"] = dict(zip(MODES, shape, strict=True))
        if options.beta != 2:
            context.notices.append(
                f"With a beta other than 2 every cell is visited, so the tensor was kept to "
                f"{shape[0]:,} sets, {shape[1]:,} words and {shape[2]:,} documents."
            )

    def paper_ranks(self, n_clusters: int) -> list[int]:
        """The small core, or ten times that for the direct induction."""
        n_sets, n_words, _ = self._tensor.shape
        scale = 10 if self._options.induction == "direct" else 1
        small = (n_sets // 100, round(n_words / 100), n_clusters)
        return self._fitting([scale * max(2, rank) for rank in small])

    def guided_ranks(self, n_clusters: int) -> list[int]:
        """Room for each cluster's own sets and words."""
        return self._fitting([n_clusters, 2 * n_clusters, n_clusters])

    def from_scratch(self, ranks: list[int]) -> tuple[np.ndarray, np.ndarray]:
        """As published. Gives points to cluster, and whether the tensor knows each document."""
        return self._points(self._tensor, als_start(self._tensor, ranks, self._context.seed))

    def from_guide(self, ranks: list[int], guide: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The same, from a clustering of the sample, and with every document counting alike."""
        tensor = self._tensor.with_unit_documents()
        start = indicator(guide[self._rows], ranks[DOCUMENTS]).toarray()
        return self._points(tensor, guided_start(tensor, ranks, start, self._context.seed))

    def _points(self, tensor: SetTensor, model: Tucker) -> tuple[np.ndarray, np.ndarray]:
        self._decompose(tensor, model)
        if self._options.induction == "tf-projected":
            points = product(self._counts, model.factors[WORDS])
            return unit_rows(points), np.count_nonzero(points, axis=1) > 0
        factor = model.factors[DOCUMENTS] * (tensor.document_squares > 0)[:, None].astype("f4")
        if self._options.induction == "monothetic":
            factor = np.eye(factor.shape[1], dtype="f4")[factor.argmax(axis=1)] * np.sign(factor)
        points = np.zeros((self._counts.shape[0], factor.shape[1]), np.float32)
        points[self._rows] = unit_rows(factor)
        return points, np.count_nonzero(points, axis=1) > 0

    def _decompose(self, tensor: SetTensor, model: Tucker) -> None:
        cells = (tensor.members @ np.diff(tensor.terms.indptr).astype(float)).sum()
        n_sets, n_words, n_documents = model.core.shape
        dense = (tensor.shape[SETS] * n_sets + tensor.members.nnz) * n_words * n_documents
        work = 2 * cells * n_words + dense
        most = min(self._bounds.iterations, max(_FEWEST_ITERATIONS, int(_MOST_WORK / work)))
        report = self._context.progress
        result = decompose(
            tensor, model, self._options.beta, most, lambda x: report(x, "factoring")
        )
        self._context.diagnostics |= {
            "ranks": list(model.core.shape),
            "iterations": len(result.losses),
            "converged": result.converged,
            "loss": result.losses[-1],
        }

    def _fitting(self, ranks: list[int]) -> list[int]:
        if self._options.ranks:
            return self._options.ranks
        sizes = self._tensor.shape
        ranks = [min(rank, size, _HIGHEST_RANK) for rank, size in zip(ranks, sizes, strict=True)]
        while prod(ranks) > _MOST_CORE_CELLS:
            ranks[int(ranks[WORDS] > ranks[SETS])] //= 2
        return ranks


def _mine(
    votes: Votes,
    options: TensorOptions,
    bounds: Bounds,
    n_clusters: int,
    n_labelled: int,
    context: Context,
) -> DocumentSets:
    """The first thresholds whose sets cover half the labelled documents, or else the loosest."""
    n_sampled = int(votes.labelled.sum())
    for min_support, min_size in _thresholds(options, n_sampled, n_labelled, n_clusters):
        sets = mine_sets(votes.labels, min_support, min_size, bounds.sets, bounds.members)
        if 2 * sets.covered.sum() >= n_sampled:
            break
    min_size = options.min_size or ceil(min_size * n_labelled / n_sampled)
    if not len(sets):
        raise InvalidInput("no_frequent_sets", _no_sets(votes, min_support, min_size))
    context.diagnostics |= {
        "min_support": min_support,
        "min_size": min_size,
        "all_sets_mined": sets.complete,
    }
    return sets


def _thresholds(
    options: TensorOptions, n_sampled: int, n_labelled: int, n_clusters: int
) -> Iterator[tuple[int, int]]:
    """From strict to loose, in the sample's own numbers."""
    usual = max(2, int(n_sampled * min(_SMALLEST_SHARE, 1 / (4 * n_clusters))))
    sizes = [usual, max(2, usual // 4), 1]
    if options.min_size:
        sizes = [ceil(min(options.min_size, n_labelled + 1) * n_sampled / n_labelled)]
    supports = [options.min_support] if options.min_support else [2, 1]
    return ((support, size) for size in sizes for support in supports)


def _no_sets(votes: Votes, min_support: int, min_size: int) -> str:
    most = int(np.diff(votes.labels.indptr).max())
    if min_support > most:
        return (
            f"min_support is {min_support:,}, but no document is in more than {most:,} of the "
            f"inputs' clusters. Lower min_support to {most:,} or less, or leave it out."
        )
    advice = (
        "min_size or min_support, or leave them" if min_support > 1 else "min_size, or leave it"
    )
    return (
        f"No {min_size:,} different documents were found together in {min_support:,} or more of "
        f"the inputs' clusters. Lower {advice} out."
    )


def _check_ranks(ranks: list[int], shape: tuple[int, int, int]) -> None:
    for mode, (rank, size) in enumerate(zip(ranks, shape, strict=False)):
        if rank > size:
            raise InvalidInput(
                "rank_too_large",
                f"ranks[{mode}] is {rank:,}, but the tensor has {size:,} {MODES[mode]}. "
                f"Lower it to {size:,} or less, or leave ranks out.",
            )
    if prod(ranks) > _MOST_CORE_CELLS or max(ranks, default=0) > _HIGHEST_RANK:
        raise InvalidInput(
            "rank_too_large",
            f"Lower ranks: each may be up to {_HIGHEST_RANK:,}, and their product up to "
            f"{_MOST_CORE_CELLS:,}.",
        )
