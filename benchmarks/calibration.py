"""Whether `confidence`, `fidelity` and the reason `unfamiliar` mean what they say."""

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.metrics.cluster import contingency_matrix

from benchmarks.harness import Bench, Table
from benchmarks.tasks import CLUSTERING, TASKS, Row, Task
from facetry.client import Organization

LABELLED = {
    **{name: CLUSTERING[name].gold[0] for name in CLUSTERING},
    "amazon": "sentiment",
    "webkb": "page_type",
}
NEW_THEMES = {
    "different-3": ["sci.space"],
    "newsgroups": ["sci.med"],
    "german": ["Sport"],
    "amazon": ["kitchen"],
    "sentences": ["yelp"],
    "banking77": ["age_limit", "lost_or_stolen_phone", "apple_pay_or_google_pay"],
}
_N_BINS = 10


def run(bench: Bench) -> list[Table]:
    scores = ["accuracy", "mean confidence", "calibration error", "surest half", "other half"]
    return [
        Table(
            "Confidence of `assign`, given true labels",
            ["task", *scores, "fidelity"],
            [_from_labels(bench, name, gold) for name, gold in LABELLED.items()],
            "In percent. Two thirds of the documents are imported with their labels, and the "
            "others are assigned. The calibration error is the mean gap between confidence and "
            f"accuracy over {_N_BINS} bins. The halves give accuracy by confidence.",
        ),
        Table(
            "Confidence of a clustering",
            ["task", *scores, "fidelity"],
            [_from_clustering(bench, name) for name in CLUSTERING],
            "In percent, against gold labels that the clustering never saw. Its confidence "
            "estimates agreement with another run, so a sound cluster that people did not "
            "choose counts as an error here.",
        ),
        Table(
            "New themes",
            ["task", "left out", "flagged among those", "flagged among other new documents"],
            [_new_theme(bench, name, labels) for name, labels in NEW_THEMES.items()],
            "The percentage that `assign` calls unfamiliar, after clustering two thirds of the "
            "documents without those labels.",
        ),
    ]


def _from_labels(bench: Bench, name: str, gold: str) -> list:
    task = TASKS[name]
    old, new = _split(task.rows(bench.folder))
    corpus = bench.client.upload(
        _records(task, old, gold), text=task.text, people=task.people, name=f"{name}, labelled"
    )
    organization = corpus.organize(gold)
    answers = organization.assign(_records(task, new))
    right = [answer["name"] == row[gold] for answer, row in zip(answers, new, strict=True)]
    return [f"{name}: {gold}", *_scores(answers, np.array(right)), _fidelity(organization)]


def _from_clustering(bench: Bench, name: str) -> list:
    data = bench.upload(name)
    gold = np.unique(data.gold(), return_inverse=True)[1]
    organization = data.corpus.cluster(int(gold.max()) + 1)
    by_id = {row["id"]: row for row in organization.rows()}
    labels = np.unique(data.labels(organization), return_inverse=True)[1]
    pairs = set(zip(*linear_sum_assignment(-contingency_matrix(labels, gold)), strict=True))
    right = np.array([pair in pairs for pair in zip(labels, gold, strict=True)])
    return [name, *_scores([by_id[id] for id in data.ids], right), _fidelity(organization)]


def _new_theme(bench: Bench, name: str, left_out: list[str]) -> list:
    task = TASKS[name]
    rows, gold = task.rows(bench.folder), task.gold[0]
    old, usual = _split([row for row in rows if row[gold] not in left_out])
    corpus = bench.client.upload(_records(task, old), text=task.text, name=f"{name}, in part")
    organization = corpus.cluster(len({row[gold] for row in old}))

    def flagged(rows: list[Row]) -> float:
        answers = organization.assign(_records(task, rows))
        return 100 * np.mean([answer["reason"] == "unfamiliar" for answer in answers])

    novel = [row for row in rows if row[gold] in left_out]
    return [name, ", ".join(left_out), flagged(novel), flagged(usual)]


def _scores(answers: list[Row], right: np.ndarray) -> list[float]:
    confidence = np.array([answer["confidence"] or 0 for answer in answers])
    bins = np.minimum(confidence * _N_BINS, _N_BINS - 1).astype(int)
    error = np.abs(np.bincount(bins, confidence - right)).sum() / len(right)
    doubtful, sure = np.array_split(right[np.argsort(confidence, kind="stable")], 2)
    figures = (right.mean(), confidence.mean(), error, sure.mean(), doubtful.mean())
    return [100 * float(figure) for figure in figures]


def _fidelity(organization: Organization) -> float:
    return 100.0 * organization.json["fidelity"]


def _split(rows: list[Row]) -> tuple[list[Row], list[Row]]:
    """The files are shuffled, so this is a random split."""
    return rows[: 2 * len(rows) // 3], rows[2 * len(rows) // 3 :]


def _records(task: Task, rows: list[Row], *more: str) -> list[Row]:
    return [{key: row.get(key) for key in (*task.text, *task.people, *more)} for row in rows]
