"""A file's first rows and the likely role of each column, for a user to confirm."""

from contextlib import closing
from pathlib import Path
from typing import Any

import orjson

from facetry.errors import InvalidInput
from facetry.settings import Limits
from facetry.text.readers.columns import Columns
from facetry.text.readers.documents import encode_fields
from facetry.text.readers.options import Layout, ReadOptions
from facetry.text.readers.reader import open_source, read_chunks, take_opening
from facetry.text.readers.roles import (
    SAMPLE_RECORDS,
    assign_roles,
    choose_text,
    text_candidates,
)

# A preview shows what a column holds, which the start of a long cell does as well as all of it.
_CELL_CHARACTERS = 1_000


def preview(
    path: Path, options: ReadOptions, n: int = 10, limits: Limits | None = None
) -> dict[str, Any]:
    """Where the text column is not plain, `text` is empty and `candidates` lists the choices."""
    source = open_source(path, options, limits or Limits(), Layout())
    with closing(read_chunks(source)) as chunks:
        opening = take_opening(chunks, max(n, SAMPLE_RECORDS))
    if not opening:
        raise InvalidInput("empty_corpus", "The file holds no documents.")
    columns = Columns()
    records = columns.align([record for chunk in opening for record in chunk.records])
    candidates = text_candidates(columns, records, options)
    try:
        text = choose_text(columns, records, options, Layout())
    except InvalidInput as error:
        if error.code == "unknown_field":
            raise
        text = ()
    layout = assign_roles(Layout(text=text), columns, options, source.proposed)
    shown = [
        {name: _shortened(record.get(name)) for name in columns.names} for record in records[:n]
    ]
    encoded = encode_fields(shown, source.limits, lambda at: f"document {at + 1}")
    return {
        "format": options.format,
        "columns": list(layout.columns),
        "rows": [orjson.loads(row) for row in encoded.to_pylist()],
        "text": list(layout.text),
        "id": layout.id,
        "people": list(layout.people),
        "organizations": list(layout.organizations),
        "candidates": list(dict.fromkeys([*text, *candidates])),
        "notices": source.notices,
    }


def _shortened(cell: Any) -> Any:
    if isinstance(cell, str) and len(cell) > _CELL_CHARACTERS:
        return cell[:_CELL_CHARACTERS] + "…"
    return cell
