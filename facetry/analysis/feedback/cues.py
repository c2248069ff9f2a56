"""Find the words, phrases and people that verdicts name in a corpus."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from scipy import sparse

from facetry.analysis.feedback.draft import Draft
from facetry.text.corpus import Corpus
from facetry.text.language import stop_words
from facetry.text.tokens import BREAK, split_words, tokenize
from facetry.text.vocabulary import Vocabulary, keys_of

Cue = tuple[str, str]
"""A kind, "keyword" or "person", and the name as a user wrote it."""


class Finder:
    """Counts cues. A keyword of several words is in a document that has them all."""

    def __init__(self, corpus: Corpus, cues: list[Cue]) -> None:
        keywords = tokenize(_strings(name * (kind == "keyword") for kind, name in cues)).stream
        self.words, of_word = _vocabulary(keywords.words, corpus.language)
        people = _strings(name * (kind == "person") for kind, name in cues)
        self.people, of_person = _vocabulary(people, None)
        self.columns: list[tuple[int, ...]] = []
        """For each cue, its columns among the words and then the people."""
        for index, (kind, _) in enumerate(cues):
            tokens = keywords.tokens[keywords.offsets[index] : keywords.offsets[index + 1]]
            own = (
                of_word[tokens[tokens != BREAK]]
                if kind == "keyword"
                else [len(self.words) + of_person[index]]
            )
            self.columns.append(tuple(sorted(set(map(int, own)))))

    def count(self, corpus: Corpus) -> sparse.csr_array:
        """Documents by cues."""
        sizes = np.array([len(columns) for columns in self.columns], np.int32)
        if not sizes.any():
            return sparse.csr_array((len(corpus), len(sizes)), dtype=np.float32)
        counts = sparse.hstack([corpus.count(self.words), corpus.count_people(self.people)], "csr")
        columns = [column for own in self.columns for column in own]
        cells = np.ones(len(columns), np.float32), (columns, np.repeat(range(len(sizes)), sizes))
        parts = sparse.csr_array(cells, (counts.shape[1], len(sizes)))
        present = sparse.csr_array(counts.sign() @ parts)
        present.data = (present.data == sizes[present.indices]) / sizes[present.indices]
        found = sparse.csr_array((counts @ parts).multiply(present), dtype=np.float32)
        found.eliminate_zeros()
        found.data = found.data.round()
        return found


@dataclass(frozen=True)
class Cues:
    """Each cluster's latest verdict on each cue."""

    finder: Finder
    chosen: np.ndarray
    labels: np.ndarray
    belongs: np.ndarray

    @classmethod
    def remembered(cls, draft: Draft) -> Cues:
        said = [
            (label, cue, belongs)
            for label in range(len(draft.clusters))
            for cue, belongs in draft.verdicts(label).cues()
        ]
        finder = Finder(draft.corpus, [cue for _, cue, _ in said])
        labels = np.array([label for label, _, _ in said], np.int32)
        latest = {key: index for index, key in enumerate(zip(labels, finder.columns, strict=True))}
        chosen = np.array(sorted(latest.values()), np.int64)
        belongs = np.array([belongs for _, _, belongs in said], bool)
        return cls(finder, chosen, labels[chosen], belongs[chosen])

    def count(self, corpus: Corpus) -> sparse.csr_array:
        return self.finder.count(corpus)[:, self.chosen]


def present(corpus: Corpus, cues: list[Cue]) -> set[Cue]:
    """Those cues that some document has."""
    finder, found = Finder(corpus, cues), np.zeros(len(cues), bool)
    for batch in corpus.batches():
        if found.all():
            break
        found[finder.count(batch).indices] = True
    return {cue for cue, is_there in zip(cues, found, strict=True) if is_there}


def _strings(values: Iterable[str]) -> pa.Array:
    return pa.array(list(values), pa.large_string())


def _vocabulary(names: pa.Array, language: str | None) -> tuple[Vocabulary, np.ndarray]:
    """And the column of each name."""
    encoded = keys_of(names, language).dictionary_encode()
    keys = encoded.dictionary
    return Vocabulary(keys, keys, np.ones(len(keys)), 1, language), encoded.indices.to_numpy()


def content_words(text: str, corpus: Corpus) -> list[str]:
    """The distinct words of a description, without stop words."""
    languages = (corpus.language or "en", *corpus.profile.other_languages)
    idle = set(stop_words(languages).to_pylist())
    return [word for word in dict.fromkeys(split_words(text)) if word not in idle]
