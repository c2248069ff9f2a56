"""Feedback that cannot hold is refused, and the refusal names the item."""

import pytest
from marshmallow import ValidationError

from facetry.analysis.feedback import check_feedback
from facetry.analysis.importing import import_labels
from facetry.errors import InvalidInput
from facetry.schemas.feedback import FeedbackRequest
from tests.analysis.feedback.making import document, item

TAGS = import_labels("tags", [1, 2, 3], ["a", "b", "c"])
MERGE = item("merge", clusters=["k1", "k2"])


def keyword(term, belongs):
    return item("keyword", "k1", term=term, belongs=belongs)


@pytest.mark.parametrize(
    "first, second",
    [
        (document("k1", 1), document("k1", 1, False)),
        (document("k1", 1), document("k2", 1)),
        (keyword("Orbit", True), keyword("orbit ", False)),
        (item("describe", "k1", text="Low orbit."), keyword("orbit", False)),
        (item("person", "k1", person="ann"), item("person", "k1", person="Ann", belongs=False)),
        (item("rename", "k1", name="x"), item("rename", "k1", name="y")),
        (document("k1", 1), item("remove", "k1")),
        (item("set_aside", "k1"), keyword("orbit", True)),
        (item("remove", "k1"), item("rename", "k1", name="x")),
        (item("remove", "k1"), item("set_aside", "k1")),
        (item("remove", "k1"), item("remove", "k1", replace=True)),
        (item("split", "k1"), item("split", "k1", into=3)),
        (MERGE, item("remove", "k2")),
        (item("split", "k2"), MERGE),
    ],
)
def test_a_contradiction_names_both_items(first, second):
    with pytest.raises(InvalidInput) as caught:
        check_feedback(TAGS, [first, item("rename", "k3", name="z"), second])
    assert caught.value.code == "contradictory_feedback"
    assert caught.value.detail.startswith("feedback[2]: contradicts feedback[0]")


def test_merged_clusters_are_one_for_contradictions():
    check_feedback(TAGS, [MERGE, document("k1", 1), document("k2", 1)])
    with pytest.raises(InvalidInput, match="both in and out"):
        check_feedback(TAGS, [MERGE, document("k1", 1), document("k2", 1, False)])


def test_a_document_may_have_two_labels_only_where_others_do():
    several = import_labels("tags", [1, 2], [["a", "b"], "b"])
    both = [document("k1", 2), document("k2", 2)]
    check_feedback(several, both)
    with pytest.raises(InvalidInput, match="two clusters"):
        check_feedback(TAGS, both)


@pytest.mark.parametrize(
    "items, code, place",
    [
        ([document("k1", 1), document("k9", 1, False)], "unknown_cluster", 1),
        ([item("merge", clusters=["k1", "k9"])], "unknown_cluster", 0),
        ([item("merge", clusters=["k1", "k1"])], "contradictory_feedback", 0),
        ([item("remove", "k1"), item("set_aside", "k3"), item("remove", "k2")], "last_cluster", 2),
        ([item("add", name="x"), item("split", "k1", into=3)], "too_many_clusters", 1),
    ],
)
def test_other_refusals(items, code, place):
    with pytest.raises(InvalidInput) as caught:
        check_feedback(TAGS, items, max_clusters=5)
    assert caught.value.code == code
    assert caught.value.detail.startswith(f"feedback[{place}]: ")


@pytest.mark.parametrize(
    "given, field",
    [
        ({"type": "document", "cluster": "k1"}, "document"),
        ({"type": "rename", "cluster": "k1", "name": " "}, "name"),
        ({"type": "remove", "cluster": "k1", "term": "x"}, "term"),
        ({"type": "keyword", "cluster": "k1", "term": "x", "belongs": "no"}, "belongs"),
        ({"type": "split", "cluster": "k1", "into": 2.5}, "into"),
        ({"type": "merge", "clusters": ["k1"]}, "clusters"),
        ({"type": "praise", "cluster": "k1"}, "type"),
    ],
)
def test_a_malformed_item_is_named_with_its_field(given, field):
    with pytest.raises(ValidationError) as caught:
        FeedbackRequest().load({"feedback": [{"type": "set_aside", "cluster": "k1"}, given]})
    assert list(caught.value.messages["feedback"][1]) == [field]
