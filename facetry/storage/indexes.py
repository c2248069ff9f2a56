"""A stored corpus, opened for computing."""

from collections.abc import Sequence

from facetry.storage.cache import Cache
from facetry.storage.manifest import Manifest, ShardEntry
from facetry.storage.objects import ObjectStore
from facetry.text.corpus import Corpus
from facetry.text.profile import Profile
from facetry.text.shard import FILES, Shard

# An open corpus holds the matrices that were derived from it, about 3 KB for each document.
_CACHED_DOCUMENTS = 160_000
_MOST_CACHED = 8
_opened = Cache[Corpus](
    _CACHED_DOCUMENTS, lambda corpus: max(len(corpus), _CACHED_DOCUMENTS / _MOST_CACHED)
)


def open_corpus(objects: ObjectStore, manifest: Manifest) -> Corpus:
    """The next job on the same revision finds it open, with all that this one derives."""
    key = tuple(shard.index for shard in manifest.shards), tuple(manifest.hidden)
    return _opened.get(key, lambda: open_shards(objects, manifest, manifest.shards))


def open_shards(objects: ObjectStore, manifest: Manifest, shards: Sequence[ShardEntry]) -> Corpus:
    opened = [open_shard(objects, shard) for shard in shards]
    return Corpus.open(opened, Profile.from_json(manifest.profile), hidden=manifest.hidden)


def open_shard(objects: ObjectStore, shard: ShardEntry) -> Shard:
    return Shard.open(objects.fetch(shard.index, *FILES))
