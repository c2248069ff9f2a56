"""Which words could speak of a document's manner, whatever its topic."""

import numpy as np

from facetry.analysis.facets.evidence import Evidence
from facetry.text.linalg import transposed_product, with_data

# A rare word's figures are drawn toward the usual, as if by so many more documents.
_PRIOR_DOCUMENTS = 10
# A word that crowds into a tenth fewer documents than chance would have it keeps 1/e of its say.
_BURST_SCALE = 0.1
# So does one whose documents are this alike, as a mean cosine. Short texts repeat too few words
# for bursts to show, and this tells their topics instead.
_LIKENESS_SCALE = 0.35
_N_LENGTHS = 32


def calmness(evidence: Evidence, points: np.ndarray) -> np.ndarray:
    """Near 1 for a term that falls on documents as if at random, near 0 for a topic's own."""
    bursts = np.maximum(_steadied(_bursts(evidence), evidence), 0) / _BURST_SCALE
    likeness = _steadied(_likeness(evidence, points), evidence) / _LIKENESS_SCALE
    return np.exp(-bursts - likeness**2).astype(np.float32)


def _bursts(evidence: Evidence) -> np.ndarray:
    """The log of how many documents would have each term by Poisson's law, over how many do."""
    lengths = evidence.sample.lengths
    rates = transposed_product(evidence.counts, np.ones(len(lengths))) / lengths.sum()
    groups = np.array_split(np.sort(lengths), min(_N_LENGTHS, len(lengths)))
    chances = -np.expm1(-np.outer(rates, [group.mean() for group in groups]))
    expected = chances @ [len(group) for group in groups]
    return np.log(expected / evidence.space.vocabulary.frequencies)


def _likeness(evidence: Evidence, points: np.ndarray) -> np.ndarray:
    """The mean cosine between two documents that have each term."""
    counts, seen = evidence.counts, evidence.space.vocabulary.frequencies.astype(np.float64)
    sums = transposed_product(with_data(counts, np.ones_like(counts.data)), points)
    return np.maximum(np.square(sums).sum(axis=1) - seen, 0) / (seen * (seen - 1))


def _steadied(figures: np.ndarray, evidence: Evidence) -> np.ndarray:
    seen = evidence.space.vocabulary.frequencies
    weights = seen * evidence.is_content
    usual = figures @ weights / max(1, weights.sum())
    return (figures * seen + usual * _PRIOR_DOCUMENTS) / (seen + _PRIOR_DOCUMENTS)
