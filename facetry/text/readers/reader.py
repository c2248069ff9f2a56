"""A file, read once from start to end, as batches of documents."""

from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import chain
from pathlib import Path

import pyarrow as pa

from facetry.errors import InvalidInput
from facetry.settings import Limits
from facetry.text.readers.archives import read_archive
from facetry.text.readers.columns import Columns, listed
from facetry.text.readers.decoding import check_encoding
from facetry.text.readers.documents import to_batch
from facetry.text.readers.ids import SeenIds
from facetry.text.readers.mail import read_eml, read_mbox
from facetry.text.readers.options import Layout, ReadOptions
from facetry.text.readers.plain import read_plain
from facetry.text.readers.roles import SAMPLE_RECORDS, assign_roles, choose_text, require_named
from facetry.text.readers.source import (
    BLOCK_BYTES,
    Chunk,
    Source,
    counted,
    opener_of,
    too_many_documents,
)
from facetry.text.readers.tables import TABLE_READERS

_READERS = {
    **TABLE_READERS,
    "txt": read_plain,
    "mbox": read_mbox,
    "eml": read_eml,
    "zip": read_archive,
    "tar": read_archive,
}
# A batch ends with the chunk that takes it past this size.
BATCH_BYTES = 4 << 20


class DocumentReader:
    """Iterate once for batches of `SCHEMA`. After that, `layout` and `notices` are complete.

    To append, pass the corpus's `layout`: its spellings and roles then hold for this file too.
    """

    def __init__(
        self, path: Path, options: ReadOptions, limits: Limits, layout: Layout | None = None
    ) -> None:
        self.layout = layout or Layout()
        self.n_documents = 0
        self._earlier = self.layout
        self._columns = Columns(self.layout.columns)
        self._source = open_source(path, options, limits, self.layout)
        self._options = options
        self._unit = "row"
        self._without_id = 0
        self._without_text = 0

    @property
    def notices(self) -> list[str]:
        return self._source.notices

    def __iter__(self) -> Iterator[pa.RecordBatch]:
        seen = SeenIds()
        with closing(read_chunks(self._source)) as chunks:
            for batch in _merged(self._batches(chunks)):
                seen.add(batch, self._unit)
                self._without_id += batch["id"].null_count
                yield batch
        self._finish()

    def _batches(self, chunks: Iterator[Chunk]) -> Iterator[pa.RecordBatch]:
        aligned = (replace(chunk, records=self._columns.align(chunk.records)) for chunk in chunks)
        opening = take_opening(aligned, SAMPLE_RECORDS)
        if not opening:
            return
        records = [record for chunk in opening for record in chunk.records]
        layout = self._with_text(choose_text(self._columns, records, self._options, self._earlier))
        if opening[0].unit == "row":
            require_named(self._columns, self._options)
        for chunk in chain(opening, aligned):
            self._count(chunk, layout)
            layout = assign_roles(layout, self._columns, self._options, self._source.proposed)
            batch = to_batch(chunk, layout, self._source.limits)
            if (
                layout.vector
                and not layout.vector_size
                and len(given := batch["vector"].drop_null())
            ):
                layout = replace(layout, vector_size=len(given[0]))
            self.layout = _continued(self._earlier, layout)
            yield batch

    def _with_text(self, text: tuple[str, ...]) -> Layout:
        if not self._options.text and text != self._earlier.text and text[0].lower() != "text":
            self._source.notice(f"The text was taken from {listed(text)}")
        return replace(self._earlier, text=text)

    def _count(self, chunk: Chunk, layout: Layout) -> None:
        self._unit = chunk.unit
        self.n_documents += len(chunk.records)
        if self.n_documents > self._source.limits.documents:
            raise too_many_documents(self._source.limits)
        self._without_text += sum(map(set(layout.text).isdisjoint, chunk.records))

    def _finish(self) -> None:
        if not self.n_documents:
            reasons = "".join(f" {notice}." for notice in self.notices)
            raise InvalidInput("empty_corpus", f"The file holds no documents.{reasons}")
        require_named(self._columns, self._options)
        if blank := self._source.counts["blank"]:
            self._source.notice(f"{counted(blank, 'blank ' + self._unit)} left out")
        if self._without_text:
            self._source.notice(f"No text field in {counted(self._without_text, self._unit)}")
        if 0 < self._without_id < self.n_documents:
            self._source.notice(
                f"No id in {counted(self._without_id, self._unit)}; the position stands for it"
            )


def open_source(path: Path, options: ReadOptions, limits: Limits, earlier: Layout) -> Source:
    check_encoding(options.encoding)
    # The corpus's own text fields help to find the header of a file that is appended.
    hinted = replace(options, text=options.text or earlier.text)
    return Source(opener_of(path), hinted, limits)


def read_chunks(source: Source) -> Generator[Chunk, None, None]:
    yield from (chunk for chunk in _READERS[source.options.format](source) if chunk.records)


def take_opening(chunks: Iterator[Chunk], records: int) -> list[Chunk]:
    """The first chunks, which hold that many records unless the records are very large."""
    opening: list[Chunk] = []
    for chunk in chunks:
        opening.append(chunk)
        records -= len(chunk.records)
        if records <= 0 or len(opening) * BLOCK_BYTES >= BATCH_BYTES:
            break
    return opening


def _continued(earlier: Layout, layout: Layout) -> Layout:
    """An append may take its ids and text from other columns; the corpus keeps its own."""
    kept = replace(layout, text=earlier.text or layout.text, id=earlier.id or layout.id)
    stand_ins = layout.held_apart - kept.held_apart - set(earlier.columns)
    return replace(kept, columns=tuple(n for n in layout.columns if n not in stand_ins))


def _merged(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    held: list[pa.RecordBatch] = []
    size = 0
    for batch in batches:
        held.append(batch)
        size += batch.get_total_buffer_size()
        if size >= BATCH_BYTES:
            yield pa.concat_batches(held)
            held, size = [], 0
    if held:
        yield pa.concat_batches(held)
