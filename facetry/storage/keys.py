"""API keys. Only a digest is stored; a key is long and random, so a fast hash is enough."""

import hashlib
import secrets
from dataclasses import dataclass

from sqlalchemy import ColumnElement, delete, func, insert, select, update

from facetry.errors import InvalidInput, NotFound
from facetry.storage.columns import new_id, now
from facetry.storage.database import Transaction
from facetry.storage.tables import keys

DEFAULT_WORKSPACE = "default"
_FIRST_KEY_ID = "first"
_SHORTEST_SECRET = 16


@dataclass(frozen=True)
class Key:
    id: str
    workspace: str
    name: str
    created_at: float
    revoked_at: float | None


def create(tx: Transaction, workspace: str, name: str) -> tuple[str, str]:
    """The new key's id, and its secret, which can never be read again."""
    key, secret = new_id("key"), "facetry_" + secrets.token_urlsafe(32)
    _insert(tx, key, secret, workspace, name)
    return key, secret


def set_first(tx: Transaction, secret: str) -> None:
    """Store the key from the environment. A new value replaces the old; a revoked one stays so."""
    if len(secret) < _SHORTEST_SECRET or not secret.isascii():
        raise InvalidInput(
            "bad_setting",
            f"FACETRY_FIRST_KEY needs at least {_SHORTEST_SECRET} ASCII characters. "
            "`openssl rand -hex 24` makes a good one.",
        )
    if not _find(tx, keys.c.digest == _digest(secret)):
        tx.execute(delete(keys).where(keys.c.id == _FIRST_KEY_ID))
        _insert(tx, _FIRST_KEY_ID, secret, DEFAULT_WORKSPACE, "FACETRY_FIRST_KEY")


def revoke(tx: Transaction, key: str) -> None:
    revoked = update(keys).values(revoked_at=func.coalesce(keys.c.revoked_at, now()))
    if not tx.execute(revoked.where(keys.c.id == key)).rowcount:
        raise NotFound("unknown_key", f"No key has the id {key!r}. See `facetry keys list`.")


def every(tx: Transaction) -> list[Key]:
    return _find(tx)


def any_made(tx: Transaction) -> bool:
    """Revoked keys count, so that revoking the last one never opens the service."""
    return tx.scalar(select(keys.c.id).limit(1)) is not None


def authenticate(tx: Transaction, secret: str) -> Key | None:
    found = _find(tx, keys.c.digest == _digest(secret), keys.c.revoked_at.is_(None))
    return found[0] if found else None


def _find(tx: Transaction, *which: ColumnElement[bool]) -> list[Key]:
    query = select(keys.c.id, keys.c.workspace, keys.c.name, keys.c.created_at, keys.c.revoked_at)
    return [Key(*row) for row in tx.execute(query.where(*which).order_by(keys.c.created_at))]


def _insert(tx: Transaction, key: str, secret: str, workspace: str, name: str) -> None:
    row = {"id": key, "digest": _digest(secret), "workspace": workspace, "name": name}
    tx.execute(insert(keys).values(**row, created_at=now()))


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
