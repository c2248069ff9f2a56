"""A file that is being read: its bytes within the limits, and the records that come out of it."""

import errno
import os
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, cast

from isal import igzip, isal_zlib

from facetry.errors import InvalidInput, TooLarge
from facetry.settings import Limits
from facetry.text.readers.options import ReadOptions, Record

# Small enough to stay in the processor's cache, large enough to spread the cost of a call.
BLOCK_BYTES = 1 << 20
# Bounds a chunk of very short records, whose Python objects outweigh their bytes.
CHUNK_RECORDS = 10_000
# Unpacks to 16 MB at most, and shows how well a gzip file is packed.
_PROBE_BYTES = 1 << 14
_GZIP_MAGIC = b"\x1f\x8b"
_InflateError = cast("type[Exception]", isal_zlib.error)


@dataclass
class Chunk:
    """Records in file order. `rows` says where each stands, in `unit`s counted from 1."""

    records: list[Record]
    rows: Sequence[int]
    unit: str


@dataclass
class Source:
    """One file, or one member of an archive, which shares its archive's notices and counts."""

    opener: Callable[[], IO[bytes]]
    options: ReadOptions
    limits: Limits
    notices: list[str] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)
    # Roles that a format proposes, such as mail's people. The caller's options come first.
    proposed: dict[str, tuple[str, ...]] = field(default_factory=dict)

    def notice(self, message: str) -> None:
        if message not in self.notices:
            self.notices.append(message)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The file's bytes, gunzipped if need be. Nothing read from here is counted."""
        with self.opener() as raw:
            gzipped = raw.read(2) == _GZIP_MAGIC
            raw.seek(0)
            try:
                yield igzip.open(raw) if gzipped else raw
            except (EOFError, igzip.BadGzipFile, _InflateError) as error:
                raise unreadable(f"The compressed file is damaged or cut short: {error}") from None

    @contextmanager
    def open_seekable(self) -> Iterator[IO[bytes]]:
        """For formats that are read from their end, which gzip cannot jump to."""
        with self.open() as stream:
            if not isinstance(stream, igzip.IGzipFile):
                yield stream
                return
            self._refuse_bomb()
            with tempfile.TemporaryFile() as unpacked:
                while block := stream.read(BLOCK_BYTES):
                    self.check_size(unpacked.tell() + len(block))
                    unpacked.write(block)
                unpacked.seek(0)
                yield unpacked

    def blocks(self) -> Iterator[bytes]:
        """The unpacked bytes. The next block is inflated while the caller parses this one."""
        self._refuse_bomb()
        with self.open() as stream, ThreadPoolExecutor(1) as ahead:
            block = stream.read(BLOCK_BYTES)
            while len(block) == BLOCK_BYTES:
                following = ahead.submit(stream.read, BLOCK_BYTES)
                self.count_bytes(len(block))
                yield block
                block = following.result()
            if block:
                self.count_bytes(len(block))
                yield block

    def _refuse_bomb(self) -> None:
        """Measure a gzip file first if it may unpack past the limit: parsing is far slower."""
        with self.opener() as raw:
            opening = raw.read(_PROBE_BYTES)
            size = raw.seek(0, os.SEEK_END)
        if not opening.startswith(_GZIP_MAGIC):
            return
        with suppress(_InflateError):
            ratio = len(isal_zlib.decompressobj(31).decompress(opening)) / len(opening)
            if 2 * ratio * size <= self.limits.upload_bytes:
                return
        with self.open() as stream:
            while stream.read(BLOCK_BYTES):
                self.check_size(stream.tell())

    def head(self, size: int) -> bytes:
        with self.open() as stream:
            return stream.read(size)

    def count_bytes(self, size: int) -> None:
        self.counts["bytes"] += size
        self.check_size(self.counts["bytes"])

    def check_size(self, size: int) -> None:
        if size > self.limits.upload_bytes:
            raise TooLarge(
                "upload_too_large",
                f"The file unpacks to more than the limit of {self.limits.upload_bytes:,} bytes.",
            )

    def count_blank(self, rows: int = 1) -> None:
        self.counts["blank"] += rows
        if self.counts["blank"] > self.limits.documents:
            raise too_many_documents(self.limits)

    @property
    def record_bytes(self) -> int:
        """The most that one record may take in a file: escapes can make a text six times longer."""
        return 6 * self.limits.document_bytes + BLOCK_BYTES


def opener_of(path: Path) -> Callable[[], IO[bytes]]:
    return lambda: path.open("rb")


def chunked(records: Iterable[tuple[int, Record, int]], unit: str) -> Iterator[Chunk]:
    """Gather (row, record, size in bytes) into chunks of bounded size."""
    kept: list[Record] = []
    rows: list[int] = []
    total = 0
    for row, record, size in records:
        kept.append(record)
        rows.append(row)
        total += size
        if total >= BLOCK_BYTES or len(kept) >= CHUNK_RECORDS:
            yield Chunk(kept, rows, unit)
            kept, rows, total = [], [], 0
    if kept:
        yield Chunk(kept, rows, unit)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


def unreadable(detail: str) -> InvalidInput:
    return InvalidInput("unreadable_file", detail)


@contextmanager
def refusing_damage(kind: str, *faults: type[Exception]) -> Iterator[None]:
    """Turns what a library raises for a damaged file into a message. A full disk is our fault."""
    faults += (OSError, EOFError, UnicodeDecodeError)
    try:
        yield
    except faults as error:
        if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
            raise
        reason = str(error).rstrip(".") or "it is cut short"
        raise unreadable(f"The file cannot be read as {kind}: {reason}.") from None


def malformed(place: str, fault: str) -> InvalidInput:
    return InvalidInput("malformed_row", f"Cannot read {place}: {fault}.")


def document_too_large(place: str, limits: Limits) -> TooLarge:
    return TooLarge(
        "document_too_large",
        f"The document in {place} is over the limit of {limits.document_bytes:,} bytes.",
    )


def too_many_documents(limits: Limits) -> TooLarge:
    return TooLarge(
        "too_many_documents", f"The file has more than the limit of {limits.documents:,} rows."
    )
