"""CSV and TSV. Arrow parses what is regular; the standard reader takes the rest, row by row."""

import csv
import re
from collections import Counter, deque
from collections.abc import Generator, Iterable, Iterator
from itertools import chain, islice

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from facetry.text.readers.columns import fold
from facetry.text.readers.decoding import NOT_TEXT, LineTooLong, line_blocks, split_lines
from facetry.text.readers.header import SAMPLE_ROWS, Header, Row, find_header, is_blank, to_chunks
from facetry.text.readers.source import Chunk, Source, document_too_large, malformed

_DELIMITERS = ",;\t|"
_EXCEL_HINT = re.compile(rb'"?sep=([,;\t|])"?[,;]*(\r\n|\r|\n)')
_QUOTE = ord('"')
# A document's size is checked against the operator's limit, so the module's own must not bind.
csv.field_size_limit(2**31 - 1)


def read_delimited(source: Source) -> Iterator[Chunk]:
    rows = _RowReader(source)
    try:
        sample = rows.start()
        if not sample:
            return
        header = find_header(sample, source)
        yield from to_chunks(sample[header.length :], header)
        if len(header.names) > 1:
            yield from rows.regular_chunks(header)
        yield from to_chunks(rows, header)
    except LineTooLong:
        raise document_too_large(f"row {rows.number + 1}", source.limits) from None


def choose_delimiter(block: bytes, source: Source) -> str | None:
    """The one that splits a header and the rows under it alike. None for a single column."""
    text = block[: 1 << 16].decode("utf-8", "replace")
    lines = re.findall(r"[^\r\n]*(?:\r\n|\r|\n|$)", text)
    wanted = {fold(name) for name in source.options.text} or {"text"}
    usual = "\t" if source.options.format == "tsv" else ","
    scores = {}
    for delimiter in _DELIMITERS:
        parsed = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        rows = [row for row in islice(parsed, SAMPLE_ROWS) if not is_blank(row)]
        if not rows:
            continue
        named = next((row for row in rows if wanted <= set(map(fold, row))), None)
        if named is not None and len(named) == 1:
            # The whole line is the name. Under a wider header, it is just a short row of data.
            if all(len(row) == 1 or row[0].startswith("#") for row in rows[: rows.index(named)]):
                return None
            named = None
        widths = Counter(len(row) for row in rows if len(row) > 1)
        if widths:
            width, agreeing = widths.most_common(1)[0]
            opens = len(rows[0]) > 1 and sum(map(bool, rows[0])) > 1
            # Commas in prose split rows too, but unevenly, and they leave a space behind.
            tight = text.count(delimiter + " ") * 2 < text.count(delimiter)
            if named or (opens and len(rows[0]) >= width) or (tight and agreeing * 2 >= len(rows)):
                scores[delimiter] = (bool(named), tight, agreeing, delimiter == usual)
    return max(scores, key=scores.__getitem__, default=None)


