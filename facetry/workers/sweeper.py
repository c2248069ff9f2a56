"""Repairs what a crash leaves: expired leases, and jobs whose message was lost."""

import logging
import time

from facetry.storage.job import QUEUES
from facetry.storage.leases import Leases
from facetry.storage.stores import Stores
from facetry.workers import logs
from facetry.workers.broker import Broker

# A queue that never empties can still have lost a message.
_REPUBLISH_ANYWAY_SECONDS = 300


class Sweeper:
    def __init__(self, stores: Stores, broker: Broker) -> None:
        self._database = stores.database
        self._leases = Leases(stores)
        self._broker = broker
        self._grace = stores.settings.lease_seconds / 2
        self._resume_at = 0.0
        self._republished_at = time.monotonic()

    def take_back_expired(self) -> None:
        try:
            with self._database.read() as tx:
                expired = self._leases.expired(tx)
        except Exception:
            # While the database is away no lease can be renewed. Give their holders time.
            self._resume_at = time.monotonic() + self._grace
            raise
        if not expired or time.monotonic() < self._resume_at:
            return
        with self._database.write() as tx:
            for job in self._leases.expired(tx):
                self._leases.take_back(tx, job)
                logs.event("job_requeued", logging.WARNING, job=job.id)

    def republish(self) -> None:
        anyway = time.monotonic() > self._republished_at + _REPUBLISH_ANYWAY_SECONDS
        for queue in QUEUES:
            if anyway or self._broker.is_empty(queue):
                with self._database.read() as tx:
                    claimable = self._leases.claimable(tx, queue)
                for job in claimable:
                    self._broker.publish(job, queue)
        if anyway:
            self._republished_at = time.monotonic()
