"""Time and memory at 100,000 and a million documents."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from benchmarks.harness import Bench, Table, timed
from benchmarks.memory import PeakMemory
from benchmarks.splicing import SCHEMES, write_spliced
from facetry.client import feedback

SIZES = (100_000, 1_000_000)


def run(bench: Bench) -> list[Table]:
    small, large = (_measure(bench, size) for size in SIZES)
    rows = [
        [
            work,
            f"{seconds:.2f}",
            f"{large[work][0]:.2f}",
            large[work][0] / seconds,
            memory,
            *large[work][1:],
        ]
        for work, (seconds, memory, _) in small.items()
    ]
    columns = ["work", "100,000, s", "1,000,000, s", "ratio", "100,000, MB", "1,000,000, MB"]
    note = (
        "Distinct documents, spliced from imdb reviews: 1.3 GB at a million. One run, on a fresh "
        "service for each size. Memory is the peak of the largest process, mapped files included."
    )
    return [Table("A million documents", [*columns, "1,000,000, MB in all processes"], rows, note)]


def _measure(bench: Bench, size: int) -> dict[str, tuple[float, int, int]]:
    measured = {}

    def step(name: str, work: Callable[[], Any]) -> Any:
        with PeakMemory() as memory:
            seconds, result = timed(work)
        measured[name] = seconds, memory.largest, memory.total
        return result

    with tempfile.TemporaryDirectory() as name:
        scratch, client = Path(name), bench.client
        path = write_spliced(bench.folder, scratch / "spliced.jsonl", size)
        corpus = step("upload and index", lambda: client.upload(path))
        step("4 dimensions", corpus.discover)
        found = step("20 clusters", lambda: corpus.cluster(20))
        items = [feedback.keyword(cluster, cluster.keywords[5]) for cluster in found.clusters]
        step("a round of feedback", lambda: found.refine(items))
        schemes = step("import 5 schemes", lambda: [corpus.organize(field) for field in SCHEMES])
        step("consensus of those", lambda: corpus.consensus(schemes))
        step("first search", lambda: corpus.documents("wooden acting"))
        step("next search", lambda: corpus.documents("beautiful score"))
        step("export as CSV, with the text", lambda: found.export(scratch / "rows.csv"))
    bench.close()
    return measured
