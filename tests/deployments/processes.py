"""A program that a test starts, kills and starts again."""

import ctypes
import os
import secrets
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress

import psutil

_LIBC = ctypes.CDLL(None)
_PR_SET_PDEATHSIG = 1


def free_port():
    """Below the range of outgoing connections, which could take it while its server is down."""
    while True:
        port = 10_000 + secrets.randbelow(20_000)
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port


def until(condition, what, seconds=180):
    """The first truthy value of `condition()`. The time is a guard against hanging, no target."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Gave up waiting for {what}.")
        time.sleep(0.05)
    return value


def is_running(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def send(number, processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(number)


def _end_with_parent():
    """So that a test run that is killed leaves no server behind."""
    _LIBC.prctl(_PR_SET_PDEATHSIG, signal.SIGINT)


class Program:
    def __init__(self, command, log, environment=None, **options):
        self.command = [str(word) for word in command]
        self.log = log
        self.environment = environment
        self._options = options
        self.start()

    def start(self):
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                self.command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=self.environment,
                preexec_fn=_end_with_parent if sys.platform == "linux" else None,
                **self._options,
            )

    def family(self):
        """The program's process, then its descendants."""
        if self.process.poll() is not None:
            return []
        with suppress(psutil.NoSuchProcess):
            root = psutil.Process(self.process.pid)
            return [root, *root.children(recursive=True)]
        return []

    def runners(self):
        found = []
        for process in self.family():
            with suppress(psutil.Error):
                if "facetry.workers.runner" in process.cmdline():
                    found.append(process)
        return found

    def kill(self):
        """SIGKILL for the program and all that it started, as when its machine fails."""
        if self.process.poll() is None:
            os.kill(self.process.pid, signal.SIGSTOP)  # So that it starts nothing more.
        family = self.family()
        send(signal.SIGKILL, family)
        self.process.wait()
        until(lambda: not any(map(is_running, family)), "killed processes to end")

    def stop(self, number=signal.SIGTERM):
        self.process.send_signal(number)
        try:
            return self.process.wait(60)
        finally:
            self.kill()

    def until(self, condition, what):
        def met():
            if self.process.poll() is not None:
                raise RuntimeError(f"{self.command} ended:\n{self.log.read_text()[-4000:]}")
            return condition()

        return until(met, what)
