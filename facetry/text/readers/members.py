"""The files in a zip or tar archive. A member's name is only ever data, never a path on disk."""

import lzma
import stat
import tarfile
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import IO, Any

from facetry.text.readers.source import Source, too_many_documents, unreadable

# What macOS and Windows add to an archive unasked.
_CLUTTER = {"__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini", "table_of_contents"}
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, NotImplementedError)


@dataclass(frozen=True)
class Member:
    """`open` works until the next member is asked for. Links and hidden files have none."""

    name: str
    size: int
    open: Callable[[], Any] | None


def members(source: Source) -> Iterator[Member]:
    """Checks the sizes that members declare, as neither library reads more than that."""
    total = 0
    entries = _zip_entries(source) if source.options.format == "zip" else _tar_entries(source)
    for count, entry in enumerate(entries, 1):
        total += entry.size
        source.check_size(total)
        # Folders, and the shadow that macOS gives each file, are entries but not documents.
        if count > 3 * source.limits.documents:
            raise too_many_documents(source.limits)
        parts = unicodedata.normalize("NFC", entry.name).replace("\\", "/").split("/")
        path = [part for part in parts if part not in ("", ".", "..")]
        if parts[-1] and path and _CLUTTER.isdisjoint(path) and not path[-1].startswith("._"):
            hidden = any(part.startswith(".") for part in path)
            yield Member("/".join(path), entry.size, None if hidden else entry.open)


def _zip_entries(source: Source) -> Iterator[Member]:
    with source.open_seekable() as stream, zipfile.ZipFile(stream) as archive:
        for info in archive.infolist():
            name = info.filename
            if not info.flag_bits & _UTF8_NAME:
                # macOS writes UTF-8 names without saying so.
                with suppress(UnicodeError):
                    name = name.encode("cp437").decode()
            if info.flag_bits & _ENCRYPTED:
                raise unreadable(f'"{name}" has a password. Make the archive again without one.')
            is_link = stat.S_ISLNK(info.external_attr >> 16)
            yield Member(name, info.file_size, None if is_link else partial(archive.open, info))


def _tar_entries(source: Source) -> Iterator[Member]:
    with source.open() as stream:
        watched: Any = _WatchedTar(stream, source)
        with tarfile.open(fileobj=watched, mode="r:", encoding="utf-8", errors="replace") as tar:
            while info := tar.next():
                # tarfile would remember every member.
                tar.members.clear()  # type: ignore[attr-defined]
                opener = partial(tar.extractfile, info) if info.isfile() else None
                yield Member(info.name + "/" * info.isdir(), info.size, opener)
        if not watched.at_end_mark:
            raise unreadable("The archive is damaged or cut short.")


class _WatchedTar:
    """tarfile takes a damaged header for the end, and reads a header of any size into memory."""

    def __init__(self, stream: IO[bytes], source: Source) -> None:
        self.seek, self.tell = stream.seek, stream.tell
        self.at_end_mark = False
        self._stream = stream
        self._most = source.record_bytes + 1

    def seekable(self) -> bool:
        return True

    def read(self, size: int) -> bytes:
        if size > self._most:
            raise tarfile.ReadError(f"a header of {size:,} bytes")
        data = self._stream.read(size)
        self.at_end_mark = data == bytes(tarfile.BLOCKSIZE)
        return data
