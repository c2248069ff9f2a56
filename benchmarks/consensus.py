"""Consensus: agreement with its inputs on reuters, and accuracy on simulated folder schemes."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics.cluster import contingency_matrix
from sklearn.preprocessing import normalize

from benchmarks import metrics
from benchmarks.harness import Bench, Table, Uploaded
from facetry.client import Organization

METHODS: dict[str, dict[str, Any]] = {
    "Facetry": {},
    "Facetry without the tensor step": {"tensor_weight": 0},
    "paper preset, monothetic": {"preset": "paper", "induction": "monothetic"},
    "paper preset, direct": {"preset": "paper", "induction": "direct"},
    "paper preset, tf-projected": {"preset": "paper", "induction": "tf-projected"},
}
ENSEMBLE = "k-means on label indicators"
REUTERS_CLUSTERS = 11

Simulation = Callable[[np.ndarray, np.random.Generator], list[np.ndarray]]


def run(bench: Bench) -> list[Table]:
    return [_reuters(bench), _folders(bench), _further(bench)]


def _reuters(bench: Bench) -> Table:
    data = bench.upload("reuters")
    organizations = list(data.corpus.organizations())
    inputs = [data.labels(item) for item in organizations]
    vectorizer = TfidfVectorizer(stop_words="english", min_df=8)
    tfidf = vectorizer.fit_transform(data.task.texts(bench.folder))
    rows = []
    for name, runs in _runs(data, organizations, REUTERS_CLUSTERS, METHODS, bench.seeds):
        scores = [(*_agreement(labels, inputs), *_compactness(labels, tfidf)) for labels in runs]
        rows.append([name, *(f"{score:.3f}" for score in np.mean(scores, axis=0))])
    note = (
        f"Ten organizations of {len(data.rows):,} stories, merged into {REUTERS_CLUSTERS}. "
        "F and NMI are means over the inputs. Cohesion is a story's mean cosine with its cluster's "
        "tf-idf centroid, and Q is that less the mean cosine between centroids."
    )
    return Table("Consensus on reuters", ["method", "F", "NMI", "cohesion", "Q"], rows, note)


def _folders(bench: Bench) -> Table:
    data = bench.upload("folders")
    organizations, gold = list(data.corpus.organizations()), data.gold()
    rows = [
        [name, float(np.mean([metrics.accuracy(labels, gold) for labels in runs]))]
        for name, runs in _runs(data, organizations, len(set(gold)), METHODS, bench.seeds, 1)
    ]
    note = (
        "Four schemes for the newsgroups. Each covers 40% of the posts, merges four pairs of "
        "groups and files 20% at random. The true groups score it. The paper preset ran once."
    )
    return Table("Consensus of folders", ["method", "accuracy"], rows, note)


def _further(bench: Bench) -> Table:
    methods = dict(list(METHODS.items())[:2])
    rows = []
    for task, title, simulate in FURTHER:
        data = bench.upload(task)
        truth = np.unique(data.gold(), return_inverse=True)[1]
        organizations = [
            _import(data, labels, f"scheme {number}")
            for number, labels in enumerate(simulate(truth, np.random.default_rng(0)))
        ]
        runs = _runs(data, organizations, len(set(truth)), methods, bench.seeds[:1])
        rows.append([task, title, *(metrics.accuracy(labels[0], truth) for _, labels in runs)])
    note = "Accuracy of one run with the same settings. The schemes are simulated from gold labels."
    return Table("Consensus of other schemes", ["corpus", "inputs", *methods, ENSEMBLE], rows, note)


def _runs(
    data: Uploaded,
    organizations: list[Organization],
    n_clusters: int,
    methods: dict[str, dict[str, Any]],
    seeds: range,
    paper_runs: int | None = None,
) -> Iterator[tuple[str, list[np.ndarray]]]:
    for name, params in methods.items():
        own_seeds = seeds[:paper_runs] if "preset" in params else seeds
        merged = (
            data.corpus.consensus(organizations, n_clusters, seed=seed, **params)
            for seed in own_seeds
        )
        yield name, [data.labels(organization) for organization in merged]
    inputs = [data.labels(organization) for organization in organizations]
    points = np.hstack([labels[:, None] == np.arange(labels.max() + 1) for labels in inputs])
    models = (KMeans(n_clusters, n_init=10, random_state=seed) for seed in seeds)
    yield ENSEMBLE, [model.fit_predict(points.astype(np.float32)) for model in models]


def _agreement(labels: np.ndarray, inputs: list[np.ndarray]) -> np.ndarray:
    scores = []
    for given in inputs:
        table = contingency_matrix(given, labels)
        sizes = table.sum(axis=1)
        best = (2 * table / (sizes[:, None] + table.sum(axis=0))).max(axis=1)
        scores.append((np.average(best, weights=sizes), metrics.nmi(labels, given) / 100))
    return np.mean(scores, axis=0)


def _compactness(labels: np.ndarray, tfidf: sparse.csr_matrix) -> tuple[float, float]:
    sums = (labels == np.unique(labels)[:, None]) @ tfidf
    cohesion = np.linalg.norm(sums, axis=1).sum() / len(labels)
    cosines = normalize(sums) @ normalize(sums).T
    return cohesion, cohesion - cosines[np.triu_indices(len(sums), 1)].mean()


def _import(data: Uploaded, labels: np.ndarray, name: str) -> Organization:
    filed = {id: f"f{label}" for id, label in zip(data.ids, labels, strict=True) if label >= 0}
    return data.corpus.organize(assignments=filed, name=name)


def _scheme(
    truth: np.ndarray, random: np.random.Generator, coverage: float, noise: float, merged: float = 0
) -> np.ndarray:
    """`merged` is the share of the true groups that join another."""
    folders = random.permutation(truth.max() + 1)
    n_pairs = round(merged * len(folders))
    labels = np.where(folders < n_pairs, folders + n_pairs, folders)[truth]
    labels = np.where(random.random(len(truth)) < noise, random.choice(labels, len(truth)), labels)
    return np.where(random.random(len(truth)) < coverage, labels, -1)


def _like_folders(truth: np.ndarray, random: np.random.Generator) -> list[np.ndarray]:
    return [_scheme(truth, random, 0.4, 0.2, merged=0.2) for _ in range(4)]


def _disjoint(truth: np.ndarray, random: np.random.Generator) -> list[np.ndarray]:
    thirds = random.integers(3, size=len(truth))
    return [np.where(thirds == part, _scheme(truth, random, 1, 0.05), -1) for part in range(2)]


def _grains(truth: np.ndarray, random: np.random.Generator) -> list[np.ndarray]:
    fine = 3 * truth + random.integers(3, size=len(truth))
    coarse = _scheme(truth, random, 0.7, 0.1, merged=0.4)
    return [coarse, _scheme(fine, random, 0.7, 0.1), random.integers(6, size=len(truth))]


def _sparse(truth: np.ndarray, random: np.random.Generator) -> list[np.ndarray]:
    return [_scheme(truth, random, 0.05, 0.05) for _ in range(3)]


FURTHER: list[tuple[str, str, Simulation]] = [
    ("german", "four, like the folders", _like_folders),
    ("mailbox", "four, like the folders", _like_folders),
    ("sentences", "four, like the folders", _like_folders),
    ("german", "two, of a different third each", _disjoint),
    ("webkb", "a coarse one, a fine one and a random one", _grains),
    ("science-4", "three, of 5% each", _sparse),
]
