"""The sets × words × documents tensor, held as three matrices and never formed.

    X[c, w, d] = members[c, d] · set_weights[c, w] · terms[d, w]

Every product walks the *pairs* of a set and one of its documents, and that document's words.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from facetry.plugins.consensus.sets import DocumentSets
from facetry.text.parallel import in_chunks, kernel, thread_map

# Sets in one dense block of set weights, while they are being counted.
_SETS_AT_ONCE = 512


@dataclass(frozen=True)
class SetTensor:
    members: sparse.csr_array
    set_weights: np.ndarray
    terms: sparse.csr_array

    @classmethod
    def weighted(cls, sets: DocumentSets, counts: sparse.csr_array) -> "SetTensor":
        """As published:  tf · log(|D| / N(w)) · log(1 + |c| / N(w, c)) · exp(supp / max)."""
        present = counts.sign()
        idf = np.log(counts.shape[0] / np.maximum(present.sum(axis=0), 1))
        sizes = np.diff(sets.members.indptr)[:, None]
        support = np.exp(sets.supports / sets.supports.max())[:, None]
        weights = np.empty((len(sets), counts.shape[1]), np.float32)

        def weigh_block(block: slice) -> None:
            holders = (sets.members[block] @ present).toarray()
            rarity = np.log1p(sizes[block] / np.maximum(holders, 1)) * (holders > 0)
            weights[block] = rarity * support[block]

        thread_map(weigh_block, _spans(len(sets)))
        return cls(sets.members, weights, sparse.csr_array(counts.multiply(idf), dtype=np.float32))

    def with_unit_documents(self) -> "SetTensor":
        """Each document's slice scaled to length 1, so long or much-filed ones do not rule."""
        lengths = np.sqrt(self.document_squares)
        scale = sparse.diags_array(1 / np.where(lengths > 0, lengths, 1).astype(np.float32))
        return SetTensor(self.members, self.set_weights, sparse.csr_array(scale @ self.terms))

    @property
    def shape(self) -> tuple[int, int, int]:
        return (*self.set_weights.shape, self.terms.shape[0])

    @cached_property
    def document_squares(self) -> np.ndarray:
        """The sum of squares of each document's slice."""
        pairs = self._walk(slice(0, self.shape[0]))
        squares = np.empty(self.members.nnz)
        in_chunks(lambda start, stop: _square(*pairs, start, stop, squares), len(squares))
        return np.bincount(self.members.indices, squares, self.shape[2])

    def documents_of(self, index: int) -> np.ndarray:
        return self.members.indices[self.members.indptr[index] : self.members.indptr[index + 1]]

    def set_slice(self, index: int) -> np.ndarray:
        """One set's documents by words, dense."""
        return self.terms[self.documents_of(index)].toarray() * self.set_weights[index]

    def sum_over_words(self, block: slice, word_factor: np.ndarray) -> np.ndarray:
        """Σ_w X[c, w, d] · word_factor[w], for each pair (c, d) in a block of sets."""
        pairs, factor = self._walk(block), np.ascontiguousarray(word_factor, np.float32)
        sums = np.zeros((len(pairs[0]), factor.shape[1]), np.float32)
        in_chunks(lambda start, stop: _gather(*pairs, start, stop, factor, sums), len(sums))
        return sums

    def sum_over_pairs(self, block: slice, pair_rows: np.ndarray) -> np.ndarray:
        """Σ_(c, d) X[c, w, d] · pair_rows[(c, d)], for each word."""
        pairs = self._walk(block)

        def partial_sum(start: int, stop: int) -> np.ndarray:
            sums = np.zeros((self.shape[1], pair_rows.shape[1]), np.float32)
            _scatter(*pairs, start, stop, pair_rows, sums)
            return sums

        return np.sum(in_chunks(partial_sum, len(pair_rows)), axis=0)

    def _walk(self, block: slice) -> tuple[np.ndarray, ...]:
        """What the kernels read. Unsigned indices spare them the check for negative ones."""
        bounds = self.members.indptr[block.start : block.stop + 1]
        sets = np.repeat(np.arange(block.start, block.stop, dtype=np.uint32), np.diff(bounds))
        documents = self.members.indices[bounds[0] : bounds[-1]].astype(np.uint32)
        return sets, documents, self.set_weights, *self._rows

    @cached_property
    def _rows(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        terms = self.terms
        return terms.indptr.astype(np.uint32), terms.indices.astype(np.uint32), terms.data


def _spans(n_sets: int) -> Iterator[slice]:
    return (slice(first, first + _SETS_AT_ONCE) for first in range(0, n_sets, _SETS_AT_ONCE))


@kernel
def _square(
    sets: np.ndarray,
    documents: np.ndarray,
    set_weights: np.ndarray,
    indptr: np.ndarray,
    words: np.ndarray,
    values: np.ndarray,
    start: int,
    stop: int,
    squares: np.ndarray,
) -> None:
    for pair in range(start, stop):
        weights, document, total = set_weights[sets[pair]], documents[pair], 0.0
        for entry in range(indptr[document], indptr[document + 1]):
            total += (values[entry] * weights[words[entry]]) ** 2
        squares[pair] = total


@kernel
def _gather(
    sets: np.ndarray,
    documents: np.ndarray,
    set_weights: np.ndarray,
    indptr: np.ndarray,
    words: np.ndarray,
    values: np.ndarray,
    start: int,
    stop: int,
    factor: np.ndarray,
    sums: np.ndarray,
) -> None:
    for pair in range(start, stop):
        weights, document = set_weights[sets[pair]], documents[pair]
        for entry in range(indptr[document], indptr[document + 1]):
            word = words[entry]
            cell = values[entry] * weights[word]
            for component in range(factor.shape[1]):
                sums[pair, component] += cell * factor[word, component]


@kernel
def _scatter(
    sets: np.ndarray,
    documents: np.ndarray,
    set_weights: np.ndarray,
    indptr: np.ndarray,
    words: np.ndarray,
    values: np.ndarray,
    start: int,
    stop: int,
    pair_rows: np.ndarray,
    sums: np.ndarray,
) -> None:
    for pair in range(start, stop):
        weights, document = set_weights[sets[pair]], documents[pair]
        for entry in range(indptr[document], indptr[document + 1]):
            word = words[entry]
            cell = values[entry] * weights[word]
            for component in range(pair_rows.shape[1]):
                sums[word, component] += cell * pair_rows[pair, component]
