"""Parquet, a few pages at a time."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from facetry.text.readers.columns import unique_names
from facetry.text.readers.source import (
    BLOCK_BYTES,
    Chunk,
    Source,
    refusing_damage,
    too_many_documents,
)

# Parquet stores a repeated text once, so its size on disk says little about a batch's in memory.
_MOST_ROWS = 256


def read_parquet(source: Source) -> Iterator[Chunk]:
    faults = (pa.ArrowException, OverflowError)
    with source.open_seekable() as stream, refusing_damage("Parquet", *faults):
        file = pq.ParquetFile(stream, buffer_size=BLOCK_BYTES, pre_buffer=False)
        yield from _chunks(file, source)


def _chunks(file: pq.ParquetFile, source: Source) -> Iterator[Chunk]:
    metadata = file.metadata
    if metadata.num_rows > source.limits.documents:
        raise too_many_documents(source.limits)
    size = sum(metadata.row_group(at).total_byte_size for at in range(metadata.num_row_groups))
    source.check_size(size)
    rows = min(_MOST_ROWS, BLOCK_BYTES * metadata.num_rows // max(size, 1) + 1)
    names, first = unique_names(file.schema_arrow.names), 1
    for batch in file.iter_batches(rows, use_threads=False):
        source.count_bytes(batch.nbytes)
        cells = zip(*map(_values, batch.columns), strict=True)
        records = [dict(zip(names, row, strict=True)) for row in cells]
        yield Chunk(records, range(first, first + len(records)), "row")
        first += len(records)


def _values(column: pa.Array) -> list[Any]:
    kind = column.type
    if pa.types.is_binary(kind) or pa.types.is_large_binary(kind):
        # Older writers, Impala and Hive among them, do not mark their strings as text.
        return [cell.decode("utf-8", "replace") if cell else None for cell in column.to_pylist()]
    if pa.types.is_floating(kind):
        column = column.cast(pa.float64())
        column = pc.if_else(pc.is_nan(column), None, column)
    elif pa.types.is_timestamp(kind):
        column = column.cast(pa.timestamp("us", kind.tz), safe=False)
    return column.to_pylist()
