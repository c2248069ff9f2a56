"""A two-dimensional map of an organization, for people to look at.

A sample of documents is linked to its nearest neighbours, by text and by cluster, and the graph is
laid out with UMAP's forces (McInnes, Healy and Melville 2018). Nearness on the map means likeness;
distances across it mean little.
"""

from typing import Any

import numpy as np
from scipy import sparse

from facetry.analysis.neighbours import vector_neighbours
from facetry.analysis.organization import NO_CLUSTER, Organization, Reason
from facetry.analysis.spectral import spectral_space
from facetry.text.corpus import Corpus
from facetry.text.linalg import indicator, unit_rows
from facetry.text.parallel import kernel

MAX_POINTS = 3000
# However small a cluster's share, the sample takes about so many of its documents.
_ASSURED_FOR_A_CLUSTER = 8
_N_NEIGHBOURS = 10
# Against a text's unit vector. A document whose words belong elsewhere still drifts that way.
_CLUSTER_WEIGHT = 0.35
_N_EPOCHS = 150
_N_REPULSIONS = 4
# Random draws are made once and cycled through; a prime keeps the cycle out of step with epochs.
_N_STRANGERS = 100_003
_MARGIN = 0.02


def project(organization: Organization, corpus: Corpus) -> dict[str, Any]:
    """Points within the unit square, and a place for each cluster's name."""
    rows, labels = _documents(organization, corpus)
    chosen = _sample(labels)
    sample, labels = corpus.select(rows[chosen]), labels[chosen]
    places = _lay_out(sample, labels) if len(sample) > 1 else np.full((len(sample), 2), 0.5)
    ids = [cluster.id for cluster in organization.clusters] + [None]
    return {
        "points": [
            {"position": position, **_coordinates(place), "cluster": ids[label]}
            for position, place, label in zip(
                sample.positions.tolist(), places, labels, strict=True
            )
        ],
        "clusters": [
            {"id": ids[label], **_coordinates(_heart(places[labels == label]))}
            for label in np.unique(labels[labels != NO_CLUSTER])
        ],
        "sampled": len(chosen) < len(rows),
        "n_documents": len(rows),
    }


def _documents(organization: Organization, corpus: Corpus) -> tuple[np.ndarray, np.ndarray]:
    """The rows that belong on the map, in order, each with its first cluster."""
    assignments = organization.assignments
    rows = corpus.rows_of(assignments.positions)
    shown = (rows >= 0) & ~np.isin(assignments.reasons, [Reason.EMPTY, Reason.OUT_OF_SCOPE])
    rows, first = np.unique(rows[shown], return_index=True)
    return rows, assignments.labels[shown][first]


def _sample(labels: np.ndarray) -> np.ndarray:
    if len(labels) <= MAX_POINTS:
        return np.arange(len(labels))
    sizes = np.bincount(labels + 1)[labels + 1]
    chances = np.maximum(MAX_POINTS / len(labels), _ASSURED_FOR_A_CLUSTER / sizes)
    turns = np.random.default_rng(0).random(len(labels)) / chances
    return np.sort(np.argpartition(turns, MAX_POINTS)[:MAX_POINTS])


def _lay_out(sample: Corpus, labels: np.ndarray) -> np.ndarray:
    random = np.random.default_rng(0)
    members = indicator(labels, labels.max() + 1)
    # Copies get one vector; the noise stops them all from choosing the same few neighbours.
    texts = spectral_space(sample)
    texts = texts + 0.01 * random.standard_normal(texts.shape, np.float32)
    points = unit_rows(np.hstack([texts, _CLUSTER_WEIGHT * members.toarray()]))
    n_neighbours = min(_N_NEIGHBOURS, len(points) - 1)
    near = vector_neighbours(points, n_neighbours).nonzero()
    sources, targets = np.hstack([near, _links_within(labels, random)]).astype(np.int32)
    places = _first_places(points, members, random)
    strangers = random.integers(len(points), size=_N_STRANGERS, dtype=np.int32)
    _relax(places, sources, targets, strangers)
    return _in_unit_square(places)


def _links_within(labels: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """A random link for each document keeps a cluster in one piece, whatever subjects it spans."""
    placed = np.flatnonzero(labels != NO_CLUSTER)
    ordered = placed[np.argsort(labels[placed], kind="stable")]
    return np.stack([ordered, placed[np.lexsort((random.random(len(placed)), labels[placed]))]])


def _first_places(
    points: np.ndarray, members: sparse.csr_array, random: np.random.Generator
) -> np.ndarray:
    """Clusters start whole, at their centres' two principal components."""
    centres = (members.T @ points) / np.maximum(members.sum(axis=0), 1)[:, None]
    homes = 0.1 * points + 0.9 * np.where(members.sum(axis=1)[:, None], members @ centres, points)
    homes -= homes.mean(axis=0)
    places = homes @ np.linalg.eigh(homes.T @ homes)[1][:, -2:][:, ::-1]
    places *= 4 / (places.std() + 1e-9)
    return (places + random.normal(0, 0.1, places.shape)).astype(np.float32)


def _in_unit_square(places: np.ndarray) -> np.ndarray:
    """One scale for both axes, so that shapes are kept."""
    low, high = places.min(axis=0), places.max(axis=0)
    return 0.5 + (places - (low + high) / 2) * (1 - 2 * _MARGIN) / max((high - low).max(), 1e-9)


def _heart(places: np.ndarray) -> np.ndarray:
    """The point nearest the median, which lies among the cluster's documents whatever its shape."""
    return places[np.linalg.norm(places - np.median(places, axis=0), axis=1).argmin()]


def _coordinates(place: np.ndarray) -> dict[str, float]:
    return {"x": round(float(place[0]), 4), "y": round(float(place[1]), 4)}


@kernel
def _relax(
    places: np.ndarray, sources: np.ndarray, targets: np.ndarray, strangers: np.ndarray
) -> None:
    """Links pull and random strangers push, ever more gently."""
    turn = 0
    for epoch in range(_N_EPOCHS):
        rate = 1 - epoch / _N_EPOCHS
        for link in range(len(sources)):
            own, other = sources[link], targets[link]
            x, y = places[own, 0], places[own, 1]
            dx, dy = x - places[other, 0], y - places[other, 1]
            square = dx * dx + dy * dy
            # The pull fades at close range, so that dots stay far enough apart to point at.
            pull = rate * 0.5 * square / (1 + square) ** 2
            x, y = x - pull * dx, y - pull * dy
            places[other, 0] += pull * dx
            places[other, 1] += pull * dy
            for _ in range(_N_REPULSIONS):
                turn = turn + 1 if turn + 1 < len(strangers) else 0
                dx, dy = x - places[strangers[turn], 0], y - places[strangers[turn], 1]
                square = dx * dx + dy * dy
                push = rate * 0.5 / ((0.02 + square) * (1 + square))
                x, y = x + push * dx, y + push * dy
            places[own, 0], places[own, 1] = x, y
