"""What an algorithm found, before the host describes and stores it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from facetry.analysis.organization import Organization, Term

if TYPE_CHECKING:
    from facetry.analysis.features import FeatureSpace
    from facetry.analysis.scorer import Scorer


@dataclass(frozen=True)
class Clustering:
    """Only `labels` is required. The lists run by label, and the host fills in what is missing."""

    labels: np.ndarray
    """A cluster number for each row of the corpus, or -1 for none."""
    names: list[str | None] | None = None
    """Names that people gave. Descendants keep them, and so does a cluster with no documents."""
    cluster_ids: list[str | None] | None = None
    """Ids of clusters that carry on from an earlier organization."""
    keywords: list[list[Term]] | None = None
    people: list[list[Term]] | None = None
    confidence: np.ndarray | None = None
    strength: float | None = None
    """From 0 for noise to 1 for a split that any half of the words would find again."""
    space: FeatureSpace | None = None
    """The weighting that found it, which keeps a corrected dimension on its subject."""
    scorer: Scorer | None = None
    refits: bool = True
    preset: str = "default"
    memory: dict[str, Any] = field(default_factory=dict)
    explain: Callable[[Organization], dict[str, Any]] | None = None
    """Makes JSON for users from the finished organization, with its final ids and sizes."""
