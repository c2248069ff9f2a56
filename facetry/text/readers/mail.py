"""Mail: one message in an eml file, or many in an mbox."""

import codecs
import email
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from email.errors import HeaderParseError
from email.header import decode_header, make_header
from email.message import Message
from email.utils import parsedate_to_datetime
from functools import cache

from facetry.text.readers.decoding import decode
from facetry.text.readers.markup import html_text
from facetry.text.readers.options import Record
from facetry.text.readers.people import Directory, mentions
from facetry.text.readers.replies import bare_subject, is_forward, own_words
from facetry.text.readers.source import Chunk, Source, chunked, malformed, unreadable

PEOPLE = ("from", "to", "cc")
# Writers often fail to escape a body line that starts with "From ". No header follows that one.
_SEPARATOR = re.compile(
    rb"\nFrom (?=(?:[^\n]{0,200}\d:\d\d[^\n]{0,40}|\S{0,200}\r?)\n[!-9;-~]{1,80}:)"
)
_SEPARATOR_REACH = 400
_ESCAPED_FROM = re.compile(rb"\n>(>*From )")
_LONE_RETURN = re.compile(rb"\r(?=[^\n])")
_HEADERS_END = re.compile(rb"\n\r?\n")
_MAIL_HEADERS = {"from", "to", "subject", "date", "message-id", "received"}
# Gmail lists a message's state among its labels.
_STATES = {"unread", "opened", "important", "starred", "archived"}


def read_mbox(source: Source) -> Iterator[Chunk]:
    return _read(source, split_mbox)


def read_eml(source: Source) -> Iterator[Chunk]:
    return _read(source, lambda source: iter([source.head(source.record_bytes)]))


def _read(source: Source, messages: Callable[[Source], Iterator[bytes]]) -> Iterator[Chunk]:
    mail = MailReader(source, messages)
    records = (mail.record(raw, f"message {n}") for n, raw in enumerate(messages(source), 1))
    return chunked(((n, r, len(r["text"])) for n, r in enumerate(records, 1)), "message")


def split_mbox(source: Source) -> Iterator[bytes]:
    """Each message, from its separator line on. Of a huge one, only its start: files come last."""
    held, searched = bytearray(), 0
    for block in map(_with_line_feeds, source.blocks()):
        if not held:
            block = block.removeprefix(codecs.BOM_UTF8).lstrip()
            if block and not block.startswith(b"From "):
                raise unreadable('The file is not an mbox: line 1 does not start with "From ".')
        held += block
        start = 0
        for end in [found.start() for found in _SEPARATOR.finditer(held, searched)]:
            yield _ESCAPED_FROM.sub(rb"\n\1", bytes(held[start:end]))
            start = end + 1
        del held[:start]
        del held[source.record_bytes : -_SEPARATOR_REACH]
        searched = max(0, len(held) - _SEPARATOR_REACH)
    if held:
        yield _ESCAPED_FROM.sub(rb"\n\1", bytes(held))


def looks_like_mail(data: bytes) -> bool:
    head = _HEADERS_END.split(data[:8192], maxsplit=1)[0]
    return len(_MAIL_HEADERS & _headers(email.message_from_bytes(head)).keys()) > 1


