"""Closed frequent document sets: the documents that several input clusters have in common.

A set's support is the number of clusters that hold all of it. It is closed when no document could
join without lowering that support, which makes it an intersection of clusters.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

# The full search gives up after so many intersections for each set that it may keep.
_VISITS_FOR_A_SET = 12


@dataclass(frozen=True)
class DocumentSets:
    members: sparse.csr_array
    """Sets by documents."""
    supports: np.ndarray
    complete: bool
    """False if there were too many, and these were chosen to cover the documents."""

    def __len__(self) -> int:
        return len(self.supports)

    @property
    def covered(self) -> np.ndarray:
        """Whether each document is in any set."""
        return np.bincount(self.members.indices, minlength=self.members.shape[1]) > 0


def mine_sets(
    labels: sparse.csr_array, min_support: int, min_size: int, max_sets: int, max_members: int
) -> DocumentSets:
    """All the sets, if they fit the two bounds. `labels` is documents by every input's clusters."""
    clusters = sparse.csr_array(labels.T > 0)
    clusters = clusters[np.diff(clusters.indptr) >= min_size]
    bits = _pack(clusters)
    bounds = (min_support, min_size, max_sets, max_members)
    found = _all_sets(bits, labels.shape[0], *bounds)
    complete = found is not None
    if found is None:
        found = _covering_sets(clusters, bits, *bounds)
    members = [_documents(members) for members, _ in found]
    indptr = np.cumsum([0, *map(len, members)], dtype=np.int32)
    indices = np.concatenate([np.empty(0, np.int32), *members])
    matrix = (np.ones(len(indices), np.float32), indices, indptr)
    supports = np.array([support for _, support in found], int)
    return DocumentSets(sparse.csr_array(matrix, (len(found), labels.shape[0])), supports, complete)


def _all_sets(
    bits: np.ndarray,
    n_documents: int,
    min_support: int,
    min_size: int,
    max_sets: int,
    max_members: int,
) -> list[tuple[np.ndarray, int]] | None:
    found, n_members = [], 0
    for visits, (members, size, support) in enumerate(_intersections(bits, n_documents, min_size)):
        if support >= min_support:
            found.append((members, support))
            n_members += size
        if len(found) > max_sets or n_members > max_members:
            return None
        if visits > _VISITS_FOR_A_SET * max_sets:
            return None
    return found


def _intersections(
    bits: np.ndarray, n_documents: int, min_size: int
) -> Iterator[tuple[np.ndarray, int, int]]:
    """Depth first, as (members, size, support). A repeated set is given a support of 0."""
    everything = _pack(sparse.csr_array(np.ones((1, n_documents), bool)))[0]
    stack = [(everything, n_documents, 0, np.arange(len(bits)), -1)]
    while stack:
        members, size, support, candidates, added = stack.pop()
        members = members & bits[added] if added >= 0 else members
        shared = _sizes(bits[candidates] & members)
        holders = candidates[shared == size]
        # An earlier cluster that holds it all leads to the same set by another path.
        if len(holders) and holders[0] < added:
            yield members, size, 0
            continue
        support += len(holders)
        yield members, size, support
        splits = (shared >= min_size) & (shared < size)
        candidates, shared = candidates[splits], shared[splits]
        for later in np.flatnonzero(candidates > added):
            stack.append((members, shared[later], support, candidates, candidates[later]))


def _covering_sets(
    clusters: sparse.csr_array,
    bits: np.ndarray,
    min_support: int,
    min_size: int,
    max_sets: int,
    max_members: int,
) -> list[tuple[np.ndarray, int]]:
    """Grow sets around one document after another, always one of the least covered."""
    by_document = clusters.T.tocsr()
    cover = np.where(np.diff(by_document.indptr) >= min_support, 0, np.inf)
    found: dict[bytes, tuple[np.ndarray, int]] = {}
    n_members = 0
    for _ in range(min(np.isfinite(cover).sum(), 2 * max_sets)):
        document = cover.argmin()
        cover[document] = np.inf
        own = by_document.indices[by_document.indptr[document] : by_document.indptr[document + 1]]
        for members, support in _nested_sets(clusters[own], bits[own], min_support, min_size):
            if members.tobytes() in found:
                continue
            documents = _documents(members)
            n_members += len(documents)
            if len(found) == max_sets or (found and n_members > max_members):
                return list(found.values())
            found[members.tobytes()] = (members.copy(), support)
            cover[documents] += 1
    return list(found.values())


def _nested_sets(
    clusters: sparse.csr_array, bits: np.ndarray, min_support: int, min_size: int
) -> Iterator[tuple[np.ndarray, int]]:
    """The widest and the narrowest set from one document's clusters, most typical cluster first."""
    companions = np.bincount(clusters.indices, minlength=clusters.shape[1])
    typicality = clusters @ companions / np.sqrt(np.diff(clusters.indptr))
    chain = np.bitwise_and.accumulate(bits[np.argsort(-typicality, kind="stable")])
    chain = chain[min_support - 1 : np.count_nonzero(_sizes(chain) >= min_size)]
    for members in [*chain[:1], *chain[-1:]]:
        yield members, int((bits & members == members).all(axis=1).sum())


def _pack(rows: sparse.csr_array) -> np.ndarray:
    """One bit for each cell, 64 to a word."""
    bits = np.zeros((rows.shape[0], -(-rows.shape[1] // 64) * 8), np.uint8)
    row, column = rows.nonzero()
    np.bitwise_or.at(bits, (row, column // 8), (128 >> column % 8).astype(np.uint8))
    return bits.view(np.uint64)


def _documents(members: np.ndarray) -> np.ndarray:
    return np.flatnonzero(np.unpackbits(members.view(np.uint8))).astype(np.int32)


def _sizes(bits: np.ndarray) -> np.ndarray:
    return np.bitwise_count(bits).sum(axis=-1, dtype=np.int64)
