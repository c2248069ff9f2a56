"""Watching over one attempt: its lease, its progress, a cancel, its memory and its deadline."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from facetry.errors import FacetryError, InvalidInput
from facetry.settings import MIB
from facetry.storage.database import Transaction
from facetry.storage.job import INTERACTIVE, Job
from facetry.storage.leases import Leases
from facetry.storage.stores import Stores
from facetry.workers import logs
from facetry.workers.attempt import out_of_memory
from facetry.workers.background import in_thread
from facetry.workers.pool import Pool, Runner, RunnerDied

_WATCH_SECONDS = 0.05
# How often the database is asked about a cancel, and told of progress.
_LEASE_CHECK_SECONDS = 0.15
# A runner that has just ended its job looks, to the database, like one that was fenced out.
_LAST_WORD_SECONDS = 0.2


class Supervisor:
    def __init__(self, stores: Stores, job: Job, interrupted: threading.Event) -> None:
        self._stores = stores
        self._settings = stores.settings
        self._leases = Leases(stores)
        self._job = job
        self._interrupted = interrupted
        self._progress: tuple[float, str] | None = None
        self._lost_at: float | None = None
        self._released = threading.Event()

    def run(self, pool: Pool) -> None:
        # In a thread of its own, so that a slow database never delays the memory cap.
        in_thread(self._keep_lease)
        try:
            with pool.borrow(self._job.queue == INTERACTIVE) as runner:
                runner.tell("job", vars(self._job))
                self._watch(runner)
        except RunnerDied as death:
            cause = str(death)
            self._record("crashed", lambda tx: self._leases.crash(tx, self._job, cause))
        except FacetryError as breach:
            error = breach
            self._record(error.code, lambda tx: self._leases.fail(tx, self._job, error))
        except InterruptedError:
            self._record("shutdown", lambda tx: self._leases.release(tx, self._job))
        finally:
            self._released.set()

    def _watch(self, runner: Runner) -> None:
        deadline = time.monotonic() + self._settings.job_deadline_seconds
        try:
            while (message := runner.listen(_WATCH_SECONDS)) != ["done"]:
                match message:
                    case ["progress", fraction, stage]:
                        self._progress = (fraction, stage)
                    case ["publish", job, queue]:
                        self._stores.jobs.publish(job, queue)
                    case ["released"]:
                        self._released.set()
                if self._released.is_set():
                    continue
                if self._lost_at and time.monotonic() > self._lost_at + _LAST_WORD_SECONDS:
                    runner.kill()
                    logs.event("attempt_stopped", cause="cancelled_or_fenced_out")
                    return
                self._enforce_limits(runner, deadline)
        except BaseException:
            runner.kill()
            raise

    def _enforce_limits(self, runner: Runner, deadline: float) -> None:
        if self._interrupted.is_set():
            raise InterruptedError
        if runner.memory() > self._settings.job_memory_bytes:
            raise out_of_memory(f"its cap of {self._settings.job_memory_bytes // MIB:,} MiB")
        if time.monotonic() > deadline:
            raise InvalidInput(
                "deadline_exceeded",
                f"The job ran past its deadline of {self._settings.job_deadline_seconds:,g} "
                "seconds. Ask for fewer clusters, narrow it with `within`, or raise "
                "FACETRY_JOB_DEADLINE_SECONDS.",
            )

    def _keep_lease(self) -> None:
        database = self._stores.database
        renewed_at, reported = time.monotonic(), None
        while not self._lost_at and not self._released.wait(_LEASE_CHECK_SECONDS):
            progress = self._progress
            due = time.monotonic() > renewed_at + self._settings.lease_seconds / 4
            with suppress(FacetryError):  # The work goes on while the database is away.
                if due or progress != reported:
                    with database.write() as tx:
                        held = self._leases.renew(tx, self._job, progress)
                    renewed_at, reported = time.monotonic(), progress
                else:
                    with database.read() as tx:
                        held = self._leases.holds(tx, self._job)
                if not held:
                    self._lost_at = time.monotonic()

    def _record(self, cause: str, change: Callable[[Transaction], None]) -> None:
        logs.event("attempt_stopped", logging.WARNING, cause=cause)
        self._stores.database.write_patiently(change)
