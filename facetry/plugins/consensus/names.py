"""Names for the new clusters, from labels that people gave the old ones."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from facetry.analysis.organization import Cluster

# A label names a cluster if more than this share of each lies in the other.
_MOSTLY = 0.6


@dataclass
class _Claim:
    """One label's case for naming one cluster, over all the inputs that use it."""

    name: str
    strength: float = 0.0
    n_inputs: int = 0
    whole: bool = False
    """Most of the label's documents are in the cluster, as well as the other way round."""


def inherited_names(
    tables: Sequence[np.ndarray], clusters: Sequence[Sequence[Cluster]], weights: np.ndarray
) -> list[str | None]:
    """No two are alike. Where no label fits, None leaves a cluster to be named by its keywords."""
    claims = _claims(tables, clusters, weights)
    names: list[str | None] = [None] * len(claims)
    taken = set()
    ranked = [
        (claim, cluster) for cluster, own in enumerate(claims) for claim in own if claim.whole
    ]
    for claim, cluster in sorted(ranked, key=lambda pair: -pair[0].strength):
        if names[cluster] is None and claim.name.casefold() not in taken:
            names[cluster] = claim.name
            taken.add(claim.name.casefold())
    # A cluster where two wider labels cross is named by both.
    crossings = [" & ".join(c.name for c in own[:2]) if len(own) > 1 else None for own in claims]
    uses = Counter(crossings) + Counter(names)
    return [
        name or (crossing if uses[crossing] == 1 else None)
        for name, crossing in zip(names, crossings, strict=True)
    ]


def _claims(
    tables: Sequence[np.ndarray], clusters: Sequence[Sequence[Cluster]], weights: np.ndarray
) -> list[list[_Claim]]:
    """For each new cluster, the labels that most of it carries."""
    found: dict[int, dict[str, _Claim]] = defaultdict(dict)
    for table, own, weight in zip(tables, clusters, weights, strict=True):
        label_sizes, cluster_sizes = table.sum(axis=1), table.sum(axis=0)
        for label, cluster in zip(*np.nonzero(table > _MOSTLY * cluster_sizes), strict=True):
            if not own[label].named:
                continue
            shared, name = table[label, cluster], own[label].name
            claim = found[cluster].setdefault(name.casefold(), _Claim(name))
            f_measure = 2 * shared / (label_sizes[label] + cluster_sizes[cluster])
            # The root lets a partial input compete, but not on a document or two.
            claim.strength += weight * f_measure * np.sqrt(shared)
            claim.n_inputs += 1
            claim.whole |= shared > _MOSTLY * label_sizes[label]
    return [
        [claim for claim in found[cluster].values() if _is_telling(claim, len(tables))]
        for cluster in range(tables[0].shape[1])
    ]


def _is_telling(claim: _Claim, n_inputs: int) -> bool:
    """A bare number is usually another clustering's index, unless every input gives the same."""
    return claim.n_inputs == n_inputs or any(letter.isalpha() for letter in claim.name)
