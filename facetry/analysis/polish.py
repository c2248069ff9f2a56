"""EM that improves a good start without ruining it.

Three things set it apart from the published one. Counts are logarithmic and a document's weight
grows slowly with its length, so that no huge one pulls a cluster. The E-step is tempered. And each
document is scored by a model without its own words, which would otherwise hold it where it is.
"""

from dataclasses import dataclass

import numpy as np

from facetry.analysis.mixture import PEOPLE_SHARES, TINY, Block, Topics, softmax
from facetry.analysis.neighbours import scale_rows
from facetry.text.corpus import Corpus
from facetry.text.linalg import product, transposed_product, weigh
from facetry.text.parallel import in_chunks, kernel

# A document's weight is this power of its length, up to a multiple of the usual weight.
_LENGTH_POWER = 0.4
_HEAVIEST = 3.0
# The mean lead of the best cluster over the next, in log odds, that tempering leaves.
_LEAD = 12.0
_GAUGED = 2000
# Damping takes most from general words, so more of what is left is specific than in the paper.
_WORD_SHARES = (0.3, 0.7)
# A mail has few people and many words, so a person counts as several.
_PERSON_WEIGHT = 3.0
# Terms times clusters. Rarer terms than these cost more time than they bring.
_MOST_CELLS = 600_000
_FEWEST_TERMS = 10_000
# A smaller share of a document adds too little to a cluster to be worth taking out.
_NEGLIGIBLE = 0.02
# Enough to tell specific words from general ones.
_M_STEPS = 2
# Stop once fewer than this share of the documents move.
_SETTLED = 0.003


@dataclass(frozen=True)
class Polished:
    scores: np.ndarray
    """Documents by clusters, in log odds."""
    likelihood: float
    """Of the documents under their clusters, each left out of the model in turn."""


def damped_blocks(corpus: Corpus, n_clusters: int) -> list[Block]:
    most = max(_FEWEST_TERMS, _MOST_CELLS // n_clusters)
    words = corpus.counts if len(corpus.terms) <= most else corpus.counts[:, :most]
    people = corpus.count_people(corpus.people_vocabulary())[:, :most]
    words, people = (
        weigh(counts, np.ones(counts.shape[1]), unit=False) for counts in (words, people)
    )
    people *= _PERSON_WEIGHT
    lengths = np.maximum(words.sum(axis=1) + people.sum(axis=1), 1)
    weights = np.minimum((lengths / np.median(lengths)) ** _LENGTH_POWER, _HEAVIEST)
    return [
        Block(scale_rows(counts, weights / lengths), shares)
        for counts, shares in ((words, _WORD_SHARES), (people, PEOPLE_SHARES))
        if counts.nnz
    ]


def polish(blocks: list[Block], scores: np.ndarray, n_rounds: int) -> Polished:
    """Up to so many rounds from `scores`. No cluster loses its last documents."""
    labels, n_clusters = scores.argmax(axis=1), scores.shape[1]
    for _ in range(n_rounds):
        posterior, before, earlier = softmax(scores), labels, scores
        evidence = np.add.reduce([_left_out_scores(block, posterior) for block in blocks])
        scores = _tempered(evidence) + np.log(posterior.mean(axis=0))
        labels = scores.argmax(axis=1)
        while (stranded := np.bincount(labels, minlength=n_clusters)[before] == 0).any():
            scores[stranded], labels[stranded] = earlier[stranded], before[stranded]
        if np.mean(before != labels) <= _SETTLED:
            break
    return Polished(scores, float(evidence[np.arange(len(labels)), labels].sum(dtype=np.float64)))


def _tempered(evidence: np.ndarray) -> np.ndarray:
    second, first = np.partition(evidence[:_GAUGED], -2, axis=1)[:, -2:].T
    return (evidence - evidence.max(axis=1, keepdims=True)) * (
        _LEAD / max(np.mean(first - second), 1e-3)
    )


def _left_out_scores(block: Block, posterior: np.ndarray) -> np.ndarray:
    """log P(document | cluster), with the document's own counts taken out of the cluster."""
    counts = block.counts
    expected = transposed_product(counts, posterior)
    totals = expected.sum(axis=0) + TINY
    general = expected.sum(axis=1)
    # Parameters start afresh, as a word that a cluster once lacked could hardly ever join it.
    topics = Topics(
        np.full_like(totals, np.mean(block.shares)), expected / totals, general / general.sum()
    )
    for _ in range(_M_STEPS):
        topics = topics.updated(block, expected)
    scores = product(counts, np.log(topics.probabilities()))
    parts = (counts.indptr, counts.indices, counts.data, posterior, expected, totals)
    model = (topics.share, topics.specific, topics.general)
    in_chunks(lambda start, stop: _leave_out(*parts, *model, scores, start, stop), len(scores))
    return scores


@kernel
def _leave_out(
    indptr: np.ndarray,
    indices: np.ndarray,
    data: np.ndarray,
    posterior: np.ndarray,
    expected: np.ndarray,
    totals: np.ndarray,
    shares: np.ndarray,
    specific: np.ndarray,
    general: np.ndarray,
    scores: np.ndarray,
    start: int,
    stop: int,
) -> None:
    for row in range(start, stop):
        columns, counts = (
            indices[indptr[row] : indptr[row + 1]],
            data[indptr[row] : indptr[row + 1]],
        )
        length = counts.sum()
        for cluster in range(len(totals)):
            own = posterior[row, cluster]
            if own < _NEGLIGIBLE:
                continue
            rest = totals[cluster] - own * length
            scale = shares[cluster] * totals[cluster] / rest if rest > 1e-3 else 0
            score = 0.0
            for at in range(len(columns)):
                column = columns[at]
                others = max(1 - own * counts[at] / expected[column, cluster], 0)
                chance = (
                    scale * specific[column, cluster] * others
                    + (1 - shares[cluster]) * general[column]
                )
                score += counts[at] * np.log(np.float32(chance + TINY))
            scores[row, cluster] = score
