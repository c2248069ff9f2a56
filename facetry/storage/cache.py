"""What a process keeps in memory between requests or jobs."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeVar

Value = TypeVar("Value")


class Cache(Generic[Value]):
    """The values used last, up to a total weight. The very last stays, however heavy.

    Keys name immutable folders, so a value is never stale.
    """

    def __init__(self, capacity: float, weigh: Callable[[Value], float]) -> None:
        self._capacity = capacity
        self._weigh = weigh
        self._entries: OrderedDict[Hashable, tuple[Value, float]] = OrderedDict()
        self._weight = 0.0
        self._lock = threading.Lock()

    def get(self, key: Hashable, load: Callable[[], Value]) -> Value:
        with self._lock:
            if key in self._entries:
                self._entries.move_to_end(key)
                return self._entries[key][0]
        value = load()
        with self._lock:
            if key not in self._entries:
                self._entries[key] = value, (weight := self._weigh(value))
                self._weight += weight
            while self._weight > self._capacity and len(self._entries) > 1:
                self._weight -= self._entries.popitem(last=False)[1][1]
        return value

    def drop(self, is_unwanted: Callable[[Any], bool]) -> bool:
        """Whether there was such a key."""
        with self._lock:
            unwanted = list(filter(is_unwanted, self._entries))
            self._weight -= sum(self._entries.pop(key)[1] for key in unwanted)
        return bool(unwanted)
