"""Records become documents: an id, a text, people, a vector and the remaining fields."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import orjson
import pyarrow as pa

from facetry.errors import InvalidInput
from facetry.settings import Limits
from facetry.text.readers.columns import Columns, listed
from facetry.text.readers.json_records import too_deep
from facetry.text.readers.options import Layout, Record
from facetry.text.readers.people import person
from facetry.text.readers.source import Chunk, document_too_large

SCHEMA = pa.schema(
    [
        ("id", pa.string()),
        ("text", pa.large_string()),
        ("fields", pa.large_string()),
        ("people", pa.list_(pa.string())),
        ("vector", pa.list_(pa.float32())),
        ("row", pa.int64()),
    ]
)
# An id must fit in a URL and in a database index.
MAX_ID_LENGTH = 512
# Past this, a float no longer holds every digit of a whole number.
_EXACT_FLOAT = 2**53
_VECTOR_GAPS = re.compile(r"[\s,;\[\]()]+")

Place = Callable[[int], str]


def documents_from_records(
    records: Sequence[Record], layout: Layout, limits: Limits | None = None
) -> pa.RecordBatch:
    """Documents to assign. Each has `text`, or else the corpus's own text fields."""
    columns = Columns(layout.columns)
    aligned = columns.align([dict(record) for record in records])
    plain, plain_id = (columns.find(name) or name for name in ("text", "id"))
    for number, record in enumerate(aligned, 1):
        if not any(name in record for name in layout.text):
            if plain not in record:
                expected = listed(dict.fromkeys(["text", *layout.text]))
                raise InvalidInput("no_text", f"Document {number} has none of {expected}.")
            record[layout.text[0]] = record[plain]
        if layout.id and layout.id not in record:
            record[layout.id] = record.get(plain_id)
    layout = replace(layout, id=layout.id or columns.find("id"))
    chunk = Chunk(aligned, range(1, len(aligned) + 1), "document")
    return to_batch(chunk, layout, limits or Limits())


def to_batch(chunk: Chunk, layout: Layout, limits: Limits) -> pa.RecordBatch:
    """Uses up the chunk's records."""

    def place(index: int) -> str:
        return f"{chunk.unit} {chunk.rows[index]}"

    records = chunk.records
    ids = _ids([record.get(layout.id) for record in records], place) if layout.id else None
    texts = pa.array(_texts(records, layout.text, place), pa.large_string())
    people = [_people(record, layout) for record in records] if layout.people else None
    vectors = _vectors(records, layout, place)
    for name in layout.held_apart:
        for record in records:
            record.pop(name, None)
    fields = encode_fields(records, limits, place)
    for column, limit in ((texts, 1), (fields, 1 + (len(layout.text) > 1))):
        sizes = np.diff(np.frombuffer(column.buffers()[1], np.int64, len(column) + 1))
        if len(sizes) and sizes.max() > limit * limits.document_bytes:
            raise document_too_large(place(int(sizes.argmax())), limits)
    nobody = pa.ListArray.from_arrays(np.zeros(len(records) + 1, np.int32), pa.array([], "string"))
    return pa.record_batch(
        [
            pa.nulls(len(records), pa.string()) if ids is None else pa.array(ids, pa.string()),
            texts,
            fields,
            nobody if people is None else pa.array(people, SCHEMA.field("people").type),
            vectors,
            np.asarray(chunk.rows, np.int64),
        ],
        schema=SCHEMA,
    )


def as_text(value: Any) -> str:
    """A single value as a person would type it: 7.0 is "7", and true is "true"."""
    if isinstance(value, str):
        return value
    if isinstance(value, float) and value.is_integer() and abs(value) < _EXACT_FLOAT:
        return str(int(value))
    return "" if value is None else orjson.dumps(value, default=str).decode().strip('"')


def split_values(cell: Any, separator: str | None) -> list[str]:
    """The people or labels in one cell, without blanks or repeats."""
    values = map(as_text, cell if isinstance(cell, list) else [cell])
    parts = (
        part for value in values for part in (value.split(separator) if separator else [value])
    )
    return list(dict.fromkeys(filter(None, map(str.strip, parts))))


