"""Transactions on SQLite or PostgreSQL, with the same guarantees on both."""

import fcntl
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, TypeVar

from sqlalchemy import URL, Connection, Engine, create_engine, event, exc, make_url

from facetry.errors import FacetryError, Unavailable
from facetry.storage.disk import DiskFull

Result = TypeVar("Result")
Transaction = Connection
"""Layers above storage only pass it on."""

# Any number that no other program on the database uses as an advisory lock.
_WRITE_LOCK = int.from_bytes(b"facetry")
_LOCK_PATIENCE_SECONDS = 30
# PostgreSQL drops a frozen client after this long, and with it the write lock.
_IDLE_TRANSACTION_SECONDS = 10
_RETRY_SECONDS = 0.25
_CONNECTIONS = 8
_POSTGRESQL_DISK_FULL = "53100"


class Database:
    def __init__(self, url: str) -> None:
        address = _parse(url)
        self._is_sqlite = address.get_backend_name() == "sqlite"
        self._engine = _sqlite(address) if self._is_sqlite else _postgresql(address)
        self._turn = threading.Lock()

    @contextmanager
    def read(self) -> Iterator[Transaction]:
        """A consistent snapshot. It blocks nobody."""
        begin = "BEGIN" if self._is_sqlite else "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
        with self._transaction(begin) as tx:
            yield tx

    @contextmanager
    def write(self) -> Iterator[Transaction]:
        """All or nothing. Writers take turns, so check-then-write is safe; keep it brief."""
        lock = f"BEGIN; SELECT pg_advisory_xact_lock({_WRITE_LOCK})"
        # Writers queue here first, so that they leave the connections to the readers.
        if not self._turn.acquire(timeout=_LOCK_PATIENCE_SECONDS):
            raise _busy()
        try:
            with self._transaction("BEGIN IMMEDIATE" if self._is_sqlite else lock) as tx:
                callbacks = tx.info["after_commit"] = []
                yield tx
        finally:
            self._turn.release()
        for callback in callbacks:
            callback()

    def write_patiently(
        self, change: Callable[[Transaction], Result], *, wait_for_room: bool = True
    ) -> Result:
        """Outlast an outage. A commit's answer can be lost, so `change` must be safe to repeat."""
        while True:
            try:
                with self.write() as tx:
                    return change(tx)
            except DiskFull:
                if not wait_for_room:
                    raise
            except Unavailable as error:
                if error.code != "database_unavailable":
                    raise
            time.sleep(_RETRY_SECONDS)

    def scrub(self) -> None:
        """Empty SQLite's write-ahead log, the last place where it keeps deleted rows."""
        if not self._is_sqlite:
            return
        with _translated(), self._engine.connect() as connection:
            deadline = time.monotonic() + _LOCK_PATIENCE_SECONDS
            while connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar():
                if time.monotonic() > deadline:
                    raise _busy()
                time.sleep(0.01)

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Transaction]:
        with _translated(), self._engine.connect() as connection:
            connection.exec_driver_sql(begin)
            try:
                yield connection
                connection.commit()
            finally:
                connection.rollback()


def after_commit(tx: Transaction, callback: Callable[[], None]) -> None:
    """Call back once the write is durable, and never if it is rolled back."""
    tx.info["after_commit"].append(callback)


def connect_sqlite(path: Path, *, synchronous: str) -> sqlite3.Connection:
    """A connection in WAL mode that leaves transactions to its caller."""
    connection = sqlite3.connect(
        path, timeout=_LOCK_PATIENCE_SECONDS, isolation_level=None, check_same_thread=False
    )
    for pragma in (f"synchronous={synchronous}", "secure_delete=ON", "foreign_keys=ON"):
        connection.execute(f"PRAGMA {pragma}")
    return connection


def create_sqlite(path: Path) -> None:
    if sqlite3.sqlite_version_info < (3, 35):  # The first with RETURNING.
        detail = f"This Python has SQLite {sqlite3.sqlite_version}, and 3.35 or later is needed."
        raise FacetryError("old_sqlite", detail)
    # The switch to WAL fails at once, without waiting, if another process is making it too.
    path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    with path.with_suffix(".lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        with closing(sqlite3.connect(path, timeout=_LOCK_PATIENCE_SECONDS)) as connection:
            connection.execute("PRAGMA journal_mode=WAL")


def _busy() -> Unavailable:
    return Unavailable("database_unavailable", "The database is busy. Try again shortly.")


def _parse(url: str) -> URL:
    if url.startswith("sqlite:///"):  # As a plain path, in which ? and % mean nothing.
        return URL.create("sqlite", database=url.removeprefix("sqlite:///"))
    return make_url(url).set(drivername="postgresql+psycopg")


def _engine(address: URL, **options: Any) -> Engine:
    # Parameters can hold users' text, which must not reach a log through an error message.
    return create_engine(
        address, pool_size=_CONNECTIONS, max_overflow=_CONNECTIONS, hide_parameters=True, **options
    )


def _sqlite(address: URL) -> Engine:
    path = Path(str(address.database))
    create_sqlite(path)
    return _engine(address, creator=lambda: connect_sqlite(path, synchronous="FULL"))


def _postgresql(address: URL) -> Engine:
    # Left to itself, TCP takes hours to notice a server that has vanished.
    patience = {"connect_timeout": 5, "keepalives_idle": 10, "tcp_user_timeout": 30_000}
    engine = _engine(address, pool_pre_ping=True, connect_args=patience)

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: Any) -> None:
        connection.autocommit = True  # Database says BEGIN itself.
        connection.execute(
            f"SET idle_in_transaction_session_timeout = '{_IDLE_TRANSACTION_SECONDS}s';"
            f"SET lock_timeout = '{_LOCK_PATIENCE_SECONDS}s'"
        )

    return engine


@contextmanager
def _translated() -> Iterator[None]:
    try:
        yield
    except (exc.DBAPIError, exc.TimeoutError) as error:
        if outage := _as_outage(error):
            raise outage from error
        raise


def _as_outage(error: exc.DBAPIError | exc.TimeoutError) -> FacetryError | None:
    """What to tell a caller if the database is down or full, or None for a fault of ours."""
    if isinstance(error, exc.DBAPIError):
        sqlite_code = getattr(error.orig, "sqlite_errorname", "")
        if "SQLITE_FULL" in sqlite_code or (
            getattr(error.orig, "sqlstate", None) == _POSTGRESQL_DISK_FULL
        ):
            return DiskFull()
        lost = isinstance(error, exc.OperationalError) or error.connection_invalidated
        if not lost or sqlite_code == "SQLITE_ERROR":
            return None
    return Unavailable("database_unavailable", "The database cannot be reached. Try again shortly.")
