"""Finding the header of a table whose first rows may be titles, notes or a survey tool's extras."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, starmap
from typing import Any

from facetry.text.readers.columns import fold, unique_names
from facetry.text.readers.options import ReadOptions, Record
from facetry.text.readers.source import Chunk, Source, chunked, counted, malformed

Row = tuple[int, Sequence[Any]]

# Enough rows to see past any title block and to learn what each column holds.
SAMPLE_ROWS = 100
# Titles and notes take a cell or a few; a row with this many is part of the table.
_TABLE_CELLS = 4
_NUMBER_OR_DATE = re.compile(r"[-+]?\d[\d.,:/ TZ+-]*")
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")
_SURVEY_SUBHEADS = {"response", "open-ended response"}


class Header:
    """`length` is how many rows of the sample come before the first document."""

    def __init__(self, written: list[str], length: int) -> None:
        self.names = unique_names(written)
        self.length = length
        self._unnamed = [name for name, cell in zip(self.names, written, strict=True) if not cell]

    def record(self, cells: Sequence[Any]) -> Record:
        record = dict(zip(self.names, cells, strict=False))
        # Margins and trailing delimiters make columns that have neither name nor content.
        for name in self._unnamed:
            if record.get(name) == "":
                del record[name]
        return record


def read_table(rows: Iterable[Row], source: Source) -> Iterator[Chunk]:
    """Records from a sheet's rows that are not blank. A cell may stand right of any header."""
    rows = iter(rows)
    sample = list(islice(rows, SAMPLE_ROWS))
    if sample:
        header = find_header(sample, source)
        yield from to_chunks(chain(sample[header.length :], rows), header, ragged=True)


def to_chunks(rows: Iterable[Row], header: Header, ragged: bool = False) -> Iterator[Chunk]:
    def sized(number: int, cells: Sequence[Any]) -> tuple[int, Record, int]:
        record, width = header.record(cells), len(header.names)
        if len(cells) > width and not is_blank(cells[width:]):
            if not ragged:
                raise malformed(
                    f"row {number}",
                    f"it has {len(cells)} cells, and the header has {width}. "
                    "A cell that holds the delimiter must be in double quotes",
                )
            beyond = enumerate(cells[width:], width + 1)
            record.update((f"column {at}", cell) for at, cell in beyond if cell != "")
        return number, record, sum(len(cell) for cell in cells if isinstance(cell, str))

    return chunked(starmap(sized, rows), "row")


def is_blank(cells: Sequence[Any]) -> bool:
    return not any(cell.strip() if isinstance(cell, str) else cell is not None for cell in cells)


def find_header(sample: list[Row], source: Source) -> Header:
    rows = [[_spell(cell) for cell in cells] for _, cells in sample]
    at = _row_that_names(rows, source.options)
    has_header = True
    if at is None:
        at = _first_table_row(rows)
        has_header = not _is_data(rows[at], rows[at + 1 :])
    if at:
        source.notice(
            f"The table starts at row {sample[at][0]}; {counted(at, 'row')} above it left out"
        )
    if not has_header:
        source.notice("The table has no header, so its columns are named by their number")
        return Header([""] * max(map(len, rows)), at)
    names, extra = _with_survey_rows(rows[at], rows[at + 1 : at + 3])
    if extra:
        source.notice(f"{counted(extra, 'more header row')} left out after row {sample[at][0]}")
    elif len(names) == 1 and len(names[0].split()) > _TABLE_CELLS:
        source.notice(f"Row {sample[at][0]} was read as the header, not as a document")
    return Header(names, at + 1 + extra)


def _spell(cell: Any) -> str:
    return "" if cell is None else str(cell).strip()


def _row_that_names(rows: list[list[str]], options: ReadOptions) -> int | None:
    """The first row that holds the text fields' names, unless it is plainly a row of data."""
    wanted = {fold(name) for name in options.text} or {"text"}
    first = _first_table_row(rows)
    for at, row in enumerate(rows):
        if wanted <= set(map(fold, row)):
            among_data = at > first and (_is_data(row, rows[at + 1 :]) or not are_labels(row))
            is_title = at < first and wanted <= set(map(fold, rows[first]))
            if not is_title:
                return None if among_data else at
    return None


