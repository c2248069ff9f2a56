"""JSON Lines, and JSON read one record at a time."""

import codecs
import json
import re
from collections.abc import Iterator
from typing import Any

import orjson

from facetry.errors import FacetryError, InvalidInput
from facetry.text.readers.decoding import NOT_TEXT, decode_line, numbered_lines, utf8_blocks
from facetry.text.readers.options import Record
from facetry.text.readers.source import Chunk, Source, chunked, document_too_large, malformed

# The keys under which APIs and export tools put their list of records.
_WRAPPERS = ("documents", "data", "records", "rows", "items", "results")
_SPACE = re.compile(r"[ \t\r\n\x1a]*")
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")
# A fault this near the end of what has been read may be just a value that is cut in two.
_LONGEST_TOKEN = 32
# Python and pandas write NaN, and orjson cannot write an integer past 64 bits.
_LENIENT = json.JSONDecoder(
    parse_constant=lambda _: None,
    parse_int=lambda digits: int(digits) if len(digits) < 19 else digits,
    strict=False,
)


def read_json_lines(source: Source) -> Iterator[Chunk]:
    for first, lines in numbered_lines(source):
        if first == 1 and lines[0].strip()[:2] in (b"[", b"[{", b"{"):
            yield from read_json(source)
            return
        try:
            records = list(map(orjson.loads, lines))
        except orjson.JSONDecodeError:
            records = []
        if set(map(type, records)) == {dict}:
            yield Chunk(records, range(first, first + len(lines)), "line")
        else:
            yield from chunked(_parse_each(lines, first, source), "line")


def _parse_each(
    lines: list[bytes], first: int, source: Source
) -> Iterator[tuple[int, Record, int]]:
    for number, line in enumerate(lines, first):
        # Files that were joined end to end keep each one's byte-order mark.
        text = decode_line(line, number).strip("\ufeff\x1a \t\r\n")
        if not text:
            source.count_blank()
            continue
        try:
            value = _mended(_LENIENT.decode(text), text)
        except json.JSONDecodeError as error:
            raise malformed(f"line {number}", _describe(error, error.colno)) from None
        except RecursionError:
            raise too_deep(f"line {number}") from None
        yield number, _as_record(value, f"line {number}"), len(line)


def read_json(source: Source) -> Iterator[Chunk]:
    return chunked(_records(_Scanner(source)), "document")


def _records(scanner: "_Scanner") -> Iterator[tuple[int, Record, int]]:
    for number, value in enumerate(_values(scanner), 1):
        yield number, _as_record(value, f"document {number}"), scanner.last_size


def _values(scanner: "_Scanner") -> Iterator[Any]:
    """A list, an object that holds the list, or objects one after another."""
    if scanner.peek() == "[":
        yield from scanner.items()
    elif scanner.peek():
        others: Record = {}
        wrapped = False
        for key in scanner.names():
            is_list = key.strip().lower() in _WRAPPERS and scanner.peek() == "["
            if is_list and not wrapped and not {"text", "columns"} & others.keys():
                wrapped = True
                yield from scanner.items()
            else:
                others[key] = scanner.value()
        if not wrapped and scanner.peek() != "{":
            yield from _unwrap(others)
        elif not wrapped:
            yield others
            while scanner.peek():
                yield scanner.value()
    if scanner.peek():
        raise scanner.fault("more follows the end of the JSON")


def _unwrap(whole: Record) -> list[Any]:
    """The records in a file that is one object, in the shapes that pandas and scripts write."""
    values = list(whole.values())
    if _all(whole.get("columns"), str) and _all(whole.get("data"), list):
        return [dict(zip(whole["columns"], row, strict=False)) for row in whole["data"]]
    lists = [value for value in values if _all(value, dict)]
    if len(lists) == 1 and "text" not in whole:
        return lists[0]
    if _all(values, list) and len(set(map(len, values))) == 1:
        return [dict(zip(whole, row, strict=True)) for row in zip(*values, strict=True)]
    if _all(values, dict):
        if not all(key.isdigit() for key in values[0]):
            return [{"id": key, **record} for key, record in whole.items()]
        rows = dict.fromkeys(row for column in values for row in column)
        return [{name: column.get(row) for name, column in whole.items()} for row in rows]
    if "documents" in whole:
        raise InvalidInput("malformed_row", "`documents` must be a list of objects.")
    return [whole] if whole else []


