"""A worker process: one slot for interactive jobs, some for the rest, and the chores."""

import os
import socket
import threading
import time
from contextlib import suppress
from functools import partial

from facetry.errors import FacetryError
from facetry.settings import Settings
from facetry.storage import activity, upkeep
from facetry.storage.job import BATCH, INTERACTIVE
from facetry.storage.leases import Leases
from facetry.storage.stores import Stores
from facetry.workers import logs
from facetry.workers.background import every, in_thread, stop_signals
from facetry.workers.broker import Broker
from facetry.workers.pool import Pool
from facetry.workers.supervision import Supervisor
from facetry.workers.sweeper import Sweeper

# If the database does not take the jobs back in this time, their leases will run out instead.
_HAND_BACK_SECONDS = 3


def worker_name() -> str:
    return f"{socket.gethostname()}/{os.getpid()}"


def look_after_cache(stores: Stores) -> None:
    every(1, "forget_deleted", partial(upkeep.forget_deleted, stores))
    every(30, "trim_cache", partial(upkeep.trim_cache, stores))


class Worker:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._queues = [INTERACTIVE, *[BATCH] * settings.batch_slots]
        self._stores = Stores(settings)
        self._pool = Pool(settings, len(self._queues))
        self._broker = Broker(settings)
        self._stores.jobs.publish = self._broker.publish
        self._leases = Leases(self._stores)
        self._stopping = threading.Event()
        self._interrupted = threading.Event()
        self._busy = [threading.Lock() for _ in self._queues]

    def run(self) -> None:
        """Work until SIGTERM or SIGINT."""
        told_to_stop = stop_signals()
        for queue, busy in zip(self._queues, self._busy, strict=True):
            self._start_slot(queue, busy)
        self._start_chores()
        logs.event("worker_started", slots=len(self._queues), threads=self._settings.threads)
        while not told_to_stop(0.5):
            pass
        self._stopping.set()
        self._shut_down()

    def _start_slot(self, queue: str, busy: threading.Lock) -> None:
        def run_job(job: str) -> None:
            with busy:
                if not self._stopping.is_set():
                    self._attempt(job)
            if self._stopping.is_set():
                self._broker.publish(job, queue)
                threading.Event().wait()  # Take no more messages.

        every(1, "consume", partial(self._broker.consume, queue, run_job))

    def _attempt(self, job_id: str) -> None:
        try:
            job = self._stores.database.write_patiently(lambda tx: self._leases.claim(tx, job_id))
            if job:
                logs.context.set({"job": job.id, "corpus": job.corpus})
                logs.event("attempt_started", kind=job.kind, attempt=job.attempts)
                Supervisor(self._stores, job, self._interrupted).run(self._pool)
        except Exception as error:  # Its lease will run out, and the job will be tried again.
            logs.fault("supervision_failed", error)
        finally:
            logs.context.set({})

    def _start_chores(self) -> None:
        sweeper = Sweeper(self._stores, self._broker)
        every(0.25, "warm_up", self._pool.warm_up)
        every(1, "take_back_expired", sweeper.take_back_expired)
        every(1, "republish", sweeper.republish)
        every(1, "collect", self._stores.folders.collect)
        every(
            600,
            "deep_clean",
            partial(upkeep.deep_clean, self._stores),
        )
        every(self._settings.lease_seconds / 3, "announce", self._announce)
        look_after_cache(self._stores)

    def _announce(self) -> None:
        self._pool.warmed.wait()
        with self._stores.database.write() as tx:
            if not self._stopping.is_set():
                activity.announce_worker(tx, worker_name(), self._settings.lease_seconds)

    def _shut_down(self) -> None:
        """Let running jobs finish if they are quick, and hand the others back."""
        withdrawing = in_thread(self._withdraw)
        if not self._wait_for_slots(self._settings.shutdown_seconds):
            self._interrupted.set()
            self._wait_for_slots(_HAND_BACK_SECONDS)
        self._pool.close()
        withdrawing.join(1)
        logs.event("worker_stopped")

    def _withdraw(self) -> None:
        with suppress(FacetryError), self._stores.database.write() as tx:
            activity.withdraw_worker(tx, worker_name())

    def _wait_for_slots(self, seconds: float) -> bool:
        deadline = time.monotonic() + seconds
        while any(busy.locked() for busy in self._busy):
            if time.monotonic() > deadline:
                return False
            time.sleep(0.02)
        return True
