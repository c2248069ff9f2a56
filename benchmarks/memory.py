"""Peak resident memory of the processes that this one started."""

from contextlib import suppress
from threading import Event, Thread
from typing import Self

import psutil

_SAMPLE_SECONDS = 0.05


class PeakMemory:
    """In MB: of the largest process, and of all together. Mapped index files count."""

    def __init__(self) -> None:
        self.largest = self.total = 0
        self._done = Event()
        self._thread = Thread(target=self._watch)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()
        self._thread.join()

    def _watch(self) -> None:
        processes = psutil.Process().children(recursive=True)
        while True:
            sizes = [0]
            for process in processes:
                with suppress(psutil.Error):
                    sizes.append(process.memory_info().rss // 10**6)
            self.largest, self.total = max(self.largest, *sizes), max(self.total, sum(sizes))
            if self._done.wait(_SAMPLE_SECONDS):
                return