def _all(values: Any, kind: type) -> bool:
    return isinstance(values, list) and set(map(type, values)) == {kind}


def _as_record(value: Any, place: str) -> Record:
    if isinstance(value, dict):
        return value
    if isinstance(value, str):
        return {"text": value}
    raise malformed(place, f"expected an object, found {json.dumps(value)[:40]}")


def _mended(value: Any, spelled: str) -> Any:
    """Half an emoji, which is left where a tool cut a text short, becomes U+FFFD."""
    if not _SURROGATE_ESCAPE.search(spelled):
        return value
    halves = json.dumps(value, ensure_ascii=False).encode("utf-16", "surrogatepass")
    return json.loads(halves.decode("utf-16", "replace"))


def _describe(error: json.JSONDecodeError, column: int) -> str:
    return f"invalid JSON at column {column} ({error.msg.removesuffix(' at').lower()})"


def too_deep(place: str) -> InvalidInput:
    return InvalidInput("nested_too_deep", f"The values in {place} are nested too deeply.")


class _Scanner:
    """Walks the outer list or object, and leaves each value in it to the standard parser."""

    def __init__(self, source: Source) -> None:
        self.last_size = 0
        self._source = source
        self._blocks = utf8_blocks(source)
        self._decoder = codecs.getincrementaldecoder("utf-8")()
        self._text = ""
        self._at = 0
        self._lines_before = 0
        self._columns_before = 0

    def peek(self) -> str:
        while True:
            self._at = _SPACE.match(self._text, self._at).end()  # type: ignore[union-attr]
            if self._at < len(self._text) or not self._read_more():
                return self._text[self._at : self._at + 1]

    def items(self) -> Iterator[Any]:
        for _ in self._entries("[", "]"):
            yield self.value()

    def names(self) -> Iterator[str]:
        """The caller takes each key's value before it asks for the next key."""
        for _ in self._entries("{", "}"):
            if self.peek() != '"':
                raise self.fault("expected a name in double quotes")
            key = self.value()
            self._expect(":")
            yield key

    def value(self) -> Any:
        self.peek()
        while True:
            near_end = len(self._text) - _LONGEST_TOKEN
            try:
                value, end = _LENIENT.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                if (error.pos > near_end or "Unterminated" in error.msg) and self._read_more():
                    continue
                line, column = self._locate(error.pos)
                raise malformed(f"line {line}", _describe(error, column)) from None
            except RecursionError:
                raise too_deep(self._place()) from None
            if end <= near_end or not self._read_more():
                start, self._at, self.last_size = self._at, end, end - self._at
                return _mended(value, self._text[start:end])

    def fault(self, fault: str) -> FacetryError:
        line, column = self._locate(self._at)
        return malformed(f"line {line}", f"invalid JSON at column {column} ({fault})")

    def _entries(self, opening: str, closing: str) -> Iterator[None]:
        self._expect(opening)
        while self.peek() != closing:
            yield
            if self.peek() != closing:
                self._expect(",")
        self._at += 1

    def _expect(self, character: str) -> None:
        if self.peek() != character:
            raise self.fault(f"expected '{character}'" if self.peek() else "the file is cut short")
        self._at += 1

    def _read_more(self) -> bool:
        """Doubles what is held, so that a long value is parsed only a few times."""
        held = len(self._text) - self._at
        if held > max(self._source.record_bytes, self._source.limits.json_bytes):
            raise document_too_large(self._place(), self._source.limits)
        more = bytearray()
        while len(more) <= held and (block := next(self._blocks, None)) is not None:
            more += block
        if not more:
            return False
        line, column = self._locate(self._at)
        self._lines_before, self._columns_before = line - 1, column - 1
        self._text, self._at = self._text[self._at :], 0
        try:
            self._text += self._decoder.decode(more)
        except UnicodeDecodeError as error:
            line += self._text.count("\n") + more.count(b"\n", 0, error.start)
            raise malformed(f"line {line}", NOT_TEXT) from None
        return True

    def _locate(self, at: int) -> tuple[int, int]:
        line_start = self._text.rfind("\n", 0, at) + 1
        column = at - line_start + 1 + (0 if line_start else self._columns_before)
        return self._lines_before + self._text.count("\n", 0, at) + 1, column

    def _place(self) -> str:
        return f"line {self._locate(self._at)[0]}"
