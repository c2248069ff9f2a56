"""Submitting, reading, cancelling and ending jobs. `leases` has the worker's side."""

from collections.abc import Callable, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Select, delete, exists, func, insert, select, update

from facetry.errors import TooManyRequests
from facetry.storage import counters, replies
from facetry.storage.columns import new_id, now
from facetry.storage.database import Transaction, after_commit
from facetry.storage.folders import Folders
from facetry.storage.job import BATCH, INTERACTIVE, UNFINISHED, Job, NewJob, Turn
from facetry.storage.tables import jobs

IS_UNFINISHED = jobs.c.status.in_(UNFINISHED)
_IS_PUBLIC = jobs.c.parent.is_(None)
# Bounds the search after each job's end. The sweeper finds any that are left over.
_WOKEN_AT_ONCE = 2000


def _is_claimable() -> ColumnElement[bool]:
    """Waiting is never recorded, only derived, so a crash cannot lose a wake-up."""
    other = jobs.alias("other")
    pending = exists().where(other.c.status.in_(UNFINISHED), other.c.corpus == jobs.c.corpus)
    goes_first = (
        (other.c.turn == Turn.ERASE)
        | (jobs.c.turn == Turn.ERASE)
        | ((other.c.turn == Turn.CHANGE) & (jobs.c.turn != Turn.SNAPSHOT))
    )
    earlier = pending.where(other.c.number < jobs.c.number, goes_first)
    named = exists().where(other.c.id == jobs.c.after, other.c.finished_at.is_(None))
    children = exists().where(other.c.parent == jobs.c.id, other.c.finished_at.is_(None))
    its_turn = jobs.c.parent.is_not(None) | (~earlier & ~named)
    return IS_UNFINISHED & jobs.c.lease_until.is_(None) & ~children & its_turn


IS_CLAIMABLE = _is_claimable()


