"""Celery, which carries nothing but job ids. A lost message only delays its job."""

import logging
from collections.abc import Callable
from queue import SimpleQueue
from typing import Any

from celery import Celery

from facetry.errors import Unavailable
from facetry.settings import Settings
from facetry.workers import logs
from facetry.workers.background import in_thread

_TASK = "facetry.run"
_SOCKET_SECONDS = 5


class Broker:
    def __init__(self, settings: Settings) -> None:
        self._options = _connection_options(settings)
        self._app = self._new_app()
        self._outbox: SimpleQueue[tuple[str, str]] = SimpleQueue()
        in_thread(self._send_forever)

    def publish(self, job: str, queue: str) -> None:
        """Returns at once, so that a broker in trouble holds up no request."""
        self._outbox.put((job, queue))

    def is_empty(self, queue: str) -> bool:
        try:
            with self._app.pool.acquire(block=True) as connection:
                channel = connection.ensure_connection(max_retries=0).default_channel
                waiting = channel.queue_declare(_name(queue)).message_count
        except Exception as error:
            raise Unavailable("broker_unavailable", "The broker cannot be reached.") from error
        return not waiting and self._outbox.empty()

    def consume(self, queue: str, run: Callable[[str], None]) -> None:
        """Call `run` with one job id at a time, in this thread, for the life of the process.

        With the solo pool and the blocking loop, a busy slot fetches nothing ahead, so the next
        job goes to whichever worker is free first.
        """
        app = self._new_app()
        app.set_current()  # For this thread only. Celery looks tasks up there.
        app.task(name=_TASK, shared=False)(run)
        app.WorkController(
            queues=[_name(queue)],
            pool_cls="solo",
            concurrency=1,
            use_eventloop=False,
            without_mingle=True,
            without_gossip=True,
            without_heartbeat=True,
        ).start()

    def _new_app(self) -> Celery:
        app = Celery("facetry", set_as_current=False)
        app.conf.update(
            **self._options,
            task_ignore_result=True,
            task_publish_retry=False,
            worker_enable_remote_control=False,
            broker_connection_retry_on_startup=True,
            broker_connection_max_retries=None,
            broker_channel_error_retry=True,
            worker_cancel_long_running_tasks_on_connection_loss=False,
        )
        return app

    def _send_forever(self) -> None:
        while True:
            job, queue = self._outbox.get()
            try:
                self._app.send_task(_TASK, (job,), queue=_name(queue))
            except Exception as error:
                logs.event("not_published", logging.WARNING, job=job, cause=type(error).__name__)


def _name(queue: str) -> str:
    return f"facetry.{queue}"


def _connection_options(settings: Settings) -> dict[str, Any]:
    url = settings.broker_url or f"sqlite:///{settings.data / 'broker.sqlite'}"
    if url.startswith("sqlite:///"):
        return {
            "broker_url": "memory://localhost",  # A placeholder: the transport overrides it.
            "broker_transport": "facetry.workers.transport:Transport",
            "broker_transport_options": {"path": url.removeprefix("sqlite:///")},
        }
    timeouts = {"socket_timeout": _SOCKET_SECONDS, "socket_connect_timeout": _SOCKET_SECONDS}
    return {"broker_url": url, "broker_transport_options": {**timeouts, "max_retries": 0}}
