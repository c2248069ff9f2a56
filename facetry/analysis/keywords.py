"""The terms that set each cluster apart from the others."""

from itertools import pairwise

import numpy as np
from scipy import sparse

from facetry.analysis.organization import Term
from facetry.analysis.ranking import largest_cells
from facetry.text.linalg import with_data
from facetry.text.vocabulary import Vocabulary

# Below this share of the documents, a ratio of shares is mostly chance.
_RARE = 0.002


def distinctiveness(counts: sparse.csr_array, membership: sparse.csr_array) -> sparse.csr_array:
    """Clusters by terms: the gap between a term's shares inside and out, times their log ratio."""
    inside, outside, size, rest = _presence(counts, membership)
    # One document's word is no evidence: half a document is taken from it and given to the rest.
    rate_inside = np.maximum(inside.data - 0.5, 0.1 * inside.data) / size
    rate_outside = (outside + 0.5) / (rest + 1)
    if membership.shape[1] == 1:
        return with_data(inside, rate_inside)
    ratio = np.log((rate_inside + _RARE) / (rate_outside + _RARE))
    return with_data(inside, (rate_inside - rate_outside) * np.maximum(ratio, 0))


def chi_squared(counts: sparse.csr_array, membership: sparse.csr_array) -> sparse.csr_array:
    """Clusters by terms: Pearson's statistic, where the cluster has more than its share."""
    inside, outside, size, rest = _presence(counts, membership)
    present = inside.data + outside
    excess = np.maximum(inside.data * rest - outside * size, 0)
    spread = size * rest * present * (size + rest - present)
    return with_data(inside, (size + rest) * excess**2 / np.maximum(spread, 1e-9))


def best_terms(scores: sparse.csr_array, vocabulary: Vocabulary, n_terms: int) -> list[list[Term]]:
    """Each cluster's terms with the highest positive scores, best first."""
    best = largest_cells(with_data(scores, scores.data.astype(np.float32)), n_terms)
    written = vocabulary.spellings.take(best.indices).to_pylist()
    found = list(zip(written, best.data.astype(float).round(6).tolist(), strict=True))
    return [found[start:stop] for start, stop in pairwise(best.indptr.tolist())]


def _presence(
    counts: sparse.csr_array, membership: sparse.csr_array
) -> tuple[sparse.csr_array, np.ndarray, np.ndarray, np.ndarray]:
    """For each cell: the documents with the term inside and outside, then all of them."""
    present = with_data(counts, np.ones(counts.nnz, np.float32))
    inside = (sparse.csr_array(membership.T) @ present).astype(np.float64)
    inside.sort_indices()  # so that ties go to the commoner term, whatever the product's order
    totals = np.bincount(inside.indices, inside.data, counts.shape[1])
    sizes = membership.sum(axis=0, dtype=np.float64)
    size = np.repeat(sizes, np.diff(inside.indptr))
    return inside, totals[inside.indices] - inside.data, size, sizes.sum() - size
