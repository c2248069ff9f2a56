"""Brings a database to this release's schema. `versions/NNNN_*.py` holds revision NNNN."""

from pathlib import Path

from sqlalchemy import inspect, text

from facetry.errors import Conflict
from facetry.storage.database import Database, Transaction

_HERE = Path(__file__).parent


def migrate(database: Database) -> None:
    """Safe to call from many processes at once: they take turns, and the first does the work."""
    known = sorted(path.name[:4] for path in _HERE.glob("versions/[0-9]*.py"))
    with database.read() as tx:
        if _revision(tx, known) == known[-1]:
            return
    # Alembic is slow to import, and most starts have nothing to migrate.
    from alembic import command
    from alembic.config import Config

    config = Config()
    config.set_main_option("script_location", str(_HERE).replace("%", "%%"))
    with database.write() as tx:
        if _revision(tx, known) != known[-1]:
            config.attributes["connection"] = tx
            command.upgrade(config, "head")


def _revision(tx: Transaction, known: list[str]) -> str | None:
    if not inspect(tx).has_table("alembic_version"):
        return None
    revision = tx.scalar(text("SELECT version_num FROM alembic_version"))
    if revision is not None and revision not in known:
        raise Conflict(
            "newer_data",
            f"This data was written by a newer release of Facetry (its schema is {revision}, and "
            f"this release knows up to {known[-1]}). Upgrade Facetry, or restore an older backup.",
        )
    return revision
