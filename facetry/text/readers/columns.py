"""Column names, which match whatever their letter case and spacing."""

import unicodedata
from collections.abc import Iterable

from facetry.errors import InvalidInput
from facetry.text.readers.options import Record

# As many as a spreadsheet holds. More means that a file's keys are data, not names.
MAX_COLUMNS = 16_384
# A message lists this many names before it only counts the rest.
_LISTED = 30


def fold(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def unique_names(names: Iterable[str]) -> list[str]:
    """A blank name becomes "column 3", and a second "Comment" becomes "Comment (2)"."""
    unique: dict[str, str] = {}
    copies: dict[str, int] = {}
    for number, name in enumerate(names, 1):
        stem = name = name.strip() or f"column {number}"
        while fold(name) in unique:
            copies[fold(stem)] = copies.get(fold(stem), 1) + 1
            name = f"{stem} ({copies[fold(stem)]})"
        unique[fold(name)] = name
    return list(unique.values())


def listed(names: Iterable[str]) -> str:
    quoted = [f'"{name}"' for name in names]
    more = f" and {len(quoted) - _LISTED:,} more" if len(quoted) > _LISTED else ""
    return ", ".join(quoted[:_LISTED]) + more


class Columns:
    """The columns met so far, each under its first spelling."""

    def __init__(self, known: Iterable[str] = ()) -> None:
        self._spellings = {fold(name): name for name in known}
        self._met: set[str] = set()

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self._spellings.values())

    def find(self, name: str) -> str | None:
        """The column of that name, if a record of this file has had it."""
        spelling = self._spellings.get(fold(name))
        return spelling if spelling in self._met else None

    def align(self, records: list[Record]) -> list[Record]:
        """Learn the records' keys, and respell those that differ from a known column's."""
        respelled = {}
        for keys in dict.fromkeys(map(tuple, records)):
            names = tuple(self._spellings.setdefault(fold(n), n) for n in unique_names(keys))
            self._met.update(names)
            if len(self._spellings) > MAX_COLUMNS:
                raise InvalidInput(
                    "too_many_columns", f"The file has more than {MAX_COLUMNS:,} different fields."
                )
            if names != keys:
                respelled[keys] = names
        if not respelled:
            return records
        return [dict(zip(respelled.get(tuple(r), r), r.values(), strict=True)) for r in records]
