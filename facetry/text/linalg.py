"""Sparse algebra on all cores, in single precision."""

import numpy as np
from scipy import sparse

from facetry.text.parallel import in_chunks, kernel

# Extra directions that make the leading ones converge in a few rounds.
_OVERSAMPLING = 10
_LOGARITHMS = np.concatenate([[0], 1 + np.log(np.arange(1, 256))]).astype(np.float32)


def product(matrix: sparse.csr_array, dense: np.ndarray) -> np.ndarray:
    """`matrix @ dense`, for a dense vector or matrix."""
    right = _as_columns(dense)
    out = np.zeros((matrix.shape[0], right.shape[1]), np.float32)
    parts = _parts(matrix)
    in_chunks(lambda start, stop: _multiply(*parts, right, out, start, stop), matrix.shape[0])
    return out[:, 0] if dense.ndim == 1 else out


def transposed_product(matrix: sparse.csr_array, dense: np.ndarray) -> np.ndarray:
    """`matrix.T @ dense`, without forming the transpose."""
    right, parts = _as_columns(dense), _parts(matrix)

    def partial(start: int, stop: int) -> np.ndarray:
        out = np.zeros((matrix.shape[1], right.shape[1]), np.float32)
        _multiply_transposed(*parts, right, out, start, stop)
        return out

    total, *others = in_chunks(partial, matrix.shape[0])
    for other in others:
        total += other
    return total[:, 0] if dense.ndim == 1 else total


def cluster_sums(matrix: sparse.csr_array, membership: sparse.csr_array) -> np.ndarray:
    """`membership.T @ matrix` as a dense array of clusters by terms, in one pass."""
    parts, shares = _parts(matrix), _parts(membership)

    def partial(start: int, stop: int) -> np.ndarray:
        out = np.zeros((membership.shape[1], matrix.shape[1]), np.float32)
        _add_rows(*parts, *shares, out, start, stop)
        return out

    total, *others = in_chunks(partial, matrix.shape[0])
    for other in others:
        total += other
    return total


def indicator(labels: np.ndarray, n_clusters: int) -> sparse.csr_array:
    """Documents by clusters. A negative label gives an empty row."""
    placed = labels >= 0
    indptr = np.concatenate([[0], np.cumsum(placed)]).astype(np.int32)
    ones = np.ones(indptr[-1], np.float32)
    return sparse.csr_array(
        (ones, labels[placed].astype(np.int32), indptr), (len(labels), n_clusters)
    )


def with_data(matrix: sparse.csr_array, data: np.ndarray) -> sparse.csr_array:
    """The same cells with other values. The two share their indices."""
    return sparse.csr_array((data, matrix.indices, matrix.indptr), matrix.shape)


def weigh(counts: sparse.csr_array, weights: np.ndarray, unit: bool = True) -> sparse.csr_array:
    """`(1 + log count) * weight`, in rows of unit length unless `unit` is false."""
    data = np.empty(counts.nnz, np.float32)
    parts, weights = _parts(counts), np.array(weights, np.float32)
    in_chunks(lambda start, stop: _weigh(*parts, weights, unit, data, start, stop), counts.shape[0])
    return with_data(counts, data)


def unit_rows(dense: np.ndarray) -> np.ndarray:
    norms = np.sqrt(np.einsum("ij,ij->i", dense, dense))
    return dense / np.where(norms > 0, norms, 1)[:, None]


def orthonormal(dense: np.ndarray) -> np.ndarray:
    """A basis of the columns' span, from their Gram matrix: far faster than QR when tall."""
    values, vectors = np.linalg.eigh((dense.T @ dense).astype(np.float64))
    kept = values > values.max(initial=0) * 1e-6  # smaller ones are rounding error
    return dense @ (vectors[:, kept] / np.sqrt(values[kept]))[:, ::-1].astype(dense.dtype)


