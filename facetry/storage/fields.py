"""One field of every document, for importing labels and for choosing documents by value."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import orjson

from facetry.analysis.importing import import_labels
from facetry.analysis.organization import Organization
from facetry.errors import InvalidInput
from facetry.storage.documents import Documents
from facetry.storage.manifest import Manifest
from facetry.text.readers import Layout, split_values
from facetry.text.readers.columns import fold, listed


def find_field(manifest: Manifest, name: str) -> str | None:
    """The field as the corpus spells it."""
    return next((own for own in _fields(manifest) if fold(own) == fold(name)), None)


def require_field(manifest: Manifest, name: str, place: str) -> str:
    if found := find_field(manifest, name):
        return found
    others = listed(_fields(manifest)) or "none but the id and the text"
    raise InvalidInput("unknown_field", f'{place}: no field is named "{name}". There are {others}.')


def field_values(documents: Documents, name: str) -> tuple[np.ndarray, list[Any]]:
    """Every document's position, and its cell or None."""
    positions, cells = [np.empty(0, np.int64)], []
    for rows in documents.scan("fields"):
        positions.append(rows["position"].to_numpy())
        cells += [orjson.loads(fields).get(name) for fields in rows["fields"].to_pylist()]
    return np.concatenate(positions), cells


def import_field(
    documents: Documents, name: str, field: str, separator: str | None, by: str | None
) -> Organization:
    positions, cells = field_values(documents, field)
    return import_labels(name, positions, cells, separator=separator, by=by)


def positions_with(documents: Documents, name: str, values: Sequence[Any]) -> np.ndarray:
    """Cells match as text, so 5 finds "5". A cell of several values matches by any of them."""
    separator = documents.manifest.layout["separator"]
    wanted = set(split_values(list(values), None))
    positions, cells = field_values(documents, name)

    def matches(cell: Any) -> bool:
        return not wanted.isdisjoint(split_values(cell, None) + split_values(cell, separator))

    return positions[np.fromiter(map(matches, cells), bool, len(cells))]


def _fields(manifest: Manifest) -> list[str]:
    return Layout.from_json(manifest.layout).fields
