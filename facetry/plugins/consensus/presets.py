"""The two ways from the inputs' labels to one clustering: the paper's, and the default."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from facetry.analysis.kmeans import kmeans
from facetry.analysis.scorer import fit_scorer
from facetry.errors import InvalidInput
from facetry.plugins.consensus.evidence import JointModel
from facetry.plugins.consensus.factoring import (
    DEFAULT_BOUNDS,
    PAPER_BOUNDS,
    Bounds,
    Factoring,
)
from facetry.plugins.consensus.grain import count_clusters
from facetry.plugins.consensus.options import TensorOptions
from facetry.plugins.consensus.products import DOCUMENTS
from facetry.plugins.consensus.reading import Reader
from facetry.plugins.consensus.search import Search
from facetry.plugins.consensus.votes import Votes
from facetry.plugins.contract import Context
from facetry.schemas.fields import MAX_CLUSTERS
from facetry.text.corpus import BATCH_SIZE, Corpus
from facetry.text.linalg import indicator

_SAMPLE_SIZE = 25_000
# Bounds every array of documents by clusters or by inputs.
_MOST_CELLS = 10_000_000


@dataclass(frozen=True)
class Task:
    corpus: Corpus
    votes: Votes
    n_clusters: int | None
    options: TensorOptions
    context: Context

    @cached_property
    def rows(self) -> np.ndarray:
        """The documents that are fitted. The rest are placed afterwards, batch by batch."""
        size = min(_SAMPLE_SIZE, _MOST_CELLS // self.expected_clusters)
        return self.votes.sample_rows(size, self.context.seed)

    @cached_property
    def sample(self) -> Corpus:
        return self.corpus.select(self.rows)

    @cached_property
    def sample_votes(self) -> Votes:
        return self.votes.select(self.rows)

    @cached_property
    def expected_clusters(self) -> int:
        """As asked, or the inputs' mean number of clusters."""
        counts = [np.count_nonzero(labels.sum(axis=0)) for labels in self.votes.inputs]
        return self.n_clusters or self.allowed(round(np.mean(counts)))

    def allowed(self, n_clusters: int) -> int:
        return min(max(2, n_clusters), MAX_CLUSTERS, len(self.corpus))

    def factoring(self, bounds: Bounds, n_clusters: int, span: tuple[float, float]) -> Factoring:
        """`span` is the part of the progress bar that its iterations take."""
        (first, last), report = span, self.context.progress
        context = replace(
            self.context, progress=lambda done, stage: report(first + (last - first) * done, stage)
        )
        n_labelled = int(self.votes.labelled.sum())
        return Factoring(
            self.sample, self.sample_votes, self.options, bounds, n_clusters, n_labelled, context
        )


def paper_consensus(task: Task) -> tuple[np.ndarray, np.ndarray | None]:
    """Labels for the whole corpus. The paper gives no confidence."""
    task.context.progress(0.05, "mining")
    factoring = task.factoring(PAPER_BOUNDS, task.expected_clusters, (0.1, 0.9))
    ranks = factoring.paper_ranks(task.expected_clusters)
    n_clusters = task.n_clusters or task.allowed(ranks[DOCUMENTS])
    monothetic = task.options.induction == "monothetic"
    if monothetic and task.options.ranks and ranks[DOCUMENTS] != n_clusters:
        raise InvalidInput(
            "rank_mismatch",
            f"The monothetic induction makes one cluster for each of ranks[2], which is "
            f"{ranks[DOCUMENTS]:,}. Set it to {n_clusters:,}, the number of clusters.",
        )
    points, known = factoring.from_scratch(ranks)
    if not known.any():
        raise InvalidInput(
            "empty_tensor",
            "No word tells the documents of any frequent set from the rest, so the paper's tensor "
            "is all zeros. Use the default preset.",
        )
    points, labels = points[known], np.full(len(task.corpus), -1)
    labels[task.rows[known]] = (
        points.argmax(axis=1)
        if monothetic
        else kmeans(points, n_clusters, task.context.seed).labels
    )
    task.context.progress(0.9, "placing")
    if (unplaced := labels < 0).any():
        scorer = fit_scorer(task.sample, indicator(labels[task.rows], n_clusters))
        labels[unplaced] = scorer.predict(task.corpus.select(unplaced)).labels
    return labels, None


def default_consensus(task: Task, tensor_weight: float) -> tuple[np.ndarray, np.ndarray]:
    """Labels for the whole corpus, and the chance that each is right."""
    votes, seed, report = task.sample_votes, task.context.seed, task.context.progress
    report(0.02, "reading")
    reader = Reader.fit(task.sample, task.expected_clusters)
    texts = reader.read(task.sample)
    n_clusters = task.n_clusters or task.allowed(count_clusters(votes, texts.vectors))
    # Mined first, so that thresholds or ranks at fault are reported at once.
    factoring = task.factoring(DEFAULT_BOUNDS, n_clusters, (0.7, 0.8)) if tensor_weight else None
    search = Search(votes, texts, n_clusters, seed)
    best = search.best(lambda done: report(0.15 + 0.55 * done, "searching"))
    if factoring:
        refined = search.through_tensor(best, factoring, tensor_weight)
        task.context.diagnostics["tensor_improved"] = refined.score > best.score
        best = refined if refined.score > best.score else best
    report(0.85, "placing")
    labels, confidence = _place(task, reader, best.fit.model)
    labels[task.rows], confidence[task.rows] = best.fit.labels, best.fit.posterior.max(axis=1)
    return labels, confidence


def _place(task: Task, reader: Reader, model: JointModel) -> tuple[np.ndarray, np.ndarray]:
    """The documents outside the sample."""
    labels, confidence = np.zeros(len(task.corpus), int), np.zeros(len(task.corpus), np.float32)
    rest = np.delete(np.arange(len(task.corpus)), task.rows)
    if not len(rest):
        return labels, confidence
    width = model.coefficients.shape[1] + len(task.votes.inputs)
    size = min(BATCH_SIZE, _MOST_CELLS // width)
    for turn, batch in enumerate(task.corpus.select(rest).batches(size)):
        rows = rest[turn * size : (turn + 1) * size]
        posterior = model.posterior(task.votes.select(rows), reader.read(batch))
        labels[rows], confidence[rows] = posterior.argmax(axis=1), posterior.max(axis=1)
    return labels, confidence
