"""Running totals for the metrics. They are rows, so any API process reports all workers' jobs."""

from bisect import bisect_left

from sqlalchemy import insert, select, update

from facetry.storage.database import Transaction
from facetry.storage.job import Job
from facetry.storage.tables import counters

SECONDS_BUCKETS = (0.05, 0.25, 1.0, 5.0, 15.0, 60.0, 300.0, 1800.0, 7200.0, float("inf"))


def add(tx: Transaction, *name: str, amount: float = 1.0) -> None:
    key = " ".join(name)
    raised = update(counters).where(counters.c.name == key).values(value=counters.c.value + amount)
    if not tx.execute(raised).rowcount:
        tx.execute(insert(counters).values(name=key, value=amount))


def count_ending(tx: Transaction, job: Job) -> None:
    add(tx, "finished", job.kind, job.status)
    if job.error:
        add(tx, "failed", job.error["code"])
    if job.started_at and job.finished_at:
        _observe(tx, "wait", job.queue, job.started_at - job.created_at)
        _observe(tx, "duration", job.kind, job.finished_at - job.started_at)


def read(tx: Transaction) -> dict[tuple[str, ...], float]:
    return {tuple(name.split(" ")): value for name, value in tx.execute(select(counters))}


def _observe(tx: Transaction, name: str, label: str, seconds: float) -> None:
    add(tx, name, label, str(SECONDS_BUCKETS[bisect_left(SECONDS_BUCKETS, seconds)]))
    add(tx, name, label, "sum", amount=seconds)
