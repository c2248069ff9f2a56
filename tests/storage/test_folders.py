import time
from dataclasses import replace

import pytest

from facetry.errors import Conflict
from facetry.storage import upkeep
from facetry.storage.job import NewJob
from facetry.storage.leases import Leases
from facetry.storage.objects import FilesGone
from facetry.storage.stores import Stores

only_s3 = pytest.mark.parametrize("settings", ["scaled"], indirect=True)


def write(stores, job=None, **options):
    owner = {"job": job.id, "claim": job.claims} if job else {}
    with stores.folders.writing("c", **owner, **options) as draft:
        (draft.path / "inner").mkdir()
        (draft.path / "inner" / "b").write_bytes(b"")
        (draft.path / "a").write_bytes(b"x" * 10_000)
    return draft.id


def kept(stores):
    folder = write(stores)
    with stores.database.write() as tx:
        stores.folders.keep(tx, folder)
    return folder


def start(stores, **options):
    with stores.database.write() as tx:
        job = stores.jobs.submit(tx, NewJob("kind", "c", **options), "w")
        return Leases(stores).claim(tx, job.id)


def collected(stores):
    stores.folders.collect()
    return set(stores.objects.folders())


@pytest.fixture
def elsewhere(stores, settings, tmp_path):
    """The same stores, seen from another machine."""
    return Stores(replace(settings, data=tmp_path / "elsewhere", cache_bytes=25_000))


def test_a_write_that_fails_leaves_nothing(stores):
    with pytest.raises(ZeroDivisionError), stores.folders.writing("c") as draft:
        (draft.path / "a").write_text("half")
        raise ZeroDivisionError
    assert stores.objects.folders() == []
    with pytest.raises(FilesGone):
        stores.objects.fetch(draft.id, "a")


def test_success_keeps_only_the_lasting_folders_of_the_attempt_that_won(stores):
    leases, upload = Leases(stores), write(stores)
    first = start(stores, inputs=(upload,))
    write(stores, first)
    with stores.database.write() as tx:
        leases.crash(tx, first, "it exited")
        second = leases.claim(tx, first.id)
    result, scratch = write(stores, second), write(stores, second, temporary=True)
    assert collected(stores) == {upload, result, scratch}
    write(stores, first)  # It was only frozen.
    with stores.database.write() as tx:
        leases.succeed(tx, second, {}, None)
    assert collected(stores) == {result}


def test_a_cancelled_job_keeps_nothing(stores):
    job = start(stores, inputs=(write(stores),))
    write(stores, job)
    with stores.database.write() as tx:
        stores.jobs.cancel(tx, "w", job.id)
    assert collected(stores) == set()


def test_a_discarded_folder_outlives_the_jobs_that_may_read_it(stores):
    folder, reader = kept(stores), start(stores)
    with stores.database.write() as tx:
        stores.folders.discard(tx, [folder])
    assert collected(stores) == {folder}
    with stores.database.write() as tx:
        Leases(stores).succeed(tx, reader, {}, None)
    assert collected(stores) == set()


def test_an_upload_whose_process_died_is_collected(stores, settings):
    lasting, orphan = kept(stores), write(stores)
    assert collected(stores) == {lasting, orphan}
    assert collected(Stores(replace(settings, lease_seconds=0))) == {lasting}
    with pytest.raises(Conflict), stores.database.write() as tx:
        stores.folders.keep(tx, orphan)


def test_late_writes_are_collected_and_unknown_folders_are_left_alone(stores):
    folder = kept(stores)
    with stores.database.write() as tx:
        stores.jobs.drop_corpus(tx, "c")
    assert stores.objects.folders() == []
    for name in (folder, "strangers"):
        with stores.objects.writing(name) as path:
            (path / "a").write_text("late")
    upkeep.deep_clean(stores)
    assert stores.objects.folders() == ["strangers"]


@only_s3
def test_another_machine_fetches_what_it_needs_and_forgets_what_is_deleted(stores, elsewhere):
    folder = kept(stores)
    directory = elsewhere.objects.fetch(folder, "a")
    assert [path.name for path in directory.iterdir()] == ["a"]
    assert (elsewhere.objects.fetch(folder) / "inner" / "b").exists()
    upkeep.forget_deleted(elsewhere)
    assert (directory / "a").read_bytes() == b"x" * 10_000
    with stores.database.write() as tx:
        stores.jobs.drop_corpus(tx, "c")
    upkeep.forget_deleted(elsewhere)
    assert not directory.exists()


@only_s3
def test_the_cache_drops_its_oldest_folders_but_none_in_use(stores, elsewhere):
    folders = [kept(stores) for _ in range(3)]
    for folder in [*folders, folders[0]]:
        elsewhere.objects.fetch(folder, "a")
        time.sleep(0.02)  # File times are coarse.
    upkeep.trim_cache(elsewhere)
    assert len(elsewhere.objects.cached()) == 3
    elsewhere.objects.trim_cache(in_use_since=time.time())
    assert set(elsewhere.objects.cached()) == {folders[0], folders[2]}
