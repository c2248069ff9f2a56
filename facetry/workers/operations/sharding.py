"""Cutting a stream of documents into shards, and indexing them here or on many workers."""

from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import asdict, replace
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from facetry.settings import MIB
from facetry.storage.documents import read_documents, write_documents
from facetry.storage.indexes import open_shard
from facetry.storage.job import NewJob
from facetry.storage.manifest import ShardEntry
from facetry.text.encoder import Progress, ignore
from facetry.text.indexing import index_shard
from facetry.text.parallel import thread_map
from facetry.text.profile import Profile
from facetry.text.shard import Shard
from facetry.workers.contract import FanOut, Finished, Task

# Small enough to rewrite at once for an erasure, and to keep all cores busy from early on.
SHARD_BYTES = 16 * MIB
# Handing out so few shards would cost more than it saves.
_INLINE_SHARDS = 2
# With no broker there is one worker. It splits a job only to stay within the job's deadline.
_SHARDS_FOR_A_LONE_WORKER = 128


class ShardWriter:
    """Gives documents their positions, and stores and indexes them while the next are read."""

    def __init__(self, task: Task, next_position: int, profile: Profile) -> None:
        self.next_position = next_position
        self._task = task
        self._profile = profile
        self._held: list[pa.RecordBatch] = []
        self._written: list[Future[ShardEntry]] = []
        self._indexed: list[Future[ShardEntry]] = []
        self._writer = ThreadPoolExecutor(1)
        self._indexer = ThreadPoolExecutor(task.stores.settings.threads)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._indexer.shutdown(cancel_futures=True)
        self._writer.shutdown()

    def add(self, batch: pa.RecordBatch) -> None:
        most = self._task.stores.settings.shard_documents
        while len(batch):
            room = most - sum(map(len, self._held))
            self._held.append(self._numbered(batch.slice(0, room)))
            if len(batch) >= room or sum(held.nbytes for held in self._held) >= SHARD_BYTES:
                self._flush()
            batch = batch.slice(min(room, len(batch)))

    def finish(self, profile: Profile) -> list[ShardEntry]:
        """The shards. Indexing began under a guess; what that got wrong is left unindexed."""
        # An index holds words as they were written, so the languages make no difference to it.
        languages: Any = {"language": profile.language, "other_languages": profile.other_languages}
        if replace(self._profile, **languages) != profile:
            self._forget_indexes()
        self._flush(index=False)
        shards = [written.result() for written in self._written]
        for number, indexed in enumerate(self._indexed):
            shards[number] = indexed.result()
            self._task.progress(0.5 + 0.4 * (number + 1) / len(shards), "indexing")
        return shards

    def _numbered(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        positions = pa.array(np.arange(self.next_position, self.next_position + len(batch)))
        self.next_position += len(batch)
        ids = batch["id"]
        if ids.null_count:
            ids = pc.coalesce(ids, positions.cast(pa.string()))
        kept = batch.drop_columns(["id", "row"])
        return kept.append_column("id", ids).append_column("position", positions)

    def _flush(self, *, index: bool = True) -> None:
        if not self._held:
            return
        if self._written:
            self._written[-1].result()  # Reading waits for the disk, so memory stays bounded.
        documents, self._held = pa.Table.from_batches(self._held), []
        written = self._writer.submit(store_documents, self._task, documents)
        self._written.append(written)
        # Beside encoding, reading takes no time, and it is better to share all of that out.
        is_early = len(self._written) <= _inline_shards(self._task)
        if index and is_early and not is_encoded(self._profile):
            job = self._indexer.submit(
                lambda: index_stored(self._task, written.result(), self._profile)
            )
            self._indexed.append(job)

    def _forget_indexes(self) -> None:
        started = [indexed for indexed in self._indexed if not indexed.cancel()]
        self._indexed = []
        if started:
            self._task.stores.folders.abandon([indexed.result().index for indexed in started])


def store_documents(task: Task, documents: pa.Table) -> ShardEntry:
    with task.writing() as draft:
        write_documents(draft.path, documents)
    positions = documents["position"]
    return ShardEntry(draft.id, positions[0].as_py(), positions[-1].as_py(), len(documents))


def store_index(task: Task, shard: ShardEntry, index: Shard) -> ShardEntry:
    with task.writing() as draft:
        index.write(draft.path)
    return replace(shard, index=draft.id)


def index_all(
    task: Task, shards: list[ShardEntry], profile: Profile, state: dict[str, Any]
) -> list[ShardEntry] | FanOut:
    """Every shard with its index; or children to make them, and then `gathered` has the shards."""
    waiting = [shard for shard in shards if not shard.index]
    if not is_worth_sharing(task, waiting):
        return _index_each(task, shards, profile, 0.9 - 0.4 * len(waiting) / max(1, len(shards)))
    children = [
        NewJob("index_shards", task.job.corpus, {"shards": group, "profile": profile.to_json()})
        for group in shares(task, waiting)
    ]
    return FanOut(children, state | {"shards": list(map(asdict, shards))}, "indexing")


def gathered(task: Task) -> list[ShardEntry]:
    assert task.state is not None
    indexed = {shard["documents"]: shard for child in task.children for shard in child["shards"]}
    return [ShardEntry(**indexed.get(shard["documents"], shard)) for shard in task.state["shards"]]


def index_shards(task: Task) -> Finished:
    shards = [ShardEntry(**shard) for shard in task.job.payload["shards"]]
    indexed = _index_each(task, shards, Profile.from_json(task.job.payload["profile"]), 0.0)
    return Finished({"shards": list(map(asdict, indexed))})


def is_encoded(profile: Profile) -> bool:
    return profile.encoder is not None and not profile.has_own_vectors


def is_worth_sharing(task: Task, shards: list[ShardEntry]) -> bool:
    return len(shards) > _inline_shards(task)


def shares(task: Task, shards: list[ShardEntry]) -> Iterator[list[dict[str, Any]]]:
    """The shards of each child job."""
    size = 1 if task.stores.settings.broker_url else _SHARDS_FOR_A_LONE_WORKER
    for start in range(0, len(shards), size):
        yield list(map(asdict, shards[start : start + size]))


def _inline_shards(task: Task) -> int:
    return _INLINE_SHARDS if task.stores.settings.broker_url else _SHARDS_FOR_A_LONE_WORKER


def _index_each(
    task: Task, shards: list[ShardEntry], profile: Profile, start: float
) -> list[ShardEntry]:
    waiting = [shard for shard in shards if not shard.index]
    done: dict[str, ShardEntry] = {}
    stage = "encoding" if is_encoded(profile) else "indexing"

    def report(share_of_shard: float) -> None:
        share = (len(done) + share_of_shard) / max(1, len(waiting))
        task.progress(start + (0.9 - start) * share, stage)

    def index(shard: ShardEntry) -> None:
        done[shard.documents] = index_stored(task, shard, profile, report)
        report(0.0)

    report(0.0)
    # One shard keeps every core busy in the encoder, while its words leave some idle.
    for group in [[shard] for shard in waiting] if is_encoded(profile) else [waiting]:
        thread_map(index, group)
    return [done.get(shard.documents, shard) for shard in shards]


def index_stored(
    task: Task, shard: ShardEntry, profile: Profile, progress: Progress = ignore
) -> ShardEntry:
    documents = read_documents(task.stores.objects, shard)
    return store_index(task, shard, index_shard(documents, profile, task.stores.settings, progress))


def empty_notice(task: Task, shards: list[ShardEntry]) -> list[str]:
    lengths = (open_shard(task.stores.objects, shard).lengths for shard in shards)
    n_empty = sum(int((length == 0).sum()) for length in lengths)
    if n_empty == 1:
        return ["1 document has no words"]
    return [f"{n_empty:,} documents have no words"] if n_empty else []
