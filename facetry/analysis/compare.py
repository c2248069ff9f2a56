"""Two organizations of one corpus, side by side. It reads labels only, so it needs no index."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from facetry.analysis.agreement import ari, best_match, cross_table, nmi
from facetry.analysis.organization import NO_CLUSTER, Organization


def compare(
    organization: Organization, other: Organization, hidden: Sequence[int] | np.ndarray = ()
) -> dict[str, Any]:
    """The cross-table and its measures, over the documents that have a cluster in both."""
    positions = placed_positions(organization)
    positions = positions[np.isin(positions, placed_positions(other)) & ~np.isin(positions, hidden)]
    table = cross_table(
        organization.assignments.membership(positions, len(organization.clusters)),
        other.assignments.membership(positions, len(other.clusters)),
    )
    match = best_match(table)
    matched = sum(table[row, column] for row, column in match.items())
    overlap = len(positions) > 0
    return {
        "n_documents": len(positions),
        "nmi": nmi(table) if overlap else None,
        "ari": ari(table) if overlap else None,
        "accuracy": float(matched / table.sum()) if overlap else None,
        "rows": _headings(organization, table.sum(axis=1)),
        "columns": _headings(other, table.sum(axis=0)),
        "table": [[as_count(cell) for cell in row] for row in table.tolist()],
        "mapping": [
            {
                "cluster": organization.clusters[row].id,
                "name": organization.clusters[row].name,
                "other_cluster": other.clusters[column].id,
                "other_name": other.clusters[column].name,
                "documents": as_count(table[row, column]),
                "share": float(table[row, column] / table[row].sum()),
            }
            for row, column in match.items()
        ],
    }


def placed_positions(organization: Organization) -> np.ndarray:
    """The documents that have a cluster, once each, in order."""
    rows = organization.assignments
    positions = rows.positions[rows.labels != NO_CLUSTER]
    return positions[np.diff(positions, prepend=-1) > 0]


def as_count(weight: float) -> int | float:
    """A number of documents as people read it: whole unless labels share a document."""
    rounded = round(float(weight), 4)
    return int(rounded) if rounded.is_integer() else rounded


def _headings(organization: Organization, sizes: np.ndarray) -> list[dict[str, Any]]:
    return [
        {"id": cluster.id, "name": cluster.name, "size": as_count(size)}
        for cluster, size in zip(organization.clusters, sizes, strict=True)
    ]
