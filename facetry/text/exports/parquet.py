"""Parquet, whose columns each need one type before the first row is written."""

import io
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import orjson
import pyarrow as pa
import pyarrow.parquet as pq

from facetry.text.exports.writers import Rows, as_json

# A column of any other mix of values is written as text.
_TYPES = {
    frozenset({"bool"}): pa.bool_(),
    frozenset({"int"}): pa.int64(),
    frozenset({"float"}): pa.float64(),
    frozenset({"int", "float"}): pa.float64(),
    frozenset({"strings"}): pa.list_(pa.string()),
}
_EXACT_FLOAT = 2**53


def write_parquet(columns: Sequence[str], batches: Iterable[Rows]) -> Iterator[bytes]:
    """The rows wait on disk until the last has shown what each column holds."""
    kinds: list[set[str]] = [set() for _ in columns]
    with tempfile.TemporaryFile() as spool:
        for rows in filter(None, batches):
            cells = [[row.get(name) for row in rows] for name in columns]
            for seen, column in zip(kinds, cells, strict=True):
                seen.update(_kind(cell) for cell in column if cell is not None)
            spool.write(orjson.dumps(cells, option=orjson.OPT_APPEND_NEWLINE))
        spool.seek(0)
        types = [_TYPES.get(frozenset(seen), pa.string()) for seen in kinds]
        schema = pa.schema(zip(columns, types, strict=True))
        sink = _Sink()
        with pq.ParquetWriter(sink, schema) as writer:
            for line in spool:
                writer.write_batch(
                    pa.record_batch(list(map(_array, orjson.loads(line), types)), schema=schema)
                )
                yield sink.drain()
        yield sink.drain()


def _kind(cell: Any) -> str:
    if isinstance(cell, list) and all(isinstance(item, str) for item in cell):
        return "strings"
    if isinstance(cell, int) and abs(cell) > _EXACT_FLOAT:
        return "digits"
    return type(cell).__name__


def _array(cells: list[Any], kind: pa.DataType) -> pa.Array:
    if kind == pa.string():
        cells = [cell if cell is None or isinstance(cell, str) else as_json(cell) for cell in cells]
    return pa.array(cells, kind)


class _Sink(io.BytesIO):
    """Hands over what has been written so far. Arrow counts its position in the file itself."""

    def drain(self) -> bytes:
        written = self.getvalue()
        self.seek(0)
        self.truncate()
        return written
