import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import delete, select, text, update

import facetry.storage.content_tables  # noqa: F401
from facetry.errors import Conflict, Unavailable
from facetry.settings import Settings
from facetry.storage import counters, tables
from facetry.storage.columns import metadata
from facetry.storage.database import Database, after_commit
from facetry.storage.job import NewJob
from facetry.storage.stores import Stores
from tests.deployments.processes import free_port


def test_the_migrations_build_the_tables_that_the_code_declares(stores):
    with stores.database.read() as tx:
        assert compare_metadata(MigrationContext.configure(tx), metadata) == []


def test_parts_that_start_at_once_all_find_a_migrated_database(settings):
    gun = threading.Barrier(4)

    def start(_):
        gun.wait()
        with Stores(settings).database.read() as tx:
            return tx.scalars(text("SELECT version_num FROM alembic_version")).all()

    with ThreadPoolExecutor(4) as threads:
        assert [len(versions) for versions in threads.map(start, range(4))] == [1] * 4


def test_data_from_a_newer_release_is_refused(stores, settings):
    with stores.database.write() as tx:
        tx.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(Conflict, match="newer release"):
        Stores(settings)


def test_a_failed_write_leaves_nothing_and_calls_nobody_back(stores):
    called = []
    with pytest.raises(ZeroDivisionError), stores.database.write() as tx:
        counters.add(tx, "apples")
        after_commit(tx, lambda: called.append(True))
        raise ZeroDivisionError
    with stores.database.write() as tx:
        assert counters.read(tx) == {}
    assert called == []


def test_writers_take_turns(stores):
    def read_then_write(_):
        with stores.database.write() as tx:
            tx.execute(update(tables.counters).values(value=counters.read(tx)["apples",] + 1))

    with stores.database.write() as tx:
        counters.add(tx, "apples", amount=0)
    with ThreadPoolExecutor(6) as threads:
        list(threads.map(read_then_write, range(60)))
    with stores.database.read() as tx:
        assert counters.read(tx) == {("apples",): 60}


def test_a_reader_keeps_its_snapshot(stores):
    with stores.database.read() as reading:
        counters.read(reading)
        with stores.database.write() as tx:
            counters.add(tx, "apples")
        assert counters.read(reading) == {}


def test_awkward_values_are_stored(stores):
    payload = {"text": "a\x00\ud800", "huge": 10**30, "array": np.arange(2), "nan": float("nan")}
    with stores.database.write() as tx:
        job = stores.jobs.submit(tx, NewJob("kind", "a\x00b", payload), "w")
        assert tx.scalar(select(tables.jobs.c.id).where(tables.jobs.c.corpus == "a\x00b")) == job.id
    assert job.payload == payload | {"array": [0, 1], "nan": None}


def test_a_deleted_row_is_in_no_sqlite_file_after_scrubbing(tmp_path):
    def on_disk():
        return any(b"aardvark" in path.read_bytes() for path in tmp_path.glob("records.*"))

    stores = Stores(Settings(data=tmp_path))
    with stores.database.write() as tx:
        stores.jobs.submit(tx, NewJob("kind", "c", {"text": "aardvark " * 2000}), "w")
    with stores.database.write() as tx:
        tx.execute(delete(tables.jobs))
    assert on_disk()
    stores.database.scrub()
    assert not on_disk()


def test_a_database_that_is_down_is_an_outage_and_no_fault():
    database = Database(f"postgresql://facetry@127.0.0.1:{free_port()}/facetry")
    with pytest.raises(Unavailable), database.read():
        pass
