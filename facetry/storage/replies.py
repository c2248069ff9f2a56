"""What the service answered to each Idempotency-Key in the last 24 hours."""

from typing import Any

from sqlalchemy import ColumnElement, Row, delete, insert, select, update

from facetry.storage.columns import now
from facetry.storage.database import Transaction
from facetry.storage.tables import jobs, replies

_EXPIRED = replies.c.created_at < now() - 24 * 3600


def find(tx: Transaction, workspace: str, key: str) -> Row[Any] | None:
    return tx.execute(select(replies).where(_named(workspace, key), ~_EXPIRED)).first()


def add(tx: Transaction, workspace: str, key: str, **columns: Any) -> None:
    tx.execute(delete(replies).where(_named(workspace, key)))
    tx.execute(insert(replies).values(workspace=workspace, key=key, created_at=now(), **columns))


def set_body(tx: Transaction, workspace: str, key: str, body: bytes) -> None:
    tx.execute(update(replies).where(_named(workspace, key)).values(body=body))


def forget_bodies(tx: Transaction, corpus: str) -> None:
    """Drop every body that could quote this corpus. A replay then reads the resource afresh."""
    owner = select(jobs.c.workspace).where(jobs.c.corpus == corpus).limit(1).scalar_subquery()
    quoting = (replies.c.workspace == owner) & replies.c.body.is_not(None)
    tx.execute(update(replies).where(quoting).values(body=None))


def delete_expired(tx: Transaction) -> None:
    tx.execute(delete(replies).where(_EXPIRED))


def _named(workspace: str, key: str) -> ColumnElement[bool]:
    return (replies.c.workspace == workspace) & (replies.c.key == key)
