"""A private `facetry serve` that lives as long as its client."""

import os
import secrets
import subprocess
import sys
import tempfile
import weakref
from pathlib import Path

from facetry.client.errors import Unreachable

_STOP_SECONDS = 20


class EmbeddedService:
    def __init__(self, data: str | os.PathLike[str] | None, key: str | None) -> None:
        """Without `data` nothing is kept, and a new key shuts out other local users."""
        command = [sys.executable, "-P", "-m", "facetry", "serve", "--port", "0"]
        command += ["--parent", str(os.getpid())]
        command += ["--temporary"] if data is None else ["--data", str(Path(data))]
        self.key = key if data is not None else secrets.token_urlsafe(32)
        environment = os.environ | ({"FACETRY_FIRST_KEY": str(self.key)} if data is None else {})
        with tempfile.TemporaryFile("w+") as log:
            # In its own session, Ctrl-C in a terminal or notebook reaches only the caller.
            process = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=log,
                env=environment,
                text=True,
                start_new_session=True,
            )
            self.pid = process.pid
            self.stop = weakref.finalize(self, _stop, process)
            greeting = process.stdout.readline() if process.stdout else ""
            if "http://" not in greeting:
                self.stop()
                log.seek(0)
                raise Unreachable(f"The embedded service did not start. {log.read()[-2000:]}")
        self.url = greeting.split()[-1]


def _stop(process: subprocess.Popen[str]) -> None:
    with process:
        process.terminate()
        try:
            process.wait(_STOP_SECONDS)
        except subprocess.TimeoutExpired:
            process.kill()
