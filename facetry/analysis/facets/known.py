"""The organizations that a search must be unlike, as it sees them."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from facetry.analysis.facets.algebra import MOST_CLUSTERS, largest_clusters
from facetry.analysis.scorer import fit_scorer
from facetry.text.corpus import Corpus

# Bounds the memory for the clusters of all of them together.
_MOST_KNOWN_CLUSTERS = 300


def known_clusters(
    corpus: Corpus, memberships: Sequence[sparse.csr_array], rows: np.ndarray
) -> list[np.ndarray]:
    """For each organization, those rows of the corpus by its largest clusters."""
    most = min(MOST_CLUSTERS, 1 + _MOST_KNOWN_CLUSTERS // max(1, len(memberships)))
    known = []
    for membership in memberships:
        largest = membership[:, largest_clusters(membership, most)]
        members = largest[rows].toarray().astype(np.float32)
        # Left blank, the unlabelled documents would show the same dimension all over again.
        unlabelled = np.diff(membership.indptr)[rows] == 0
        if unlabelled.any() and members.shape[1] > 1:
            scorer = fit_scorer(corpus, sparse.csr_array(largest))
            members[unlabelled] = scorer.probabilities(corpus.select(rows[unlabelled]))
        if members.any():
            known.append(members)
    return known
