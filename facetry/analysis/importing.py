"""Organizations from labels that people already have. No index is needed."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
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
    labels, cells = _distinct_cells(values, separator, by)
    positions = np.asarray(positions, np.int64)
    is_new = ~np.isin(positions, organization.assignments.positions)
    numbers = _known_labels(organization, positions[~is_new], cells[~is_new], labels)
    used, cells = np.unique(cells[is_new], return_inverse=True)
    labels = [labels[cell] for cell in used.tolist()]
    unknown = sorted({label for own in labels for label in own} - numbers.keys(), key=_natural)
    if (n_clusters := len(organization.clusters) + len(unknown)) > MAX_CLUSTERS:
        raise InvalidInput(
            "too_many_clusters",
            f"{organization.name!r} has {n_clusters:,} different labels, and the limit is "
            f"{MAX_CLUSTERS:,}. Group dates with `by`, or split cells with `separator`.",
        )
    numbers |= {label: len(organization.clusters) + at for at, label in enumerate(unknown)}

    rows = [list(dict.fromkeys(numbers[label] for label in own)) or [NO_CLUSTER] for own in labels]
    n_rows = np.array([len(own) for own in rows], np.int64)[cells]
    flat = np.fromiter(chain.from_iterable(map(rows.__getitem__, cells.tolist())), np.int32)
    added = Assignments.of(
        np.repeat(positions[is_new], n_rows),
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


def _distinct_cells(
    values: Sequence[Any], separator: str | None, by: str | None
) -> tuple[list[list[str]], np.ndarray]:
    """The labels of each different value, and each value's number among those."""
    keys = [(value,) if type(value) is str else repr(value) for value in values]
    distinct = dict(zip(keys, values, strict=True))
    numbers = {key: number for number, key in enumerate(distinct)}
    labels = [split_values(value, separator) for value in distinct.values()]
    if by:
        periods = periods_of(chain.from_iterable(labels), by)
        labels = [[periods[date] for date in own] for own in labels]
    return labels, np.fromiter(map(numbers.__getitem__, keys), np.int64, len(keys))


def _known_labels(
    organization: Organization, positions: np.ndarray, cells: np.ndarray, labels: list[list[str]]
) -> dict[str, int]:
    """A label leads to the cluster of that name, or else to where most of its documents went."""
    numbers = {cluster.name: at for at, cluster in enumerate(organization.clusters)}
    assignments, went = organization.assignments, defaultdict[str, Counter[int]](Counter)
    now = assignments.labels[np.searchsorted(assignments.positions, positions)]
    for (cell, cluster), count in Counter(zip(cells.tolist(), now.tolist(), strict=True)).items():
        for label in labels[cell]:
            went[label][cluster] += count
    return {label: places.most_common(1)[0][0] for label, places in went.items()} | numbers


def _natural(label: str) -> list[Any]:
    """Sorts 2 before 10."""
    parts = re.split(r"([0-9]{1,18})", label.casefold())
    return [[int(part) if at % 2 else part for at, part in enumerate(parts)], label]
