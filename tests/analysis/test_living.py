"""An organization as its corpus grows and shrinks."""

import json

import numpy as np

from facetry.analysis.describe import redescribe
from facetry.analysis.erasure import Erasure
from facetry.analysis.extending import extend, place
from facetry.analysis.importing import import_labels
from facetry.analysis.organization import Reason
from facetry.analysis.packing import pack
from facetry.text.corpus import Corpus

TEXTS = [
    "quokka quokka Zebras grazing, apples",
    "quokka and a zebra",
    "zebra eats apples",
    "apples and pears",
    "engine oil and brakes",
    "brakes squeal, engine stalls",
]
LABELS = ["secret", "fruit", "fruit", "fruit", "cars", "cars"]


def described(corpus):
    return redescribe(import_labels("kinds", np.arange(1, 7), LABELS), corpus)


def test_extending_adds_rows_and_moves_none():
    organization = described(Corpus.from_texts(TEXTS))
    grown = Corpus.from_texts([*TEXTS, "new brakes", "", "violin lessons"])
    child = extend(organization, grown, True, place(organization, grown))

    rows = child.assignments
    assert np.array_equal(rows.labels[:6], organization.assignments.labels)
    assert child.clusters[rows.labels[6]].name == "cars"
    assert rows.reasons[7:].tolist() == [Reason.EMPTY, Reason.UNFAMILIAR]
    assert sum(cluster.size for cluster in child.clusters) == 8


def test_erasure_takes_the_words_people_and_label_that_only_those_documents_had():
    corpus = Corpus.from_texts(
        TEXTS, people=[["hidden@example.org"]] * 2 + [["open@example.org"]] * 4
    )
    organization = described(corpus)
    gone = np.isin(corpus.positions, [1, 2])
    erased = Erasure(corpus.select(gone), corpus.select(~gone)).apply(organization)

    def stored(own):
        facts, arrays = pack(own)
        return json.dumps(facts).encode() + b"".join(array.tobytes() for array in arrays.values())

    for trace in (b"quokka", b"secret", b"hidden@"):
        assert trace in stored(organization)
        assert trace not in stored(erased)
    assert erased.assignments.positions.tolist() == [3, 4, 5, 6]
    label = erased.scorer.predict(Corpus.from_texts(["zebra"])).labels[0]
    assert erased.clusters[label].name == "fruit"


def test_erasing_everything_leaves_an_empty_organization():
    corpus = Corpus.from_texts(TEXTS)
    erased = Erasure(corpus, corpus.select(np.zeros(6, bool))).apply(described(corpus))
    assert (erased.clusters, erased.scorer, len(erased.assignments.positions)) == ([], None, 0)
