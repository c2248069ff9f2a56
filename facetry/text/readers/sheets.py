"""Spreadsheets: choosing the sheet, and reading its rows."""

import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from datetime import date, time, timedelta
from itertools import chain, islice
from typing import IO, Any, Protocol
from xml.etree.ElementTree import ParseError

from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetVisibleEnum

from facetry.errors import InvalidInput
from facetry.text.readers.columns import fold, listed
from facetry.text.readers.delimited import read_delimited
from facetry.text.readers.header import Row, is_blank, read_table
from facetry.text.readers.source import Chunk, Source, refusing_damage, unreadable

_WORKBOOK_MAGIC = (b"PK", b"\xd0\xcf")
_DAMAGE = (
    CalamineError,
    zipfile.BadZipFile,
    zlib.error,
    ParseError,
    LookupError,
    TypeError,
    ValueError,
)
# A sheet with fewer rows, all in one column, is a cover or a note if another sheet has a table.
_COVER_ROWS = 10


class Workbook(Protocol):
    def sheets(self) -> dict[str, bool]:
        """Each sheet's name, and whether it is shown."""

    def rows(self, name: str) -> Iterator[list[Any]]: ...


def read_workbook(source: Source) -> Iterator[Chunk]:
    if source.head(2) not in _WORKBOOK_MAGIC:
        # Windows calls a CSV file application/vnd.ms-excel, and many exports name theirs .xls.
        yield from read_delimited(source)
        return
    with (
        source.open_seekable() as stream,
        tempfile.TemporaryFile() as spool,
        refusing_damage("a workbook", *_DAMAGE),
    ):
        yield from read_table(_chosen_rows(_open(stream, spool, source), source), source)


def _open(stream: IO[bytes], spool: IO[bytes], source: Source) -> Workbook:
    # openpyxl takes a tenth of a second to import, and most services never meet a workbook.
    from facetry.text.readers.large_sheets import StreamedWorkbook, needs_streaming

    if source.head(2) == b"PK":
        with zipfile.ZipFile(stream) as parts:
            source.count_bytes(sum(part.file_size for part in parts.infolist()))
            if needs_streaming(parts):
                return StreamedWorkbook(stream, spool)
    stream.seek(0)
    try:
        return _WholeWorkbook(stream)
    except PasswordError:
        raise unreadable("The workbook has a password. Save a copy without one.") from None


class _WholeWorkbook:
    def __init__(self, stream: IO[bytes]) -> None:
        self._book = CalamineWorkbook.from_filelike(stream)

    def sheets(self) -> dict[str, bool]:
        return {s.name: s.visible == SheetVisibleEnum.Visible for s in self._book.sheets_metadata}

    def rows(self, name: str) -> Iterator[list[Any]]:
        sheet = self._book.get_sheet_by_name(name, load_merged_cells=False)
        return iter(sheet.to_python(skip_empty_area=False))


def _chosen_rows(workbook: Workbook, source: Source) -> Iterator[Row]:
    sheets = workbook.sheets()
    if (asked := source.options.sheet) is not None:
        name = next((name for name in sheets if fold(name) == fold(asked)), None)
        if name is None:
            raise InvalidInput(
                "unknown_sheet", f'sheet: no sheet is named "{asked}". There are {listed(sheets)}.'
            )
        return _counting_blanks(_rows(workbook, name), source)
    shown = [name for name, visible in sheets.items() if visible]
    best: tuple[int, str, Iterator[Row]] = (0, "", iter(()))
    for name in shown:
        rows = _rows(workbook, name)
        opening = list(islice(rows, _COVER_ROWS))
        wide = sum(sum(cell != "" for cell in cells) > 1 for _, cells in opening)
        weight = _COVER_ROWS if wide > 1 else len(opening)
        if weight > best[0]:
            best = (weight, name, chain(opening, rows))
        if weight == _COVER_ROWS:
            break
    weight, name, rows = best
    if weight and (others := [other for other in shown if other != name]):
        source.notice(f'The sheet "{name}" was read. Set `sheet` to read {listed(others)}')
    return _counting_blanks(rows, source)


def _rows(workbook: Workbook, name: str) -> Iterator[Row]:
    for number, cells in enumerate(workbook.rows(name), 1):
        if not is_blank(cells):
            yield number, [cell if type(cell) is str else _plain(cell) for cell in cells]


def _counting_blanks(rows: Iterator[Row], source: Source) -> Iterator[Row]:
    last = 0
    for number, cells in rows:
        source.count_blank(number - last - 1)
        last = number
        yield number, cells


def _plain(cell: Any) -> Any:
    """A workbook stores every number as a float, though the user sees 7."""
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53:
        return int(cell)
    if isinstance(cell, int) and abs(cell) >= 2**63:
        return str(cell)
    if isinstance(cell, date | time):
        return cell.isoformat()
    return str(cell) if isinstance(cell, timedelta) else cell
