"""A worker's runners: one for each slot, kept warm, and replaced when they die."""

import json
import math
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing import Pipe
from typing import Any

import psutil

from facetry.settings import GIB, Settings

# A one-off command submits its jobs in the worker's first moments, and should have the cores.
_COLD_START_SECONDS = 15
_LULL_SECONDS = 0.5
# Listing a runner's own children reads the whole process table.
_FAMILY_SECONDS = 1.0
# This much nicer, a long job gets a tenth of a core that an interactive one wants.
_GIVING_WAY = 10


class RunnerDied(Exception):
    """Its message says how."""


def thread_limits(threads: int) -> dict[str, str]:
    libraries = ("OMP", "OPENBLAS", "MKL", "NUMBA", "RAYON")
    limits = {f"{library}_NUM_THREADS": str(threads) for library in libraries}
    # Idle BLAS threads sleep after 2^16 cycles, or they would spin on cores that the kernels need.
    return limits | {"OPENBLAS_THREAD_TIMEOUT": "16"}


class Runner:
    """The worker's handle on one runner process."""

    def __init__(self, settings: Settings) -> None:
        self._connection, theirs = Pipe()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "facetry.workers.runner", str(theirs.fileno())],
                stdin=subprocess.PIPE,
                stdout=sys.stderr,
                pass_fds=[theirs.fileno()],
                env=os.environ | thread_limits(settings.threads),
                # Not a new session: Linux shares the cores among those, whatever their priority.
                process_group=0,
            )
        self.pid = self._process.pid
        self._family = [psutil.Process(self.pid)]
        self._family_at = time.monotonic()
        self.warm = False
        self.steps = 0
        self.resting_memory = 0
        self.gives_way = False

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def tell(self, *message: Any) -> None:
        with suppress(OSError):  # `listen` will report the death.
            self._connection.send_bytes(json.dumps(message).encode())

    def listen(self, seconds: float) -> list[Any] | None:
        with suppress(EOFError, OSError):
            if self._connection.poll(seconds):
                return json.loads(self._connection.recv_bytes())
            if self.alive:
                return None
        self.kill()
        code = self._process.returncode
        how = f"got signal {-code} ({signal.strsignal(-code)})" if code < 0 else f"exited ({code})"
        raise RunnerDied(f"its process {how}")

    def memory(self) -> int:
        """Resident bytes, with its children's. Mapped files are left out: they can be evicted."""
        total = 0
        with suppress(psutil.Error):
            if time.monotonic() > self._family_at + _FAMILY_SECONDS:
                self._family[1:] = self._family[0].children(recursive=True)
                self._family_at = time.monotonic()
            for process in self._family:
                usage = process.memory_info()
                total += usage.rss - getattr(usage, "shared", 0)
        return total

    def give_way(self) -> None:
        """For good, as only root could raise its priority again."""
        self.gives_way = True
        with suppress(OSError):
            niceness = os.getpriority(os.PRIO_PROCESS, 0) + _GIVING_WAY
            os.setpriority(os.PRIO_PGRP, self.pid, niceness)

    def kill(self) -> None:
        # Closing the lifeline ends whatever the runner started, even if the runner is gone.
        if self.alive:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.pid, signal.SIGKILL)
        assert self._process.stdin
        self._process.stdin.close()
        self._process.wait()


class Pool:
    """A job takes the warmest free runner, so one user's jobs keep meeting the same caches."""

    def __init__(self, settings: Settings, size: int) -> None:
        self._settings = settings
        self._size = size
        self._changed = threading.Condition()
        self._runners = [Runner(settings)]
        self._working: dict[Runner, bool] = {}
        """Whether each one's job is interactive."""
        self._warming: Runner | None = None
        self._wanted = 0
        self._started_at = time.monotonic()
        self._last_job_at = -math.inf
        self.warmed = threading.Event()
        """Set once every runner has been warm."""

    @contextmanager
    def borrow(self, interactive: bool) -> Iterator[Runner]:
        with self._changed:
            self._wanted += 1
            # A step of warming up is over sooner than a new process could start.
            self._changed.wait_for(lambda: self._free() or not self._warming)
            self._wanted -= 1
            runner = self._best_free(interactive) or self._add()
            self._working[runner] = interactive
            if any(self._working.values()):
                for working, is_interactive in self._working.items():
                    if not is_interactive:
                        working.give_way()
        try:
            yield runner
        finally:
            if self._is_bloated(runner):
                runner.kill()
            with self._changed:
                del self._working[runner]
                self._last_job_at = time.monotonic()
                self._changed.notify_all()

    def warm_up(self) -> None:
        """Warm the free runners one after another, so that no kernel is compiled twice."""
        while runner := self._next_to_warm():
            try:
                runner.tell("warm")
                while not (answer := runner.listen(1.0)):
                    pass
                runner.steps += 1
                runner.warm = answer[1]
                runner.resting_memory = runner.memory()
            finally:
                with self._changed:
                    self._warming = None
                    self._changed.notify_all()

    def close(self) -> None:
        with self._changed:
            self._size = 0
            for runner in self._runners:
                runner.kill()

    def _next_to_warm(self) -> Runner | None:
        with self._changed:
            now = time.monotonic()
            busy = self._working or now < self._last_job_at + _LULL_SECONDS
            if self._wanted or (busy and now < self._started_at + _COLD_START_SECONDS):
                return None
            if cold := [runner for runner in self._free() if not runner.warm]:
                self._warming = cold[0]
            elif len(self._runners) < self._size:
                self._warming = self._add()
            elif all(runner.warm for runner in self._runners):
                self.warmed.set()
            return self._warming

    def _best_free(self, interactive: bool) -> Runner | None:
        """Long jobs take the runners that give way, which leaves one that does not."""
        return max(
            self._free(), key=lambda free: (free.gives_way != interactive, free.steps), default=None
        )

    def _free(self) -> list[Runner]:
        self._runners = [runner for runner in self._runners if runner.alive]
        taken = {*self._working, self._warming}
        return [runner for runner in self._runners if runner not in taken]

    def _add(self) -> Runner:
        self._runners.append(Runner(self._settings))
        return self._runners[-1]

    def _is_bloated(self, runner: Runner) -> bool:
        """What one job leaves behind must not count against the next one's cap."""
        headroom = self._settings.job_memory_bytes - runner.resting_memory
        return runner.alive and runner.memory() - runner.resting_memory > min(GIB, headroom // 2)
