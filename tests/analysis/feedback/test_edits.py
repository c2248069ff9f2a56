"""What items do to the documents and clusters that they name, and what they leave alone."""

import json

import numpy as np
import pytest

from facetry.analysis.feedback import apply_feedback, forget
from facetry.analysis.organization import Reason
from facetry.text.corpus import Corpus
from tests.analysis.feedback.making import (
    cluster_of,
    document,
    found,
    ids,
    imported,
    item,
    keywords,
    listed,
    moved,
    refine,
    rows,
    theme_words,
    themed,
)
from tests.analysis.planted import matches, themed_texts

CORPUS, THEMES = themed([40, 30, 20, 20])
TEXTS = themed_texts([40, 30, 20, 20])[0]


@pytest.fixture(scope="module")
def clusters():
    return found(CORPUS, THEMES)


@pytest.fixture(scope="module")
def sloppy():
    """With every seventh document in the wrong cluster, which a refit would want to move."""
    return found(CORPUS, np.where(np.arange(len(THEMES)) % 7, THEMES, (THEMES + 1) % 4))


@pytest.mark.parametrize("refit", [None, True])
def test_a_rename_or_a_merge_moves_nothing_else(sloppy, refit):
    renamed, effects = apply_feedback(sloppy, CORPUS, [item("rename", "k2", name="Mine")], refit)
    assert (moved(sloppy, renamed), effects["moved"]) == (set(), 0)

    merged = refine(renamed, CORPUS, item("merge", clusters=["k3", "k2"]), refit=refit)
    assert np.array_equal(ids(merged), np.where(ids(sloppy) == "k2", "k3", ids(sloppy)))
    assert [cluster.id for cluster in merged.clusters] == ["k1", "k3", "k4"]
    assert cluster_of(merged, "k3").name == "Mine"


def test_a_split_leaves_id_and_name_with_the_largest_part():
    parent = found(CORPUS, [0] * 90 + [1] * 20)
    items = [item("rename", "k1", name="Mine"), item("split", "k1", into=3)]
    child, effects = apply_feedback(parent, CORPUS, items)
    assert matches(child.assignments.labels, THEMES) == 1
    assert (cluster_of(child, "k1").name, cluster_of(child, "k1").size) == ("Mine", 40)
    assert (effects["items"][1]["clusters"], effects["moved"]) == (["k3", "k4"], 50)


def test_verdicts_follow_a_split():
    parent = found(CORPUS, [0] * 70 + [1] * 40)
    word = theme_words(1)[0]
    judged = refine(parent, CORPUS, document("k1", 60), *keywords("k1", [word]), refit=False)
    child = refine(judged, CORPUS, item("split", "k1"))
    assert rows(child)[60] == {"k3"}
    assert word in listed(child, "k3") and word not in listed(child, "k1")


def test_an_id_that_has_gone_is_never_issued_again(clusters):
    child = refine(clusters, CORPUS, item("remove", "k4"))
    assert "" not in ids(child) and "k4" not in ids(child)
    assert refine(child, CORPUS, item("add", name="New")).clusters[-1].id == "k5"


def test_what_is_left_out_stays_out_until_it_is_named():
    parent = found(CORPUS, THEMES, outside=range(1, 11))
    aside = refine(parent, CORPUS, item("set_aside", "k2"))
    assert moved(parent, aside) == set(range(41, 71))

    later = refine(
        aside, CORPUS, *keywords("k1", theme_words(1)), document("k3", 41), start="joint"
    )
    assert {rows(later)[position] for position in range(1, 11)} == {Reason.OUT_OF_SCOPE}
    assert {rows(later)[position] for position in range(42, 71)} == {Reason.SET_ASIDE}
    assert rows(later)[41] == {"k3"}


def test_verdicts_hold_down_the_line_until_overridden(clusters):
    first = refine(clusters, CORPUS, document("k2", 1), document("k1", 2, False))
    second = refine(first, CORPUS, *keywords("k1", theme_words(0, 30)), start="joint")
    assert rows(second)[1] == {"k2"} and rows(second)[2] != {"k1"}

    third = refine(second, CORPUS, document("k2", 1, False), document("k1", 2))
    assert rows(third)[1] == rows(third)[2] == {"k1"}


def test_a_document_refused_everywhere_has_no_cluster(clusters):
    child = refine(clusters, CORPUS, *(document(f"k{n}", 5, False) for n in range(1, 5)))
    assert rows(child)[5] == Reason.UNLABELLED
    assert rows(refine(child, CORPUS, document("k1", 6)))[5] == Reason.UNLABELLED


