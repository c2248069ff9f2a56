"""Caps on what one workspace may hold open, so that it cannot take all the API's threads."""

import threading
from collections import Counter

from facetry.errors import TooManyRequests


class Allowance:
    def __init__(self, limit: int, code: str, things: str) -> None:
        self._limit = limit
        self._code = code
        self._things = things
        self._open: Counter[str] = Counter()
        self._lock = threading.Lock()

    def take(self, workspace: str) -> None:
        with self._lock:
            if self._open[workspace] >= self._limit:
                raise TooManyRequests(
                    self._code,
                    f"This workspace already has {self._limit:,} {self._things} open, "
                    "which is the limit. Try again when one has ended.",
                )
            self._open[workspace] += 1

    def give_back(self, workspace: str) -> None:
        with self._lock:
            self._open[workspace] -= 1
