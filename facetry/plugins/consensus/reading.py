"""The two views of a text that the default consensus uses."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from facetry.analysis.features import FeatureSpace
from facetry.text.corpus import Corpus
from facetry.text.linalg import product, truncated_svd, unit_rows

_LATENT_SIZE = 100
# Bounds the tables of terms by clusters.
_MOST_CELLS = 8_000_000


@dataclass(frozen=True)
class Texts:
    terms: sparse.csr_array
    """Weighted words and people."""
    vectors: np.ndarray
    """Dense unit rows: embeddings, or else latent semantic analysis."""

    @property
    def predictors(self) -> np.ndarray:
        """The vectors and a constant, for regression."""
        return np.hstack([self.vectors, np.ones((len(self.vectors), 1), np.float32)])


@dataclass(frozen=True)
class Reader:
    """Fitted on a sample, so that every batch of a large corpus is read alike."""

    space: FeatureSpace
    axes: np.ndarray | None

    @classmethod
    def fit(cls, sample: Corpus, n_clusters: int) -> "Reader":
        space, most = FeatureSpace.plain(sample), _MOST_CELLS // n_clusters
        kept = (np.arange(min(most, len(terms))) for terms in (space.vocabulary, space.people))
        space = space.keep_terms(*kept)
        if sample.embedding_size:
            return cls(space, None)

        def latent_axes() -> np.ndarray:
            return truncated_svd(_terms(space, sample), _LATENT_SIZE, n_rounds=2)[2].T

        key = ("consensus axes", len(space.vocabulary), len(space.people))
        return cls(space, sample.cached(key, latent_axes))

    def read(self, corpus: Corpus) -> Texts:
        terms = _terms(self.space, corpus)
        if self.axes is None:
            return Texts(terms, corpus.vectors)
        return Texts(terms, unit_rows(product(terms, self.axes)))


def _terms(space: FeatureSpace, corpus: Corpus) -> sparse.csr_array:
    words = space.words_of(corpus)
    if not len(space.people):
        return words
    return sparse.hstack([words, space.people_of(corpus)], "csr", np.float32)
