"""One immutable piece of a corpus's index, in memory or mapped from its two Arrow files."""

from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from facetry.errors import Conflict
from facetry.text.buffers import one_array
from facetry.text.scan import BREAK
from facetry.text.tokens import Stream

FORMAT = 1
FILES = ("rows.arrow", "words.arrow")


class Shard:
    """`rows` has position, fingerprint, length, tokens, people and, with an encoder, embedding."""

    def __init__(self, rows: pa.Table, words: pa.Array) -> None:
        self._rows = rows
        self.words = Stream.from_lists(self._column("tokens"), words)
        self.positions: np.ndarray = self._column("position").to_numpy()
        self.fingerprints: np.ndarray = self._column("fingerprint").to_numpy()
        self.lengths: np.ndarray = self._column("length").to_numpy()

    @classmethod
    def open(cls, folder: Path) -> "Shard":
        rows, words = (_map(folder / name) for name in FILES)
        return cls(rows, one_array(words.column("word")))

    def write(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        for name, table in zip(
            FILES, (self._rows, pa.table({"word": self.words.words})), strict=True
        ):
            versioned = table.replace_schema_metadata({"format": str(FORMAT)})
            with pa.ipc.new_file(str(folder / name), versioned.schema) as file:
                file.write_table(versioned)

    @cached_property
    def people(self) -> Stream:
        lists = self._column("people")
        names = lists.values.cast(pa.large_string()).dictionary_encode()
        numbered = pa.ListArray.from_arrays(lists.offsets, names.indices)
        return Stream.from_lists(numbered, names.dictionary)

    @cached_property
    def embeddings(self) -> np.ndarray | None:
        if "embedding" not in self._rows.column_names:
            return None
        vectors = self._column("embedding")
        return vectors.flatten().to_numpy().reshape(-1, vectors.type.list_size)

    def without(self, positions: np.ndarray) -> "Shard":
        """Erase those documents, and the words that only they had."""
        rows = self._rows.filter(~np.isin(self.positions, positions)).combine_chunks()
        lists = one_array(rows.column("tokens"))
        used = np.zeros(len(self.words.words), bool)
        used[BREAK] = used[lists.values.to_numpy()] = True
        numbering = pa.array(np.cumsum(used, dtype=np.int32) - 1)
        tokens = pa.LargeListArray.from_arrays(lists.offsets, pc.take(numbering, lists.values))
        rows = rows.set_column(rows.column_names.index("tokens"), "tokens", tokens)
        return Shard(rows, self.words.words.filter(used))

    def _column(self, name: str) -> pa.Array:
        return one_array(self._rows.column(name))


def _map(path: Path) -> pa.Table:
    table = pa.ipc.open_file(pa.memory_map(str(path))).read_all()
    if int(table.schema.metadata[b"format"]) > FORMAT:
        raise Conflict("newer_format", "A newer release of Facetry wrote this index. Upgrade.")
    return table
