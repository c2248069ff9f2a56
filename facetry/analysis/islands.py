"""Groups of documents that share no word with each other, such as two languages."""

import numpy as np
from scipy import sparse

_FEWEST_DOCUMENTS = 5
_LEAST_SHARE = 0.02
# Short texts always leave a few scraps. Only a corpus that islands cover is truly divided.
_LEAST_COVER = 0.95


def islands(counts: sparse.csr_array) -> np.ndarray | None:
    """Each document's island, or None for one connected corpus. Scraps go with the largest."""
    n_documents, n_terms = counts.shape
    smallest = max(_FEWEST_DOCUMENTS, _LEAST_SHARE * n_documents)
    # Most corpora are settled by two steps out from the commonest term.
    commonest = (np.arange(n_terms) == 0).astype(np.float32)
    reached = counts @ (counts.T @ (counts @ commonest)) > 0
    if np.count_nonzero(~reached & (np.diff(counts.indptr) > 0)) < smallest:
        return None

    from scipy.sparse.csgraph import connected_components

    links = sparse.block_array([[None, counts], [sparse.csr_array((n_terms, n_documents)), None]])
    parts = connected_components(links, directed=False)[1][:n_documents]
    sizes = np.bincount(parts)
    large = sizes >= smallest
    if large.sum() < 2 or sizes[large].sum() < _LEAST_COVER * n_documents:
        return None
    return np.unique(np.where(large[parts], parts, sizes.argmax()), return_inverse=True)[1]