def test_rejected_keywords_leave_the_list_and_others_take_their_places(clusters):
    rejected = listed(clusters, "k1")
    child = refine(clusters, CORPUS, *keywords("k1", map(str.upper, rejected), False))
    grandchild = refine(child, CORPUS, item("merge", clusters=["k1", "k2"]))
    for organization in child, grandchild:
        assert len(listed(organization, "k1")) == 20
        assert not set(rejected) & {
            *listed(organization, "k1"),
            *organization.clusters[0].name.split(", "),
        }
    assert rejected[0] in listed(refine(child, CORPUS, *keywords("k1", rejected[:1])), "k1")


def test_effects_say_why_an_item_did_not_apply(clusters):
    items = [
        *keywords("k1", ["xylophone"]),
        item("person", "k1", person="ann@example.org"),
        item("describe", "k1", text="and the"),
        item("describe", "k1", text=f"xylophone {theme_words(0)[0]}"),
    ]
    effects = apply_feedback(clusters, CORPUS, items)[1]["items"]
    assert [effect["applied"] for effect in effects] == [False, False, False, True]
    assert "'xylophone'" in effects[0]["reason"] and "'xylophone'" in effects[3]["reason"]
    assert "stop words" in effects[2]["reason"]


def test_own_tags_move_only_where_named_unless_refitted():
    values = [None if at % 5 == 0 else "abcd"[theme] for at, theme in enumerate(THEMES)]
    values[1] = "d"
    tags = imported(CORPUS, values)
    items = [document("k2", 3), document("k1", 4, False), *keywords("k3", theme_words(0))]
    child, effects = apply_feedback(tags, CORPUS, items)
    assert (moved(tags, child), effects["moved"], effects["refit"]) == ({3, 4}, 2, False)
    assert "refit" in effects["items"][2]["reason"]

    refitted = refine(tags, CORPUS, document("k1", 3), refit=True)
    assert np.array_equal(refitted.assignments.labels, THEMES)
    assert not refitted.refits


def test_several_labels_are_added_and_taken_one_at_a_time():
    tags = imported(CORPUS, [["abcd"[theme], "z"] for theme in THEMES])
    child = refine(tags, CORPUS, document("k2", 1), document("k5", 2, False))
    assert (rows(child)[1], rows(child)[2]) == ({"k1", "k2", "k5"}, {"k1"})
    assert moved(tags, child) == {1, 2}

    merged = refine(child, CORPUS, item("merge", clusters=["k1", "k2"]), item("set_aside", "k5"))
    assert merged.assignments.positions.tolist() == list(range(1, 111))


def test_copies_follow_a_verdict_unless_judged_themselves():
    corpus = Corpus.from_texts([*TEXTS, TEXTS[0], TEXTS[0], ""])
    parent = found(corpus, [*THEMES, 0, 0, 0])
    child = refine(
        parent, corpus, document("k2", 1), document("k2", 111, False), document("k3", 113)
    )
    assert [rows(child)[position] for position in (1, 112, 113)] == [{"k2"}, {"k2"}, {"k3"}]
    assert rows(child)[111] != {"k2"}
    assert moved(parent, refine(parent, corpus, document("k2", 1), refit=False)) == {1}


def test_a_refit_takes_in_appended_documents_and_an_edit_does_not(clusters):
    aside = refine(clusters, CORPUS, item("set_aside", "k4"))
    grown = Corpus.from_texts([*TEXTS, *themed_texts([1, 1], seed=1)[0], "", TEXTS[-1]])
    assert len(rows(refine(aside, grown, item("rename", "k1", name="x")))) == 110

    child, effects = apply_feedback(aside, grown, [document("k3", 112)])
    added = [rows(child)[position] for position in range(111, 115)]
    assert added == [{"k1"}, {"k3"}, Reason.EMPTY, Reason.SET_ASIDE]
    assert effects["moved"] == 1


def test_forgetting_leaves_no_trace_of_a_document_or_its_words(clusters):
    gone, kept = theme_words(0, 2)
    items = document("k2", 77), document("k2", 78), *keywords("k1", [gone.upper(), kept])
    memory = json.dumps(forget(refine(clusters, CORPUS, *items).memory, [77], {gone}))
    assert "77" not in memory and gone.upper() not in memory
    assert "78" in memory and kept in memory
