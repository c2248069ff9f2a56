"""A way to weigh documents that stands alone, so that new documents are weighed the same."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from facetry.analysis.parts import nest, unnest
from facetry.text.corpus import Corpus
from facetry.text.linalg import weigh
from facetry.text.vocabulary import Vocabulary

# Who wrote to whom says much about a mail, but less than its words.
PEOPLE_WEIGHT = 0.6
# Short texts share few words, so their vectors count for more.
EMBEDDING_WEIGHT = 2.0


@dataclass(frozen=True, eq=False)
class FeatureSpace:
    """Three blocks. Each has rows of unit length, times the block's weight."""

    vocabulary: Vocabulary
    term_weights: np.ndarray
    people: Vocabulary
    people_weight: float = 0.0
    embedding_weight: float = 0.0

    @classmethod
    def plain(cls, corpus: Corpus) -> "FeatureSpace":
        """tf-idf, with people and embeddings where the corpus has them."""
        people = corpus.people_vocabulary()
        return cls(
            corpus.terms,
            corpus.terms.idf,
            people,
            people_weight=PEOPLE_WEIGHT if len(people) else 0.0,
            embedding_weight=EMBEDDING_WEIGHT if corpus.embedding_size else 0.0,
        )

    @property
    def frequencies(self) -> np.ndarray:
        """How many documents had each word, and then each person."""
        return np.concatenate([self.vocabulary.frequencies, self.people.frequencies])

    def words_of(self, corpus: Corpus) -> sparse.csr_array:
        return weigh(corpus.count(self.vocabulary), self.term_weights)

    def people_of(self, corpus: Corpus) -> sparse.csr_array:
        return weigh(corpus.count_people(self.people), self.people.idf) * self.people_weight

    def embeddings_of(self, corpus: Corpus) -> np.ndarray | None:
        if not self.embedding_weight or corpus.embeddings is None:
            return None
        return corpus.embeddings * np.float32(self.embedding_weight)

    def keep_terms(self, terms: np.ndarray, people: np.ndarray) -> "FeatureSpace":
        return replace(
            self,
            vocabulary=self.vocabulary.select(terms),
            term_weights=self.term_weights[terms],
            people=self.people.select(people),
        )

    def pack(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        facts, arrays = nest(vocabulary=self.vocabulary.pack(), people=self.people.pack())
        weights = {"people_weight": self.people_weight, "embedding_weight": self.embedding_weight}
        return facts | weights, arrays | {"term_weights": self.term_weights}

    @classmethod
    def unpack(cls, facts: dict[str, Any], arrays: dict[str, np.ndarray]) -> "FeatureSpace":
        return cls(
            Vocabulary.unpack(*unnest("vocabulary", facts, arrays)),
            arrays["term_weights"],
            Vocabulary.unpack(*unnest("people", facts, arrays)),
            facts["people_weight"],
            facts["embedding_weight"],
        )
