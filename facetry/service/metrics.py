"""Prometheus metrics: jobs from the database, for all workers; requests for this process."""

from collections.abc import Iterator
from itertools import accumulate

from prometheus_client import CollectorRegistry, Histogram, Metric, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString

from facetry.storage import activity, counters
from facetry.storage.database import Database
from facetry.storage.job import QUEUES

Totals = dict[tuple[str, ...], float]


class Metrics(Collector):
    def __init__(self, database: Database) -> None:
        self._database = database
        self._registry = CollectorRegistry()
        self._registry.register(self)
        self.requests = Histogram(
            "facetry_request_seconds",
            "Time to answer a request, its `wait` included.",
            ["method", "route", "status"],
            buckets=(0.01, 0.05, 0.25, 1, 5, 15, 65),
            registry=self._registry,
        )

    def render(self) -> bytes:
        return generate_latest(self._registry)

    def collect(self) -> Iterator[Metric]:
        with self._database.read() as tx:
            unfinished = activity.unfinished_jobs(tx)
            longest_wait = activity.longest_wait(tx)
            workers = len(activity.ready_workers(tx))
            totals = counters.read(tx)
        for name, status in (("queue_depth", "queued"), ("jobs_running", "running")):
            gauge = GaugeMetricFamily(f"facetry_{name}", f"Jobs now {status}.", labels=["queue"])
            for queue in QUEUES:
                gauge.add_metric([queue], unfinished.get((queue, status), 0))
            yield gauge
        yield GaugeMetricFamily(
            "facetry_longest_wait_seconds", "Age of the oldest queued job.", longest_wait
        )
        yield GaugeMetricFamily("facetry_workers", "Workers that are warm and alive.", workers)
        yield _counter(totals, "finished", "Jobs that have ended.", ["kind", "status"])
        yield _counter(totals, "failed", "Failed jobs, by their error's code.", ["code"])
        yield _counter(totals, "crashed", "Attempts whose runner or worker died.", [])
        yield _histogram(totals, "wait", "From submission to first start.", "queue")
        yield _histogram(totals, "duration", "From first start to end.", "kind")


def _counter(totals: Totals, name: str, meaning: str, labels: list[str]) -> Metric:
    family = CounterMetricFamily(f"facetry_jobs_{name}", meaning, labels=labels)
    for (total, *values), count in totals.items():
        if total == name:
            family.add_metric(values, count)
    return family


def _histogram(totals: Totals, name: str, meaning: str, label: str) -> Metric:
    family = HistogramMetricFamily(f"facetry_job_{name}_seconds", meaning, labels=[label])
    bounds = counters.SECONDS_BUCKETS
    for value in sorted({key[1] for key in totals if key[0] == name}):
        counts = accumulate(totals.get((name, value, str(bound)), 0) for bound in bounds)
        buckets = list(zip(map(floatToGoString, bounds), counts, strict=True))
        family.add_metric([value], buckets, totals[name, value, "sum"])
    return family
