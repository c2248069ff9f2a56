"""Joining the small shards that many small appends leave behind."""

import pyarrow as pa

from facetry.storage.documents import read_documents
from facetry.storage.manifest import Manifest, ShardEntry
from facetry.text.profile import Profile
from facetry.workers.contract import Task
from facetry.workers.operations.sharding import (
    SHARD_BYTES,
    index_stored,
    is_encoded,
    store_documents,
)

# Fewer small shards than this cost readers less than joining them would cost the append.
_FEWEST_JOINED = 8
# Joined documents are encoded again, and this many take about a second.
_MOST_ENCODED = 1_000


def with_tail_joined(task: Task, manifest: Manifest) -> list[ShardEntry]:
    """A shard is taken in only by a tail half its size, so a document is rewritten few times."""
    profile, most = Profile.from_json(manifest.profile), task.stores.settings.shard_documents
    if is_encoded(profile):
        most = min(most, _MOST_ENCODED)
    tail: list[pa.Table] = []
    for shard in reversed(manifest.shards):
        size = sum(map(len, tail))
        if size + shard.size > most or (tail and shard.size > 2 * size):
            break
        documents = read_documents(task.stores.objects, shard)
        if sum(table.nbytes for table in [documents, *tail]) > SHARD_BYTES:
            break
        tail.insert(0, documents)
    if len(tail) < _FEWEST_JOINED:
        return manifest.shards
    joined = store_documents(task, pa.concat_tables(tail).combine_chunks())
    return [*manifest.shards[: -len(tail)], index_stored(task, joined, profile)]
