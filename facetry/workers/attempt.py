"""One attempt at one job, inside a runner: do the operation, then record how it ended."""

import gc
import time
from collections.abc import Callable

from facetry.errors import FacetryError, InvalidInput
from facetry.storage import replies
from facetry.storage.database import Transaction, after_commit
from facetry.storage.disk import DiskFull
from facetry.storage.job import Job, Turn
from facetry.storage.leases import Leases
from facetry.storage.stores import Stores
from facetry.workers import logs
from facetry.workers.contract import FanOut, Finished, Operation, Task

_OUTAGES = ("database_unavailable", "storage_unavailable")
# With the pauses below, a job rides out an outage of about ten minutes.
_MAX_ATTEMPTS = 20
_LONGEST_PAUSE_SECONDS = 40


class Attempt:
    def __init__(self, stores: Stores, job: Job, tell: Callable[..., None]) -> None:
        self._stores = stores
        self._leases = Leases(stores)
        self._job = job
        self._tell = tell

    def run(self, operations: dict[str, Operation]) -> None:
        job, started, failed = self._job, time.monotonic(), False
        try:
            outcome = self._perform(operations)
        except Exception as fault:
            outcome, failed = self._give_up(_explain(fault, job)), True
        if failed:
            gc.collect()  # A traceback's frames hold files open, and with them their disk space.
        seconds = round(time.monotonic() - started, 3)
        logs.event("attempt_ended", kind=job.kind, outcome=outcome, seconds=seconds)

    def _perform(self, operations: dict[str, Operation]) -> str:
        job, checkpoint = self._job, self._job.checkpoint or {}
        if "erased" in checkpoint:
            return self._finish_erasing(Finished(**checkpoint["erased"]))
        with self._stores.database.read() as tx:
            children = self._leases.children_results(tx, job)
        task = Task(job, self._stores, self._progress, checkpoint.get("state"), children)
        outcome = operations[job.kind](task)
        if isinstance(outcome, FanOut):
            return self._fan_out(outcome)
        if job.turn == Turn.ERASE and not job.parent:
            return self._erase(outcome)
        return self._finish(outcome)

    def _progress(self, fraction: float, stage: str) -> None:
        self._tell("progress", min(max(0.0, float(fraction)), 0.99), str(stage)[:80])

    def _finish(self, finished: Finished) -> str:
        def record(tx: Transaction) -> None:
            finished.commit(tx)
            self._leases.succeed(tx, self._job, finished.result, finished.revision)

        return "succeeded" if self._let_go(record) else "fenced_out"

    def _fan_out(self, plan: FanOut) -> str:
        def record(tx: Transaction) -> None:
            self._leases.fan_out(tx, self._job, plan.children, plan.state, plan.until, plan.stage)

        return "fanned_out" if self._let_go(record) else "fenced_out"

    def _erase(self, finished: Finished) -> str:
        """Commit the records first, so that the old files can go before the job says it is done."""
        # Not retried in place: the claim outlives this commit, so no fence would stop a repeat.
        with self._stores.database.write() as tx:
            if not self._leases.holds(tx, self._job):
                return "fenced_out"
            finished.commit(tx)
            replies.forget_bodies(tx, self._job.corpus)
            erased = {"result": finished.result, "revision": finished.revision}
            self._leases.checkpoint(tx, self._job, {"erased": erased})
        return self._finish_erasing(Finished(finished.result, revision=finished.revision))

    def _finish_erasing(self, finished: Finished) -> str:
        self._stores.folders.purge_corpus(self._job.corpus)
        self._stores.database.scrub()
        return self._finish(finished)

    def _give_up(self, error: FacetryError) -> str:
        job, database = self._job, self._stores.database
        if error.code in _OUTAGES and job.attempts < _MAX_ATTEMPTS:
            pause = min(2 ** (job.attempts - 1), _LONGEST_PAUSE_SECONDS)
            self._let_go(lambda tx: self._leases.release(tx, job, pause))
            return error.code
        if isinstance(error, DiskFull):
            self._stores.folders.free_drafts(job.id, job.claims)  # To have room to record it.
        database.write_patiently(lambda tx: self._leases.fail(tx, job, error))
        self._tell("released")
        return error.code

    def _let_go(self, record: Callable[[Transaction], None]) -> bool:
        def fenced(tx: Transaction) -> bool:
            if not self._leases.holds(tx, self._job):
                return False
            after_commit(tx, lambda: self._tell("released"))
            record(tx)
            return True

        return self._stores.database.write_patiently(fenced, wait_for_room=False)


def out_of_memory(cap: str) -> FacetryError:
    return InvalidInput(
        "out_of_memory",
        f"The job needed more memory than {cap}. Ask for fewer clusters, narrow it with `within`, "
        "or raise FACETRY_JOB_MEMORY_BYTES on a worker that has the room.",
    )


def _explain(fault: Exception, job: Job) -> FacetryError:
    if isinstance(fault, FacetryError):
        if fault.status == 500:
            logs.fault("job_fault", fault)
        return fault
    if isinstance(fault, MemoryError):
        return out_of_memory("the machine has")
    logs.fault("job_fault", fault)
    return FacetryError(
        "internal",
        f"The job met an unexpected {type(fault).__name__}. Look for {job.id} in the log.",
    )