class MailReader:
    """`messages` reads the file's messages anew, which is needed only if one lacks an address."""

    def __init__(self, source: Source, messages: Callable[[Source], Iterator[bytes]]) -> None:
        self._source = source

        @cache
        def directory() -> Directory:
            again = replace(source, notices=[], counts=Counter())
            heads = (_HEADERS_END.split(raw, maxsplit=1)[0] for raw in messages(again))
            headers = (_headers(_parse(head)) for head in heads)
            return Directory(m for h in headers for key in PEOPLE for m in _mentions(h, key))

        self._directory = directory

    def record(self, raw: bytes, place: str) -> Record:
        self._source.proposed.update(people=PEOPLE, organizations=("folder",))
        try:
            message = _parse(raw)
            headers = _headers(message)
            subject = _decoded(headers.get("subject", ""))
            forwarded = is_forward(subject)
            body = own_words(_body(message, forwarded), forwarded)
        except RecursionError:
            raise malformed(place, "its parts are nested too deeply") from None
        if not _MAIL_HEADERS & headers.keys():
            raise malformed(place, "it has no mail headers")
        people = {key: self._people(headers, key) for key in PEOPLE}
        return {
            "text": "\n".join(filter(None, [bare_subject(subject), body])),
            "subject": subject,
            **people,
            "from": next(iter(people["from"]), None),
            "date": _date(headers.get("date", "")),
            "message_id": headers.get("message-id", "").strip("<> ") or None,
            **_folder(headers),
        }

    def _people(self, headers: dict[str, str], key: str) -> list[str]:
        found = _mentions(headers, key)
        return list(dict.fromkeys(at or self._directory().identify(name) for name, at in found))


def _parse(raw: bytes) -> Message:
    if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raw = raw.decode("utf-16", "replace").encode()
    # The default policy parses every header into a tree, which is several times slower.
    return email.message_from_bytes(_with_line_feeds(raw).removeprefix(codecs.BOM_UTF8).lstrip())


def _with_line_feeds(data: bytes) -> bytes:
    """Outlook for Mac ends its lines with a carriage return alone."""
    return _LONE_RETURN.sub(b"\n", data)


def _headers(message: Message) -> dict[str, str]:
    headers: dict[str, str] = {}
    for name, value in message.raw_items():
        key = name.lower()
        if not value.isascii():
            value = _text(value.encode("ascii", "surrogateescape"), message.get_content_charset())
        value = " ".join(value.split())
        headers[key] = f"{headers[key]}, {value}" if key in headers and key in PEOPLE else value
    return headers


def _mentions(headers: dict[str, str], key: str) -> list[tuple[str, str]]:
    return [(_decoded(name), address) for name, address in mentions(headers.get(key, ""))]


def _decoded(header: str) -> str:
    if "=?" not in header:
        return header
    try:
        return str(make_header(decode_header(header))).encode(errors="replace").decode()
    except (HeaderParseError, LookupError, ValueError):
        return header


def _text(data: bytes, charset: str | None) -> str:
    """The declared charset is believed for as long as the bytes fit it."""
    # Programs that say Latin-1 write Windows-1252, whose curly quotes Latin-1 lacks.
    charset = "cp1252" if charset == "iso-8859-1" else charset
    try:
        return data.decode(charset or "utf-8").encode().decode()
    except (LookupError, ValueError):
        return decode(data) or ""


def _body(part: Message, forwarded: bool) -> str:
    kind = part.get_content_type()
    if part.get_content_disposition() == "attachment" and kind != "message/rfc822":
        return ""
    payload = part.get_payload()
    if isinstance(payload, list):
        if kind == "message/rfc822" and not forwarded:
            return ""
        bodies = (_body(child, forwarded) for child in payload if isinstance(child, Message))
        worded = filter(str.strip, bodies)
        return next(worded, "") if kind == "multipart/alternative" else "\n".join(worded)
    data = part.get_payload(decode=True)
    # A multipart whose boundary is missing has been parsed as one piece of text.
    if not isinstance(data, bytes) or not kind.startswith(("text/plain", "text/html", "multipart")):
        return ""
    text = _text(data, part.get_content_charset())
    return html_text(text, without_quotes=not forwarded) if kind == "text/html" else text


def _date(header: str) -> str | None:
    try:
        return parsedate_to_datetime(header).isoformat()
    except (ValueError, OverflowError):
        return header or None


def _folder(headers: dict[str, str]) -> Record:
    labels = map(str.strip, _decoded(headers.get("x-gmail-labels", "")).split(","))
    if folders := [label for label in labels if label and label.lower() not in _STATES]:
        return {"folder": folders[0] if len(folders) == 1 else folders}
    folder = _decoded(headers.get("x-folder", "")).replace("\\", "/").strip("/")
    return {"folder": folder} if folder else {}
