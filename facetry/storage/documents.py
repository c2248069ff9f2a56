"""The documents of a corpus: Arrow files that are mapped, so that one row costs one page."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from facetry.settings import MIB
from facetry.storage.cache import Cache
from facetry.storage.formats import FORMAT, check_format
from facetry.storage.manifest import Manifest, ShardEntry
from facetry.storage.objects import ObjectStore

NO_POSITION = 0
_ROWS = "documents.arrow"
_IDS = "ids.arrow"
# Up to this many ids, a binary search for each is quicker than one pass over all of a shard's.
_FEW_IDS = 16
_sorted_ids = Cache[pa.RecordBatch](256 * MIB, lambda ids: ids.nbytes)


def write_documents(folder: Path, documents: pa.Table) -> None:
    """`documents` has the readers' columns and an ascending `position`."""
    _write(folder / _ROWS, documents)
    _write(folder / _IDS, documents.select(["id", "position"]).combine_chunks().sort_by("id"))


def read_documents(objects: ObjectStore, shard: ShardEntry) -> pa.Table:
    return _read(pa.memory_map(str(objects.fetch(shard.documents, _ROWS) / _ROWS)))


def rows_at(documents: pa.Table, positions: np.ndarray) -> pa.Table:
    """Those rows whose position is among the sorted `positions`, in order."""
    parts = []
    for batch in documents.to_batches():
        own = batch["position"].to_numpy()
        if len(own) and len(wanted := _between(positions, own[0], own[-1])):
            rows = np.searchsorted(own, wanted)
            parts.append(batch.take(rows[own[rows] == wanted]))
    return pa.Table.from_batches(parts, documents.schema)


def rows_except(documents: pa.Table, positions: np.ndarray) -> pa.Table:
    dropped = np.isin(documents["position"].to_numpy(), positions)
    return documents.filter(~dropped) if dropped.any() else documents


class Documents:
    """One revision's documents. It never shows a hidden one."""

    def __init__(self, objects: ObjectStore, manifest: Manifest) -> None:
        self._objects = objects
        self.manifest = manifest
        self.hidden = np.array(sorted(manifest.hidden), np.int64)

    def positions(self) -> np.ndarray:
        """All of them, ascending."""
        parts = [np.empty(0, np.int64), *map(self._shard_positions, self.manifest.shards)]
        return self.visible(np.concatenate(parts))

    def visible(self, positions: np.ndarray) -> np.ndarray:
        return positions[~np.isin(positions, self.hidden)] if len(self.hidden) else positions

    def locate(self, ids: Sequence[str] | pa.Array) -> np.ndarray:
        """Each id's position, or NO_POSITION."""
        wanted = ids if isinstance(ids, pa.Array) else pa.array(ids, pa.string())
        if len(wanted) <= _FEW_IDS:
            found = np.array([self._search(name) for name in wanted.to_pylist()], np.int64)
        elif self.manifest.shards:
            known = pa.Table.from_batches(map(self._ids, self.manifest.shards))
            found = _join(wanted, rows_except(known, self.hidden))
        else:
            found = np.full(len(wanted), NO_POSITION, np.int64)
        return found

    def take(self, positions: np.ndarray, *columns: str) -> Iterator[pa.Table]:
        """The documents at those positions, ascending and once each, a shard at a time."""
        positions = self.visible(np.unique(positions))
        for shard in self.manifest.shards:
            if len(wanted := _between(positions, shard.first, shard.last)):
                documents = read_documents(self._objects, shard).select(["position", *columns])
                yield rows_at(documents, wanted)

    def scan(self, *columns: str) -> Iterator[pa.Table]:
        """All documents, a shard at a time."""
        for shard in self.manifest.shards:
            documents = read_documents(self._objects, shard).select(["position", *columns])
            yield rows_except(documents, self.hidden)

    def _shard_positions(self, shard: ShardEntry) -> np.ndarray:
        if shard.last - shard.first + 1 == shard.size:
            return np.arange(shard.first, shard.last + 1)
        return np.sort(self._ids(shard)["position"].to_numpy())

    def _search(self, name: str) -> int:
        for shard in self.manifest.shards:
            known = self._ids(shard)
            ids = known["id"]
            row = bisect_left(ids, name, key=pa.StringScalar.as_py)
            if row < len(ids) and ids[row].as_py() == name:
                position = known["position"][row].as_py()
                if position not in self.hidden:
                    return position
        return NO_POSITION

    def _ids(self, shard: ShardEntry) -> pa.RecordBatch:
        def load() -> pa.RecordBatch:
            # Read, not mapped: a cached mapping would hold on to a deleted file's disk space.
            path = self._objects.fetch(shard.documents, _IDS) / _IDS
            return _read(pa.OSFile(str(path))).combine_chunks().to_batches()[0]

        return _sorted_ids.get(shard.documents, load)


def _join(wanted: pa.Array, known: pa.Table) -> np.ndarray:
    """Hashes the wanted ids, which are usually the fewer, and passes over the known ones once."""
    encoded = wanted.dictionary_encode()
    codes = pc.index_in(known["id"], value_set=encoded.dictionary)
    positions = np.full(len(encoded.dictionary), NO_POSITION, np.int64)
    positions[codes.drop_null().to_numpy()] = known["position"].filter(codes.is_valid()).to_numpy()
    return positions[encoded.indices.to_numpy()]


def _between(positions: np.ndarray, first: int, last: int) -> np.ndarray:
    return positions[np.searchsorted(positions, first) : np.searchsorted(positions, last, "right")]


def _write(path: Path, table: pa.Table) -> None:
    schema = table.schema.with_metadata({"facetry_format": str(FORMAT)})
    with pa.OSFile(str(path), "wb") as file, pa.ipc.new_file(file, schema) as writer:
        writer.write_table(table)


def _read(file: pa.NativeFile) -> pa.Table:
    with file:
        table = pa.ipc.open_file(file).read_all()
    check_format(int(table.schema.metadata[b"facetry_format"]), "shard")
    return table
