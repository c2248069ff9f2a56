"""An xlsx workbook read row by row: slower than calamine, which holds a whole sheet in memory."""

import re
import zipfile
from array import array
from collections.abc import Iterator
from datetime import datetime, time
from typing import IO, Any
from xml.etree.ElementTree import iterparse

from openpyxl.reader.excel import ExcelReader
from openpyxl.utils.escape import unescape
from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS

# Up to these sizes, a sheet that is held whole takes a few hundred megabytes at most.
WHOLE_BYTES = 32 << 20
_WHOLE_CELLS = 10_000_000
_CELL_NAME = re.compile(rb' r="([A-Z]+)(\d+)"')
_PADDED_FORMAT = re.compile(rb'formatCode="00+"')
_ITEM, _TEXT, _RUN = (f"{{{SHEET_MAIN_NS}}}{tag}" for tag in ("si", "t", "r"))


def needs_streaming(parts: zipfile.ZipFile) -> bool:
    """For a large sheet, a far cell, or a number shown as 007, which calamine gives as 7."""
    if "xl/workbook.xml" not in parts.namelist():
        return False
    xml = [part for part in parts.infolist() if part.filename.endswith(".xml")]
    if sum(part.file_size for part in xml) > WHOLE_BYTES:
        return True
    for content in map(parts.read, xml):
        names = _CELL_NAME.findall(content) or [(b"", b"")]
        letters, digits = (max(map(len, halves)) for halves in zip(*names, strict=True))
        if 26**letters * 10**digits > _WHOLE_CELLS or _PADDED_FORMAT.search(content):
            return True
    return False


class StreamedWorkbook(ExcelReader):
    """openpyxl's reader, with the workbook's table of strings kept in `spool`."""

    def __init__(self, stream: IO[bytes], spool: IO[bytes]) -> None:
        super().__init__(stream, read_only=True, data_only=True, keep_links=False)
        self._spool = spool
        self.read()

    def read_strings(self) -> None:
        if part := self.package.find(SHARED_STRINGS):
            with self.archive.open(part.PartName.lstrip("/")) as xml:
                self.shared_strings = _SpooledStrings(xml, self._spool)

    def sheets(self) -> dict[str, bool]:
        return {sheet.title: sheet.sheet_state == "visible" for sheet in self.wb.worksheets}

    def rows(self, name: str) -> Iterator[list[Any]]:
        sheet = self.wb[name]
        # Many writers declare a wrong size, and openpyxl would stop there.
        sheet.reset_dimensions()
        return (list(map(_value, cells)) for cells in sheet.iter_rows())


def _value(cell: Any) -> Any:
    value = cell.value
    if value is None or cell.data_type == "e":
        return ""
    if isinstance(value, str):
        return unescape(value).encode(errors="replace").decode() if "_x" in value else value
    if type(value) is int and set(cell.number_format) == {"0"} and len(cell.number_format) > 1:
        return str(value).zfill(len(cell.number_format))
    return value.date() if isinstance(value, datetime) and value.time() == time() else value


class _SpooledStrings:
    def __init__(self, xml: IO[bytes], spool: IO[bytes]) -> None:
        self._spool = spool
        self._ends = array("q", [0])
        events = iterparse(xml, ("start", "end"))
        _, root = next(events)
        for event, element in events:
            if event == "end" and element.tag == _ITEM:
                pieces = (*element.iterfind(_TEXT), *element.iterfind(f"{_RUN}/{_TEXT}"))
                size = spool.write("".join(piece.text or "" for piece in pieces).encode())
                self._ends.append(self._ends[-1] + size)
                root.clear()

    def __getitem__(self, index: int) -> str:
        self._spool.seek(self._ends[index])
        return self._spool.read(self._ends[index + 1] - self._ends[index]).decode()
