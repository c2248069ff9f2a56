"""Text files as whole lines of UTF-8, whatever they were saved in."""

import codecs
import io
from collections.abc import Iterator
from itertools import chain

import chardet

from facetry.errors import InvalidInput
from facetry.text.readers.source import (
    BLOCK_BYTES,
    Source,
    document_too_large,
    malformed,
    unreadable,
)

NOT_TEXT = "its bytes do not fit the encoding of the rest. Name the right one with `encoding`"


def encoding_of(sample: bytes) -> str | None:
    """None for bytes that are not text."""
    return chardet.detect(sample, prefer_superset=True, max_bytes=BLOCK_BYTES)["encoding"]


def decode(data: bytes, encoding: str | None = None) -> str | None:
    """A whole small file, such as a member of an archive. None if it is not text."""
    encoding = encoding or encoding_of(data)
    return data.decode(encoding, "replace").removeprefix("\ufeff") if encoding else None


def check_encoding(name: str | None) -> None:
    try:
        b"text".decode(name or "utf-8", "replace")
    except (LookupError, ValueError):
        raise InvalidInput("unknown_encoding", f"encoding: {name!r} is not known.") from None


def utf8_blocks(source: Source) -> Iterator[bytes]:
    """Bytes that fit no character pass through, for the parser to name their line."""
    blocks = source.blocks()
    for block in blocks:
        # ASCII reads the same in every code page, so it is no evidence for any.
        if source.options.encoding or not block.isascii() or b"\0" in block:
            break
        yield block
    else:
        return
    encoding = source.options.encoding or encoding_of(block)
    if encoding is None:
        raise unreadable(f"The file is not text, so it cannot be read as {source.options.format}.")
    if encoding.lower() in ("utf-8", "utf-8-sig"):
        yield from chain([block.removeprefix(codecs.BOM_UTF8)], blocks)
        return
    if not source.options.encoding and not encoding.lower().startswith("utf"):
        source.notice(f"The text was read as {encoding}. If letters look wrong, set `encoding`")
    try:
        for text in codecs.iterdecode(chain([block], blocks), encoding, "surrogateescape"):
            yield text.removeprefix("\ufeff").encode("utf-8", "surrogateescape")
    except UnicodeError as error:
        raise unreadable(f"The file is damaged, or is not {encoding}: {error}.") from None


class LineTooLong(Exception):
    """Caught by whoever knows the number of the line."""


def line_blocks(source: Source) -> Iterator[bytes]:
    """Blocks of UTF-8 that end where a line does."""
    pending: list[bytes | memoryview] = []
    for block in utf8_blocks(source):
        # A carriage return at the very end may be the first half of a Windows line end.
        end = block.rfind(b"\n") + 1 or block.rfind(b"\r", 0, -1) + 1
        if end:
            yield b"".join([*pending, memoryview(block)[:end]])
            pending = []
        pending.append(block[end:])
        if sum(map(len, pending)) > source.record_bytes:
            raise LineTooLong
    if last := b"".join(pending):
        yield last


def split_lines(block: bytes) -> list[bytes]:
    # `readlines` is several times faster, but does not know a lone carriage return.
    return block.splitlines(keepends=True) if b"\r" in block else io.BytesIO(block).readlines()


def numbered_lines(source: Source) -> Iterator[tuple[int, list[bytes]]]:
    """Runs of lines, each with the number of its first."""
    number = 1
    try:
        for lines in map(split_lines, line_blocks(source)):
            yield number, lines
            number += len(lines)
    except LineTooLong:
        raise document_too_large(f"line {number}", source.limits) from None


def decode_line(line: bytes, number: int) -> str:
    try:
        return line.decode()
    except UnicodeDecodeError:
        raise malformed(f"line {number}", NOT_TEXT) from None
