"""The implicit Tucker decomposition against tensorly's dense one, and consensus at large sizes."""

import tempfile
from bisect import bisect_left
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from benchmarks.harness import Bench, Table, timed
from benchmarks.memory import PeakMemory
from benchmarks.splicing import SCHEMES, write_spliced
from benchmarks.tasks import TASKS, Task
from facetry.analysis.kmeans import kmeans
from facetry.client import Corpus as Uploaded
from facetry.plugins.consensus.factoring import MODES
from facetry.plugins.consensus.products import SquaredError, Tucker
from facetry.plugins.consensus.sets import mine_sets
from facetry.plugins.consensus.tensor import SetTensor
from facetry.plugins.consensus.tucker import iterate
from facetry.text.corpus import Corpus
from facetry.text.linalg import indicator

# About the largest tensor that the dense method can hold in 5 GB.
N_SETS, N_WORDS, RANKS = 80, 2548, (8, 25, 11)
LARGEST_SETS, LARGEST_DOCUMENTS = 17_000, 3000
MANY_DOCUMENTS = 100_000


def run(bench: Bench) -> list[Table]:
    return [_iteration(bench.folder), _large(bench)]


def _iteration(folder: Path) -> Table:
    tensor = _reuters_tensor(folder)
    (ours, our_memory), (theirs, their_memory) = (
        _in_own_process(method, tensor) for method in (_implicit, _dense)
    )
    rows = [
        ["Facetry", f"{ours:.4f}", our_memory],
        ["tensorly `non_negative_tucker`", f"{theirs:.2f}", their_memory],
        ["ratio", f"{theirs / ours:,.0f}×", f"{their_memory / our_memory:.0f}×"],
    ]
    note = (
        f"A tensor of {_times(tensor.shape)} from reuters and a core of {_times(RANKS)}, in single "
        "precision from the same start. Memory is the whole process's peak, libraries included."
    )
    return Table("One Tucker iteration", ["method", "seconds", "MB"], rows, note)


def _reuters_tensor(folder: Path) -> SetTensor:
    task = TASKS["reuters"]
    corpus, rows = Corpus.from_texts(task.texts(folder)), task.rows(folder)
    columns = [np.array([row[name] for row in rows]) for name in task.organizations]
    labels = _stacked([column[corpus.positions - 1] for column in columns])
    sets = mine_sets(labels, 2, _min_size(labels, N_SETS), 10**6, 10**9)
    return SetTensor.weighted(sets, corpus.counts[:, :N_WORDS])


def _in_own_process(method: Any, tensor: SetTensor) -> tuple[float, int]:
    random = np.random.default_rng(0)
    factors = [random.random(size, np.float32) for size in zip(tensor.shape, RANKS, strict=True)]
    model = Tucker(random.random(RANKS, np.float32), factors)
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        # Once apart, so that compiling counts in neither figure.
        pool.submit(_implicit, tensor, model).result()
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        pool.submit(int).result()
        with PeakMemory() as memory:
            seconds = pool.submit(method, tensor, model).result()
    return seconds, memory.largest


def _implicit(tensor: SetTensor, model: Tucker, n_iterations: int = 100) -> float:
    divergence = SquaredError(tensor)
    iterate(model, divergence)
    return (
        timed(lambda: [iterate(model, divergence) for _ in range(n_iterations)])[0] / n_iterations
    )


def _dense(tensor: SetTensor, model: Tucker, n_iterations: int = 3) -> float:
    from tensorly.decomposition import non_negative_tucker

    cells = np.zeros(tensor.shape, np.float32)
    for index, own in enumerate(cells):
        own[:, tensor.documents_of(index)] = tensor.set_slice(index).T
    start = (model.core, model.factors)
    seconds, _ = timed(lambda: non_negative_tucker(cells, RANKS, n_iterations, init=start, tol=0))
    return seconds / n_iterations


def _large(bench: Bench) -> Table:
    largest, min_size = _largest_shape(bench)
    with tempfile.TemporaryDirectory() as scratch:
        path = write_spliced(bench.folder, Path(scratch) / "spliced.jsonl", MANY_DOCUMENTS)
        rows = [_measure(largest, "the paper's largest shape", preset="paper", min_size=min_size)]
        bench.close()
        many = bench.client.upload(path, organization=SCHEMES)
    title = f"{MANY_DOCUMENTS:,} documents, {len(SCHEMES)} inputs"
    rows += [_measure(many, title, preset=preset) for preset in ("default", "paper")]
    columns = ["corpus", "preset", "tensor", "core", "iterations", "seconds", "MB"]
    note = (
        f"Whole jobs through the API. The first merges 16 k-means clusterings of the "
        f"{LARGEST_DOCUMENTS:,} longest reuters stories. Memory is the peak of the largest process."
    )
    return Table("Large consensus jobs", columns, rows, note)


def _largest_shape(bench: Bench) -> tuple[Uploaded, int]:
    """Like the paper's set-up CS1, with the `min_size` that gives its number of sets."""
    texts = set(Task("reuters", text=("title", "text")).texts(bench.folder))
    texts = sorted(texts, key=lambda text: (len(text), text))[-LARGEST_DOCUMENTS:]
    corpus = Corpus.from_texts(texts)
    vectors, random = corpus.vectors[np.argsort(corpus.positions)], np.random.default_rng(0)
    inputs = {
        f"view {view}, {size}": kmeans(vectors[:, axes], size, view, n_starts=1).labels
        for view, axes in enumerate(random.random((4, vectors.shape[1])) < 0.7)
        for size in (5, 10, 15, 20)
    }
    rows = (
        {"text": text} | {name: int(labels[at]) for name, labels in inputs.items()}
        for at, text in enumerate(texts)
    )
    uploaded = bench.client.upload(rows, organization=list(inputs))
    return uploaded, _min_size(_stacked(list(inputs.values())), LARGEST_SETS)


def _measure(corpus: Uploaded, title: str, **params: Any) -> list[Any]:
    inputs = list(corpus.organizations())
    with PeakMemory() as memory:
        seconds, merged = timed(lambda: corpus.consensus(inputs, **params))
    facts = merged.job.result["diagnostics"]
    shapes = (_times(facts["tensor"][mode] for mode in MODES), _times(facts["ranks"]))
    return [title, params["preset"], *shapes, facts["iterations"], seconds, memory.largest]


def _min_size(labels: sparse.csr_array, n_sets: int) -> int:
    """The highest threshold that leaves at least so many sets."""

    def too_few(min_size: int) -> bool:
        return mine_sets(labels, 2, min_size, n_sets - 1, 10**9).complete

    return bisect_left(range(labels.shape[0]), True, lo=1, key=too_few) - 1


def _stacked(inputs: list[np.ndarray]) -> sparse.csr_array:
    numbered = [np.unique(labels, return_inverse=True)[1] for labels in inputs]
    return sparse.hstack([indicator(labels, labels.max() + 1) for labels in numbered], "csr")


def _times(sizes: Any) -> str:
    return " × ".join(f"{size:,}" for size in sizes)
