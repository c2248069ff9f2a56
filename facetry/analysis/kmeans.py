"""k-means on dense rows: several short starts on a sample, then the best one on everything."""

from dataclasses import dataclass

import numpy as np

from facetry.text.linalg import indicator, transposed_product
from facetry.text.parallel import kernel

# Enough rows for each cluster to tell a good start from a bad one.
_SAMPLE_FOR_A_CLUSTER = 150
_SMALLEST_SAMPLE = 3000
_MOST_ROUNDS = 40
# Centres that settled on a sample move little on the rest.
_FINAL_ROUNDS = 8
# Stop once fewer than this share of the rows change cluster.
_SETTLED = 0.002


@dataclass(frozen=True)
class KMeans:
    labels: np.ndarray
    centres: np.ndarray
    inertia: float


def kmeans(points: np.ndarray, n_clusters: int, seed: int = 0, n_starts: int = 3) -> KMeans:
    """A cluster is empty only if fewer points differ than there are clusters."""
    points = np.require(points, np.float32, ["C", "W"])
    random = np.random.default_rng(seed)
    size = max(_SMALLEST_SAMPLE, _SAMPLE_FOR_A_CLUSTER * n_clusters)
    sample = points if size >= len(points) else points[random.choice(len(points), size, False)]
    starts = (lloyd(sample, _spread_out(sample, n_clusters, random)) for _ in range(n_starts))
    best = min(starts, key=lambda found: found.inertia)
    return best if sample is points else lloyd(points, best.centres, _FINAL_ROUNDS)


def lloyd(points: np.ndarray, centres: np.ndarray, n_rounds: int = _MOST_ROUNDS) -> KMeans:
    """Improve those centres until they settle."""
    points = np.require(points, np.float32, ["C", "W"])
    centres = np.array(centres, np.float32)
    squares = np.einsum("ij,ij->i", points, points)
    labels, distances = np.full(len(points), -1, np.int32), np.empty(len(points), np.float32)
    for _ in range(n_rounds):
        sums, sizes = np.zeros_like(centres), np.zeros(len(centres), np.float32)
        lengths = np.einsum("ij,ij->i", centres, centres)
        moved = _assign(points, points @ centres.T, lengths, labels, distances, sums, sizes)
        distances += squares
        filled = sizes > 0
        centres[filled] = sums[filled] / sizes[filled, None]
        if not filled.all():
            farthest = np.argsort(-distances, kind="stable")
            centres[~filled] = points[np.resize(farthest, (~filled).sum())]
        if moved == 0 or (filled.all() and moved <= _SETTLED * len(points)):
            break
    return KMeans(labels, centres, float(distances.sum(dtype=np.float64)))


def centres_of(points: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The mean of each label's rows. Labels run from 0, and none is unused."""
    sizes = np.bincount(labels).astype(np.float32)
    return transposed_product(indicator(labels, len(sizes)), points) / sizes[:, None]


def _spread_out(points: np.ndarray, n_clusters: int, random: np.random.Generator) -> np.ndarray:
    """Greedy k-means++: of a few far candidates, take the one that helps most."""
    squares = np.einsum("ij,ij->i", points, points)
    nearest = np.full(len(points), np.inf, np.float32)
    candidates, chosen = random.integers(len(points), size=1), []
    for _ in range(n_clusters):
        distances = squares[candidates, None] - 2 * points[candidates] @ points.T + squares
        distances = np.clip(distances, 0, nearest)
        best = distances.sum(axis=1).argmin()
        chosen.append(candidates[best])
        nearest = distances[best]
        reach = np.cumsum(nearest, dtype=np.float64)
        draws = random.random(2 + int(np.log(n_clusters))) * reach[-1]
        candidates = np.minimum(np.searchsorted(reach, draws), len(points) - 1)
    return points[chosen]


@kernel
def _assign(
    points: np.ndarray,
    products: np.ndarray,
    lengths: np.ndarray,
    labels: np.ndarray,
    distances: np.ndarray,
    sums: np.ndarray,
    sizes: np.ndarray,
) -> int:
    moved = 0
    for row in range(len(points)):
        best, least = 0, np.float32(np.inf)
        for cluster in range(len(lengths)):
            distance = lengths[cluster] - np.float32(2) * products[row, cluster]
            if distance < least:
                best, least = cluster, distance
        moved += labels[row] != best
        labels[row], distances[row] = best, least
        sizes[best] += 1
        own, point = sums[best], points[row]
        for axis in range(len(point)):
            own[axis] += point[axis]
    return moved
