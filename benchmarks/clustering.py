"""One clustering with the true number of clusters, against gold labels."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from benchmarks import baseline, metrics, plots
from benchmarks.harness import Bench, Table
from benchmarks.tasks import CLUSTERING, FURTHER_CLUSTERING, Task

PEERS = {"MiniLM + k-means": "kmeans:minilm", "BERTopic with k-means": "bertopic:minilm"}
PAPER_SEEDS = range(20)
PRINTED = {"similar-3": "52.0 ± 5.9", "related-3": "61.1 ± 11.4", "different-3": "96.5 ± 6.5"}
"""Accuracy as Huang and Mitchell report it."""


class Scores(NamedTuple):
    accuracy: float
    nmi: float

    def __str__(self) -> str:
        return f"{self.accuracy:.1f} / {self.nmi:.1f}"


def run(bench: Bench) -> list[Table]:
    columns = ["task", "Facetry", "LSA + k-means", *PEERS, "true clusters", 'with "auto"']
    rows = [_row(bench, name, task, with_peers=True) for name, task in CLUSTERING.items()]
    if bench.images:
        shown = {
            name: [row[at] and row[at].nmi for row in rows]
            for at, name in enumerate(columns[1:-2], 1)
        }
        plots.dots(bench.images / "clustering.png", "NMI, %", list(CLUSTERING), shown)
    return [
        Table(
            "Clustering",
            columns,
            rows,
            "Accuracy / NMI, in percent, given the true number of clusters. MiniLM is an English "
            "model, so its peers sit out other languages.",
        ),
        Table(
            "Clustering on further samples",
            [name for name in columns if name not in PEERS],
            [
                _row(bench, name, task, with_peers=False)
                for name, task in FURTHER_CLUSTERING.items()
            ],
            "The same settings. For Chinese, LSA takes character bigrams.",
        ),
        Table(
            "SpeClustering as published",
            ["task", "paper preset", "paper, as printed"],
            [[name, _paper_accuracy(bench, name), printed] for name, printed in PRINTED.items()],
            f"Accuracy over {len(PAPER_SEEDS)} seeds, with its standard deviation.",
        ),
    ]


def _row(bench: Bench, name: str, task: Task, with_peers: bool) -> list:
    data, texts = bench.upload(name), task.texts(bench.folder)
    gold, language = data.gold(), data.corpus.json["language"]
    size = len(set(gold))
    ours = [data.labels(data.corpus.cluster(size, seed=seed)) for seed in bench.seeds]
    words = baseline.CHARACTER_BIGRAMS if language == "zh" else {}
    row = [
        name,
        _scores(ours, gold),
        _scores([baseline.pipeline(size, **words).fit_predict(texts)], gold),
    ]
    for method in PEERS.values() if with_peers else ():
        found = bench.peers.labels(method, texts, [size]) if language == "en" else None
        row.append(None if found is None else _scores(found, gold))
    return [*row, size, len(data.corpus.cluster().clusters)]


def _scores(runs: Iterable[np.ndarray], gold: np.ndarray) -> Scores:
    means = np.mean([[metrics.accuracy(run, gold), metrics.nmi(run, gold)] for run in runs], axis=0)
    return Scores(*means)


def _paper_accuracy(bench: Bench, name: str) -> str:
    data = bench.upload(name)
    runs = (data.corpus.cluster(3, preset="paper", seed=seed) for seed in PAPER_SEEDS)
    scores = [metrics.accuracy(data.labels(run), data.gold()) for run in runs]
    return f"{np.mean(scores):.1f} ± {np.std(scores):.1f}"
