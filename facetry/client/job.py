"""A piece of queued work, and waiting for it."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from facetry.client.connection import Connection, Json, route
from facetry.client.errors import JobFailed

_LONG_POLL_SECONDS = 30.0
_PROGRESS_POLL_SECONDS = 0.25


class Job:
    def __init__(self, connection: Connection, json: Json) -> None:
        self._connection = connection
        self.json = json
        self.id: str = json["id"]

    def __repr__(self) -> str:
        return f"<Job {self.id}: {self.json['kind']}, {self.status}>"

    @property
    def status(self) -> str:
        """As last seen: `queued`, `running`, `succeeded`, `failed` or `cancelled`."""
        return self.json["status"]

    @property
    def result(self) -> dict[str, Any]:
        """`organizations` (ids), `diagnostics` and `notices`. Waits for the job."""
        return self.wait().json["result"]

    def refresh(self, wait: float = 0) -> "Job":
        self.json = self._connection.call("GET", route("jobs", self.id), wait=wait)
        return self

    def cancel(self) -> "Job":
        self.json = self._connection.call("POST", route("jobs", self.id, "cancel"))
        return self

    def wait(self, timeout: float | None = None) -> "Job":
        """Return once it has succeeded. After a TimeoutError the job goes on."""
        if self._is_unfinished():
            self._follow(time.monotonic() + (float("inf") if timeout is None else timeout))
        if self.status == "cancelled":
            raise JobFailed(
                {"status": 409, "code": "cancelled", "detail": "The job was cancelled."}
            )
        if self.status == "failed":
            raise JobFailed(self.json["error"])
        return self

    def _is_unfinished(self) -> bool:
        return self.status in ("queued", "running")

    def _follow(self, deadline: float) -> None:
        shown = self._connection.progress
        interval = _PROGRESS_POLL_SECONDS if shown else _LONG_POLL_SECONDS
        with _progress_bar(shown) as show:
            while self._is_unfinished():
                if (left := deadline - time.monotonic()) <= 0:
                    raise TimeoutError(f"Job {self.id} is still {self.status}.")
                progress = self.json["progress"]
                show(progress["fraction"], progress["stage"] or self.status)
                self.refresh(wait=min(interval, left))


@contextmanager
def _progress_bar(shown: bool) -> Iterator[Callable[[float, str], None]]:
    if not shown:
        yield lambda fraction, stage: None
        return
    from rich import progress
    from rich.console import Console

    columns = (
        progress.SpinnerColumn(),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        progress.TextColumn("{task.description}", markup=False),
    )
    with progress.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=1)
        yield lambda fraction, stage: bar.update(task, completed=fraction, description=stage)
