"""A corpus as algorithms see it: documents in a fixed order, and features derived on demand."""

from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
from scipy import sparse
from xxhash import xxh3_64_intdigest

from facetry.settings import Settings
from facetry.text import terms
from facetry.text.index import Index
from facetry.text.indexing import index_shard
from facetry.text.lexicon import Selection
from facetry.text.linalg import product, truncated_svd, unit_rows, weigh
from facetry.text.profile import OWN_VECTORS, Profile
from facetry.text.shard import Shard
from facetry.text.vocabulary import Vocabulary

Value = TypeVar("Value")

MAX_TERMS = 100_000
BATCH_SIZE = 50_000
# Pairs of words that so many words of text do not repeat are too rare to matter.
_PAIR_SAMPLE_WORDS = 3_000_000
# Under this, a vocabulary takes in rarer words and stop words, so that tiny corpora have features.
_FEWEST_TERMS = 2
_LATENT_SIZE = 100
_LATENT_SAMPLE = 20_000
_MOST_CACHED = 24
_MOST_VIEWS = 6
# A round of feedback turns from a scorer's terms to its verdicts' words, and back.
_MOST_COUNTS = 3


class Corpus:
    """Rows are ordered by a hash of their text, so the order of a file's rows never matters.

    The matrices that it caches are shared: copy one before changing it.
    """

    def __init__(self, index: Index, documents: np.ndarray) -> None:
        self._index = index
        self._documents = documents
        self._cache: OrderedDict[Hashable, Any] = OrderedDict()
        self._views: OrderedDict[Hashable, Corpus] = OrderedDict()
        self._counts: OrderedDict[Any, sparse.csr_array] = OrderedDict()
        self.profile = index.profile
        self.language = index.profile.language
        self.embedding_size = index.embedding_size
        self.positions: np.ndarray = index.positions[documents]
        self.lengths: np.ndarray = index.lengths[documents]
        self.hashes: np.ndarray = index.fingerprints[documents]

    @classmethod
    def open(
        cls, shards: list[Shard], profile: Profile, hidden: Sequence[int] | np.ndarray = ()
    ) -> "Corpus":
        """All the documents but those at the `hidden` positions."""
        index = Index(shards or [_shard_of([], profile, None, None)], profile)
        documents = index.text_order()
        return cls(index, documents[~np.isin(index.positions[documents], hidden)])

    @classmethod
    def from_texts(
        cls,
        texts: Sequence[str],
        profile: Profile | None = None,
        people: Sequence[Sequence[str]] | None = None,
        embeddings: np.ndarray | None = None,
    ) -> "Corpus":
        """A corpus in memory, in English unless told. Row `i` is `texts[positions[i] - 1]`."""
        profile = profile or Profile()
        if embeddings is not None:
            profile = replace(profile, encoder=OWN_VECTORS)
        return cls.open([_shard_of(texts, profile, people, embeddings)], profile)

    def __len__(self) -> int:
        return len(self._documents)

    def cached(self, key: Hashable, build: Callable[[], Value]) -> Value:
        """Keep something derived from these documents for later jobs."""
        return _remember(self._cache, _MOST_CACHED, key, build)

    def select(self, rows: np.ndarray) -> "Corpus":
        """Those rows, given as numbers or as a mask. Recent views keep what they derived."""
        documents = self._documents[rows]
        if np.array_equal(documents, self._documents):
            return self
        key = xxh3_64_intdigest(documents.data)
        return _remember(self._views, _MOST_VIEWS, key, lambda: Corpus(self._index, documents))

    def sample_rows(self, n_rows: int, seed: int = 0) -> np.ndarray:
        """Up to so many rows, in order."""
        if n_rows >= len(self):
            return np.arange(len(self))
        return np.sort(np.random.default_rng(seed).choice(len(self), n_rows, replace=False))

    def batches(self, size: int = BATCH_SIZE) -> Iterator["Corpus"]:
        """Consecutive views, so that a pass over every document takes bounded memory."""
        if len(self) <= size:
            yield self
            return
        for start in range(0, len(self), size):
            yield Corpus(self._index, self._documents[start : start + size])

    def distinct(self, apart_by: np.ndarray | None = None) -> tuple["Corpus", np.ndarray]:
        """One row for each different text that has words, and each row's place there, or -1.

        Copies with different numbers in `apart_by` count as different.
        """
        apart_by = np.zeros(len(self)) if apart_by is None else apart_by
        order = np.lexsort((apart_by, self.hashes))
        order = order[self.lengths[order] > 0]
        first = np.ones(len(order), bool)
        first[1:] = (np.diff(self.hashes[order]) != 0) | (np.diff(apart_by[order]) != 0)
        places = np.full(len(self), -1)
        places[order] = np.cumsum(first) - 1
        return self.select(order[first]), places

    def rows_of(self, positions: Sequence[int] | np.ndarray) -> np.ndarray:
        """The row of each position, or -1 if it is not here."""
        return self._row_at[np.minimum(np.asarray(positions, np.int64), len(self._row_at) - 1)]

    def vocabulary(
        self,
        *,
        stem: bool = True,
        stop_words: bool = False,
        bigrams: bool = False,
        min_documents: int = 2,
        max_terms: int = MAX_TERMS,
        also: Sequence[str] = (),
    ) -> Vocabulary:
        """Terms, commonest first. `stop_words=True` keeps those; words in `also` always stay."""
        if also:
            base = self._words(stem, None)
            kept = self.vocabulary(
                stem=stem,
                stop_words=stop_words,
                bigrams=bigrams,
                min_documents=min_documents,
                max_terms=max_terms,
            )
            return kept.extended(base.select(base.find(" ".join(also))))

        def build() -> Vocabulary:
            chosen = terms.commonest(self._words(stem, stop_words), min_documents, max_terms)
            if not bigrams:
                return chosen
            share = min(1, _PAIR_SAMPLE_WORDS / max(1, self.lengths.sum()))
            sample = self._index.locate(self._documents[: int(np.ceil(share * len(self)))])
            chosen = terms.add_pairs(
                chosen, self._index.words, self._selection, sample, min_documents
            )
            return terms.commonest(chosen, min_documents, max_terms)

        return self.cached(("terms", stem, stop_words, bigrams, min_documents, max_terms), build)

    def count(self, vocabulary: Vocabulary) -> sparse.csr_array:
        """Documents by terms. The vocabulary may come from any corpus."""
        key = next(filter(vocabulary.counts_like, self._counts), vocabulary)
        words = self._index.words
        return _remember(
            self._counts, _MOST_COUNTS, key, lambda: words.count(self._selection, vocabulary)
        )

    def count_passages(self, vocabulary: Vocabulary, n_passages: np.ndarray) -> sparse.csr_array:
        """Passages by terms: each document is cut evenly into its number of consecutive rows."""
        return self._index.words.count_passages(self._selection, vocabulary, n_passages)

    def every_word(self, stem: bool = True) -> Vocabulary:
        """All that these documents use, even stop words and numbers."""
        return terms.commonest(self._words(stem, None), 1, len(self._index.words.words))

    def frequencies(self, vocabulary: Vocabulary) -> np.ndarray:
        """How many of these documents have each term."""
        words = self._index.words
        return words.frequencies(self._selection, words.lookup(vocabulary))

    def people_vocabulary(self, min_documents: int = 2) -> Vocabulary:
        def build() -> Vocabulary:
            people = self._index.people
            everyone = np.ones(len(people.words), bool)
            named = terms.choose_words(people, self._selection, None, everyone)
            return terms.commonest(named, min_documents, MAX_TERMS)

        return self.cached(("people", min_documents), build)

    def count_people(self, vocabulary: Vocabulary) -> sparse.csr_array:
        if not len(vocabulary):
            return sparse.csr_array((len(self), 0), dtype=np.float32)
        return self._index.people.count(self._selection, vocabulary)

    def search(self, query: str) -> np.ndarray:
        """The sorted positions of the documents that have every word, in any of its forms."""
        wanted, words = Vocabulary.of_text(query, self.language), self._index.words
        sizes = words.sizes(self._selection, words.lookup(wanted))
        return np.sort(self.positions[(sizes == len(wanted)) & (sizes > 0)])

    @cached_property
    def terms(self) -> Vocabulary:
        """Stems in two documents or more, without stop words and numbers."""
        for least in (2, 1):
            if len(vocabulary := self.vocabulary(min_documents=least)) >= _FEWEST_TERMS:
                return vocabulary
        return self.every_word()

    @cached_property
    def counts(self) -> sparse.csr_array:
        return self.count(self.terms)

    @cached_property
    def tfidf(self) -> sparse.csr_array:
        """Logarithmic counts times idf, in rows of unit length."""
        return weigh(self.counts, self.terms.idf)

    @cached_property
    def embeddings(self) -> np.ndarray | None:
        """The encoder's unit vectors, if the corpus has an encoder."""
        return self._index.embeddings(self._selection) if self.embedding_size else None

    @cached_property
    def vectors(self) -> np.ndarray:
        """Dense unit rows for any vector method: embeddings, or else latent semantic analysis."""
        if self.embeddings is not None:
            return self.embeddings
        sample = self.select(self.sample_rows(_LATENT_SAMPLE))
        axes = truncated_svd(sample.tfidf, _LATENT_SIZE)[2].T
        weighed = (weigh(batch.count(sample.terms), sample.terms.idf) for batch in self.batches())
        return np.vstack([unit_rows(product(matrix, axes)) for matrix in weighed])

    @cached_property
    def _selection(self) -> Selection:
        return self._index.locate(self._documents)

    @cached_property
    def _row_at(self) -> np.ndarray:
        rows = np.full(self.positions.max(initial=0) + 2, -1)
        rows[self.positions] = np.arange(len(self))
        return rows

    def _words(self, stem: bool, stop_words: bool | None) -> Vocabulary:
        """Every word that these documents use; with `stop_words=None`, even numbers."""

        def build() -> Vocabulary:
            index = self._index
            eligible = np.ones(len(index.words.words), bool)
            eligible[0] = False  # the break between sentences
            if stop_words is not None:
                eligible = index.is_meaningful & (stop_words or ~index.is_stop_word(stem))
            language = self.language if stem else None
            return terms.choose_words(index.words, self._selection, language, eligible)

        return self.cached(("words", stem, stop_words), build)


def _remember(
    cache: OrderedDict[Hashable, Any], most: int, key: Hashable, build: Callable[[], Value]
) -> Value:
    value = cache.pop(key) if key in cache else build()
    cache[key] = value
    while len(cache) > most:
        cache.popitem(last=False)
    return value


def _shard_of(
    texts: Sequence[str],
    profile: Profile,
    people: Sequence[Sequence[str]] | None,
    embeddings: np.ndarray | None,
) -> Shard:
    vectors = [None] * len(texts) if embeddings is None else list(embeddings)
    documents = {
        "position": np.arange(1, len(texts) + 1),
        "text": pa.array(texts, pa.large_string()),
        "people": pa.array(people or [[]] * len(texts), pa.list_(pa.string())),
        "vector": pa.array(vectors, pa.list_(pa.float32())),
    }
    return index_shard(pa.table(documents), profile, Settings.from_environment())
