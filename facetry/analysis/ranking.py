"""The few largest cells of each row of a sparse matrix."""

import numpy as np
from scipy import sparse

from facetry.text.parallel import kernel


def largest_cells(matrix: sparse.csr_array, n_cells: int) -> sparse.csr_array:
    """Up to so many positive cells of each row, largest first."""
    columns = np.zeros((matrix.shape[0], n_cells), np.int32)
    values = np.zeros((matrix.shape[0], n_cells), np.float32)
    indptr, indices = matrix.indptr.astype(np.int64), np.require(matrix.indices, np.int32)
    _keep_largest(indptr, indices, np.require(matrix.data, np.float32), columns, values)
    return positive_cells(columns, values, matrix.shape[1])


def positive_cells(columns: np.ndarray, values: np.ndarray, n_columns: int) -> sparse.csr_array:
    """A sparse matrix from two tables with a row for each of its rows."""
    kept = values > 0
    indptr = np.concatenate([[0], np.cumsum(kept.sum(axis=1))]).astype(np.int32)
    return sparse.csr_array((values[kept], columns[kept], indptr), (len(values), n_columns))


@kernel
def insert(columns: np.ndarray, values: np.ndarray, column: int, value: float) -> None:
    """Put a cell into a list that falls by value, in place of its last."""
    place = len(values) - 1
    while place > 0 and values[place - 1] < value:
        columns[place], values[place] = columns[place - 1], values[place - 1]
        place -= 1
    columns[place], values[place] = column, value


@kernel
def _keep_largest(
    indptr: np.ndarray,
    indices: np.ndarray,
    data: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
) -> None:
    for row in range(len(values)):
        own_columns, own_values = columns[row], values[row]
        for at in range(indptr[row + 1] - 1, indptr[row] - 1, -1):  # rare terms weigh most
            if data[at] > own_values[-1]:
                insert(own_columns, own_values, indices[at], data[at])
