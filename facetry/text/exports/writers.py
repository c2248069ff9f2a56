"""The writers of JSON Lines and of the two formats that spreadsheets open."""

import codecs
import csv
import io
import re
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import orjson
import xlsxwriter

Rows = Sequence[Mapping[str, Any]]

_BLOCK_BYTES = 1 << 20
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_SIGNED_NUMBER = re.compile(r"[-+]\d+(?:[.,]\d+)?")
# Excel's own limits. It counts a cell's length in UTF-16 units, and keeps 15 digits of a number.
SHEET_ROWS = 1_048_576
_CELL_UNITS = 32_767
_EXACT_NUMBER = 10**15
_CUT_MARK = "… [cut to fit Excel]"


def write_json_lines(columns: Sequence[str], batches: Iterable[Rows]) -> Iterator[bytes]:
    for rows in batches:
        lines = bytearray()
        for row in rows:
            lines += orjson.dumps(
                {name: row.get(name) for name in columns},
                option=orjson.OPT_APPEND_NEWLINE | orjson.OPT_SERIALIZE_NUMPY,
            )
        yield bytes(lines)


def write_csv(columns: Sequence[str], batches: Iterable[Rows]) -> Iterator[bytes]:
    # Without the byte-order mark, Excel reads UTF-8 as the local code page.
    yield codecs.BOM_UTF8 + _csv_lines([columns])
    for rows in batches:
        yield _csv_lines(map(row.get, columns) for row in rows)


def _csv_lines(rows: Iterable[Iterable[Any]]) -> bytes:
    lines = io.StringIO()
    csv.writer(lines).writerows(map(_csv_cell, row) for row in rows)
    return lines.getvalue().encode()


def _csv_cell(value: Any) -> Any:
    if isinstance(value, str):
        is_formula = _FORMULA.match(value) and not _SIGNED_NUMBER.fullmatch(value)
        return f"'{value}" if is_formula else value
    return as_json(value) if isinstance(value, list | dict | bool) else value


def as_json(value: Any) -> str:
    return orjson.dumps(value).decode()


def write_xlsx(columns: Sequence[str], batches: Iterable[Rows]) -> Iterator[bytes]:
    """A workbook is a zip, so it is built on disk. Rows past Excel's last go on to a new sheet."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "export.xlsx")
        options = {"constant_memory": True, "tmpdir": folder, "use_zip64": True}
        with xlsxwriter.Workbook(path, options) as workbook:
            sheet, line = _new_sheet(workbook, columns), 1
            for row in chain.from_iterable(batches):
                if line == SHEET_ROWS:
                    sheet, line = _new_sheet(workbook, columns), 1
                _write_line(sheet, line, map(row.get, columns))
                line += 1
        with path.open("rb") as stream:
            while block := stream.read(_BLOCK_BYTES):
                yield block


def _new_sheet(workbook: xlsxwriter.Workbook, columns: Sequence[str]) -> Any:
    sheet = workbook.add_worksheet()
    sheet.freeze_panes(1, 0)
    sheet.set_row(0, None, workbook.add_format({"bold": True}))
    _write_line(sheet, 0, columns)
    return sheet


def _write_line(sheet: Any, line: int, values: Iterable[Any]) -> None:
    for column, value in enumerate(values):
        if isinstance(value, bool):
            sheet.write_boolean(line, column, value)
        elif isinstance(value, int | float) and abs(value) < _EXACT_NUMBER:
            sheet.write_number(line, column, value)
        elif value is not None and value != "":
            text = _fitted(value if isinstance(value, str) else as_json(value))
            if text.startswith("<r>") and text.endswith("</r>"):
                # xlsxwriter takes such a string for markup of its own, and would not escape it.
                sheet.write_rich_string(line, column, text[:1], text[1:2], text[2:])
            else:
                sheet.write_string(line, column, text)


def _fitted(text: str) -> str:
    if len(text) * 2 <= _CELL_UNITS or len(units := text.encode("utf-16-le")) <= 2 * _CELL_UNITS:
        return text
    return units[: 2 * (_CELL_UNITS - len(_CUT_MARK))].decode("utf-16-le", "ignore") + _CUT_MARK
