"""The paper's measures of a consensus, F and Q, and the two that its default also weighs."""

import numpy as np
from scipy import sparse

from facetry.analysis.agreement import f_measure, nmi
from facetry.plugins.consensus.votes import Votes
from facetry.text.linalg import cluster_sums, indicator, unit_rows


def quality(votes: Votes, tfidf: sparse.csr_array, labels: np.ndarray) -> dict[str, float]:
    """F and NMI are weighted means over the inputs.

    Cohesion is the mean cosine of a document with its cluster's centroid. Q is that, less the mean
    cosine between two centroids.
    """
    n_clusters = int(labels.max()) + 1
    tables = votes.tables(labels, n_clusters)
    sums = cluster_sums(tfidf, indicator(labels, n_clusters))[np.bincount(labels) > 0]
    cohesion = float(np.linalg.norm(sums, axis=1).sum()) / len(labels)
    centroids = unit_rows(sums)
    cosines = float((centroids.sum(axis=0) ** 2).sum() - (centroids**2).sum())
    return {
        "F": float(np.average([f_measure(table) for table in tables], weights=votes.weights)),
        "Q": cohesion - cosines / max(1, len(sums) * (len(sums) - 1)),
        "nmi": float(np.average([nmi(table) for table in tables], weights=votes.weights)),
        "cohesion": cohesion,
    }
