"""Starting the service's parts, one by one or all together under a small supervisor."""

import errno
import ipaddress
import logging
import multiprocessing
import os
import signal
import socket
import sys
import time
from collections.abc import Callable
from typing import Any

from facetry.errors import FacetryError, InvalidInput, Unavailable
from facetry.settings import Settings
from facetry.storage import activity, keys
from facetry.storage.stores import Stores
from facetry.workers import logs
from facetry.workers.background import in_thread, stop_signals

# A fork saves each part its imports. It is safe here: this process has no threads.
_PROCESSES: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
_DATABASE_PATIENCE_SECONDS = 60
# The parts of a service that was just killed take a moment to let go of its port.
_PORT_PATIENCE_SECONDS = 2
_RESTART_PAUSE_SECONDS = 1
_MOST_ERRORS = 3


def prepare(settings: Settings) -> bool:
    """Migrate the database, waiting for it if need be. Says whether a usable key exists."""
    deadline = time.monotonic() + _DATABASE_PATIENCE_SECONDS
    while True:
        try:
            database = Stores(settings).database
            with database.write() as tx:
                if settings.first_key:
                    keys.set_first(tx, settings.first_key)
                has_key = any(key.revoked_at is None for key in keys.every(tx))
            database.close()
            return has_key
        except Unavailable as outage:
            if time.monotonic() > deadline:
                raise
            logs.event("waiting_for_database", logging.WARNING, cause=str(outage.__cause__))
            time.sleep(1)
        except OSError as error:
            raise InvalidInput("bad_setting", f"Cannot use the data folder: {error}") from error


def has_ready_worker(settings: Settings) -> bool:
    with Stores(settings, migrated=True).database.read() as tx:
        return any(
            name.startswith(f"{socket.gethostname()}/") for name in activity.ready_workers(tx)
        )


def listen(host: str, port: int, *, has_key: bool) -> tuple[socket.socket, str]:
    """A listening socket and its URL."""
    try:
        family, *_, address = socket.getaddrinfo(
            "127.0.0.1" if host == "localhost" else host, port, type=socket.SOCK_STREAM
        )[0]
        if not has_key and not ipaddress.ip_address(address[0]).is_loopback:
            raise InvalidInput(
                "key_required",
                f"Without an API key, anyone who reached {host} could read your documents. "
                "Run `facetry keys create`, or set FACETRY_FIRST_KEY, and start again.",
            )
        listener = _bind(address, family)
    except OSError as error:
        detail = f"Cannot listen on {host}, port {port}: {error.strerror}."
        raise InvalidInput("cannot_listen", detail) from error
    name, port = listener.getsockname()[:2]
    return listener, f"http://[{name}]:{port}" if ":" in name else f"http://{name}:{port}"


def run_api(settings: Settings, listener: socket.socket) -> None:
    from facetry.service.server import Server

    Server(settings, listener).run()


def run_worker(settings: Settings, listener: socket.socket | None = None) -> None:
    if listener:
        listener.close()
    from facetry.workers.worker import Worker

    Worker(settings).run()


def run_all(settings: Settings, listener: socket.socket, parent: int | None) -> None:
    """Keep an API and a worker running until a signal comes or the given parent process ends."""
    told_to_stop = stop_signals()
    parts = [_Part(run, settings, listener) for run in (run_worker, run_api)]
    try:
        while not told_to_stop(0.1) and parent in (None, os.getppid()):
            for part in parts:
                part.revive()
    finally:
        listener.close()
        for part in parts:
            part.process.terminate()
        for part in parts:
            part.process.join(settings.shutdown_seconds + 5)
            part.process.kill()
            part.process.join()


class _Part:
    def __init__(
        self, run: Callable[..., None], settings: Settings, listener: socket.socket
    ) -> None:
        self._name = run.__name__.removeprefix("run_")
        self._arguments = (run, settings, listener)
        self._errors = 0
        self._start()

    def revive(self) -> None:
        """A part that was killed always comes back. One that keeps failing by itself does not."""
        code = self.process.exitcode
        if code is None or time.monotonic() < self._started_at + _RESTART_PAUSE_SECONDS:
            return
        self._errors = self._errors + 1 if code > 0 else 0
        if self._errors == _MOST_ERRORS:
            raise FacetryError("cannot_start", f"The {self._name} cannot start. Its log says why.")
        logs.event("restarting", logging.WARNING, part=self._name, exit=code)
        self._start()

    def _start(self) -> None:
        self.process = _PROCESSES.Process(target=_run_part, args=self._arguments)
        self.process.start()
        self._started_at = time.monotonic()


def _bind(address: Any, family: socket.AddressFamily) -> socket.socket:
    deadline = time.monotonic() + _PORT_PATIENCE_SECONDS
    while True:
        try:
            return socket.create_server(address, family=family, backlog=2048)
        except OSError as error:
            if error.errno != errno.EADDRINUSE or time.monotonic() > deadline:
                raise OSError(error.errno, os.strerror(error.errno or 0)) from error
            time.sleep(0.1)


def _run_part(run: Callable[..., None], settings: Settings, listener: socket.socket) -> None:
    supervisor = multiprocessing.parent_process()
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    logs.configure(settings.log_level)

    def stop_with_supervisor() -> None:
        while supervisor and os.getppid() == supervisor.pid:
            time.sleep(0.2)
        os.kill(os.getpid(), signal.SIGINT)

    in_thread(stop_with_supervisor)
    try:
        run(settings, listener)
    except FacetryError as error:
        logs.event("cannot_start", logging.ERROR, code=error.code, detail=error.detail)
        sys.exit(1)
