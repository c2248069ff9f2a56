"""Finding a repeated id in sixteen bytes a document."""

import numpy as np
import pyarrow as pa

from facetry.errors import InvalidInput


class SeenIds:
    """Keeps each id's 64-bit hash and its row, sorted by hash."""

    def __init__(self) -> None:
        self._hashes = np.empty(0, np.int64)
        self._rows = np.empty(0, np.int64)

    def add(self, batch: pa.RecordBatch, unit: str) -> None:
        given = batch.select(["id", "row"]).drop_null()
        ids = given["id"].to_pylist()
        hashes = np.fromiter(map(hash, ids), np.int64, len(ids))
        order = np.argsort(hashes, kind="stable")
        at = np.searchsorted(self._hashes, hashes[order], side="right")
        self._hashes = np.insert(self._hashes, at, hashes[order])
        self._rows = np.insert(self._rows, at, given["row"].to_numpy()[order])
        repeats = np.flatnonzero(self._hashes[1:] == self._hashes[:-1])
        if len(repeats):
            first = repeats[self._rows[repeats + 1].argmin()]
            repeated = ids[int(np.argmax(hashes == self._hashes[first]))]
            raise InvalidInput(
                "duplicate_id",
                f'The id "{repeated}" in {unit} {self._rows[first + 1]} is also in {unit} '
                f"{self._rows[first]}. Ids must differ; name another field with the `id` option, "
                "or number the rows with `guess=false`.",
            )
