"""The two halves of each multiplicative update: what the data pulls up, and the model down.

Modes 0, 1 and 2 are the factors of sets, words and documents, and CORE is the core.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from tensorly import unfold
from tensorly.tenalg import multi_mode_dot

from facetry.plugins.consensus.tensor import SetTensor
from facetry.text.parallel import in_chunks

SETS, WORDS, DOCUMENTS, CORE = range(4)
TINY = 1e-12

# Numbers in the working arrays of one block of sets: 32 MB.
_BLOCK_CELLS = 8_000_000
# Sums over words serve three updates, so they are kept up to this many numbers: 400 MB.
_KEPT_CELLS = 100_000_000


@dataclass
class Tucker:
    """X ≈ core ×₁ sets ×₂ words ×₃ documents."""

    core: np.ndarray
    factors: list[np.ndarray]

    def part(self, mode: int) -> np.ndarray:
        return self.core if mode == CORE else self.factors[mode]

    def set_cores(self, block: slice) -> np.ndarray:
        """The core as each set of a block sees it: sets by word rank by document rank."""
        flat = self.factors[SETS][block] @ unfold(self.core, SETS)
        return flat.reshape(-1, *self.core.shape[1:])

    def weighted_core(self, skip: int | None = None) -> np.ndarray:
        """The core times the Gram matrix of every factor but one."""
        grams = [factor.T @ factor for factor in self.factors]
        return multi_mode_dot(self.core, grams, skip=skip)

    def gram(self, mode: int) -> np.ndarray:
        """B·Bᵀ, where the model unfolded along that mode is factor · B."""
        return unfold(self.weighted_core(skip=mode), mode) @ unfold(self.core, mode).T


class SquaredError:
    """β = 2. The data's half visits only cells that are not zero; the model's needs no data."""

    exponent = 1.0

    def __init__(self, tensor: SetTensor) -> None:
        self._tensor = tensor
        self._summed_with = np.empty(0)
        self._word_sums: dict[int, np.ndarray] = {}

    def halves(self, model: Tucker, mode: int) -> tuple[np.ndarray, np.ndarray]:
        down = model.weighted_core() if mode == CORE else model.factors[mode] @ model.gram(mode)
        return self.data_half(model, mode), down

    def loss(self, model: Tucker, up: np.ndarray, down: np.ndarray) -> float:
        """‖X − X̂‖² / 2, given the core's two halves."""
        rest = (model.core * (down - 2 * up)).sum(dtype=np.float64)
        return max(0.0, float(self._tensor.document_squares.sum() + rest) / 2)

    def data_half(self, model: Tucker, mode: int) -> np.ndarray:
        total = np.zeros_like(model.part(mode))
        add = (self._add_sets, self._add_words, self._add_documents, self._add_core)[mode]
        for block in self._blocks(model):
            add(model, block, total)
        return total

    def _add_sets(self, model: Tucker, block: slice, total: np.ndarray) -> None:
        total[block] = self._set_projections(model, block) @ unfold(model.core, SETS).T

    def _add_core(self, model: Tucker, block: slice, total: np.ndarray) -> None:
        flat = model.factors[SETS][block].T @ self._set_projections(model, block)
        total += flat.reshape(total.shape)

    def _add_words(self, model: Tucker, block: slice, total: np.ndarray) -> None:
        rows = [
            model.factors[DOCUMENTS][documents] @ core.T
            for (documents, _), core in zip(self._sets(block), model.set_cores(block), strict=True)
        ]
        total += self._tensor.sum_over_pairs(block, np.concatenate(rows))

    def _add_documents(self, model: Tucker, block: slice, total: np.ndarray) -> None:
        sums = self._sums_over_words(model, block)
        for (documents, pairs), core in zip(self._sets(block), model.set_cores(block), strict=True):
            total[documents] += sums[pairs] @ core

    def _set_projections(self, model: Tucker, block: slice) -> np.ndarray:
        """Each set's slice times the word and document factors, flattened."""
        sums, factor = self._sums_over_words(model, block), model.factors[DOCUMENTS]
        slices = [sums[pairs].T @ factor[documents] for documents, pairs in self._sets(block)]
        return np.reshape(slices, (len(slices), -1))

    def _sums_over_words(self, model: Tucker, block: slice) -> np.ndarray:
        factor = model.factors[WORDS]
        if not np.array_equal(factor, self._summed_with):
            self._summed_with, self._word_sums = factor.copy(), {}
        if block.start in self._word_sums:
            return self._word_sums[block.start]
        sums = self._tensor.sum_over_words(block, factor)
        if self._tensor.members.indptr[block.stop] <= _KEPT_CELLS // factor.shape[1]:
            self._word_sums[block.start] = sums
        return sums

    def _sets(self, block: slice) -> Iterator[tuple[np.ndarray, slice]]:
        """Each set's documents, and where its pairs lie within the block."""
        members = self._tensor.members
        bounds = members.indptr[block.start : block.stop + 1].tolist()
        for start, stop in pairwise(bounds):
            yield members.indices[start:stop], slice(start - bounds[0], stop - bounds[0])

    def _blocks(self, model: Tucker) -> list[slice]:
        _, word_rank, document_rank = model.core.shape
        sizes = np.diff(self._tensor.members.indptr).astype(np.int64)
        cells = np.cumsum((sizes + document_rank) * word_rank)
        starts = np.flatnonzero(np.diff(cells // _BLOCK_CELLS, prepend=-1)).tolist()
        return [slice(*span) for span in pairwise([*starts, len(sizes)])]


class BetaDivergence:
    """Any β > 0, as in scikit-learn's NMF. It visits every cell, one set's slice at a time."""

    def __init__(self, tensor: SetTensor, beta: float) -> None:
        self._tensor = tensor
        self._beta = beta
        # Outside [1, 2], only a damped step is sure to lower the loss (Févotte and Idier 2011).
        self.exponent = 1 / (2 - beta) if beta < 1 else 1 / max(1, beta - 1)

    def halves(self, model: Tucker, mode: int) -> tuple[np.ndarray, np.ndarray]:
        def partial_sums(start: int, stop: int) -> np.ndarray:
            up, down = both = np.zeros((2, *model.part(mode).shape))
            for index in range(start, stop):
                documents, data, estimate = self._slices(model, index)
                pull = data * estimate[documents] ** (self._beta - 2)
                _contract(model, mode, index, documents, pull, up)
                _contract(model, mode, index, slice(None), estimate ** (self._beta - 1), down)
            return both

        up, down = np.sum(in_chunks(partial_sums, self._tensor.shape[SETS], smallest=1), axis=0)
        return up, down

    def loss(self, model: Tucker, up: np.ndarray, down: np.ndarray) -> float:
        """The β-divergence of the model from the data."""
        beta, total = self._beta, 0.0
        for index in range(self._tensor.shape[SETS]):
            documents, data, estimate = self._slices(model, index)
            x, y = data[data > 0].astype(np.float64), estimate[documents][data > 0]
            if beta == 1:
                total += (x * np.log(x / y) - x).sum()
            else:
                total += (x**beta - beta * x * y ** (beta - 1)).sum() / (beta * (beta - 1))
            total += (estimate**beta).sum(dtype=np.float64) / beta
        return float(total)

    def _slices(self, model: Tucker, index: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """A set's documents, their data, and the estimate for every document: all by words."""
        core = model.set_cores(slice(index, index + 1))[0]
        estimate = model.factors[DOCUMENTS] @ (model.factors[WORDS] @ core).T
        estimate += TINY
        return self._tensor.documents_of(index), self._tensor.set_slice(index), estimate


def _contract(
    model: Tucker,
    mode: int,
    index: int,
    documents: np.ndarray | slice,
    cells: np.ndarray,
    total: np.ndarray,
) -> None:
    """Add one set's cells (documents by words), multiplied by every part of the model but one."""
    sets, words, factor = model.factors
    core = model.set_cores(slice(index, index + 1))[0]
    if mode == DOCUMENTS:
        total[documents] += cells @ (words @ core)
        return
    by_word = cells.T @ factor[documents]
    if mode == WORDS:
        total += by_word @ core.T
    elif mode == SETS:
        total[index] = unfold(model.core, SETS) @ (words.T @ by_word).ravel()
    else:
        total += np.multiply.outer(sets[index], words.T @ by_word)
