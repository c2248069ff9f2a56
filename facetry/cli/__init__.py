"""The `facetry` command. A subcommand's module is imported only when it is needed."""

from importlib import import_module
from typing import Any

import click

from facetry.errors import FacetryError

COMMANDS = {"serve": "serve", "api": "serve", "worker": "serve", "keys": "keys"}
"""Each command's module in this package."""


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        return getattr(import_module(f"facetry.cli.{COMMANDS[cmd_name]}"), cmd_name)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except FacetryError as error:
            raise click.ClickException(error.detail) from error


@click.group(cls=LazyGroup)
@click.version_option(package_name="facetry")
def main() -> None:
    """Discover, refine and merge the ways that a pile of text can be sorted."""
