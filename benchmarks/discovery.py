"""Do the discovered dimensions match the ways that people labelled a corpus?"""

import numpy as np

from benchmarks import baseline, metrics, plots
from benchmarks.harness import Bench, Table, Uploaded
from benchmarks.tasks import DISCOVERY, FURTHER_DISCOVERY, Task

N_DIMENSIONS = 4
PEERS = {"NrKmeans, LSA": "nrkmeans:lsa", "NrKmeans, MiniLM": "nrkmeans:minilm"}
PRINTED = {
    "books: sentiment": 69.5,
    "dvd: sentiment": 70.7,
    "books+dvd: domain": 77.1,
    "books+dvd: sentiment": 68.9,
}
"""Accuracy as Dasgupta and Ng report it."""


def run(bench: Bench) -> list[Table]:
    columns = ["task", "Facetry", "paper preset", "paper, as printed", "LSA + k-means", *PEERS]
    note = (
        "Accuracy in percent. Four dimensions are asked for, with the gold labels' sizes and then "
        "2s, and each gold label is matched to a dimension of its own. The paper preset only "
        "splits in two. LSA + k-means is fitted once for each gold label."
    )
    rows = _rows(bench, DISCOVERY)
    if bench.images:
        found = dict(zip(columns, zip(*rows, strict=True), strict=True))
        shown = {name: found[name] for name in ("Facetry", "LSA + k-means", *PEERS)}
        plots.dots(bench.images / "discovery.png", "accuracy, %", found["task"], shown)
    return [
        Table("Discovery", columns, _with_mean(rows), note),
        Table(
            "Discovery on further samples",
            columns,
            _with_mean(_rows(bench, FURTHER_DISCOVERY)),
            "The same settings. MiniLM is an English model, so the peers sit out Chinese.",
        ),
        Table(
            "Discovery with no parameters",
            ["task", "adjusted mutual information"],
            [row for name in DISCOVERY for row in _unguided(bench, name)],
        ),
    ]


def _rows(bench: Bench, tasks: dict[str, Task]) -> list[list]:
    rows = []
    for name, task in tasks.items():
        data, texts = bench.upload(name), task.texts(bench.folder)
        golds = [data.gold(field) for field in task.gold]
        sizes = ([len(set(gold)) for gold in golds] + [2] * N_DIMENSIONS)[:N_DIMENSIONS]
        is_english = data.corpus.json["language"] == "en"
        words = {} if is_english else baseline.CHARACTER_BIGRAMS
        plain = [
            metrics.accuracy(baseline.pipeline(size, **words).fit_predict(texts), gold)
            for size, gold in zip(sizes, golds, strict=False)
        ]
        peers = [
            bench.peers.labels(method, texts, sizes) if is_english else None
            for method in PEERS.values()
        ]
        scores = [
            _mean_scores(bench, data, metrics.accuracy, n_clusters=sizes),
            _mean_scores(bench, data, metrics.accuracy, preset="paper"),
            [PRINTED.get(f"{name}: {field}") for field in task.gold],
            plain,
            *(
                [None] * len(golds)
                if found is None
                else metrics.matched(found, golds, metrics.accuracy)
                for found in peers
            ),
        ]
        rows += [[f"{name}: {field}", *own] for field, *own in zip(task.gold, *scores, strict=True)]
    return rows


def _mean_scores(
    bench: Bench, data: Uploaded, score: metrics.Score, **params: object
) -> np.ndarray:
    golds = [data.gold(field) for field in data.task.gold]
    runs = (data.corpus.run("dimensions", params, seed=seed) for seed in bench.seeds)
    return np.mean(
        [metrics.matched([*map(data.labels, run)], golds, score) for run in runs], axis=0
    )


def _unguided(bench: Bench, name: str) -> list[list[str]]:
    data = bench.upload(name)
    scores = _mean_scores(bench, data, metrics.ami)
    return [
        [f"{name}: {field}", f"{own:.2f}"]
        for field, own in zip(data.task.gold, scores, strict=True)
    ]


def _with_mean(rows: list[list]) -> list[list]:
    columns = list(zip(*rows, strict=True))[1:]
    return [*rows, ["**mean**", *(None if None in own else np.mean(own) for own in columns)]]
