"""Taking in a file, whichever of the three ways it is sent. It is written to disk just once."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from flask import request
from werkzeug.formparser import MultiPartParser

from facetry.errors import InvalidInput, Malformed, TooLarge
from facetry.schemas.corpora import Documents
from facetry.service.bodies import body_chunks
from facetry.service.context import caller, stores
from facetry.settings import MIB
from facetry.storage.job import NewJob
from facetry.text.readers import DocumentReader, Layout, ReadOptions, detect_format
from facetry.workers.requests import UPLOAD, upload_job

# A JSON body this small is read through at once, so that its faults are faults of the request.
_CHECKED_AT_ONCE = MIB
_MOST_PARTS = 10
_BYTES = {"type": "string", "format": "binary"}
BODIES = {
    "required": True,
    "content": {
        "application/json": {"schema": Documents},
        "multipart/form-data": {
            "schema": {"type": "object", "properties": {"file": _BYTES}, "required": ["file"]}
        },
        "application/octet-stream": {"schema": _BYTES},
    },
}
"""The three ways, for the OpenAPI document."""


@dataclass(frozen=True)
class Upload:
    corpus: str
    folder: str
    path: Path
    filename: str | None
    options: ReadOptions

    def check(self, layout: Layout | None = None) -> None:
        is_body = self.filename is None and self.options.format == "json"
        if is_body and self.path.stat().st_size <= _CHECKED_AT_ONCE:
            for _ in DocumentReader(self.path, self.options, stores().settings.limits, layout):
                pass

    def job(self, kind: str, query: dict[str, Any]) -> NewJob:
        params = {name: value for name, value in query.items() if name != "wait"}
        size = self.path.stat().st_size
        return upload_job(kind, self.corpus, self.folder, size, self.options, params)


@contextmanager
def receiving(corpus: str, query: dict[str, Any]) -> Iterator[Upload]:
    """The stored file. It is deleted when the block fails, and else belongs to the block's job."""
    with stores().database.read() as tx:
        stores().jobs.check_room(tx, caller())
    folders = stores().folders
    with folders.writing(corpus, temporary=True) as draft:
        path = draft.path / UPLOAD
        filename, options = save_body(path, query)
    try:
        yield Upload(corpus, draft.id, path, filename, options)
    except BaseException:
        folders.abandon([draft.id])
        raise


def save_body(path: Path, query: dict[str, Any]) -> tuple[str | None, ReadOptions]:
    """The file's name, if it has one, and how to read it."""
    save = _save_part if request.mimetype == "multipart/form-data" else _save_bytes
    filename, format = save(path, query.get("filename"))
    encoder = query.get("encoder", "")
    return filename, ReadOptions(
        format=format,
        sheet=query.get("sheet"),
        encoding=query.get("encoding"),
        text=tuple(query.get("text", ())),
        id=query.get("id"),
        people=tuple(query.get("people", ())),
        organizations=tuple(query.get("organization", ())),
        separator=query.get("separator"),
        guess=query.get("guess", True),
        vector=encoder.removeprefix("field:") if encoder.startswith("field:") else None,
    )


def _save_bytes(path: Path, filename: str | None) -> tuple[str | None, str]:
    format, limits = detect_format(filename, request.content_type), stores().settings.limits
    if filename is None and format == "json":
        chunks = body_chunks(min(limits.json_bytes, limits.upload_bytes), "A JSON body")
    else:
        chunks = body_chunks(limits.upload_bytes, "An upload")
    with path.open("wb") as file:
        file.writelines(chunks)
    return filename, format


def _save_part(path: Path, given_name: str | None) -> tuple[str | None, str]:
    found: list[tuple[str | None, str]] = []
    with ExitStack() as opened:

        def open_part(content_type: str | None, filename: str | None, **_: Any) -> IO[bytes]:
            if found:
                raise InvalidInput("invalid_request", "Send one file. Several go in a zip or tar.")
            name = given_name or filename or UPLOAD
            found.append((name, detect_format(name, content_type)))
            return opened.enter_context(path.open("w+b"))

        form, files = _parse_form(open_part)
    if "file" not in files:
        raise InvalidInput("invalid_request", "file: the form has no file in this field.")
    if form:
        detail = f"{next(iter(form))}: options go in the query, not in the form."
        raise InvalidInput("invalid_request", detail)
    if path.stat().st_size > (most := stores().settings.limits.upload_bytes):
        raise TooLarge("too_large", f"An upload may have at most {most:,} bytes.")
    return found[0]


def _parse_form(open_part: Any) -> tuple[Any, Any]:
    parser = MultiPartParser(open_part, 4 * MIB, buffer_size=MIB, max_form_parts=_MOST_PARTS)
    try:
        boundary = request.mimetype_params["boundary"].encode("ascii")
        return parser.parse(request.stream, boundary, request.content_length)
    except (KeyError, ValueError):
        raise Malformed("malformed_form", "The multipart body is cut short or malformed.") from None
