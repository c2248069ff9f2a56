"""Find documents to found a cluster in the place of a removed one."""

import numpy as np

from facetry.analysis.kmeans import kmeans
from facetry.text.linalg import indicator

# Groups this much finer than the clusters are tight, yet large enough to found one.
_GROUPS_FOR_A_CLUSTER = 2


def founders(
    points: np.ndarray, earlier: np.ndarray, free: np.ndarray, n_wanted: int, seed: int
) -> list[np.ndarray]:
    """Up to `n_wanted` tight groups among the `free` rows, far from the `earlier` clusters.

    Those include the removed clusters, so that none comes straight back.
    """
    members = indicator(earlier, earlier.max() + 1)
    centres = (members.T @ points) / np.maximum(members.sum(axis=0), 1)[:, None]
    rows = np.flatnonzero(free)
    n_known = len(np.unique(earlier[rows]))
    n_groups = min(len(rows), _GROUPS_FOR_A_CLUSTER * (n_known + n_wanted))
    if n_groups < 2:
        return []
    found = kmeans(points[rows], n_groups, seed)
    sizes = np.bincount(found.labels, minlength=n_groups)

    groups = []
    for _ in range(min(n_wanted, int(np.count_nonzero(sizes)))):
        distances = (centres**2).sum(axis=1) - 2 * found.centres @ centres.T
        distances = distances.min(axis=1, initial=0) + (found.centres**2).sum(axis=1)
        best = np.argmax(np.where(sizes > 0, sizes * distances, -np.inf))
        groups.append(rows[found.labels == best])
        centres, sizes[best] = np.vstack([centres, found.centres[best]]), 0
    return groups
