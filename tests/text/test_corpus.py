from collections import Counter
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pytest

from facetry.errors import Conflict
from facetry.plugins.conformance import example_texts
from facetry.settings import Settings
from facetry.text import shard as shard_files
from facetry.text.corpus import Corpus
from facetry.text.indexing import index_shard
from facetry.text.profile import Profile
from facetry.text.shard import Shard


def shard_of(texts, first=1):
    documents = {
        "position": np.arange(first, first + len(texts)),
        "text": texts,
        "people": [[f"person{len(text) % 7}"] for text in texts],
    }
    return index_shard(pa.table(documents), Profile(), Settings())


def test_counts_of_words_and_pairs_equal_plain_counting():
    random = np.random.default_rng(0)
    words = [f"w{number}" for number in range(6000)]
    documents = [[words[i] for i in random.zipf(1.2, 40) % 6000] for _ in range(700)]
    corpus = Corpus.from_texts([" ".join(document) for document in documents])
    vocabulary = corpus.vocabulary(stem=False, bigrams=True, min_documents=1)
    counts = corpus.count(vocabulary)

    assert np.array_equal(vocabulary.frequencies, (counts > 0).sum(axis=0))
    for row, position in enumerate(corpus.positions):
        own = documents[position - 1]
        cells = slice(*counts.indptr[row : row + 2])
        assert (np.diff(counts.indices[cells]) > 0).all()
        terms = [vocabulary.terms[column] for column in counts.indices[cells]]
        assert dict(zip(terms, counts.data[cells], strict=True)) == Counter(own) + Counter(
            map(" ".join, pairwise(own))
        )


def test_neither_row_order_nor_sharding_changes_the_features(tmp_path):
    texts = list(example_texts())
    whole = Corpus.open([shard_of(texts)], Profile())
    texts.reverse()
    for start in range(0, 400, 150):
        shard_of(texts[start : start + 150], start + 1).write(tmp_path / str(start))
    parts = Corpus.open([Shard.open(folder) for folder in tmp_path.iterdir()], Profile())

    assert parts.terms.terms == whole.terms.terms
    assert (parts.tfidf != whole.tfidf).nnz == 0
    people = whole.people_vocabulary()
    assert (parts.count_people(people) != whole.count_people(people)).nnz == 0
    assert np.array_equal(parts.positions, 401 - whole.positions)


def test_terms_are_written_words_without_stop_words_or_numbers():
    corpus = Corpus.from_texts(
        ["The batteries died in 2020", "Batteries dying, the ins", "battery in 2020 x"]
    )
    assert corpus.terms.terms == ["batteries", "died"]
    assert corpus.terms.find("the BATTERY") == [0]
    assert corpus.vocabulary(also=["2020"]).terms[-1] == "2020"


def test_pairs_stop_at_a_sentence():
    terms = Corpus.from_texts(["cold soup. rude staff"] * 2).vocabulary(bigrams=True).terms
    assert "cold soup" in terms
    assert "soup rude" not in terms


def test_search_needs_every_word_in_any_form():
    corpus = Corpus.from_texts(["late flights", "the flight was fine", "late again", ""])
    assert corpus.search("FLIGHT").tolist() == [1, 2]
    assert corpus.search("late flight").tolist() == [1]
    assert corpus.search("late zebra").tolist() == corpus.search("?").tolist() == []


def test_copies_count_once_whatever_their_punctuation():
    corpus = Corpus.from_texts(["No comment.", "no  comment", "fine", "", "!!"])
    distinct, places = corpus.distinct()
    first, second, third, *blank = places[np.argsort(corpus.positions)]
    assert (len(distinct), blank) == (2, [-1, -1])
    assert first == second != third


def test_passages_add_up_to_their_documents():
    corpus = Corpus.from_texts(example_texts())
    passages = corpus.count_passages(corpus.terms, np.full(len(corpus), 2))
    assert (passages[::2] + passages[1::2] != corpus.counts).nnz == 0


def test_erasing_leaves_no_word_of_its_own_in_the_files(tmp_path):
    shard_of(["quokka sighting today", "rain today", "sun"]).without(np.array([1])).write(tmp_path)
    assert not any(b"quokka" in file.read_bytes() for file in tmp_path.iterdir())
    assert Corpus.open([Shard.open(tmp_path)], Profile()).search("today").tolist() == [2]


def test_a_newer_format_is_refused(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(shard_files, "FORMAT", shard_files.FORMAT + 1)
        shard_of(["text"]).write(tmp_path)
    with pytest.raises(Conflict, match="newer release"):
        Shard.open(tmp_path)
