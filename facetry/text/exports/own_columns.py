"""The user's own columns, set beside ours in an export."""

from collections.abc import Mapping, Sequence
from typing import Any

from facetry.text.readers.columns import fold
from facetry.text.readers.options import Layout


class OwnColumns:
    """Our names are fixed, so a user's `name` column is exported as `source_name`."""

    def __init__(self, layout: Layout, ours: Sequence[str]) -> None:
        self._layout = layout
        reserved = set(map(fold, ours))
        taken = reserved | set(map(fold, layout.columns))
        self._names: dict[str, str] = {}
        for name in layout.columns:
            if name == layout.vector or (name == layout.id and fold(name) == "id"):
                continue
            exported = name
            if fold(name) in reserved:
                while fold(exported) in taken:
                    exported = f"source_{exported}"
                taken.add(fold(exported))
            self._names[name] = exported

    @property
    def names(self) -> list[str]:
        return list(self._names.values())

    def values(self, document_id: str, text: str, fields: Mapping[str, Any]) -> dict[str, Any]:
        row = self._layout.restore(document_id, text, fields)
        return {exported: row[name] for name, exported in self._names.items()}
