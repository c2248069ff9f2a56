"""The process that computes. It is started by a worker, and killed to stop a job."""

import fcntl
import gc
import json
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from multiprocessing.connection import Connection
from typing import Any

from facetry.settings import Settings
from facetry.storage.job import Job
from facetry.storage.stores import Stores
from facetry.workers import logs
from facetry.workers.attempt import Attempt
from facetry.workers.background import every, in_thread

# A plugin may report progress in its innermost loop.
_PROGRESS_SECONDS = 0.02
# By default a kernel's thread waits 5 ms after every call if another thread is running Python.
_SWITCH_SECONDS = 0.0005


class _Channel:
    """The runner's end of its line to the worker. A message is a JSON list: a word, then values."""

    def __init__(self, descriptor: int) -> None:
        os.set_inheritable(descriptor, False)
        self._connection = Connection(descriptor)
        self._lock = threading.Lock()
        self._last_progress = (0.0, "")

    def tell(self, word: str, *values: Any) -> None:
        with self._lock:
            if word == "progress":
                told_at, stage = self._last_progress
                if stage == values[1] and time.monotonic() < told_at + _PROGRESS_SECONDS:
                    return
                self._last_progress = (time.monotonic(), values[1])
            self._connection.send_bytes(json.dumps([word, *values]).encode())

    def listen(self) -> list[Any]:
        try:
            return json.loads(self._connection.recv_bytes())
        except (EOFError, OSError):
            os._exit(0)


def _die_with_worker() -> None:
    """Standard input is a pipe that the worker never writes to, so it ends when the worker does."""
    lifeline = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    if sys.platform == "linux":
        # The kernel then sends a fatal SIGIO, even if compiled code holds the interpreter lock.
        fcntl.fcntl(lifeline, fcntl.F_SETOWN, -os.getpgrp())
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)

    def watch() -> None:
        os.read(lifeline, 1)
        os.killpg(0, signal.SIGKILL)

    in_thread(watch)


def _warm_up(settings: Settings) -> Iterator[bool]:
    """Says after each step that there is more. A step that fails costs only time later."""
    try:
        from facetry.workers.warming import warm_up

        for _ in warm_up(settings):
            yield False
    except Exception as error:
        logs.fault("warm_up_failed", error)


def main(descriptor: int) -> None:
    _die_with_worker()
    channel = _Channel(descriptor)
    settings = Settings.from_environment()
    logs.configure(settings.log_level)
    # These take seconds to import, so the lifeline comes first.
    from facetry.storage import indexes
    from facetry.workers.operations import OPERATIONS

    stores = Stores(settings, migrated=True)
    stores.jobs.publish = lambda job, queue: channel.tell("publish", job, queue)
    every(indexes.CLOSING_SECONDS, "close_deleted", lambda: indexes.close_deleted(stores.objects))
    sys.setswitchinterval(_SWITCH_SECONDS)
    gc.freeze()  # The libraries' objects stay for good, so no collection need visit them.
    warm_up = _warm_up(settings)
    while True:
        word, *values = channel.listen()
        if word == "warm":
            channel.tell("done", next(warm_up, True))
            continue
        job = Job(**values[0])
        logs.context.set({"job": job.id, "corpus": job.corpus})
        Attempt(stores, job, channel.tell).run(OPERATIONS)
        logs.context.set({})
        channel.tell("done")


if __name__ == "__main__":
    main(int(sys.argv[1]))
