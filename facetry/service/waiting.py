"""Long polls. One thread asks the database for news, however many requests are waiting."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from facetry.errors import FacetryError, TooManyRequests
from facetry.service.allowance import Allowance
from facetry.storage.database import Transaction
from facetry.storage.stores import Stores
from facetry.workers.background import every

# The delay between a job's end and its answer: a hundredth of the wait so far, within these bounds.
_POLL_SECONDS = 0.01
_SLOWEST_POLL_SECONDS = 0.1


@dataclass(eq=False)
class _Waiter:
    topic: tuple[str, str]
    seen: int
    """The last finish number in the snapshot that found this waiter's work unfinished."""
    woken: threading.Event = field(default_factory=threading.Event)


class Watcher:
    def __init__(self, stores: Stores) -> None:
        self._database = stores.database
        self._jobs = stores.jobs
        limit = stores.settings.limits.long_polls
        self._allowance = Allowance(limit, "too_many_waits", "waiting requests")
        self._waiters: set[_Waiter] = set()
        self._changed = threading.Condition()
        self._closed = False
        self._last_arrival = 0.0
        every(_POLL_SECONDS, "watch_jobs", self._wake_waiters)

    def wait_for_job(self, workspace: str, job: str, seconds: float, *, may_refuse: bool) -> None:
        """A request that has created something must answer, so it is never refused for waiting."""

        def has_ended(tx: Transaction) -> bool:
            found = self._jobs.get(tx, workspace, job)
            return found is None or found.finished

        try:
            self._wait(workspace, ("job", job), has_ended, seconds)
        except TooManyRequests:
            if may_refuse:
                raise

    def wait_for_feed(self, workspace: str, after: int, seconds: float) -> None:
        def has_news(tx: Transaction) -> bool:
            return bool(self._jobs.page(tx, workspace, 1, finished_after=after))

        self._wait(workspace, ("workspace", workspace), has_news, seconds)

    def close(self) -> None:
        """Answer every waiting request now, so that none holds up a shutdown."""
        with self._changed:
            self._closed = True
            for waiter in self._waiters:
                waiter.woken.set()

    def _wait(
        self,
        workspace: str,
        topic: tuple[str, str],
        is_over: Callable[[Transaction], bool],
        seconds: float,
    ) -> None:
        deadline = time.monotonic() + seconds
        while (remaining := deadline - time.monotonic()) > 0 and not self._closed:
            with self._database.read() as tx:
                if is_over(tx):
                    return
                waiter = _Waiter(topic, self._jobs.last_finish_number(tx))
            self._allowance.take(workspace)
            with self._changed:
                self._waiters.add(waiter)
                self._last_arrival = time.monotonic()
                self._changed.notify()
            waiter.woken.wait(0 if self._closed else remaining)
            with self._changed:
                self._waiters.remove(waiter)
            self._allowance.give_back(workspace)

    def _wake_waiters(self) -> None:
        with self._changed:
            pause = min((time.monotonic() - self._last_arrival) / 100, _SLOWEST_POLL_SECONDS)
            self._changed.wait(max(pause - _POLL_SECONDS, 0))
            self._changed.wait_for(lambda: self._waiters)
            waiters = list(self._waiters)
        endings = None
        with suppress(FacetryError), self._database.read() as tx:
            endings = self._jobs.endings(tx, min(waiter.seen for waiter in waiters))
        if endings is None:
            time.sleep(0.25)  # The database is away. The waiters lose nothing by waiting on.
            return
        news: dict[tuple[str, str], int] = {}
        for job, workspace, number in endings:
            news["job", job] = news["workspace", workspace] = number
        latest = max(news.values(), default=0)
        for waiter in waiters:
            if news.get(waiter.topic, 0) > waiter.seen:
                waiter.woken.set()
            waiter.seen = max(waiter.seen, latest)
