from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest

from facetry.errors import Conflict
from facetry.storage import documents, formats
from facetry.storage.cache import Cache
from facetry.storage.columns import new_id
from facetry.storage.documents import NO_POSITION, Documents, write_documents
from facetry.storage.manifest import Manifest, ShardEntry
from facetry.storage.objects import FolderStore


def stored(objects, ids, n_shards):
    """`ids` maps ascending positions to ids."""
    shards = []
    for positions in np.array_split(list(ids), n_shards):
        table = pa.table({"position": positions, "id": [ids[each] for each in positions]})
        with objects.writing(folder := new_id("f")) as path:
            write_documents(path, pa.Table.from_batches(table.to_batches(max_chunksize=7)))
        shards.append(ShardEntry(folder, int(positions[0]), int(positions[-1]), len(positions)))
    return Manifest({}, {}, shards, next_position=max(ids) + 1)


@pytest.mark.parametrize("seed", range(5))
def test_lookups_agree_with_a_dictionary(tmp_path, seed):
    random, objects = np.random.default_rng(seed), FolderStore(tmp_path)
    positions = np.sort(random.choice(np.arange(1, 110), 100, replace=False)).tolist()
    letters = list("aZé/😀\uff5e")
    ids = {p: "".join(random.choice(letters, 3)) + str(p) for p in positions}
    hidden = random.choice(positions, 10, replace=False).tolist()
    found = Documents(objects, replace(stored(objects, ids, 4), hidden=hidden))
    visible = {name: position for position, name in ids.items() if position not in hidden}

    assert found.positions().tolist() == list(visible.values())
    asked = [*random.choice(list(ids.values()), 60).tolist(), "", "zzz"]
    expected = [visible.get(name, NO_POSITION) for name in asked]
    assert found.locate(asked).tolist() == expected
    assert [found.locate([name])[0] for name in asked] == expected

    wanted = random.integers(0, 120, 50)
    taken = pa.concat_tables(found.take(wanted, "id"))["id"].to_pylist()
    assert taken == [name for name, position in visible.items() if position in wanted]


def test_files_from_a_newer_release_are_refused(tmp_path, monkeypatch):
    objects = FolderStore(tmp_path)
    with monkeypatch.context() as newer:
        for module in (documents, formats):
            newer.setattr(module, "FORMAT", formats.FORMAT + 1)
        manifest = stored(objects, {1: "a"}, 1)
        formats.write_bundle(tmp_path / "bundle", {}, {})
    for read in (
        lambda: list(Documents(objects, manifest).scan("id")),
        lambda: formats.read_bundle(tmp_path / "bundle"),
        lambda: Manifest.from_json(manifest.to_json() | {"format": formats.FORMAT + 1}),
    ):
        with pytest.raises(Conflict, match="newer release"):
            read()


def test_the_cache_drops_what_was_used_longest_ago():
    cache, loads = Cache(4, len), []
    for key in ["aa", "bb", "aa", "cc", "aa", "bb", "too heavy", "too heavy", "aa"]:
        assert cache.get(key, lambda key=key: loads.append(key) or key) == key
    assert loads == ["aa", "bb", "cc", "bb", "too heavy", "aa"]