def _ids(values: list[Any], place: Place) -> list[str | None]:
    ids = [
        value if type(value) is str else "" if value is None else _id(value, place(at))
        for at, value in enumerate(values)
    ]
    if "\0" in "".join(ids) or max(map(len, ids), default=0) > MAX_ID_LENGTH:
        at = next(at for at, text in enumerate(ids) if "\0" in text or len(text) > MAX_ID_LENGTH)
        raise _invalid_id(place(at), f"has a NUL or more than {MAX_ID_LENGTH} characters")
    return [text.strip() or None for text in ids]


def _id(value: Any, place: str) -> str:
    if isinstance(value, list | dict):
        raise _invalid_id(place, "is neither text nor a number")
    if isinstance(value, float) and abs(value) >= _EXACT_FLOAT:
        raise _invalid_id(place, "is a number too long to keep its digits. Save it as text")
    return as_text(value)


def _invalid_id(place: str, fault: str) -> InvalidInput:
    return InvalidInput("invalid_id", f"The id in {place} {fault}.")


def _texts(records: list[Record], names: tuple[str, ...], place: Place) -> list[str]:
    columns = []
    for name in names:
        cells = [record.get(name) for record in records]
        columns.append(
            [c if type(c) is str else _text(c, name, place(at)) for at, c in enumerate(cells)]
        )
    if len(columns) == 1:
        return columns[0]
    return ["\n".join(filter(None, parts)) for parts in zip(*columns, strict=True)]


def _text(cell: Any, name: str, place: str) -> str:
    parts = cell if isinstance(cell, list) else [cell]
    if any(isinstance(part, list | dict) for part in parts):
        raise InvalidInput("invalid_text", f'"{name}" in {place} holds an object, not text.')
    return "\n".join(map(as_text, parts))


def _people(record: Record, layout: Layout) -> list[str]:
    cells = (split_values(record.get(name), layout.separator) for name in layout.people)
    return list(dict.fromkeys(person(value) for cell in cells for value in cell))


def encode_fields(records: list[Record], limits: Limits, place: Place) -> pa.Array:
    encoded = []
    for at, record in enumerate(records):
        try:
            # orjson leaves room to grow in what it returns; a copy is a fraction of the size.
            encoded.append(text := orjson.dumps(record, str).decode())
        except orjson.JSONEncodeError:
            raise too_deep(place(at)) from None
        nested = text.count("{") + text.count("[") > limits.json_depth
        if nested and _depth(record) > limits.json_depth:
            raise too_deep(place(at))
    return pa.array(encoded, pa.large_string())


def _depth(value: Any) -> int:
    if not isinstance(value, list | dict):
        return 0
    return 1 + max(map(_depth, value.values() if isinstance(value, dict) else value), default=0)


def _vectors(records: list[Record], layout: Layout, place: Place) -> pa.Array:
    kind = SCHEMA.field("vector").type
    if layout.vector is None:
        return pa.nulls(len(records), kind)
    vectors, size = [], layout.vector_size
    for at, record in enumerate(records):
        vector = _vector(record.get(layout.vector), f'"{layout.vector}" in {place(at)}')
        if vector is not None and len(vector) != (size := size or len(vector)):
            raise InvalidInput(
                "invalid_vector",
                f'"{layout.vector}" in {place(at)} has {len(vector)} numbers; others have {size}.',
            )
        vectors.append(vector)
    return pa.array(vectors, kind)


def _vector(cell: Any, place: str) -> np.ndarray | None:
    if isinstance(cell, str):
        cell = _VECTOR_GAPS.sub(" ", cell).split()
    if cell is None or cell == []:
        return None
    try:
        with np.errstate(over="ignore"):
            vector = np.array(cell, np.float32)
        if vector.ndim == 1 and np.isfinite(vector).all():
            return vector
    except (TypeError, ValueError):
        pass
    raise InvalidInput("invalid_vector", f"{place} is not a list of finite numbers.")
