"""`facetry keys`. It works on the database directly, so it needs no key and no running service."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import click

from facetry.cli.serve import data_option, load_settings


@click.group()
def keys() -> None:
    """Make, list and revoke API keys."""


@keys.command()
@click.option("--workspace", default="default", show_default=True, help="Whose data it sees.")
@click.option("--name", default="", help="A note of who has it.")
@data_option
def create(workspace: str, name: str, data: Path | None) -> None:
    """Print a new key. From then on, every caller needs one."""
    from facetry.storage.keys import create

    if not workspace.strip():
        raise click.BadParameter("It cannot be empty.", param_hint="--workspace")
    with _transaction(data) as tx:
        key, secret = create(tx, workspace, name)
    settings = load_settings(data)
    place = "FACETRY_DATABASE_URL" if settings.database_url else settings.data
    click.echo(f"Made {key} for the workspace {workspace}, in {place}. Copy it now:", err=True)
    click.echo(secret)


@keys.command("list")
@data_option
def list_keys(data: Path | None) -> None:
    """Show each key's id, workspace, date, state and name."""
    from facetry.storage.keys import every

    with _transaction(data) as tx:
        found = every(tx)
    for key in found:
        made = datetime.fromtimestamp(key.created_at, UTC).date().isoformat()
        state = "revoked" if key.revoked_at else "active"
        click.echo("\t".join([key.id, key.workspace, made, state, key.name]))


@keys.command()
@click.argument("key_id")
@data_option
def revoke(key_id: str, data: Path | None) -> None:
    """Refuse a key from its next request on. Its workspace's data stays."""
    from facetry.storage.keys import revoke

    with _transaction(data) as tx:
        revoke(tx, key_id)
    click.echo(f"Revoked {key_id}.")


@contextmanager
def _transaction(data: Path | None) -> Iterator[Any]:
    from facetry.storage.stores import open_database

    with open_database(load_settings(data)).write() as tx:
        yield tx
