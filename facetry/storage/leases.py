"""A worker's side of the jobs table: claim, renew, finish, and take back from the dead.

Every change after the claim is fenced: it applies only while the claim is the job's latest.
"""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import ColumnElement, case, func, select, update

from facetry.errors import FacetryError
from facetry.storage import counters
from facetry.storage.columns import now
from facetry.storage.database import Transaction
from facetry.storage.job import Job, NewJob
from facetry.storage.jobs import IS_CLAIMABLE, IS_UNFINISHED, find
from facetry.storage.stores import Stores
from facetry.storage.tables import jobs

MAX_FAILURES = 3
_REPUBLISHED_AT_ONCE = 200


class Leases:
    def __init__(self, stores: Stores) -> None:
        self._jobs = stores.jobs
        self._folders = stores.folders
        self._until = now() + stores.settings.lease_seconds

    def claim(self, tx: Transaction, job: str) -> Job | None:
        """None if the job has ended, is held by another worker, or must still wait."""
        claimed = update(jobs).values(
            status="running",
            lease_until=self._until,
            claims=jobs.c.claims + 1,
            # A parent that resumes after its children is still on the same attempt.
            attempts=jobs.c.attempts + case((jobs.c.status == "queued", 1), else_=0),
            stage=case((jobs.c.stage == "queued", "starting"), else_=jobs.c.stage),
            started_at=func.coalesce(jobs.c.started_at, now()),
        )
        row = tx.execute(claimed.where(jobs.c.id == job, IS_CLAIMABLE).returning(jobs)).first()
        return Job.from_row(row) if row else None

    def holds(self, tx: Transaction, job: Job) -> bool:
        return tx.scalar(select(jobs.c.id).where(_held(job))) is not None

    def renew(self, tx: Transaction, job: Job, progress: tuple[float, str] | None) -> bool:
        values: dict[str, Any] = {"lease_until": self._until}
        if progress:
            values |= {"fraction": _at_least(progress[0]), "stage": progress[1]}
        return bool(tx.execute(update(jobs).where(_held(job)).values(values)).rowcount)

    def succeed(self, tx: Transaction, job: Job, result: Any, revision: int | None) -> None:
        """Like `fan_out` and `checkpoint`, this follows `holds` in the same transaction."""
        self._folders.hold(tx, job.id, job.claims, job.parent or job.id)
        seen = job.revision if revision is None else revision
        self._jobs.end(tx, job, "succeeded", result=result, revision=seen, fraction=1, stage="done")
        if job.parent:
            _advance_parent(tx, job.parent)

    def fan_out(
        self,
        tx: Transaction,
        job: Job,
        children: list[NewJob],
        state: Any,
        until: float,
        stage: str,
    ) -> None:
        self._folders.hold(tx, job.id, job.claims, job.id)
        added = [self._jobs.add(tx, child, job.workspace, parent=job.id) for child in children]
        first = added[0].number if added else None
        checkpoint = {"state": state, "first_child": first, "until": until}
        _set(tx, job.id, checkpoint=checkpoint, lease_until=None, stage=stage)
        self._jobs.wake(tx, (jobs.c.parent == job.id) | (jobs.c.id == job.id))

    def checkpoint(self, tx: Transaction, job: Job, checkpoint: dict[str, Any]) -> None:
        """Keep the job's folders now, because records that name them are being committed."""
        self._folders.hold(tx, job.id, job.claims, job.id)
        self._folders.settle(tx, job.id, succeeded=True)
        _set(tx, job.id, checkpoint=checkpoint)

    def children_results(self, tx: Transaction, job: Job) -> list[dict[str, Any]]:
        first = (job.checkpoint or {}).get("first_child")
        if first is None:
            return []
        results = select(jobs.c.result).where(jobs.c.parent == job.id, jobs.c.number >= first)
        return list(tx.scalars(results.order_by(jobs.c.number)))

    def fail(self, tx: Transaction, job: Job, error: FacetryError) -> None:
        if self.holds(tx, job):
            self._jobs.end(tx, job, "failed", error=error.to_problem())

    def release(self, tx: Transaction, job: Job, delay: float = 0.0, **columns: Any) -> None:
        """Put the job back in the queue, through no fault of its own."""
        if self.holds(tx, job):
            resting = now() + delay if delay else None
            _set(tx, job.id, status="queued", stage="queued", lease_until=resting, **columns)
            self._jobs.wake(tx, jobs.c.id == job.id)

    def crash(self, tx: Transaction, job: Job, cause: str) -> None:
        """Put the job back after its process died, unless that keeps happening."""
        if not self.holds(tx, job):
            return
        counters.add(tx, "crashed")
        failures = tx.execute(select(jobs.c.failures).where(_held(job))).scalar_one() + 1
        if failures < MAX_FAILURES:
            self.release(tx, job, failures=failures)
            return
        detail = (
            f"The job was cut short {failures} times; the last time, {cause}. If the machine ran "
            "out of memory, try fewer documents or clusters, or a larger worker."
        )
        self.fail(tx, job, FacetryError("crashed", detail))

    def expired(self, tx: Transaction) -> list[Job]:
        return find(tx, select(jobs).where(IS_UNFINISHED, jobs.c.lease_until < now()))

    def take_back(self, tx: Transaction, job: Job) -> None:
        """End an expired lease, or the rest that `release` gave a job."""
        if job.status == "running":
            self.crash(tx, job, "its worker stopped answering")
        else:
            _set(tx, job.id, lease_until=None)
            self._jobs.wake(tx, jobs.c.id == job.id)

    def claimable(self, tx: Transaction, queue: str) -> Sequence[str]:
        ready = select(jobs.c.id).where(IS_CLAIMABLE, jobs.c.queue == queue)
        return tx.scalars(ready.order_by(jobs.c.number).limit(_REPUBLISHED_AT_ONCE)).all()


def _held(job: Job) -> ColumnElement[bool]:
    running = (jobs.c.status == "running") & jobs.c.lease_until.is_not(None)
    return (jobs.c.id == job.id) & (jobs.c.claims == job.claims) & running


def _set(tx: Transaction, job: str, **columns: Any) -> None:
    tx.execute(update(jobs).where(jobs.c.id == job).values(**columns))


def _at_least(fraction: float) -> ColumnElement[float]:
    return case((jobs.c.fraction < fraction, fraction), else_=jobs.c.fraction)


def _advance_parent(tx: Transaction, parent_id: str) -> None:
    (parent,) = find(tx, select(jobs).where(jobs.c.id == parent_id))
    siblings = select(func.count()).where(jobs.c.parent == parent_id, jobs.c.finished_at.is_(None))
    remaining = (parent.checkpoint or {})["until"] - parent.fraction
    step = remaining / (tx.execute(siblings).scalar_one() + 1)
    _set(tx, parent_id, fraction=_at_least(parent.fraction + step))
