"""What an append does with documents whose ids the corpus already has."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from facetry.errors import Conflict
from facetry.storage.documents import NO_POSITION, Documents, read_documents
from facetry.storage.manifest import ShardEntry
from facetry.workers.contract import Task
from facetry.workers.operations.sharding import store_documents

_INDEXED = ("text", "people", "vector")


class Existing:
    """A document whose text is as before keeps its position, and so its place in organizations."""

    def __init__(self, documents: Documents, on_existing: str) -> None:
        self.replaced: list[int] = []
        self.counts = {"added": 0, "skipped": 0, "replaced": 0, "unchanged": 0}
        self._documents = documents
        self._on_existing = on_existing
        self._new_fields: dict[int, str] = {}

    def admit(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        """Those of the batch's documents that need a new position."""
        positions = self._documents.locate(batch["id"].fill_null(""))
        known = np.flatnonzero(positions != NO_POSITION)
        self.counts["added"] += len(batch) - len(known)
        if not len(known):
            return batch
        if self._on_existing == "error":
            raise Conflict(
                "document_exists",
                f'The corpus already has the id "{batch["id"][known[0]]}" (line or row '
                f"{batch['row'][known[0]]}). Append with on_existing=skip or on_existing=replace.",
            )
        admitted = positions == NO_POSITION
        if self._on_existing == "skip":
            self.counts["skipped"] += len(known)
        else:
            known = known[np.argsort(positions[known])]
            admitted[known] = self._compare(batch.take(known), positions[known])
        return batch.filter(admitted)

    def shards_with_new_fields(self, task: Task) -> list[ShardEntry]:
        """The corpus's shards, with a new file for each in which only fields have changed."""
        changed = np.array(list(self._new_fields), np.int64)
        return [
            self._rewrite(task, shard) if shard.spans_any(changed) else shard
            for shard in self._documents.manifest.shards
        ]

    def _compare(self, given: pa.RecordBatch, positions: np.ndarray) -> list[bool]:
        """Whether each document must be indexed anew."""
        stored = pa.concat_tables(self._documents.take(positions, "fields", *_INDEXED))
        differs = []
        for old, new in zip(stored.to_pylist(), given.to_pylist(), strict=True):
            differs.append(any(old[column] != new[column] for column in _INDEXED))
            if differs[-1]:
                self.replaced.append(old["position"])
            elif old["fields"] != new["fields"]:
                self._new_fields[old["position"]] = new["fields"]
            same = not differs[-1] and old["fields"] == new["fields"]
            self.counts["unchanged" if same else "replaced"] += 1
        return differs

    def _rewrite(self, task: Task, shard: ShardEntry) -> ShardEntry:
        rows = read_documents(task.stores.objects, shard)
        cells = map(self._new_fields.get, rows["position"].to_pylist(), rows["fields"].to_pylist())
        column = rows.column_names.index("fields")
        rows = rows.set_column(column, "fields", pa.array(cells, pa.large_string()))
        return replace(store_documents(task, rows), index=shard.index)
