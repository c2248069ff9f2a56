"""The main ways in which the content of documents varies."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from facetry.analysis.facets.algebra import leading_axes, span, squared, without
from facetry.analysis.logistic import Features
from facetry.text.linalg import product, transposed_product, unit_rows

_FEWEST_FACTORS = 12
_SPARE_FACTORS = 6
_MOST_FACTORS = 100
# A factor that documents do not share still counts a little, so that any corpus can be split.
_FAINTEST = 0.01


@dataclass(frozen=True)
class Factors:
    points: np.ndarray
    """Documents by factors, strongest first."""
    loadings: np.ndarray
    """Terms by factors."""

    @classmethod
    def fit(
        cls, features: Features, known: Sequence[np.ndarray], n_clusters: int, seed: int
    ) -> "Factors":
        """Eigenvectors of the documents' similarities, with the `known` memberships taken out."""
        terms, dense = features.terms, features.dense
        basis = span(len(dense), known)
        own = product(squared(terms), np.ones((terms.shape[1], 1)))
        shift = own.max()

        def similarity(axes: np.ndarray) -> np.ndarray:
            return product(terms, transposed_product(terms, axes)) + dense @ (dense.T @ axes)

        def with_others(axes: np.ndarray) -> np.ndarray:
            """Every document is made equally like itself, so that none stands out for that."""
            axes = without(axes, basis)
            return without(similarity(axes) + (shift - own) * axes, basis)

        rank = int(np.clip(n_clusters + _SPARE_FACTORS, _FEWEST_FACTORS, _MOST_FACTORS))
        values, axes = leading_axes(with_others, len(dense), rank, seed)
        # One more product gives documents with the same features the same place.
        places = without(similarity(axes), basis)
        real = np.linalg.norm(places, axis=0) > 1e-3
        scales = np.sqrt(np.maximum(values[real] - shift, _FAINTEST))
        points = unit_rows(unit_rows(places[:, real].T).T * scales)
        loadings = unit_rows(transposed_product(terms, axes[:, real]).T).T
        return cls(without(points, basis), loadings)
