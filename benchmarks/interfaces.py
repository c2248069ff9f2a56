"""Every feature through HTTP, the client and the command line, at three sizes."""

import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import httpx

from benchmarks.harness import Bench, Table, timed
from benchmarks.splicing import SCHEMES, write_spliced
from facetry.client import Client, feedback
from facetry.client.organization import EXPORT_FORMATS
from facetry.example import REVIEWS

SIZES = (500, 20_000, 200_000)
FACETRY = [sys.executable, "-m", "facetry"]


class Stopwatch:
    def __init__(self, client: Client, scratch: Path) -> None:
        self.client = client
        self.scratch = scratch
        self.milliseconds: dict[str, int] = {}

    def call(self, name: str, work: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        seconds, result = timed(lambda: work(*arguments, **options))
        self.milliseconds[name] = round(1000 * seconds)
        return result

    def get(self, route: str, **ids: str) -> None:
        with httpx.Client(base_url=self.client.url, headers=self._headers, trust_env=False) as http:
            self.call(f"`GET {route}`", http.get, route.format(**ids)).raise_for_status()

    def command(self, *words: Any) -> None:
        access = [f"--url={self.client.url}", f"--key={self.client.key or ''}"]
        line = [*FACETRY, *map(str, words), *access]
        self.call(
            f"`facetry {words[0]}`",
            subprocess.run,
            line,
            check=True,
            capture_output=True,
            cwd=self.scratch,
        )

    @property
    def _headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.client.key}"} if self.client.key else {}


def run(bench: Bench) -> list[Table]:
    times = [_measure(bench, size) for size in SIZES]
    bench.close()
    starts = [_cold_start("--help"), _cold_start("discover", str(REVIEWS))]
    return [
        Table(
            "Every interface",
            ["call", *(f"{size:,}" for size in SIZES)],
            [[name, *(own[name] for own in times)] for name in times[0]],
            "Milliseconds by number of documents, for the first call of each, on spliced imdb "
            "reviews. A client call is one route, with the wait for its job and its result.",
        ),
        Table(
            "Cold start",
            ["command", "s"],
            starts,
            "With no service running and the kernels compiled; `discover` on the bundled example.",
        ),
    ]


def _cold_start(*words: str) -> list[str]:
    seconds, _ = timed(lambda: subprocess.run([*FACETRY, *words], check=True, capture_output=True))
    return [f"`facetry {words[0]}`", f"{seconds:.2f}"]


def _measure(bench: Bench, size: int) -> dict[str, int]:
    with tempfile.TemporaryDirectory() as name:
        watch = Stopwatch(bench.client, Path(name))
        path = write_spliced(bench.folder, watch.scratch / "corpus.jsonl", size)
        more = [
            write_spliced(bench.folder, watch.scratch / f"{n}.jsonl", 100, size + 100 * n)
            for n in (0, 1)
        ]
        _through_the_client(watch, path, more[0])
        _through_commands(watch, path, more[1])
    return watch.milliseconds


def _through_the_client(watch: Stopwatch, path: Path, more: Path) -> None:
    call, client = watch.call, watch.client
    call("preview", client.preview, path)
    corpus = call("upload", client.upload, path)
    call("discover", corpus.discover)
    found = call("cluster", corpus.cluster, 10)
    schemes = [call("organize", corpus.organize, field) for field in SCHEMES[:2]]
    merged = call("consensus", corpus.consensus, schemes)
    first, second = found.clusters[:2]
    call("review", found.review)
    call("refine: a document", found.refine, [feedback.document(second, first.examples[0]["id"])])
    call("refine: a rename", found.refine, [feedback.rename(first, "Renamed")])
    call("refine: a split", found.refine, [feedback.split(first)])
    call("assign: one text", found.assign, ["A dull film with a wooden cast."])
    call("compare", found.compare, merged)
    call("mapping", merged.mapping)
    call("map", found.map)
    call("report", found.report, watch.scratch / "report.html")
    call("documents: by words", corpus.documents, "wooden acting")
    call("documents: by cluster", corpus.documents, organization=found, cluster=second)
    call("assignments", found.assignments)
    for format in EXPORT_FORMATS:
        call(f"export: {format}, with the text", found.export, watch.scratch / f"rows.{format}")
    for route in (
        "/v1/algorithms",
        "/v1/jobs",
        "/v1/corpora/{c}",
        "/v1/corpora/{c}/documents/d7",
        "/v1/corpora/{c}/organizations",
        "/v1/organizations/{o}",
        "/v1/organizations/{o}/assignments",
    ):
        watch.get(route, c=corpus.id, o=found.id)
    call("append: 100 documents", corpus.append, more)
    call("extend", found.extend)
    call("delete a document", corpus.delete_document, "d7")
    call("delete the corpus", corpus.delete)


def _through_commands(watch: Stopwatch, path: Path, more: Path) -> None:
    command = watch.command
    command("discover", path)
    command("cluster", path, "-k", 10)
    command("consensus", path, *(f"--organization={field}" for field in SCHEMES[:2]))
    command("upload", path)
    corpus = watch.client.upload(path)
    found = corpus.cluster(10)
    (watch.scratch / "items.json").write_text('[{"type": "remove", "cluster": "k2"}]')
    command("organize", corpus.id, SCHEMES[0])
    command("show", found.id)
    command("review", found.id)
    command("refine", found.id, "items.json")
    command("assign", found.id, "A dull film with a wooden cast.")
    command("compare", found.id, found.id)
    command("search", corpus.id, "wooden")
    command("export", found.id, "rows.csv")
    command("report", found.id, "report.html")
    command("append", corpus.id, more)
    command("extend", found.id)
    for stored in watch.client.corpora():
        if stored.name.startswith(path.stem):
            stored.delete()
