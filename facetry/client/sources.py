"""Whatever a caller has, as one file to upload."""

import io
import json
import os
import tarfile
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, TypeAlias

from facetry.client.connection import Connection, Json

if TYPE_CHECKING:
    import pandas as pd

Documents: TypeAlias = "Iterable[str | Mapping[str, Any] | None] | pd.DataFrame"
Source: TypeAlias = "str | os.PathLike[str] | Documents"


def upload(connection: Connection, path: str, source: Source, query: Json) -> Json:
    with _as_file(source) as (file, filename):
        query = query | {"filename": query.get("filename") or filename}
        return connection.read(connection.send("POST", path, query, file=file))


def as_records(documents: Documents) -> Iterator[Mapping[str, Any]]:
    """A string is one text. A data frame's index is a column too, if it has a name."""
    if isinstance(documents, str):
        documents = [documents]
    elif hasattr(documents, "to_frame"):  # a column of texts
        documents = documents.to_frame("text")
    if hasattr(documents, "to_dicts"):  # polars
        documents = documents.to_dicts()
    elif hasattr(documents, "notna"):  # pandas
        frame: Any = documents
        frame = frame.reset_index() if any(frame.index.names) else frame
        documents = frame.astype(object).where(frame.notna(), None).to_dict("records")
    for document in documents:
        is_missing = isinstance(document, float) and document != document
        yield (
            document
            if isinstance(document, Mapping)
            else {"text": None if is_missing else document}
        )


def as_json(record: Mapping[str, Any]) -> str:
    return json.dumps(dict(record), default=_plain)


def _plain(value: Any) -> Any:
    """Arrays, their numbers, sets and dates."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, set | frozenset):
        return sorted(value, key=str)
    return value.isoformat() if hasattr(value, "isoformat") else str(value)


@contextmanager
def _as_file(source: Source) -> Iterator[tuple[IO[bytes], str]]:
    path = Path(source).expanduser() if isinstance(source, str | os.PathLike) else None
    if path and path.is_file():
        with path.open("rb") as original:
            yield original, path.name
        return
    with tempfile.TemporaryFile() as file:
        if path is None:
            lines = io.TextIOWrapper(file, "ascii")
            lines.writelines(as_json(record) + "\n" for record in as_records(source))
            lines.detach()
            yield file, "documents.jsonl"
        elif path.is_dir():
            _pack(path, file)
            yield file, f"{path.resolve().name}.tar"
        else:  # a pipe, which a retry could not read again, or nothing at all
            with path.open("rb") as pipe:
                file.writelines(pipe)
            yield file, path.name


def _pack(folder: Path, file: IO[bytes]) -> None:
    """Hidden files and folders, such as `.git`, stay on this machine."""

    def visible(member: tarfile.TarInfo) -> tarfile.TarInfo | None:
        return None if Path(member.name).name.startswith(".") else member

    with tarfile.open(fileobj=file, mode="w") as archive:
        for entry in sorted(folder.iterdir()):
            archive.add(entry, entry.name, filter=visible)
