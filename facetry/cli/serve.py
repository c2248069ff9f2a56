"""`facetry serve`, and its parts `facetry api` and `facetry worker`."""

import os
import socket
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import click

from facetry.settings import Settings

_ELSEWHERE = ("BROKER_URL", "DATABASE_URL", "STORAGE_URL")

data_option = click.option(
    "--data",
    type=click.Path(file_okay=False, path_type=Path),
    help="Folder for records and files.  [default: $FACETRY_DATA, or ./facetry-data]",
)
_host_option = click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    help="Address to listen on. Any but loopback needs an API key.",
)
_port_option = click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 picks one."
)


@click.command()
@_host_option
@_port_option
@data_option
@click.option("--temporary", is_flag=True, help="Keep all data in a new folder, deleted on exit.")
@click.option("--parent", type=int, metavar="PID", help="Stop when this parent process ends.")
def serve(host: str, port: int, data: Path | None, temporary: bool, parent: int | None) -> None:
    """Run the API, the workbench and a worker. Needs no other server."""
    from facetry.service import launch

    if temporary and data:
        raise click.UsageError("Give --data or --temporary, not both.")
    with ExitStack() as stack:
        if temporary:
            data = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="facetry-")))
            for name in _ELSEWHERE:
                os.environ.pop(f"FACETRY_{name}", None)
            os.environ["FACETRY_SHUTDOWN_SECONDS"] = "0.01"  # Nothing is worth finishing.
        settings = load_settings(data)
        launch.run_all(settings, _listen(settings, host, port), parent)


@click.command()
@_host_option
@_port_option
@data_option
def api(host: str, port: int, data: Path | None) -> None:
    """Run the API and the workbench alone."""
    from facetry.service import launch

    settings = load_settings(data)
    launch.run_api(settings, _listen(settings, host, port))


@click.command()
@data_option
@click.option("--check", is_flag=True, help="Only say whether this machine has a ready worker.")
def worker(data: Path | None, check: bool) -> None:
    """Run jobs. Start as many as you have machines for."""
    from facetry.service import launch

    settings = load_settings(data)
    if check:
        ready = launch.has_ready_worker(settings)
        click.echo("ready" if ready else "not ready")
        sys.exit(0 if ready else 1)
    launch.prepare(settings)
    launch.run_worker(settings)


def load_settings(data: Path | None) -> Settings:
    from facetry.workers import logs

    # Through the environment, which is where runner processes read their settings.
    os.environ["FACETRY_DATA"] = str((data or Settings.from_environment().data).resolve())
    settings = Settings.from_environment()
    logs.configure(settings.log_level)
    return settings


def _listen(settings: Settings, host: str, port: int) -> socket.socket:
    from facetry.service import launch

    listener, url = launch.listen(host, port, has_key=launch.prepare(settings))
    click.echo(f"Facetry is listening on {url}")
    return listener
