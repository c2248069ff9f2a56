"""How a merged organization relates to those it came from. It reads labels only."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import sparse

from facetry.analysis.agreement import ari, cross_table, f_measure, nmi
from facetry.analysis.compare import as_count, placed_positions
from facetry.analysis.organization import Organization

N_DISPUTED = 50  # About as many as one person reviews at a sitting.
MAPPING_COLUMNS = (
    "organization",
    "organization_name",
    "input_cluster",
    "input_name",
    "cluster",
    "name",
    "documents",
    "share",
)


def explain_merge(
    merged: Organization, inputs: Mapping[str, Organization], weights: Mapping[str, float]
) -> dict[str, Any]:
    """Each input's agreement with the result, where its clusters went, and what is in dispute."""
    positions = placed_positions(merged)
    result = merged.assignments.membership(positions, len(merged.clusters))
    summaries, mapping, dissent = [], [], np.zeros(len(positions))
    agreeing = {}
    for input_id, source in inputs.items():
        labels = source.assignments.membership(positions, len(source.clusters))
        table = cross_table(labels, result)
        agreeing[input_id] = _counterparts(table)
        labelled = np.diff(labels.indptr) > 0
        agrees = _agrees(labels, result, agreeing[input_id])
        dissent += weights[input_id] * (labelled & ~agrees)
        summary = {"organization": input_id, "name": source.name, "weight": weights[input_id]}
        summaries.append(summary | _measures(table, agrees[labelled]))
        mapping += _mapping_rows(input_id, source, merged, table)
    dissent /= sum(weights[input_id] for input_id in inputs) or 1.0
    worst = np.argsort(-dissent, kind="stable")[:N_DISPUTED]
    disputed = [
        _dispute(merged, inputs, agreeing, positions[row]) | {"dissent": float(dissent[row])}
        for row in worst[dissent[worst] > 0]
    ]
    return {"inputs": summaries, "mapping": mapping, "disputed": disputed}


def _counterparts(table: np.ndarray) -> sparse.csr_array:
    """Pairs of an old and a new cluster that say the same thing, at a coarser or a finer grain.

    Either the new cluster is where the old one mostly went, or most of it came from the old one.
    """
    largest = table == table.max(axis=1, keepdims=True, initial=0)
    return sparse.csr_array((table > 0) & (largest | (2 * table > table.sum(axis=0))))


def _agrees(
    labels: sparse.csr_array, result: sparse.csr_array, counterparts: sparse.csr_array
) -> np.ndarray:
    """Whether any of a document's old labels is a counterpart of its new cluster."""
    return (labels @ counterparts).multiply(result).sum(axis=1) > 0


def _measures(table: np.ndarray, agrees: np.ndarray) -> dict[str, Any]:
    overlap = len(agrees) > 0
    return {
        "n_documents": len(agrees),
        "agreement": float(agrees.mean()) if overlap else None,
        "nmi": nmi(table) if overlap else None,
        "ari": ari(table) if overlap else None,
        "f_measure": f_measure(table) if overlap else None,
    }


def _mapping_rows(
    input_id: str, source: Organization, merged: Organization, table: np.ndarray
) -> list[dict[str, Any]]:
    rows, columns = np.nonzero(table)
    order = np.lexsort((-table[rows, columns], rows))
    sizes = table.sum(axis=1)
    return [
        {
            "organization": input_id,
            "organization_name": source.name,
            "input_cluster": source.clusters[row].id,
            "input_name": source.clusters[row].name,
            "cluster": merged.clusters[column].id,
            "name": merged.clusters[column].name,
            "documents": as_count(table[row, column]),
            "share": float(table[row, column] / sizes[row]),
        }
        for row, column in zip(rows[order], columns[order], strict=True)
    ]


def _dispute(
    merged: Organization,
    inputs: Mapping[str, Organization],
    counterparts: Mapping[str, sparse.csr_array],
    position: int,
) -> dict[str, Any]:
    cluster = _labels_at(merged, position)[0]
    labels = [
        {
            "organization": input_id,
            "organization_name": source.name,
            "cluster": source.clusters[label].id,
            "name": source.clusters[label].name,
            "agrees": bool(counterparts[input_id][label, cluster]),
        }
        for input_id, source in inputs.items()
        for label in _labels_at(source, position)
    ]
    return {"position": int(position), "cluster": merged.clusters[cluster].id, "labels": labels}


def _labels_at(organization: Organization, position: int) -> np.ndarray:
    rows = organization.assignments
    first, stop = np.searchsorted(rows.positions, [position, position + 1])
    labels = rows.labels[first:stop]
    return labels[labels >= 0]
