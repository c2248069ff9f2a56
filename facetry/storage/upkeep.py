"""Freeing space: in the store by the workers, and in its own cache by every process."""

import time

from facetry.storage import activity, replies
from facetry.storage.s3 import BucketStore
from facetry.storage.stores import Stores

# A request may still be reading a folder that it fetched this long ago.
_REQUEST_SECONDS = 300


def forget_deleted(stores: Stores) -> None:
    """Drop cached copies of folders that another machine has deleted."""
    if not isinstance(stores.objects, BucketStore):
        return
    cached = stores.objects.cached()
    states = stores.folders.states(cached)
    for folder in cached:
        if states.get(folder, "deleted") == "deleted":
            stores.objects.uncache(folder)


def trim_cache(stores: Stores) -> None:
    if isinstance(stores.objects, BucketStore):
        with stores.database.read() as tx:
            in_use_for = max(activity.longest_run(tx), _REQUEST_SECONDS)
        stores.objects.trim_cache(time.time() - in_use_for)


def deep_clean(stores: Stores) -> None:
    stores.folders.collect_late_writes()
    with stores.database.write() as tx:
        replies.delete_expired(tx)
