"""Spreadsheets: xlsx, and the other workbook formats that calamine reads."""

import zipfile
from collections.abc import Iterator
from datetime import date, time, timedelta
from itertools import chain, islice
from typing import IO, Any

from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetVisibleEnum

from facetry.errors import InvalidInput
from facetry.text.readers.columns import fold, listed
from facetry.text.readers.delimited import read_delimited
from facetry.text.readers.header import Row, is_blank, read_table
from facetry.text.readers.source import Chunk, Source, unreadable

_WORKBOOK_MAGIC = (b"PK", b"\xd0\xcf")


def read_workbook(source: Source) -> Iterator[Chunk]:
    if source.head(2) not in _WORKBOOK_MAGIC:
        # Windows calls a CSV file application/vnd.ms-excel, and many exports name theirs .xls.
        yield from read_delimited(source)
        return
    with source.open_seekable() as stream:
        try:
            _check_unpacked_size(stream, source)
            workbook = CalamineWorkbook.from_filelike(stream)
            yield from read_table(_chosen_rows(workbook, source), source)
        except PasswordError:
            raise unreadable("The workbook has a password. Save a copy without one.") from None
        except (CalamineError, zipfile.BadZipFile) as error:
            raise unreadable(f"The file cannot be read as a workbook: {error}.") from None


def _check_unpacked_size(stream: IO[bytes], source: Source) -> None:
    if zipfile.is_zipfile(stream):
        with zipfile.ZipFile(stream) as parts:
            source.count_bytes(sum(part.file_size for part in parts.infolist()))
    stream.seek(0)


def _chosen_rows(workbook: CalamineWorkbook, source: Source) -> Iterator[Row]:
    names = workbook.sheet_names
    if (asked := source.options.sheet) is not None:
        for name in names:
            if fold(name) == fold(asked):
                return _rows(workbook, name, source)
        raise InvalidInput(
            "unknown_sheet", f'sheet: no sheet is named "{asked}". There are {listed(names)}.'
        )
    shown = [s.name for s in workbook.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    for name in shown:
        rows = _rows(workbook, name, source)
        # A header and one row are the least that counts as data.
        if len(opening := list(islice(rows, 2))) == 2:
            if others := [other for other in shown if other != name]:
                source.notice(f'The sheet "{name}" was read. Set `sheet` to read {listed(others)}')
            return chain(opening, rows)
    return iter(())


def _rows(workbook: CalamineWorkbook, name: str, source: Source) -> Iterator[Row]:
    sheet = workbook.get_sheet_by_name(name)
    for number, cells in enumerate(sheet.iter_rows() if sheet.start else (), 1):
        if is_blank(cells):
            source.count_blank()
        else:
            yield number, [cell if type(cell) is str else _plain(cell) for cell in cells]


def _plain(cell: Any) -> Any:
    """A workbook stores every number as a float, though the user sees 7."""
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53:
        return int(cell)
    if isinstance(cell, date | time):
        return cell.isoformat()
    return str(cell) if isinstance(cell, timedelta) else cell
