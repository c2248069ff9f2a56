"""Finished jobs can quote a corpus: in feedback, seeds, diagnostics and notices."""

from collections.abc import Callable, Collection, Iterator
from typing import Any

from sqlalchemy import Row, select, update

from facetry.storage import replies
from facetry.storage.database import Transaction
from facetry.storage.tables import folders, jobs

ERASED = "[erased]"
# Under these keys is free text. The rest of a job is ids and options, which must stay readable.
_FREE_TEXT = {"text", "term", "person", "name", "values", "reason", "diagnostics", "notices"}

Mentions = Callable[[str], bool]


def redact(value: Any, mentions: Mentions, positions: Collection[int], free: bool = False) -> Any:
    """The JSON without free text that mentions an erased term, and without erased documents."""
    if isinstance(value, str):
        return ERASED if free and mentions(value) else value
    if isinstance(value, list):
        return [redact(inner, mentions, positions, free) for inner in value]
    if not isinstance(value, dict):
        return value
    if "document" in value and value.get("position") in positions:
        value = value | {"document": ERASED}
    return {
        redact(key, mentions, positions, free): redact(
            inner, mentions, positions, free or key in _FREE_TEXT
        )
        for key, inner in value.items()
    }


def quoting_jobs(tx: Transaction, corpus: str) -> list[Row[Any]]:
    query = select(jobs.c.id, jobs.c.payload, jobs.c.result).where(
        jobs.c.corpus == corpus,
        jobs.c.kind.in_(("algorithm", "feedback")),
        jobs.c.finished_at.is_not(None),
    )
    return list(tx.execute(query))


def redacted_jobs(
    found: list[Row[Any]], mentions: Mentions, positions: Collection[int]
) -> Iterator[dict[str, Any]]:
    """Those that change, for `rewrite_jobs`."""
    for job in found:
        if (clean := redact(job._asdict(), mentions, positions)) != job._asdict():
            yield clean


def rewrite_jobs(tx: Transaction, changed: list[dict[str, Any]]) -> None:
    for job in changed:
        tx.execute(update(jobs).where(jobs.c.id == job["id"]).values(job))


def blank_corpus(tx: Transaction, corpus: str) -> None:
    """A deleted corpus's jobs stay on record, without a word of it."""
    rewrite_jobs(tx, list(redacted_jobs(quoting_jobs(tx, corpus), lambda _: True, ())))
    replies.forget_bodies(tx, corpus)


def charge_to(tx: Transaction, ids: list[str], corpus: str) -> None:
    """Count folders as that corpus's, so that its purge deletes them before it succeeds."""
    tx.execute(update(folders).where(folders.c.id.in_(ids)).values(corpus=corpus))
