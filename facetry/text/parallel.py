"""Compiled kernels, and threads to run them on every core.

Kernels release the GIL and run on plain threads. Unlike numba's own parallel layers, that is safe
to call from a threaded server, and compiles several times faster.
"""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import pairwise
from threading import current_thread
from typing import Any, TypeVar

import numba

from facetry.settings import Settings

Item = TypeVar("Item")
Result = TypeVar("Result")

# Below this many rows, handing work to a thread costs more than it saves.
SMALLEST_CHUNK = 256
_THREAD_NAME = "facetry-kernel"


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    # Reordered sums let loops use vector instructions; infinities and NaN keep their meaning.
    relaxed = {"reassoc", "contract", "arcp", "nsz"}
    return numba.njit(nogil=True, cache=True, fastmath=relaxed, error_model="numpy")(function)


@cache
def thread_count() -> int:
    return Settings.from_environment().threads


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(thread_count(), thread_name_prefix=_THREAD_NAME)


def thread_map(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Results in order. Nested calls run in turn, as they would otherwise wait on themselves."""
    items = list(items)
    if len(items) < 2 or thread_count() == 1 or current_thread().name.startswith(_THREAD_NAME):
        return [function(item) for item in items]
    return list(_pool().map(function, items))


def in_chunks(
    function: Callable[[int, int], Result], n_rows: int, smallest: int = SMALLEST_CHUNK
) -> list[Result]:
    """Call `function(start, stop)` on one range of rows for each thread."""
    n_chunks = max(1, min(thread_count(), n_rows // smallest))
    bounds = [n_rows * chunk // n_chunks for chunk in range(n_chunks + 1)]
    return thread_map(lambda span: function(*span), pairwise(bounds))
