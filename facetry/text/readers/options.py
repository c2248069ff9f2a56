"""What a caller asks of a file, and what the file turned out to hold."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Self

Record = dict[str, Any]


@dataclass(frozen=True)
class ReadOptions:
    """Field names may differ from the file's in letter case and spacing."""

    format: str
    sheet: str | None = None
    encoding: str | None = None
    text: tuple[str, ...] = ()
    id: str | None = None
    people: tuple[str, ...] = ()
    organizations: tuple[str, ...] = ()
    separator: str | None = None
    vector: str | None = None
    guess: bool = True
    """Whether the id, people and organizations get their usual fields when none is named."""


@dataclass(frozen=True)
class Layout:
    """A corpus's columns, in order and as its first file spelled them, and the role of each."""

    columns: tuple[str, ...] = ()
    text: tuple[str, ...] = ()
    id: str | None = None
    people: tuple[str, ...] = ()
    organizations: tuple[str, ...] = ()
    separator: str | None = None
    vector: str | None = None
    vector_size: int | None = None

    @property
    def held_apart(self) -> set[str]:
        """Columns that are stored as the id, the text or the vector, and so not among the fields.

        Several text columns stay fields too, as their joined text cannot be taken apart again.
        """
        sole_text = self.text[0] if len(self.text) == 1 else None
        names = {self.id, sole_text, self.vector} - {*self.people, *self.organizations}
        if len(self.text) > 1:
            names -= set(self.text)
        return {name for name in names if name is not None}

    @property
    def fields(self) -> list[str]:
        apart = self.held_apart
        return [name for name in self.columns if name not in apart]

    def restore(self, document_id: str, text: str, fields: Mapping[str, Any]) -> Record:
        """A stored document under the user's own column names. Its vector is left out."""
        row = {name: fields.get(name) for name in self.columns if name != self.vector}
        if self.id is not None:
            row[self.id] = document_id
        if len(self.text) == 1 or all(row.get(name) is None for name in self.text):
            row[self.text[0]] = text
        return row

    def to_json(self) -> dict[str, Any]:
        return {k: list(v) if isinstance(v, tuple) else v for k, v in asdict(self).items()}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        values: Record = {k: tuple(v) if isinstance(v, list) else v for k, v in stored.items()}
        return cls(**values)
