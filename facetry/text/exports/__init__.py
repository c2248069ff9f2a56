"""Rows as a file, streamed: CSV, xlsx, JSON Lines or Parquet."""

from collections.abc import Iterable, Iterator, Sequence

from facetry.errors import InvalidInput
from facetry.text.exports.own_columns import OwnColumns
from facetry.text.exports.parquet import write_parquet
from facetry.text.exports.writers import Rows, write_csv, write_json_lines, write_xlsx

__all__ = ["MEDIA_TYPES", "OwnColumns", "export_rows"]

MEDIA_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "jsonl": "application/x-ndjson",
    "parquet": "application/vnd.apache.parquet",
}
_WRITERS = {
    "csv": write_csv,
    "xlsx": write_xlsx,
    "jsonl": write_json_lines,
    "parquet": write_parquet,
}


def export_rows(format: str, columns: Sequence[str], batches: Iterable[Rows]) -> Iterator[bytes]:
    """Each batch is a list of dicts of JSON values. A key that a row lacks is an empty cell."""
    if format not in _WRITERS:
        raise InvalidInput("unknown_format", f"format: must be one of {', '.join(_WRITERS)}.")
    return _WRITERS[format](columns, batches)
