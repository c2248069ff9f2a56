"""What a long-lived process needs: threads, chores that repeat, and stop signals."""

import logging
import signal
import threading
import time
from collections.abc import Callable
from queue import Empty, SimpleQueue

from facetry.errors import FacetryError
from facetry.workers import logs


def in_thread(target: Callable[[], object]) -> threading.Thread:
    thread = threading.Thread(target=target, daemon=True)
    thread.start()
    return thread


def stop_signals() -> Callable[[float], bool]:
    """Catch the signals that mean stop. The result waits some seconds for one."""
    received: SimpleQueue[int] = SimpleQueue()  # Unlike an Event, it is safe in a signal handler.
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) is not signal.SIG_IGN:  # nohup
            signal.signal(number, lambda caught, _: received.put(caught))

    def arrived(seconds: float) -> bool:
        try:
            return bool(received.get(timeout=seconds))
        except Empty:
            return False

    return arrived


def every(seconds: float, name: str, chore: Callable[[], None]) -> None:
    """Repeat a chore for the life of the process. A run of failures is logged once."""

    def repeat() -> None:
        failing = False
        while True:
            try:
                chore()
                failing = False
            except Exception as error:
                if not failing:
                    _report(name, error)
                failing = True
            time.sleep(seconds)

    in_thread(repeat)


def _report(chore: str, error: Exception) -> None:
    if isinstance(error, FacetryError):
        logs.event("chore_failed", logging.WARNING, chore=chore, code=error.code)
    else:
        logs.fault("chore_failed", error, chore=chore)
