"""Organizations from labels that people already have. No index is needed."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from facetry.analysis.dates import periods_of
from facetry.analysis.feedback.memory import Memory
from facetry.analysis.organization import NO_CLUSTER, Assignments, Cluster, Organization, Reason
from facetry.errors import InvalidInput
from facetry.schemas.fields import MAX_CLUSTERS
from facetry.text.readers import split_values

IMPORTED = "imported"


def import_labels(
    name: str,
    positions: np.ndarray,
    values: Sequence[Any],
    separator: str | None = None,
    by: str | None = None,
) -> Organization:
    """`values[i]` is the label, the list of labels or None of the document at `positions[i]`."""
    nothing = Assignments.of(*[np.zeros(0)] * 4)
    blank = Organization(name, IMPORTED, [], nothing, refits=False)
    organization = extend_labels(blank, positions, values, separator, by)
    if not organization.clusters:
        raise InvalidInput("no_labels", f"No document has a label for {name!r}.")
    return organization


def extend_labels(
    organization: Organization,
    positions: np.ndarray,
    values: Sequence[Any],
    separator: str | None = None,
    by: str | None = None,
) -> Organization:
    """Add rows for the documents that have none. `positions` and `values` may cover the others too.

    Those others show where a label leads after renames and merges. A new label makes a new cluster.
    """
    labels = _labels(values, separator, by)
    positions = np.asarray(positions, np.int64)
    is_new = ~np.isin(positions, organization.assignments.positions)
    numbers = _known_labels(organization, positions, labels, is_new)
    labels = [own for own, new in zip(labels, is_new.tolist(), strict=True) if new]
    unknown = sorted({label for own in labels for label in own} - numbers.keys(), key=_natural)
    if (n_clusters := len(organization.clusters) + len(unknown)) > MAX_CLUSTERS:
        raise InvalidInput(
            "too_many_clusters",
            f"{organization.name!r} has {n_clusters:,} different labels, and the limit is "
            f"{MAX_CLUSTERS:,}. Group dates with `by`, or split cells with `separator`.",
        )
    numbers |= {label: len(organization.clusters) + at for at, label in enumerate(unknown)}

    rows = [list(dict.fromkeys(numbers[label] for label in own)) or [NO_CLUSTER] for own in labels]
    flat = np.array([number for own in rows for number in own], np.int32)
    added = Assignments.of(
        np.repeat(positions[is_new], [len(own) for own in rows]),
        flat,
        np.ones(len(flat)),
        np.where(flat == NO_CLUSTER, Reason.UNLABELLED, Reason.NONE),
    )
    assignments = Assignments.joined([organization.assignments, added])
    memory = Memory.from_json(organization.memory)
    memory.reserve(cluster.id for cluster in organization.clusters)
    clusters = [*organization.clusters, *(Cluster(memory.issue_id(), n, True) for n in unknown)]
    sizes = assignments.sizes(n_clusters).tolist()
    return replace(
        organization,
        clusters=[
            replace(cluster, size=size) for cluster, size in zip(clusters, sizes, strict=True)
        ],
        assignments=assignments,
        scorer=None,
        memory=memory.to_json(),
    )


def _labels(values: Sequence[Any], separator: str | None, by: str | None) -> list[list[str]]:
    labels = [[] if value is None else split_values(value, separator) for value in values]
    if not by:
        return labels
    periods = periods_of((date for own in labels for date in own), by)
    return [[periods[date] for date in own] for own in labels]


def _known_labels(
    organization: Organization, positions: np.ndarray, labels: list[list[str]], is_new: np.ndarray
) -> dict[str, int]:
    """A label leads to the cluster of that name, or else to where most of its documents went."""
    numbers = {cluster.name: at for at, cluster in enumerate(organization.clusters)}
    assignments, went = organization.assignments, defaultdict[str, Counter[int]](Counter)
    for row in np.flatnonzero(~is_new).tolist():
        for label in (label for label in labels[row] if label not in numbers):
            first, last = np.searchsorted(assignments.positions, positions[row] + np.arange(2))
            went[label].update(assignments.labels[first:last].tolist())
    return numbers | {label: places.most_common(1)[0][0] for label, places in went.items()}


def _natural(label: str) -> list[Any]:
    """Sorts 2 before 10."""
    parts = re.split(r"([0-9]{1,18})", label.casefold())
    return [[int(part) if at % 2 else part for at, part in enumerate(parts)], label]
