"""An uploaded file joins a corpus."""

from dataclasses import asdict, replace
from typing import Any

import numpy as np

from facetry.errors import InvalidInput, TooLarge
from facetry.storage import corpora
from facetry.storage.database import Transaction
from facetry.storage.documents import Documents
from facetry.storage.indexes import open_shard
from facetry.storage.manifest import Manifest, ShardEntry, folders_of
from facetry.text.profile import OWN_VECTORS, Profile
from facetry.text.readers import Layout
from facetry.workers.contract import FanOut, Finished, Task
from facetry.workers.operations.compaction import with_tail_joined
from facetry.workers.operations.existing import Existing
from facetry.workers.operations.purge import erase_documents
from facetry.workers.operations.reading import Upload, check_positional_ids
from facetry.workers.operations.records import finish, load_corpus, span
from facetry.workers.operations.sharding import ShardWriter, empty_notice, gathered, index_all


def append(task: Task) -> Finished | FanOut:
    manifest = load_corpus(task).manifest
    if task.state is not None:
        return _publish(task, manifest, gathered(task), task.state)
    written, state = _read(task, manifest)
    added = index_all(task, written, Profile.from_json(manifest.profile), state)
    return added if isinstance(added, FanOut) else _publish(task, manifest, added, state)


def _read(task: Task, manifest: Manifest) -> tuple[list[ShardEntry], dict[str, Any]]:
    profile = Profile.from_json(manifest.profile)
    _check_options(task.job.payload["params"], profile)
    upload = Upload(task, Layout.from_json(manifest.layout))
    documents = Documents(task.stores.objects, manifest)
    existing = Existing(documents, task.job.payload["params"]["on_existing"])
    with ShardWriter(task, manifest.next_position, profile) as writer:
        for batch in upload:
            writer.add(existing.admit(batch))
        added = writer.finish(profile)
    layout = upload.reader.layout.to_json()
    if upload.n_without_id:
        check_positional_ids(task, replace(manifest, layout=layout), added)
    return added, {
        "layout": layout,
        "next_position": writer.next_position,
        "positional": upload.is_positional,
        "earlier": list(map(asdict, existing.shards_with_new_fields(task))),
        "replaced": existing.replaced,
        "counts": existing.counts,
        "notices": upload.reader.notices,
    }


def _publish(
    task: Task, before: Manifest, added: list[ShardEntry], state: dict[str, Any]
) -> Finished:
    shards = [ShardEntry(**shard) for shard in state["earlier"]] + added
    after = replace(
        before, shards=shards, layout=state["layout"], next_position=state["next_position"]
    )
    _check_size(task, after.n_documents - len(state["replaced"]))
    if state["positional"]:
        _check_is_new(task, before, added)
    notices = state["notices"] + empty_notice(task, added)
    after = replace(after, shards=with_tail_joined(task, after))
    erasure = erase_documents(replace(task, progress=span(task, 0.9, 1)), after, state["replaced"])

    def commit(tx: Transaction) -> None:
        now = corpora.get(tx, task.job.workspace, task.job.corpus)
        grown = replace(after, hidden=now.manifest.hidden)
        corpora.revise(tx, now.id, erasure.commit(tx, grown), now.revision + 1)
        task.stores.folders.discard(
            tx, folders_of(before.shards + shards) - folders_of(after.shards)
        )

    revision = load_corpus(task).revision + 1
    return finish(revision, also=commit, diagnostics=state["counts"], notices=notices)


def _check_options(params: dict[str, Any], profile: Profile) -> None:
    encoder = params.get("encoder", "auto")
    own_vectors = profile.has_own_vectors and encoder.startswith(OWN_VECTORS)
    if not own_vectors and encoder not in ("auto", profile.encoder or "none"):
        detail = f"encoder: the corpus was indexed with {profile.encoder or 'none'}, and keeps it."
        raise InvalidInput("invalid_request", detail)
    if "language" in params and params["language"].lower() != profile.language:
        detail = f"language: the corpus was indexed as {profile.language}, and stays so."
        raise InvalidInput("invalid_request", detail)


def _check_size(task: Task, n_documents: int) -> None:
    if n_documents > (most := task.stores.settings.limits.documents):
        raise TooLarge(
            "too_many_documents",
            f"The corpus would have {n_documents:,} documents, and the limit is {most:,}.",
        )


def _check_is_new(task: Task, before: Manifest, added: list[ShardEntry]) -> None:
    """Without ids, only the texts can show that a file is a cumulative export or a second go."""
    old, new = (_distinct_texts(task, shards, before.hidden) for shards in (before.shards, added))
    repeated = len(np.intersect1d(old, new, assume_unique=True))
    if 2 * repeated > min(len(old), len(new)):
        raise InvalidInput(
            "repeated_documents",
            f"{repeated:,} of the file's {len(new):,} different texts are already in the corpus, "
            "and without ids they would be added twice. Append only the new rows, or upload the "
            "corpus with an id field and append with on_existing=skip.",
        )


def _distinct_texts(task: Task, shards: list[ShardEntry], hidden: list[int]) -> np.ndarray:
    fingerprints = [np.empty(0, np.int64)]
    for entry in shards:
        shard = open_shard(task.stores.objects, entry)
        counted = (shard.lengths > 0) & ~np.isin(shard.positions, hidden)
        fingerprints.append(shard.fingerprints[counted])
    return np.unique(np.concatenate(fingerprints))
