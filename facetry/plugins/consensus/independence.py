"""Tell inputs that are versions of one scheme from inputs that are different facets."""

from itertools import combinations

import numpy as np

from facetry.analysis.agreement import entropy, mutual_information
from facetry.plugins.consensus.votes import Votes, first_labels

# Two inputs are independent if, beyond chance, one explains less than this share of the other.
_RELATED = 0.05
_FEWEST_SHARED = 12
_N_SHUFFLES = 3
# Pairs grow with the square of the inputs; among so many, the heaviest show any split.
_MOST_INPUTS = 20


def independent_pair(votes: Votes) -> tuple[int, int] | None:
    """Two inputs that say nothing of each other, even by way of a third, if there are any."""
    chosen = np.argsort(-votes.weights, kind="stable")[:_MOST_INPUTS].tolist()
    labels = {index: first_labels(votes.inputs[index]) for index in chosen}
    family = {index: {index} for index in chosen}
    unrelated = []
    for one, other in combinations(chosen, 2):
        if other in family[one] or (share := _explained(labels[one], labels[other])) is None:
            continue
        if share < _RELATED:
            unrelated.append((one, other))
        else:
            joined = family[one] | family[other]
            family |= dict.fromkeys(joined, joined)
    return next(((one, other) for one, other in unrelated if other not in family[one]), None)


def _explained(one: np.ndarray, other: np.ndarray) -> float | None:
    """Mutual information beyond chance, as a share of the most possible. None if it cannot show."""
    both = (one >= 0) & (other >= 0)
    if both.sum() < _FEWEST_SHARED:
        return None
    one, other = one[both], other[both]
    random = np.random.default_rng(0)
    chance = np.mean([_information(one, random.permutation(other)) for _ in range(_N_SHUFFLES)])
    most = min(entropy(np.bincount(one)), entropy(np.bincount(other)))
    if 2 * chance >= most:
        return None
    return float((_information(one, other) - chance) / (most - chance))


def _information(one: np.ndarray, other: np.ndarray) -> float:
    shape = (one.max() + 1, other.max() + 1)
    cells = np.bincount(one * shape[1] + other, minlength=shape[0] * shape[1])
    return mutual_information(cells.reshape(shape))
