from importlib.metadata import EntryPoint

import numpy as np
import pytest
from marshmallow import Schema, fields

from facetry.analysis.importing import import_labels
from facetry.errors import FacetryError, InvalidInput
from facetry.plugins import Algorithm, Clustering, Context, Corpus, OrganizationField, registry
from facetry.plugins.host import run_algorithm
from facetry.plugins.parameters import named_organizations

TEXTS = ["red apples", "green apples", "fast cars", "slow cars"]


class Returning(Algorithm):
    class Params(Schema):
        inputs = fields.List(OrganizationField())

    def __init__(self, answer=None):
        self.answer = answer

    def run(self, corpus, context, inputs=(), n_clusters=None):
        return self.answer or [Clustering(inputs[0].labels)]


def test_an_organization_arrives_lined_up_and_copies_keep_their_own_labels():
    texts = [*TEXTS, "red apples", "red apples", "fast cars"]
    given = import_labels("given", np.arange(1, 8), ["a", "a", None, "b", "b", "a", "b"])
    params = {"inputs": ["o1"]}
    assert named_organizations(Returning(), params) == {"inputs[0]": "o1"}
    (made,) = run_algorithm(Returning(), Corpus.from_texts(texts), Context(), params, {"o1": given})
    assert made.assignments.labels.tolist() == [1, 1, 0, 0, 0, 1, 0]


@pytest.mark.parametrize(
    ("answer", "fault"),
    [
        ("labels", "other than a list"),
        ([Clustering(np.zeros(3, int))], "4 whole numbers"),
        ([Clustering(np.zeros(4))], "4 whole numbers"),
        ([Clustering(np.full(4, -1))], "from 0"),
        ([Clustering(np.zeros(4, int), confidence=np.ones(2))], "confidence"),
    ],
)
def test_a_broken_answer_is_named(answer, fault):
    with pytest.raises(FacetryError, match=fault):
        run_algorithm(Returning(answer), Corpus.from_texts(TEXTS), Context(), {})


@pytest.mark.parametrize(
    ("texts", "params", "cause"),
    [
        (["same"] * 50, {}, "50 documents hold 1 different"),
        (["", "?"], {}, "nothing to sort"),
        (TEXTS, {"n_clusters": [2, 5]}, "asks for 5 clusters"),
    ],
)
def test_too_little_text_gets_a_plain_message(texts, params, cause):
    with pytest.raises(InvalidInput, match=cause):
        run_algorithm(Returning(), Corpus.from_texts(texts), Context(), params)


def test_a_plugin_that_fails_to_import_is_listed_with_the_reason():
    plugin = registry._load(
        EntryPoint("broken", "no_such_module:Thing", registry.ENTRY_POINT_GROUP)
    )
    assert plugin.algorithm is None
    assert "no_such_module" in plugin.reason
