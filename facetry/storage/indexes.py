"""A stored corpus, opened for computing."""

import gc
import threading
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from facetry.settings import MIB
from facetry.storage.cache import Cache
from facetry.storage.manifest import Manifest, ShardEntry
from facetry.storage.objects import ObjectStore
from facetry.text.corpus import Corpus
from facetry.text.profile import Profile
from facetry.text.shard import FILES, Shard

CLOSING_SECONDS = 5
"""How often a process should call `close_deleted`."""

# An open corpus holds the matrices that were derived from it, about 3 KB for each document.
_CACHED_DOCUMENTS = 160_000
_MOST_CACHED = 8
_opened = Cache[Corpus](
    _CACHED_DOCUMENTS, lambda corpus: max(len(corpus), _CACHED_DOCUMENTS / _MOST_CACHED)
)
_found = Cache[np.ndarray](32 * MIB, lambda positions: positions.nbytes + 4096)
# An open corpus caches as it goes, and is not made for several threads.
_searching = threading.Lock()


def search(objects: ObjectStore, manifest: Manifest, words: str) -> np.ndarray:
    """Positions, with the hidden ones, so that a deletion does not cost opening the index anew."""

    def find() -> np.ndarray:
        with _searching:
            return open_corpus(objects, replace(manifest, hidden=[])).search(words)

    return _found.get((tuple(shard.index for shard in manifest.shards), words), find)


def open_corpus(objects: ObjectStore, manifest: Manifest) -> Corpus:
    """The next job on the same revision finds it open, with all that this one derives."""
    key = tuple(shard.index for shard in manifest.shards), tuple(manifest.hidden)
    return _opened.get(key, lambda: open_shards(objects, manifest, manifest.shards))


def close_deleted(objects: ObjectStore) -> None:
    """A deleted file keeps its room on the disk for as long as any process has it mapped."""
    if _opened.drop(lambda key: not all((objects.root / folder).exists() for folder in key[0])):
        gc.collect()


def open_shards(objects: ObjectStore, manifest: Manifest, shards: Sequence[ShardEntry]) -> Corpus:
    opened = [open_shard(objects, shard) for shard in shards]
    return Corpus.open(opened, Profile.from_json(manifest.profile), hidden=manifest.hidden)


def open_shard(objects: ObjectStore, shard: ShardEntry) -> Shard:
    return Shard.open(objects.fetch(shard.index, *FILES))
