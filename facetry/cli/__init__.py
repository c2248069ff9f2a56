"""The `facetry` command. A subcommand's module is imported only when it is needed."""

from importlib import import_module
from typing import Any

import click

from facetry.errors import FacetryError

SECTIONS = {
    "Sort a file": {"sorting": "discover cluster consensus run", "demo": "demo"},
    "Keep corpora": {"corpora": "upload append corpora search organize delete"},
    "Work with organizations": {
        "organizations": "show review refine assign extend compare export report"
    },
    "Run the service": {
        "serve": "serve api worker",
        "keys": "keys",
        "jobs": "jobs cancel algorithms",
    },
}
"""The commands of each module in this package, under their heading in the help."""

_MODULES = {
    command: module
    for modules in SECTIONS.values()
    for module, commands in modules.items()
    for command in commands.split()
}


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _command(cmd_name) if cmd_name in _MODULES else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, modules in SECTIONS.items():
            names = " ".join(modules.values()).split()
            with formatter.section(heading):
                formatter.write_dl(
                    [(name, _command(name).get_short_help_str(64)) for name in names]
                )

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except FacetryError as error:
            raise click.ClickException(error.detail) from error


def _command(name: str) -> click.Command:
    return getattr(import_module(f"facetry.cli.{_MODULES[name]}"), name)


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="facetry")
def main() -> None:
    """Discover, refine and merge the ways that a pile of text can be sorted."""
