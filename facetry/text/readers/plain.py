"""Plain text, with a document on each line."""

from collections.abc import Iterator

from facetry.text.readers.decoding import decode, decode_line, numbered_lines
from facetry.text.readers.delimited import read_delimited
from facetry.text.readers.header import are_labels
from facetry.text.readers.options import Record
from facetry.text.readers.source import Chunk, Source, chunked

_HEAD_BYTES = 1 << 14


def read_plain(source: Source) -> Iterator[Chunk]:
    if _is_table(source):
        source.notice("The text file was read as a table, as its first line names columns")
        return read_delimited(source)
    return chunked(_lines(source), "line")


def _is_table(source: Source) -> bool:
    """Excel saves "Unicode Text" and "Tab-delimited Text" under the suffix .txt."""
    lines = (decode(source.head(_HEAD_BYTES), source.options.encoding) or "").splitlines()
    if len(lines) < 2 or "\t" not in lines[0].strip() or "\t" not in "".join(lines[1:]):
        return False
    return bool(source.options.text) or are_labels(lines[0].split("\t"))


def _lines(source: Source) -> Iterator[tuple[int, Record, int]]:
    for first, lines in numbered_lines(source):
        for number, line in enumerate(lines, first):
            text = decode_line(line, number).rstrip("\r\n\x1a").strip()
            if text:
                yield number, {"text": text}, len(line)
            else:
                source.count_blank()