class Jobs:
    def __init__(self, folders: Folders, max_queued: int) -> None:
        self._folders = folders
        self._max_queued = max_queued
        self.publish: Callable[[str, str], None] = lambda job, queue: None
        """Tells the workers of a job that can start. Unset, they find it at their next sweep."""

    def submit(self, tx: Transaction, new: NewJob, workspace: str, key: str | None = None) -> Job:
        """A job asked for with a `key` counts against that key's limit."""
        if key is not None:
            self.check_room(tx, key)
        job = self.add(tx, new, workspace, key=key)
        self.wake(tx, jobs.c.id == job.id)
        return job

    def check_room(self, tx: Transaction, key: str) -> None:
        queued = select(func.count()).where(jobs.c.status == "queued", jobs.c.key == key)
        if tx.execute(queued).scalar_one() >= self._max_queued:
            raise TooManyRequests(
                "too_many_jobs",
                f"You already have {self._max_queued:,} queued jobs, which is the limit. "
                "Wait for some to start, or cancel some.",
            )

    def add(self, tx: Transaction, new: NewJob, workspace: str, **columns: Any) -> Job:
        """Record a job without announcing it."""
        given = ("kind", "corpus", "payload", "turn", "revision", "subject", "after")
        row = insert(jobs).values(
            id=new_id("j"),
            workspace=workspace,
            queue=INTERACTIVE if new.interactive else BATCH,
            status="queued",
            stage="queued",
            fraction=0.0,
            attempts=0,
            failures=0,
            claims=0,
            created_at=now(),
            **{name: getattr(new, name) for name in given},
            **columns,
        )
        job = Job.from_row(tx.execute(row.returning(jobs)).one())
        for folder in new.inputs:
            self._folders.lend(tx, folder, job.parent or job.id)
        return job

    def get(self, tx: Transaction, workspace: str, job: str) -> Job | None:
        return next(iter(find(tx, _of(workspace).where(jobs.c.id == job))), None)

    def latest(self, tx: Transaction, workspace: str, kind: str, subject: str) -> Job | None:
        query = _of(workspace).where(jobs.c.kind == kind, jobs.c.subject == subject)
        return next(iter(find(tx, query.order_by(jobs.c.number.desc()).limit(1))), None)

    def page(
        self,
        tx: Transaction,
        workspace: str,
        limit: int,
        *,
        status: str | None = None,
        corpus: str | None = None,
        before: int | None = None,
        finished_after: int | None = None,
    ) -> list[Job]:
        """Newest first from `number` `before`; or, as a feed, in order of `finish_number`."""
        query = _of(workspace).limit(limit)
        for column, value in ((jobs.c.status, status), (jobs.c.corpus, corpus)):
            if value is not None:
                query = query.where(column == value)
        if finished_after is not None:
            feed = query.where(jobs.c.finish_number > finished_after)
            return find(tx, feed.order_by(jobs.c.finish_number))
        if before is not None:
            query = query.where(jobs.c.number < before)
        return find(tx, query.order_by(jobs.c.number.desc()))

    def endings(self, tx: Transaction, after: int) -> Sequence[Any]:
        """The `id`, `workspace` and `finish_number` of all jobs that ended after a given one."""
        query = select(jobs.c.id, jobs.c.workspace, jobs.c.finish_number)
        return tx.execute(query.where(jobs.c.finish_number > after).order_by("finish_number")).all()

    def last_finish_number(self, tx: Transaction) -> int:
        return tx.scalar(select(func.max(jobs.c.finish_number))) or 0

    def cancel(self, tx: Transaction, workspace: str, job: str) -> Job | None:
        """The job as it then stands. An erasure, or a job that has ended, is left as it is."""
        found = self.get(tx, workspace, job)
        if found is None or found.finished or found.turn == Turn.ERASE:
            return found
        self.end(tx, found, "cancelled")
        return self.get(tx, workspace, job)

    def drop_corpus(self, tx: Transaction, corpus: str) -> None:
        """Cancel a deleted corpus's jobs, and delete its folders once `tx` commits."""
        for job in find(tx, select(jobs).where(IS_UNFINISHED, _IS_PUBLIC, jobs.c.corpus == corpus)):
            self._close(tx, job, "cancelled")
        self._folders.discard_corpus(tx, corpus)
        replies.forget_bodies(tx, corpus)

    def end(self, tx: Transaction, job: Job, status: str, **columns: Any) -> None:
        """End an unfinished job, and announce those that were waiting for it."""
        if job.parent and status == "failed":
            (job,) = find(tx, select(jobs).where(jobs.c.id == job.parent))
        self._close(tx, job, status, **columns)
        if job.parent:
            self.wake(tx, jobs.c.id == job.parent)
            return
        waiting = jobs.c.after == job.id
        if job.turn in (Turn.CHANGE, Turn.ERASE):
            waiting |= jobs.c.corpus == job.corpus
        else:
            waiting |= (jobs.c.corpus == job.corpus) & (jobs.c.turn == Turn.ERASE)
        self.wake(tx, waiting)

    def wake(self, tx: Transaction, *which: ColumnElement[bool]) -> None:
        """Publish, once `tx` commits, those of the given jobs that can start."""
        query = select(jobs.c.id, jobs.c.queue).where(IS_CLAIMABLE, *which)
        ready = tx.execute(query.order_by(jobs.c.number).limit(_WOKEN_AT_ONCE)).all()

        def publish() -> None:
            for job, queue in ready:
                self.publish(job, queue)

        after_commit(tx, publish)

    def _close(self, tx: Transaction, job: Job, status: str, **columns: Any) -> None:
        over = {"finished_at": now(), "lease_until": None, "checkpoint": None}
        tx.execute(delete(jobs).where(jobs.c.parent == job.id))  # This fences out any that run.
        if job.parent is None:
            columns["finish_number"] = self.last_finish_number(tx) + 1
        row = update(jobs).where(jobs.c.id == job.id).values(status=status, **over, **columns)
        ended = Job.from_row(tx.execute(row.returning(jobs)).one())
        if job.parent is None:
            self._folders.settle(tx, job.id, succeeded=status == "succeeded")
            counters.count_ending(tx, ended)


def find(tx: Transaction, query: Select[Any]) -> list[Job]:
    return [Job.from_row(row) for row in tx.execute(query)]


def _of(workspace: str) -> Select[Any]:
    return select(jobs).where(jobs.c.workspace == workspace, _IS_PUBLIC)