def _first_table_row(rows: list[list[str]]) -> int:
    filled = [{index for index, cell in enumerate(row) if cell} for row in rows]
    body = filled[len(filled) // 2 :]
    usual = [i for i in sorted(set().union(*body)) if 2 * sum(i in f for f in body) >= len(body)]
    # The first column proves nothing: a title stands there, and pandas leaves its name blank.
    telling = set(usual[1:] or usual)
    for at, cells in enumerate(filled):
        wide = len(cells) >= _TABLE_CELLS or 2 * len(cells & telling) > len(telling)
        if wide and not _is_note(rows[at], rows[at + 1 :]):
            return at
    return 0


def _is_note(row: list[str], below: list[list[str]]) -> bool:
    """A line such as "Exported:, 3 May" can be as wide as the table under it."""
    cells = [cell for cell in row if cell]
    if len(cells) >= _TABLE_CELLS or len(below) < 2 or _with_survey_rows(row, below[:2])[1]:
        return False
    if cells[0].startswith("#") and len(cells[0].split()) > 2:
        return True
    dated = _YEAR.search(" ".join(cells)) is not None
    for at, later in enumerate(below[:_TABLE_CELLS]):
        width = sum(map(bool, later))
        if width < len(cells) or not are_labels(later) or _is_captioned(later):
            continue
        if any(map(_is_captioned, [row, *below[:at]])):
            return True
        if (dated or width > len(cells)) and _heads_numbers(later, below[at + 1 :]):
            return not _heads_numbers(row, below[:2])
    return False


def _is_captioned(row: list[str]) -> bool:
    cells = [cell for cell in row if cell]
    return len(cells) == 2 and cells[0].endswith(":") and not cells[1].endswith((":", "?"))


def _heads_numbers(row: list[str], below: list[list[str]]) -> bool:
    """Whether a row of labels has one that stands over nothing but numbers."""
    return are_labels(row) and any(
        cell and len(column := _column(below, index)) > 1 and all(map(_is_value, column))
        for index, cell in enumerate(row)
    )


def _is_data(row: list[str], below: list[list[str]]) -> bool:
    """A header neither repeats below nor has a number over numbers, unless it has labels too."""
    like, unlike = 0, 0
    for index, cell in enumerate(row):
        column = _column(below, index)
        if not cell or not column:
            continue
        if all(map(_is_value, column)):
            like, unlike = like + _is_value(cell), unlike + (not _is_value(cell))
        elif row not in below:
            like += column.count(cell) > 1
    return like > 0 and not unlike and not _has_label_over_prose(row, below)


def _has_label_over_prose(row: list[str], below: list[list[str]]) -> bool:
    for index, cell in enumerate(row):
        lengths = sorted(len(text) for text in _column(below, index))
        if len(cell.split()) == 1 and lengths and lengths[len(lengths) // 10] > 2 * len(cell):
            return not _is_value(cell)
    return False


def are_labels(row: list[str]) -> bool:
    return not any(_is_value(cell) or len(cell.split()) > _TABLE_CELLS for cell in row)


def _column(rows: list[list[str]], index: int) -> list[str]:
    return [row[index] for row in rows if index < len(row) and row[index]]


def _is_value(cell: str) -> bool:
    return _NUMBER_OR_DATE.fullmatch(cell) is not None


def _with_survey_rows(names: list[str], below: list[list[str]]) -> tuple[list[str], int]:
    """The column names, and how many rows under them a survey tool has used for its header."""
    if not below:
        return names, 0
    # Qualtrics: short codes, then the questions, then (in CSV) its own ids.
    if any(cell.startswith('{"ImportId"') for cell in below[-1]):
        return names, len(below)
    if (names[0], below[0][0]) == ("StartDate", "Start Date"):
        return names, 1
    # SurveyMonkey: a question spans several columns, and the next row names each part.
    if not below[0][0] and _SURVEY_SUBHEADS & set(map(fold, below[0])):
        joined, question = [], ""
        for name, part in zip(names, chain(below[0], [""] * len(names)), strict=False):
            question = name or question
            plain = not part or fold(part) in _SURVEY_SUBHEADS
            joined.append(question if plain else f"{question} - {part}")
        return joined, 1
    return names, 0
