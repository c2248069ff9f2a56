"""A bounded sample of a corpus, counted once for the whole search."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from facetry.analysis.features import FeatureSpace
from facetry.analysis.logistic import Features
from facetry.analysis.scorer import features_and_counts
from facetry.text.corpus import Corpus

# Past this much text, more of it costs time and no longer changes the dimensions.
_SAMPLE_WORDS = 1_200_000
_FEWEST_DOCUMENTS = 3000
_MOST_DOCUMENTS = 12_000
_DOCUMENTS_FOR_A_CLUSTER = 20
_MOST_TERMS = 20_000
# A term must be in one document of so many, but two are the least and five always do.
_RAREST_TERM = 400
_ALWAYS_ENOUGH = 5
# A pair repeats what its two words have said already.
_PAIR_WEIGHT = 0.6


@dataclass(frozen=True)
class Evidence:
    rows: np.ndarray
    """Where the sample's documents stand in the corpus."""
    sample: Corpus
    space: FeatureSpace
    """Every word and pair of words, stop words included."""
    counts: sparse.csr_array
    features: Features
    is_content: np.ndarray
    """True for a term that is neither a stop word nor a pair."""
    content_space: FeatureSpace
    """Without stop words and pairs, which would blur a subject."""
    content: Features

    @classmethod
    def gather(cls, corpus: Corpus, n_clusters: int, seed: int) -> "Evidence":
        rows = corpus.sample_rows(_sample_size(corpus, n_clusters), seed)
        sample = corpus.select(rows)
        least = int(np.clip(len(sample) // _RAREST_TERM + 1, 2, _ALWAYS_ENOUGH))
        vocabulary = sample.vocabulary(
            stop_words=True, bigrams=True, min_documents=least, max_terms=_MOST_TERMS
        )
        weights = vocabulary.idf * np.where(vocabulary.is_pair, _PAIR_WEIGHT, 1).astype(np.float32)
        plain = FeatureSpace.plain(sample)
        space = replace(plain, vocabulary=vocabulary, term_weights=weights)
        features, counts = _features(sample, space)
        is_content = plain.vocabulary.columns_of(vocabulary.keys) >= 0
        content = _features(sample, plain)[0]
        return cls(rows, sample, space, counts, features, is_content, plain, content)

    def __len__(self) -> int:
        return len(self.rows)


def _features(sample: Corpus, space: FeatureSpace) -> tuple[Features, sparse.csr_array]:
    embeddings = space.embeddings_of(sample)
    centre = np.zeros(0, np.float32) if embeddings is None else embeddings.mean(axis=0)
    return features_and_counts(space, centre, sample)


def _sample_size(corpus: Corpus, n_clusters: int) -> int:
    affordable = min(int(_SAMPLE_WORDS / max(1, corpus.lengths.mean())), _MOST_DOCUMENTS)
    return max(affordable, _FEWEST_DOCUMENTS, _DOCUMENTS_FOR_A_CLUSTER * n_clusters)
