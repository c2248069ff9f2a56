"""The main ways in which the content of documents varies."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from facetry.analysis.facets.algebra import leading_axes, span, squared, without
from facetry.analysis.logistic import Features
from facetry.text.linalg import orthonormal, product, transposed_product, unit_rows

_FEWEST_FACTORS = 12
_SPARE_FACTORS = 6
_MOST_FACTORS = 100
# Added to a document's degree, as a share of the mean, so that stray documents lead no factor.
_DEGREE_FLOOR = 0.5
# A factor that documents do not share still counts a little, so that any corpus can be split.
_FAINTEST = 0.01
_MOST_TERMS = 1500
# Differences below this say nothing more of which partition is the truer.
_SHARPEST = 0.06


@dataclass(frozen=True)
class Factors:
    points: np.ndarray
    """Documents by factors, strongest first."""
    loadings: np.ndarray
    """The most telling terms by factors."""

    @classmethod
    def fit(
        cls, features: Features, known: Sequence[np.ndarray], n_clusters: int, seed: int
    ) -> "Factors":
        """Eigenvectors of the documents' similarities, with the `known` memberships taken out."""
        terms, dense = features.terms, features.dense
        own = product(squared(terms), np.ones((terms.shape[1], 1)))
        damping = _damping(features, own)
        basis = orthonormal(span(len(dense), known) / damping)
        own *= damping**2
        shift = own.max()

        def similarity(axes: np.ndarray) -> np.ndarray:
            shared = product(terms, transposed_product(terms, axes * damping)) * damping
            return shared + dense @ (dense.T @ axes)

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
        loadings = unit_rows(transposed_product(terms, axes[:, real] * damping).T).T
        telling = np.argsort(-np.square(loadings).sum(axis=1), kind="stable")[:_MOST_TERMS]
        return cls(points, loadings[telling]).without(known)

    def without(self, memberships: Sequence[np.ndarray]) -> "Factors":
        return Factors(without(self.points, span(len(self.points), memberships)), self.loadings)

    def bluntness(self, members: np.ndarray) -> float:
        """The share of variance that stays within clusters, along their least clear contrast."""
        n_contrasts = members.shape[1] - 1
        if n_contrasts > self._axes.shape[1] or not members.any(axis=0).all():
            return 1.0
        shared = self._axes.T @ members / np.sqrt(members.sum(axis=0))
        correlations = np.linalg.svd(shared, compute_uv=False)
        return max(_SHARPEST, 1 - float(correlations[n_contrasts - 1]) ** 2)

    @cached_property
    def _axes(self) -> np.ndarray:
        return orthonormal(self.points)


def _damping(features: Features, own: np.ndarray) -> np.ndarray:
    """D^-½, under which a small group of its own counts as much as a large one."""
    if features.dense.size:
        return np.ones_like(own)  # centred embeddings give every document a degree of 0
    totals = transposed_product(features.terms, np.ones_like(own))
    degrees = np.maximum(product(features.terms, totals) - own, 0)
    return np.sqrt((1 + _DEGREE_FLOOR) / (degrees / (degrees.mean() + 1e-9) + _DEGREE_FLOOR))
