"""Work that outlasts an outage: chores that repeat, and writes that wait for the database."""

import logging
import threading
import time
from collections.abc import Callable
from typing import TypeVar

from facetry.errors import FacetryError, Unavailable
from facetry.storage.database import Database, Transaction
from facetry.storage.disk import DiskFull
from facetry.workers import logs

T = TypeVar("T")
_RETRY_SECONDS = 0.25


def in_thread(target: Callable[[], object]) -> threading.Thread:
    thread = threading.Thread(target=target, daemon=True)
    thread.start()
    return thread


def every(seconds: float, name: str, chore: Callable[[], None]) -> None:
    """Repeat a chore for the life of the process. A run of failures is logged once."""

    def repeat() -> None:
        failing = False
        while True:
            try:
                chore()
                failing = False
            except Exception as error:
                if not failing:
                    _report(name, error)
                failing = True
            time.sleep(seconds)

    in_thread(repeat)


def write_patiently(
    database: Database, change: Callable[[Transaction], T], *, wait_for_room: bool = True
) -> T:
    """`change` must be fenced: a commit can succeed even though its answer is lost."""
    while True:
        try:
            with database.write() as tx:
                return change(tx)
        except DiskFull:
            if not wait_for_room:
                raise
        except Unavailable as error:
            if error.code != "database_unavailable":
                raise
        time.sleep(_RETRY_SECONDS)


def _report(chore: str, error: Exception) -> None:
    if isinstance(error, FacetryError):
        logs.event("chore_failed", logging.WARNING, chore=chore, code=error.code)
    else:
        logs.fault("chore_failed", error, chore=chore)
