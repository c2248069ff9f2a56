"""End-to-end time beside the peers', in one run."""

import gzip
import json
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

from benchmarks import baseline
from benchmarks.harness import Bench, Table, Uploaded, timed, wait_until_ready
from benchmarks.memory import PeakMemory
from benchmarks.simulated_user import SimulatedUser
from benchmarks.tasks import TASKS, corpus_file, read_corpus
from facetry.client import Corpus, Job, Organization, feedback
from facetry.client.connection import Json, route

REPEATS = 3
N_CLUSTERS = 20
N_ASSIGNED = 10_000


def run(bench: Bench) -> list[Table]:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        rows, imdb = _imdb(bench, scratch)
        rows += _against_bertopic(bench, scratch) + _newsgroups(bench, scratch, imdb)
    note = (
        f"Each time is the median of {REPEATS}, on a started service, from the first byte sent to "
        "the finished job. The baseline reads the same JSON Lines file and fits scikit-learn's "
        f"tf-idf, a 100-dimensional SVD and k-means with {N_CLUSTERS} clusters. BERTopic runs "
        "once, and its imports are not timed. Memory is that of the service's largest process."
    )
    return [
        Table("Speed", ["work", "Facetry, s", "peer", "peer, s", "times faster", "MB"], rows, note)
    ]


def _median_seconds(work: Callable[[], Any]) -> float:
    return median(timed(work)[0] for _ in range(REPEATS))


def _row(name: str, work: Callable[[], Any], peer: str, theirs: float | None) -> list:
    with PeakMemory() as memory:
        ours = _median_seconds(work)
    return [
        name,
        f"{ours:.2f}",
        peer,
        theirs and f"{theirs:.2f}",
        theirs and theirs / ours,
        memory.largest or None,
    ]


def _upload_and_run(bench: Bench, path: Path, algorithm: str, **params: Any) -> Job:
    return bench.client.upload(path).submit(algorithm, params).wait()


def _imdb(bench: Bench, scratch: Path) -> tuple[list[list], Corpus]:
    path = scratch / "imdb.jsonl"
    with gzip.open(corpus_file(bench.folder, "imdb")) as packed, path.open("wb") as plain:
        shutil.copyfileobj(packed, plain)
    client, theirs = bench.client, _median_seconds(lambda: baseline.fit_file(path, N_CLUSTERS))
    works = {
        f"{N_CLUSTERS} clusters": lambda: _upload_and_run(
            bench, path, "speclustering", n_clusters=N_CLUSTERS
        ),
        "4 dimensions": lambda: _upload_and_run(bench, path, "dimensions"),
    }
    rows = [_row(f"imdb: upload, {name}", work, "baseline", theirs) for name, work in works.items()]
    return rows, client.upload(path)


def _text_file(bench: Bench, task: str, scratch: Path) -> Path:
    path = scratch / f"{task}.jsonl"
    path.write_text(
        "".join(json.dumps({"text": text}) + "\n" for text in TASKS[task].texts(bench.folder))
    )
    return path


def _against_bertopic(bench: Bench, scratch: Path) -> list[list]:
    path = _text_file(bench, "books+dvd", scratch)
    theirs = bench.peers.seconds("bertopic:defaults", TASKS["books+dvd"].texts(bench.folder))
    return [
        _row(
            "books+dvd: upload, 4 dimensions",
            lambda: _upload_and_run(bench, path, "dimensions"),
            "BERTopic's defaults",
            theirs,
        )
    ]


def _rounds(bench: Bench, found: Organization) -> dict[str, list[Json]]:
    """Verdicts as a user who knows the groups would give them."""
    task = TASKS["newsgroups"]
    rows = [row | {"id": at} for at, row in enumerate(task.rows(bench.folder), 1)]
    user = SimulatedUser(Uploaded(task, rows, bench.client.corpus(found.json["corpus"])), "group")
    meanings = user.meanings(found)
    corrections = user.judge(np.flatnonzero(~user.is_right(found, meanings))[:10], meanings)
    return {
        "1 correction": corrections[:1],
        "10 corrections": corrections,
        "20 keywords": [feedback.keyword(own, own.keywords[5]) for own in found.clusters],
        "100 random documents": user.judge(np.arange(100), meanings),
    }


def _newsgroups(bench: Bench, scratch: Path, imdb: Corpus) -> list[list]:
    path = _text_file(bench, "newsgroups", scratch)
    theirs = _median_seconds(lambda: baseline.fit_file(path, N_CLUSTERS))
    found = bench.client.upload(path).cluster(N_CLUSTERS)
    rounds = _rounds(bench, found)

    def time_round(name: str, suffix: str = "") -> list:
        work = f"newsgroups: feedback of {name}{suffix}"
        return _row(work, lambda: found.refine(rounds[name]), "baseline's fit", theirs)

    rows = [time_round(name) for name in rounds]
    busy = [imdb.submit("speclustering", {"n_clusters": 200}, seed=seed) for seed in range(10)]
    while busy[0].refresh(wait=0.05).status == "queued":
        pass
    rows += [time_round(name, ", beside a long job") for name in list(rounds)[1:]]
    for job in reversed(busy):
        job.cancel().refresh(wait=10)
    wait_until_ready(bench.client)

    texts = [row["text"] for row in read_corpus(bench.folder, "newsgroups")[:N_ASSIGNED]]
    body, model = (
        {"documents": [{"text": text} for text in texts]},
        baseline.fit_file(path, N_CLUSTERS),
    )
    assign = _row(
        f"`assign`, {N_ASSIGNED:,} posts, with evidence",
        lambda: bench.client.connection.call(
            "POST", route("organizations", found.id, "assign"), body
        ),
        "baseline's predict",
        _median_seconds(lambda: model.predict(texts)),
    )
    return [*rows, assign]
