"""An archive of text, HTML, Markdown and mail files, or of tables."""

import io
import re
import shutil
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from facetry.errors import FacetryError
from facetry.text.readers.columns import listed
from facetry.text.readers.decoding import decode
from facetry.text.readers.formats import format_named, suffix_of
from facetry.text.readers.mail import MailReader, looks_like_mail, split_mbox
from facetry.text.readers.markup import html_text, markdown_text
from facetry.text.readers.members import DAMAGE, Member, members
from facetry.text.readers.options import Record
from facetry.text.readers.source import (
    BLOCK_BYTES,
    Chunk,
    Source,
    chunked,
    counted,
    document_too_large,
    opener_of,
    refusing_damage,
)
from facetry.text.readers.tables import TABLE_READERS

_KINDS = {
    **dict.fromkeys([".txt", ".text", ".rst", ".log"], "text"),
    **dict.fromkeys([".md", ".markdown"], "markdown"),
    **dict.fromkeys([".html", ".htm", ".xhtml"], "html"),
    **dict.fromkeys([".mbox", ".mbx"], "mbox"),
    ".eml": "eml",
}
# Any other ending, as in "20431." or a maildir's "1700.M1P2.host:2,S", is part of the name.
_REAL_SUFFIX = re.compile(r"\.[a-z][a-z0-9]{0,4}")
_TO_TEXT: dict[str, Callable[[str], str]] = {
    "text": str.strip,
    "markdown": markdown_text,
    "html": html_text,
}
_MAILDIR = {"cur", "new"}
_SNIFFED_BYTES = 8192
_NAMED_IN_NOTICE = 10


def read_archive(source: Source) -> Iterator[Chunk]:
    with refusing_damage(source.options.format, *DAMAGE):
        holds_tables, root = _survey(source)
        skipped = _Skipped()
        if holds_tables:
            yield from _tables(source, skipped)
        else:
            records = enumerate(_documents(source, root, skipped), 1)
            yield from chunked(((n, r, len(r["text"])) for n, r in records), "document")
        skipped.report(source)


class _Skipped:
    def __init__(self) -> None:
        self._count = 0
        self._names: list[str] = []

    def add(self, member: Member) -> None:
        self._count += 1
        self._names = [*self._names, member.name][:_NAMED_IN_NOTICE]

    def report(self, source: Source) -> None:
        if self._count:
            more = " and others" if self._count > len(self._names) else ""
            source.notice(
                f"{counted(self._count, 'file')} of another kind left out: "
                f"{listed(self._names)}{more}"
            )


def _kind(member: Member) -> str | None:
    suffix = suffix_of(member.name)
    if member.open is None:
        return None
    if format_named(member.name) in TABLE_READERS:
        return "table"
    return _KINDS.get(suffix, None if _REAL_SUFFIX.fullmatch(suffix) else "unnamed")


def _survey(source: Source) -> tuple[bool, int]:
    """Whether tables hold the documents, and how many folders at the top are common to all.

    This pass reads no member, so an archive that is too large is refused before any work.
    """
    sizes: Counter[bool] = Counter()
    files: Counter[bool] = Counter()
    common: list[str] | None = None
    deepest = 0
    for member in members(source):
        if kind := _kind(member):
            sizes[kind == "table"] += member.size
            files[kind == "table"] += 1
        if kind and kind != "table":
            folders = _folders(member.name, kind == "mbox")
            common = folders if common is None else common
            while common != folders[: len(common)]:
                common = common[:-1]
            deepest = max(deepest, len(folders))
    # A table comes with a read-me or two; a folder of documents may come with an index.
    holds_tables = sizes[True] > sizes[False] and files[False] <= files[True] + 1
    return holds_tables, min(len(common or ()), max(deepest - 1, 0))


def _folders(name: str, is_mailbox: bool) -> list[str]:
    *folders, file = name.split("/")
    if is_mailbox and file != "mbox":
        folders.append(file.removesuffix(".gz"))
    elif folders and folders[-1] in _MAILDIR and file[0].isdigit() and file.count(".") > 1:
        folders.pop()
    return [re.sub(r"(?<=.)\.(mbox|mbx|sbd)$", "", folder) for folder in folders]


def _tables(source: Source, skipped: _Skipped) -> Iterator[Chunk]:
    for member in members(source):
        if _kind(member) != "table":
            skipped.add(member)
            continue
        options = replace(source.options, format=format_named(member.name) or "")
        with _unpacked(member, source) as table:
            yield from TABLE_READERS[options.format](replace(table, options=options))


def _documents(source: Source, root: int, skipped: _Skipped) -> Iterator[Record]:
    mail = MailReader(source, lambda again: (d for _, k, _, d in _contents(again) if k == "eml"))
    source.proposed["organizations"] = ("folder",)
    for member, kind, number, data in _contents(source):
        name = f"{member.name}#{number}" if number else member.name
        if kind == "eml":
            record = mail.record(data, f'"{name}"')
        elif kind and (text := decode(data, source.options.encoding)) is not None:
            record = {"text": _TO_TEXT[kind](text.replace("\r\n", "\n"))}
        else:
            skipped.add(member)
            continue
        if len(record["text"].encode()) > source.limits.document_bytes:
            raise document_too_large(f'"{name}"', source.limits)
        # Gmail exports all mail as one file, and only its labels tell the folders.
        folder = "/".join(_folders(member.name, bool(number))[root:])
        if folder and not (number and "folder" in record):
            record["folder"] = folder
        yield {"id": name, **record}


def _contents(source: Source) -> Iterator[tuple[Member, str | None, int, bytes]]:
    """Each document's member, kind, number within a mailbox (or 0) and bytes."""
    for member in members(source):
        kind = _kind(member)
        if member.open is None or kind in (None, "table"):
            yield member, None, 0, b""
            continue
        if kind != "mbox" and member.size <= BLOCK_BYTES:
            with member.open() as stream:
                yield from _split(member, _in_memory(stream.read(), source))
        else:
            with _unpacked(member, source) as file:
                yield from _split(member, file)


def _split(member: Member, file: Source) -> Iterator[tuple[Member, str | None, int, bytes]]:
    kind = _kind(member)
    if kind == "unnamed":
        kind = _sniff(file.head(_SNIFFED_BYTES))
    if kind == "mbox":
        for number, message in enumerate(split_mbox(file), 1):
            yield member, "eml", number, message
        return
    data = bytearray()
    for block in file.blocks() if kind else ():
        data += block
        if len(data) > file.record_bytes:
            if kind == "eml":
                break
            raise document_too_large(f'"{member.name}"', file.limits)
    yield member, kind, 0, bytes(data)


def _sniff(head: bytes) -> str | None:
    if looks_like_mail(head):
        return "mbox" if head.startswith(b"From ") else "eml"
    if head.lstrip()[:14].lower().startswith((b"<!doctype html", b"<html")):
        return "html"
    return None if decode(head) is None else "text"


def _in_memory(data: bytes, source: Source) -> Source:
    return replace(source, opener=lambda: io.BytesIO(data))


@contextmanager
def _unpacked(member: Member, source: Source) -> Iterator[Source]:
    """The member as a temporary file. A fault that is found in it names the member."""
    assert member.open
    with tempfile.NamedTemporaryFile() as copy:
        with member.open() as stream:
            shutil.copyfileobj(stream, copy, BLOCK_BYTES)
        copy.flush()
        try:
            yield replace(source, opener=opener_of(Path(copy.name)))
        except FacetryError as error:
            raise type(error)(error.code, f'In "{member.name}": {error.detail}') from None
