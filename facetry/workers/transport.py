"""A kombu transport over one SQLite file, so that Celery needs no broker server."""

import json
import sqlite3
from pathlib import Path
from queue import Empty
from typing import Any

from kombu.transport import virtual

from facetry.storage.database import connect_sqlite, create_sqlite


class Channel(virtual.Channel):
    def __init__(self, connection: Any, **options: Any) -> None:
        super().__init__(connection, **options)
        path = Path(connection.client.transport_options["path"])
        create_sqlite(path)
        # A message lost in a power cut is sent again from the jobs table, so none is synced.
        self._db = connect_sqlite(path, synchronous="NORMAL")
        self._db.execute("CREATE TABLE IF NOT EXISTS messages (queue TEXT, body TEXT)")
        self._db.execute("CREATE INDEX IF NOT EXISTS messages_by_queue ON messages (queue)")

    def _put(self, queue: str, message: dict[str, Any], **_: Any) -> None:
        self._db.execute("INSERT INTO messages VALUES (?, ?)", (queue, json.dumps(message)))

    def _get(self, queue: str, timeout: float | None = None) -> dict[str, Any]:
        # Look first: an idle worker should not take the write lock at every poll.
        oldest = "SELECT rowid FROM messages WHERE queue = ? ORDER BY rowid LIMIT 1"
        if self._db.execute(oldest, (queue,)).fetchall():
            take = f"DELETE FROM messages WHERE rowid = ({oldest}) RETURNING body"
            for (body,) in self._db.execute(take, (queue,)).fetchall():
                return json.loads(body)
        raise Empty

    def _size(self, queue: str) -> int:
        count = "SELECT count(*) FROM messages WHERE queue = ?"
        return self._db.execute(count, (queue,)).fetchall()[0][0]

    def _purge(self, queue: str) -> int:
        return self._db.execute("DELETE FROM messages WHERE queue = ?", (queue,)).rowcount

    def close(self) -> None:
        super().close()
        self._db.close()


class Transport(virtual.Transport):
    Channel = Channel
    driver_type = driver_name = "sqlite"
    polling_interval = 0.01
    connection_errors = (sqlite3.OperationalError,)
