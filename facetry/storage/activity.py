"""Which workers are alive and how much work there is."""

from sqlalchemy import delete, func, insert, select

from facetry.storage.columns import now
from facetry.storage.database import Transaction
from facetry.storage.jobs import IS_UNFINISHED
from facetry.storage.tables import jobs, workers


def announce_worker(tx: Transaction, worker: str, seconds: float) -> None:
    withdraw_worker(tx, worker)
    tx.execute(insert(workers).values(id=worker, alive_until=now() + seconds))


def withdraw_worker(tx: Transaction, worker: str) -> None:
    tx.execute(delete(workers).where((workers.c.id == worker) | (workers.c.alive_until < now())))


def ready_workers(tx: Transaction) -> list[str]:
    return list(tx.scalars(select(workers.c.id).where(workers.c.alive_until > now())))


def unfinished_jobs(tx: Transaction) -> dict[tuple[str, str], int]:
    """Counts by queue and status, child jobs included."""
    query = select(jobs.c.queue, jobs.c.status, func.count()).where(IS_UNFINISHED)
    rows = tx.execute(query.group_by(jobs.c.queue, jobs.c.status))
    return {(queue, status): count for queue, status, count in rows}


def longest_wait(tx: Transaction) -> float:
    oldest = select(now() - func.min(jobs.c.created_at)).where(jobs.c.status == "queued")
    return tx.scalar(oldest) or 0.0


def longest_run(tx: Transaction) -> float:
    oldest = select(now() - func.min(jobs.c.started_at)).where(jobs.c.status == "running")
    return tx.scalar(oldest) or 0.0
