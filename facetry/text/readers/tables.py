"""The reader of each format whose file is a table of records."""

from collections.abc import Callable, Iterator

from facetry.text.readers.delimited import read_delimited
from facetry.text.readers.json_records import read_json, read_json_lines
from facetry.text.readers.parquet import read_parquet
from facetry.text.readers.sheets import read_workbook
from facetry.text.readers.source import Chunk, Source

TABLE_READERS: dict[str, Callable[[Source], Iterator[Chunk]]] = {
    "csv": read_delimited,
    "tsv": read_delimited,
    "xlsx": read_workbook,
    "json": read_json,
    "jsonl": read_json_lines,
    "parquet": read_parquet,
}
