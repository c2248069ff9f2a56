"""Graphs that link each document to the few most like it. None is documents by documents."""

import numpy as np
from scipy import sparse

from facetry.analysis.ranking import insert, largest_cells, positive_cells
from facetry.text.linalg import with_data
from facetry.text.parallel import in_chunks, kernel

# Near neighbours share their weightiest terms, so the search follows only those, and through
# each only to the documents where it weighs most.
_TERMS_FOLLOWED = 40
_DOCUMENTS_FOLLOWED = 64
_ROWS_AT_ONCE = 512


def word_neighbours(weighted: sparse.csr_array, n_neighbours: int) -> sparse.csr_array:
    """Each row's largest products with other rows, approximately."""
    n_rows = weighted.shape[0]
    terms = largest_cells(weighted, _TERMS_FOLLOWED)
    holders = largest_cells(sparse.csr_array(terms.T), _DOCUMENTS_FOLLOWED)
    parts = [
        part for m in (terms, holders) for part in (m.indptr, m.indices.view(np.uint32), m.data)
    ]
    columns = np.zeros((n_rows, n_neighbours), np.int32)
    values = np.zeros((n_rows, n_neighbours), np.float32)
    in_chunks(lambda start, stop: _follow(*parts, columns, values, start, stop), n_rows)
    return positive_cells(columns, values, n_rows)


def vector_neighbours(vectors: np.ndarray, n_neighbours: int) -> sparse.csr_array:
    """Each row's largest products with other rows."""
    n_rows = len(vectors)
    columns = np.zeros((n_rows, n_neighbours), np.int32)
    values = np.zeros((n_rows, n_neighbours), np.float32)
    for start in range(0, n_rows, _ROWS_AT_ONCE):
        _scan(vectors[start : start + _ROWS_AT_ONCE] @ vectors.T, start, columns, values)
    return positive_cells(columns, values, n_rows)


def scale_rows(matrix: sparse.csr_array, factors: np.ndarray) -> sparse.csr_array:
    data = matrix.data * np.repeat(factors.astype(np.float32), np.diff(matrix.indptr))
    return with_data(matrix, data)


@kernel
def _follow(
    term_starts: np.ndarray,
    terms: np.ndarray,
    term_weights: np.ndarray,
    holder_starts: np.ndarray,
    holders: np.ndarray,
    holder_weights: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    start: int,
    stop: int,
) -> None:
    totals = np.zeros(len(values), np.float32)
    met = np.zeros(len(values) + 1, np.uint32)
    for row in range(start, stop):
        n_met = 0
        for at in range(term_starts[row], term_starts[row + 1]):
            span = slice(holder_starts[terms[at]], holder_starts[terms[at] + 1])
            others, weights, weight = holders[span], holder_weights[span], term_weights[at]
            for place in range(len(others)):
                other = others[place]
                met[np.uint32(n_met)] = other
                n_met += totals[other] == 0
                totals[other] += weight * weights[place]
        totals[row] = 0
        own_columns, own_values = columns[row], values[row]
        least = np.float32(0)
        for other in met[:n_met]:
            if totals[other] > least:
                insert(own_columns, own_values, np.int32(other), totals[other])
                least = own_values[-1]
            totals[other] = 0


@kernel
def _scan(products: np.ndarray, first: int, columns: np.ndarray, values: np.ndarray) -> None:
    for row in range(len(products)):
        own, own_columns, own_values = products[row], columns[first + row], values[first + row]
        own[first + row] = 0
        least = np.float32(0)
        for other in range(len(own)):
            if own[other] > least:
                insert(own_columns, own_values, np.int32(other), own[other])
                least = own_values[-1]