class _RowReader:
    """Rows that are not blank, numbered as a spreadsheet would show them."""

    def __init__(self, source: Source) -> None:
        self.number = 0
        self._source = source
        self._blocks = line_blocks(source)
        self._lines: deque[bytes] = deque()
        self._taken: list[bytes] = []
        self._delimiter: str | None = None
        self._spaced = False

    def start(self) -> list[Row]:
        block = next(self._blocks, b"")
        if hint := _EXCEL_HINT.match(block):
            self._delimiter, block = hint[1].decode(), block[hint.end() :]
        else:
            self._delimiter = choose_delimiter(block, self._source)
        self._lines.extend(split_lines(block))
        if self._delimiter and self._lines:
            first, delimiter = self._lines[0], self._delimiter.encode()
            self._spaced = first.count(delimiter + b" ") == first.count(delimiter) > 0
        return list(islice(self, SAMPLE_ROWS))

    def regular_chunks(self, header: Header) -> Iterator[Chunk]:
        """Parse whole blocks for as long as they are regular, and leave the rest unread."""
        assert self._delimiter
        rest = b"".join(self._lines)
        self._lines.clear()
        for following in chain(self._blocks, [b""]):
            end = 0 if self._spaced else _end_of_regular_rows(rest, self._delimiter)
            columns = _parse(memoryview(rest)[:end], self._delimiter, header.names) if end else None
            if columns is None and rest:
                self._lines.extend(split_lines(rest + following))
                return
            if columns:
                yield self._to_chunk(columns, header)
            rest = rest[end:] + following
        self._lines.extend(split_lines(rest))

    def _to_chunk(self, columns: list[list[str]], header: Header) -> Chunk:
        rows = list(zip(*columns, strict=True))
        kept = [at for at, row in enumerate(rows) if row[0].strip() or not is_blank(row)]
        self._source.count_blank(len(rows) - len(kept))
        first, self.number = self.number + 1, self.number + len(rows)
        records = [header.record(rows[at]) for at in kept]
        return Chunk(records, [first + at for at in kept], "row")

    def __iter__(self) -> Iterator[Row]:
        while self._lines or self._refill():
            cells = self._next_row()
            self.number += 1
            # In a single column, "" is how writers tell an empty cell from a blank line.
            if is_blank(cells) and (self._delimiter or not self._taken[0].startswith(b'""')):
                self._source.count_blank()
            else:
                yield self.number, cells

    def _refill(self) -> bool:
        self._lines.extend(split_lines(next(self._blocks, b"").removesuffix(b"\x1a")))
        return bool(self._lines)

    def _take_lines(self) -> Generator[str, None, None]:
        size = 0
        while self._lines or self._refill():
            self._taken.append(self._lines.popleft())
            size += len(self._taken[-1])
            if size > self._source.record_bytes:
                raise csv.Error
            try:
                yield self._taken[-1].decode()
            except UnicodeDecodeError:
                raise malformed(f"row {self.number + 1}", NOT_TEXT) from None

    def _next_row(self) -> list[str]:
        self._taken = []
        lines = self._take_lines()
        first = next(lines)
        if '"' not in first or (self._delimiter is None and first[0] != '"'):
            return self._split(first)
        try:
            cells = self._unquote(chain([first], lines))
        except csv.Error:
            # Quotes that a person typed come in pairs, and TSV is often written with no quoting.
            if first.count('"') % 2 and self._delimiter != "\t":
                raise malformed(
                    f"row {self.number + 1}", "a double quote opens a cell and is not closed"
                ) from None
        else:
            if not self._swallows_rows(cells):
                return cells
        self._lines.extendleft(reversed(self._taken[1:]))
        return self._split_despite_quotes(first)

    def _unquote(self, lines: Iterable[str], escape: str | None = None) -> list[str]:
        dialect = {"delimiter": self._delimiter or ",", "skipinitialspace": self._spaced}
        cells = next(csv.reader(lines, strict=True, escapechar=escape, **dialect))  # type: ignore[arg-type]
        if self._delimiter is None and not is_blank(cells[1:]):
            raise csv.Error
        return cells

    def _swallows_rows(self, cells: list[str]) -> bool:
        """Whether two stray quotes in a TSV have made one cell of several complete rows."""
        if self._delimiter != "\t" or len(self._taken) == 1:
            return False
        return all(line.count(b"\t") == len(cells) - 1 for line in self._taken)

    def _split_despite_quotes(self, line: str) -> list[str]:
        if '\\"' in line:
            try:
                return self._unquote([line], escape="\\")
            except csv.Error:
                pass
        return self._split(line)

    def _split(self, line: str) -> list[str]:
        line = line.rstrip("\r\n\x1a")
        cells = line.split(self._delimiter) if self._delimiter else [line]
        return [cell.lstrip(" ") for cell in cells] if self._spaced else cells


def _end_of_regular_rows(block: bytes, delimiter: str) -> int:
    """Where the block's last whole row ends, or 0 if any quote stands where RFC 4180 has none.

    Arrow reads on through a stray quote, and would make one cell of several rows.
    """
    data = np.frombuffer(block, np.uint8)
    quotes = np.flatnonzero(data == _QUOTE)
    neighbours = np.zeros(256, bool)
    neighbours[list(f'{delimiter}"\r\n'.encode())] = True
    before_opening = data[np.maximum(quotes[::2] - 1, 0)]
    after_closing = data[np.minimum(quotes[1::2] + 1, len(data) - 1)]
    if not (neighbours[before_opening].all() and neighbours[after_closing].all()):
        return 0
    if delimiter == "\t" and len(quotes):
        return 0 if (np.searchsorted(quotes, np.flatnonzero(data == 10)) % 2).any() else len(data)
    end = len(block)
    while end and (before := int(np.searchsorted(quotes, end))) % 2:
        end = block.rfind(b"\n", 0, quotes[before - 1]) + 1
    return end


def _parse(block: memoryview, delimiter: str, names: list[str]) -> list[list[str]] | None:
    try:
        table = arrow_csv.read_csv(
            pa.BufferReader(block),
            arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=len(block) + 1),
            arrow_csv.ParseOptions(
                delimiter=delimiter, newlines_in_values=True, ignore_empty_lines=False
            ),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:
        return None
    return [column.to_pylist() for column in table.columns]
