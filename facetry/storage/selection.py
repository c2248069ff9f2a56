"""Choosing documents by their clusters."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from facetry.analysis.organization import Organization
from facetry.errors import InvalidInput


def cluster_numbers(organization: Organization, clusters: Sequence[str], place: str) -> list[int]:
    numbers = {cluster.id: number for number, cluster in enumerate(organization.clusters)}
    for cluster in clusters:
        if cluster not in numbers:
            detail = f"{place}: the organization has no cluster with the id {cluster!r}."
            raise InvalidInput("unknown_cluster", detail)
    return [numbers[cluster] for cluster in clusters]


def positions_in(organization: Organization, clusters: Sequence[str], place: str) -> np.ndarray:
    """The documents in any of those clusters, ascending."""
    rows = organization.assignments
    chosen = np.isin(rows.labels, cluster_numbers(organization, clusters, place))
    return once_each(rows.positions[chosen])


def once_each(ascending: np.ndarray) -> np.ndarray:
    return ascending[np.diff(ascending, prepend=-1) > 0]


def without_documents(organization: Organization, positions: np.ndarray) -> Organization:
    """Its rows and sizes, as if those documents were gone."""
    if not len(positions):
        return organization
    rows = organization.assignments
    kept = ~np.isin(rows.positions, positions)
    lost = rows.select(~kept).sizes(len(organization.clusters)).tolist()
    clusters = [
        replace(cluster, size=cluster.size - n_lost)
        for cluster, n_lost in zip(organization.clusters, lost, strict=True)
    ]
    return replace(organization, clusters=clusters, assignments=rows.select(kept))
