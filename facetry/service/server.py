"""The API under gunicorn: one process, with a thread for each request in hand."""

import json
import logging
import os
import resource
import socket
import struct
import time
from contextlib import suppress
from typing import Any

from gunicorn import util
from gunicorn.app.base import BaseApplication
from gunicorn.glogging import Logger
from gunicorn.http import errors
from gunicorn.http.body import ChunkedReader, LengthReader
from gunicorn.workers.gthread import ThreadWorker

from facetry.errors import FacetryError, Malformed, TooLarge, Unavailable
from facetry.settings import Settings
from facetry.workers import logs
from facetry.workers.pool import thread_limits

# Threads are made on demand. A waiting one costs some kilobytes and no database connection.
_THREADS = 4096
# Longer than clients keep an idle connection, so that they never reuse one as it closes.
_KEEP_ALIVE_SECONDS = 75
_URL_BYTES = 8190


class _Worker(ThreadWorker):
    def handle(self, conn: Any) -> Any:
        seconds, fraction = divmod(self.app.settings.client_timeout_seconds, 1)
        timeout = struct.pack("ll", int(seconds), int(fraction * 1e6))
        with suppress(OSError):
            # Headers and body are two writes, and the second would wait 40 ms for an ACK.
            conn.sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            for option in (socket.SO_RCVTIMEO, socket.SO_SNDTIMEO):
                conn.sock.setsockopt(socket.SOL_SOCKET, option, timeout)
        outcome = super().handle(conn)
        if outcome is False:
            # gunicorn would wait for the peer's goodbye in the one thread that accepts.
            with suppress(OSError):
                util.close_graceful(conn.sock.dup())
                conn.sock.shutdown(socket.SHUT_RD)
        return outcome

    def handle_request(self, req: Any, conn: Any) -> Any:
        """gunicorn hangs up on a body that was refused unread, so the answer must say so."""
        asked_to_close = req.should_close
        req.should_close = lambda: asked_to_close() or _has_more(req.body.reader)
        return super().handle_request(req, conn)

    def handle_error(self, req: Any, client: socket.socket, addr: Any, exc: Exception) -> None:
        """gunicorn would answer in HTML, and log the URL, which can hold a user's search."""
        problem = _as_problem(exc).to_problem()
        body = json.dumps(problem)
        head = (
            f"HTTP/1.1 {problem['status']} {problem['title']}\r\nConnection: close\r\n"
            f"Content-Type: application/problem+json\r\nContent-Length: {len(body)}\r\n\r\n"
        )
        with suppress(OSError):
            util.write_nonblock(client, (head + body).encode())

    def handle_exit(self, sig: int, frame: Any) -> None:
        super().handle_exit(sig, frame)
        if app := getattr(self, "wsgi", None):
            self.method_queue.defer(app.extensions["watcher"].close)

    def run(self) -> None:
        super().run()
        os._exit(0)  # Python would wait for the threads of clients that have stalled.

    def handle_quit(self, sig: int, frame: Any) -> None:
        os._exit(0)


def _has_more(reader: Any) -> bool:
    if isinstance(reader, ChunkedReader):
        return reader.parser is not None
    return isinstance(reader, LengthReader) and reader.length > 0


def _as_problem(fault: Exception) -> FacetryError:
    if not isinstance(fault, errors.ParseException):
        logs.fault("request_fault", fault)
        return FacetryError("internal", "The service failed. Its log has the cause.")
    if isinstance(fault, errors.LimitRequestLine):
        return TooLarge("url_too_long", f"A URL may have about {_URL_BYTES:,} bytes at most.")
    if isinstance(fault, errors.LimitRequestHeaders):
        return TooLarge("headers_too_large", "The request's headers are too many or too long.")
    return Malformed("malformed_request", f"This is not valid HTTP: {fault}")


class _Logger(Logger):
    def setup(self, cfg: Any) -> None:
        self.loglevel = logging.WARNING
        self.error_log.propagate = True


class Server(BaseApplication):
    def __init__(self, settings: Settings, listener: socket.socket) -> None:
        self.settings = settings
        self._descriptor = listener.detach()
        super().__init__()

    def load_config(self) -> None:
        options = {
            "bind": f"fd://{self._descriptor}",
            "worker_class": _Worker,
            "logger_class": _Logger,
            "threads": _THREADS,
            "worker_connections": 2 * _THREADS,
            "keepalive": _KEEP_ALIVE_SECONDS,
            "timeout": 120,
            "graceful_timeout": round(self.settings.shutdown_seconds),
            "limit_request_line": _URL_BYTES,
            "control_socket_disable": True,
        }
        for name, value in options.items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        """Runs after the fork, which threads and database connections would not survive."""
        _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (min(most_files, 1 << 16), most_files))
        os.environ.update(thread_limits(1))
        from facetry.service.app import create_app

        while True:  # A worker that fails to boot would stop the server for good.
            with suppress(Unavailable):
                return create_app(self.settings)
            time.sleep(1)
