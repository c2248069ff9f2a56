"""How far two organizations agree, measured from their cross-table.

Cells may be fractions, because several labels share a document's weight. On whole numbers, NMI and
ARI equal scikit-learn's.
"""

import numpy as np
from scipy import sparse


def cross_table(rows: sparse.csr_array, columns: sparse.csr_array) -> np.ndarray:
    """The documents in each pair of clusters, from two memberships of the same documents."""
    return (rows.T.astype(np.float64) @ columns.astype(np.float64)).toarray()


def entropy(counts: np.ndarray) -> float:
    shares = counts[counts > 0] / counts.sum()
    return float(-(shares * np.log(shares)).sum())


def mutual_information(table: np.ndarray) -> float:
    return max(0.0, entropy(table.sum(axis=1)) + entropy(table.sum(axis=0)) - entropy(table))


def nmi(table: np.ndarray) -> float:
    """Mutual information over the mean of the two entropies."""
    mean_entropy = (entropy(table.sum(axis=1)) + entropy(table.sum(axis=0))) / 2
    if np.count_nonzero(table) <= 1:
        return float(table.any())
    return min(1.0, mutual_information(table) / mean_entropy)


def ari(table: np.ndarray) -> float:
    """The adjusted Rand index: agreement on pairs of documents, less what chance gives."""
    in_rows, in_columns = _pairs(table.sum(axis=1)), _pairs(table.sum(axis=0))
    expected = in_rows * in_columns / (_pairs(table.sum()) or 1.0)
    best = (in_rows + in_columns) / 2
    if best - expected < 1e-9:
        return 1.0
    return (_pairs(table) - expected) / (best - expected)


def f_measure(table: np.ndarray) -> float:
    """Each row's best F-measure with any column, weighted by the row's size."""
    sizes = table.sum(axis=1)
    if not sizes.any():
        return 0.0
    both = sizes[:, None] + table.sum(axis=0)
    best = (2 * table / np.where(both > 0, both, 1)).max(axis=1)
    return float(best @ sizes / sizes.sum())


def best_match(table: np.ndarray) -> dict[int, int]:
    """The one-to-one pairing of rows with columns that keeps the most documents together."""
    from scipy.optimize import linear_sum_assignment  # Slow to import, and the API starts without.

    rows, columns = linear_sum_assignment(table, maximize=True)
    return {int(r): int(c) for r, c in zip(rows, columns, strict=True) if table[r, c] > 0}


def _pairs(counts: np.ndarray) -> float:
    return float(np.maximum(counts * (counts - 1) / 2, 0).sum())