def truncated_svd(
    matrix: sparse.csr_array, rank: int, seed: int = 0, n_rounds: int = 4
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """`left, values, right` by subspace iteration. A matrix of lower rank gives fewer."""
    width = min(rank + _OVERSAMPLING, *matrix.shape)
    left = np.random.default_rng(seed).standard_normal((matrix.shape[0], width), np.float32)
    for _ in range(n_rounds):
        left = orthonormal(product(matrix, orthonormal(transposed_product(matrix, left))))
    right = transposed_product(matrix, left)
    squares, turn = np.linalg.eigh((right.T @ right).astype(np.float64))
    turn = turn[:, ::-1][:, :rank].astype(np.float32)
    values = np.sqrt(np.maximum(squares[::-1][:rank], 1e-30)).astype(np.float32)
    return left @ turn, values, (right @ turn / values).T


def _as_columns(dense: np.ndarray) -> np.ndarray:
    return np.require(dense[:, None] if dense.ndim == 1 else dense, np.float32, ["C", "W"])


def _parts(matrix: sparse.csr_array) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """In the one set of types that the kernels are compiled for."""
    if matrix.format != "csr":
        raise TypeError(f"Expected a CSR matrix, not {matrix.format}.")
    return (
        np.require(matrix.indptr, np.int64, "W"),
        np.require(matrix.indices, np.int32, "W").view(np.uint32),
        np.require(matrix.data, np.float32, "W"),
    )


@kernel
def _multiply(
    indptr: np.ndarray,
    indices: np.ndarray,
    data: np.ndarray,
    right: np.ndarray,
    out: np.ndarray,
    start: int,
    stop: int,
) -> None:
    for row in range(start, stop):
        columns, values = (
            indices[indptr[row] : indptr[row + 1]],
            data[indptr[row] : indptr[row + 1]],
        )
        if right.shape[1] < 4:
            for axis in range(right.shape[1]):
                total = np.float32(0)
                for at in range(len(columns)):
                    total += values[at] * right[columns[at], axis]
                out[row, axis] = total
            continue
        # Four cells at a time: the output row is read and written a quarter as often.
        sums, whole = out[row], len(columns) // 4 * 4
        for at in range(0, whole, 4):
            a, b, c, d = columns[at], columns[at + 1], columns[at + 2], columns[at + 3]
            u, v, w, x = values[at], values[at + 1], values[at + 2], values[at + 3]
            for axis in range(len(sums)):
                sums[axis] += (
                    u * right[a, axis]
                    + v * right[b, axis]
                    + w * right[c, axis]
                    + x * right[d, axis]
                )
        for at in range(whole, len(columns)):
            a, u = columns[at], values[at]
            for axis in range(len(sums)):
                sums[axis] += u * right[a, axis]


@kernel
def _multiply_transposed(
    indptr: np.ndarray,
    indices: np.ndarray,
    data: np.ndarray,
    right: np.ndarray,
    out: np.ndarray,
    start: int,
    stop: int,
) -> None:
    for row in range(start, stop):
        columns, values = (
            indices[indptr[row] : indptr[row + 1]],
            data[indptr[row] : indptr[row + 1]],
        )
        own = right[row]
        if len(own) < 4:
            for axis in range(len(own)):
                share = own[axis]
                for at in range(len(columns)):
                    out[columns[at], axis] += values[at] * share
            continue
        for at in range(len(columns)):
            column, value = columns[at], values[at]
            for axis in range(len(own)):
                out[column, axis] += value * own[axis]


@kernel
def _add_rows(
    indptr: np.ndarray,
    indices: np.ndarray,
    data: np.ndarray,
    member_indptr: np.ndarray,
    clusters: np.ndarray,
    shares: np.ndarray,
    out: np.ndarray,
    start: int,
    stop: int,
) -> None:
    for row in range(start, stop):
        columns, values = (
            indices[indptr[row] : indptr[row + 1]],
            data[indptr[row] : indptr[row + 1]],
        )
        for member in range(member_indptr[row], member_indptr[row + 1]):
            sums, share = out[clusters[member]], shares[member]
            for at in range(len(columns)):
                sums[columns[at]] += share * values[at]


@kernel
def _weigh(
    indptr: np.ndarray,
    indices: np.ndarray,
    counts: np.ndarray,
    weights: np.ndarray,
    unit: bool,
    data: np.ndarray,
    start: int,
    stop: int,
) -> None:
    for row in range(start, stop):
        span = slice(indptr[row], indptr[row + 1])
        columns, own, out = indices[span], counts[span], data[span]
        squares = np.float32(0)
        for at in range(len(columns)):
            count = own[at]
            damped = _LOGARITHMS[np.uint8(count)] if count < 256 else np.float32(1) + np.log(count)
            out[at] = damped * weights[columns[at]]
            squares += out[at] * out[at]
        if unit and squares > 0:
            scale = np.float32(1) / np.sqrt(squares)
            for at in range(len(out)):
                out[at] *= scale
