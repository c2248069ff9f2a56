"""Options that several commands share, and the client that they lead to."""

import os
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from facetry.cli.display import printable
from facetry.client import Client, ClientError, Unreachable
from facetry.client.organization import export_format

Command = Callable[..., None]
Decorator = Callable[[Command], Command]

EXIT_UNREACHABLE = 3
input_path = click.Path(exists=True, path_type=Path)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for programs.")


class OutputPath(click.Path):
    """Checked before any work is done."""

    def __init__(self, table: bool = True) -> None:
        super().__init__(dir_okay=False, writable=True, path_type=Path)
        self.table = table

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        path = Path(str(super().convert(value, param, ctx)))
        if not os.access(path.parent, os.W_OK) or not path.parent.is_dir():
            self.fail(f"{str(path.parent)!r} is no folder that can be written to.", param, ctx)
        try:
            return path if not self.table or export_format(path) else None
        except ClientError as error:
            self.fail(str(error), param, ctx)


output_option = click.option(
    "-o",
    "--output",
    type=OutputPath(),
    help="Save the rows with their clusters as .csv, .xlsx, .jsonl or .parquet.",
)


def grouped(name: str, options: dict[str, Decorator]) -> Decorator:
    """Add those options, and pass the values that were given as one dictionary."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def collect(**values: Any) -> None:
            own = {key: values.pop(key) for key in options}
            command(**values, **{name: {k: v for k, v in own.items() if v not in (None, ())}})

        decorated: Command = collect
        for option in reversed(options.values()):
            decorated = option(decorated)
        return decorated

    return decorate


def _option(name: str, metavar: str, help: str, multiple: bool = False) -> dict[str, Decorator]:
    return {name: click.option(f"--{name}", metavar=metavar, help=help, multiple=multiple)}


_FILE_OPTIONS = {
    **_option("text", "FIELD", "A field that holds the text. Repeatable.", True),
    **_option("id", "FIELD", "The field that holds the id."),
    **_option("people", "FIELD", "A field that holds people. Repeatable.", True),
    **_option("separator", "TEXT", "Splits cells of people and organizations."),
    **_option("sheet", "NAME", "A workbook's sheet."),
    **_option("encoding", "NAME", "The file's encoding, if it is misread."),
    **_option(
        "filename", "NAME", "A name whose ending gives the format, if the file's own does not."
    ),
    "guess": click.option(
        "--guess/--no-guess", default=None, help="Whether to guess the id, people and folders."
    ),
}
file_options = grouped("reading", _FILE_OPTIONS)
upload_options = grouped(
    "reading",
    _FILE_OPTIONS
    | _option("organization", "FIELD", "A field that holds an organization. Repeatable.", True)
    | _option("language", "CODE", "ISO 639-1. Detected by default.")
    | _option("encoder", "NAME", "auto, none, a model's name, or field:NAME for your own vectors."),
)


def with_client(stored: bool) -> Decorator:
    """Pass the command a `client`. One that works on `stored` things needs a lasting service."""

    def decorate(command: Command) -> Command:
        @click.option("--url", help="A running service.  [env: FACETRY_URL]")
        @click.option("--key", help="Its API key.  [env: FACETRY_API_KEY]")
        @click.option(
            "--data",
            type=click.Path(file_okay=False, path_type=Path),
            help="Without --url: a folder in which the embedded service keeps its results.",
        )
        @wraps(command)
        def connect(url: str | None, key: str | None, data: Path | None, **values: Any) -> None:
            if url and data:
                raise click.UsageError("Give --url or --data, not both.")
            lasting = bool(url or data or os.environ.get("FACETRY_URL"))
            if stored and not lasting:
                raise click.UsageError("Give --url for a running service, or --data for a folder.")
            click.get_current_context().meta["lasting"] = lasting
            try:
                with Client(url, key, data=data, retries=3) as client:
                    command(client=client, **values)
            except BrokenPipeError:
                raise  # click ends quietly, as `| head` expects
            except (ClientError, OSError) as error:
                failure = Unanswered if isinstance(error, Unreachable) else click.ClickException
                raise failure(printable(str(error))) from error

        return connect

    return decorate


class Unanswered(click.ClickException):
    exit_code = EXIT_UNREACHABLE
