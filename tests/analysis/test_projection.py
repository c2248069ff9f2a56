import csv
import json

import numpy as np
import pytest
from scipy.spatial import KDTree

from facetry.analysis import projection
from facetry.analysis.importing import import_labels
from facetry.example import REVIEWS
from facetry.text.corpus import Corpus

with REVIEWS.open(encoding="utf-8", newline="") as file:
    ROWS = list(csv.DictReader(file))
TEXTS = [row["text"] for row in ROWS]


def draw(labels, texts=TEXTS, corpus=None):
    organization = import_labels("labels", np.arange(1, len(texts) + 1), labels)
    drawn = projection.project(organization, corpus or Corpus.from_texts(texts))
    assert all(0 <= point[axis] <= 1 for point in drawn["points"] for axis in "xy")
    return json.loads(json.dumps(drawn, allow_nan=False))


def share_of_like_neighbours(points, field):
    places = [(point["x"], point["y"]) for point in points]
    values = np.array([ROWS[point["position"] - 1][field] for point in points])
    return (values[KDTree(places).query(places, 6)[1][:, 1:]] == values[:, None]).mean()


@pytest.mark.parametrize("field", ["topic", "tone"])
def test_clusters_lie_together_under_their_names(field):
    drawn = draw([row[field] for row in ROWS])
    assert (len(drawn["points"]), drawn["sampled"]) == (len(ROWS), False)
    assert share_of_like_neighbours(drawn["points"], field) > 0.85
    at = {(point["x"], point["y"]): point["cluster"] for point in drawn["points"]}
    assert all(at[name["x"], name["y"]] == name["id"] for name in drawn["clusters"])


def test_unlabelled_documents_lie_by_their_text():
    points = draw([row["topic"] for row in ROWS[:20]] + [None] * (len(ROWS) - 20))["points"]
    assert sum(point["cluster"] is None for point in points) == len(ROWS) - 20
    assert share_of_like_neighbours(points, "topic") > 0.75


def test_a_sample_is_bounded_and_keeps_small_clusters(monkeypatch):
    monkeypatch.setattr(projection, "MAX_POINTS", 60)
    drawn = draw(["rare"] + [row["topic"] for row in ROWS[1:]])
    assert (len(drawn["points"]), drawn["sampled"], drawn["n_documents"]) == (60, True, len(ROWS))
    assert len(drawn["clusters"]) == 5


def test_deleted_documents_are_not_drawn():
    corpus = Corpus.from_texts(TEXTS)
    drawn = draw([row["topic"] for row in ROWS], corpus=corpus.select(corpus.positions > 390))
    assert sorted(point["position"] for point in drawn["points"]) == list(range(391, 401))


@pytest.mark.parametrize("texts", [["one"], ["same"] * 30, ["the", "of"], ["", "", "red apple"]])
def test_awkward_corpora(texts):
    assert len(draw(["a"] * len(texts), texts)["points"]) == len(texts)
