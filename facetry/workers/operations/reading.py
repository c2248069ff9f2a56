"""Reading the file that was uploaded for a job."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from facetry.errors import InvalidInput
from facetry.storage.documents import Documents
from facetry.storage.manifest import Manifest, ShardEntry
from facetry.text.readers import DocumentReader, Layout, ReadOptions
from facetry.workers.contract import Task
from facetry.workers.requests import UPLOAD

# Reading takes about this share of the time of indexing a file.
_READING_SHARE = 0.5


class Upload:
    """Iterate once for the batches, with the job's progress following."""

    def __init__(self, task: Task, layout: Layout | None = None) -> None:
        payload = task.job.payload
        path = task.stores.objects.fetch(payload["upload"], UPLOAD) / UPLOAD
        options: dict[str, Any] = {
            name: tuple(value) if isinstance(value, list) else value
            for name, value in payload["options"].items()
        }
        limits = task.stores.settings.limits
        self.reader = DocumentReader(path, ReadOptions(**options), limits, layout)
        self.n_without_id = 0
        self._task = task
        self._size = max(1, path.stat().st_size)

    def __iter__(self) -> Iterator[pa.RecordBatch]:
        self._task.progress(0.0, "reading")
        read = 0
        for batch in self.reader:
            self.n_without_id += batch["id"].null_count
            read += batch.nbytes
            # A packed file gives more than its size, so the estimate nears 1 without passing it.
            self._task.progress(_READING_SHARE * float(np.tanh(1.5 * read / self._size)), "reading")
            yield batch

    @property
    def is_positional(self) -> bool:
        return self.n_without_id == self.reader.n_documents


def check_positional_ids(task: Task, manifest: Manifest, added: list[ShardEntry]) -> None:
    """A position that stands in for a missing id may be another document's own id."""
    if manifest.layout["id"] is None or not added:
        return
    whole = Documents(task.stores.objects, replace(manifest, shards=[*manifest.shards, *added]))
    own_ids, stand_ins = [], []
    for rows in whole.scan("id"):
        is_position = pc.equal(rows["id"], rows["position"].cast(pa.string()))
        stand_ins += rows["id"].filter(is_position).chunks
        own_ids += rows["id"].filter(pc.invert(is_position)).chunks
    own = pa.chunked_array(own_ids, pa.string())
    taken = pa.chunked_array(stand_ins, pa.string()).combine_chunks()
    if len(clashes := own.filter(pc.is_in(own, value_set=taken))):
        raise InvalidInput(
            "duplicate_id",
            f"Document {clashes[0]} has no id, and its position is another document's id. "
            "Give every document an id.",
        )
