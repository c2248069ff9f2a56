import json

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

from facetry.analysis.agreement import f_measure
from facetry.analysis.compare import compare
from facetry.analysis.importing import import_labels
from facetry.analysis.mapping import MAPPING_COLUMNS, explain_merge


def scheme(labels, name="scheme"):
    return import_labels(name, np.arange(1, len(labels) + 1), list(labels))


@pytest.mark.parametrize("seed", range(40))
def test_measures_equal_scikit_learns(seed):
    random = np.random.default_rng(seed)
    size = random.integers(1, 5 if seed < 20 else 200)
    one, other = (random.integers(random.integers(1, 6), size=size).tolist() for _ in range(2))
    result = compare(scheme(one), scheme(other))
    assert result["nmi"] == pytest.approx(normalized_mutual_info_score(one, other), abs=1e-9)
    assert result["ari"] == pytest.approx(adjusted_rand_score(one, other), abs=1e-9)


def test_the_table_covers_documents_in_both_and_labels_share_a_document():
    one = scheme(["a", "a", "b", "b", None, "b"])
    other = scheme([["x", "y"], "y", "x", None, "x", "y"])
    result = compare(one, other, hidden=np.array([6]))
    assert result["n_documents"] == 3
    assert result["table"] == [[0.5, 1.5], [1, 0]]
    assert [(row["name"], row["size"]) for row in result["columns"]] == [("x", 1.5), ("y", 1.5)]
    assert [(row["name"], row["other_name"], row["share"]) for row in result["mapping"]] == [
        ("a", "y", 0.75),
        ("b", "x", 1),
    ]


def test_the_mapping_is_the_best_overall_and_not_the_greediest():
    result = compare(scheme("a" * 9 + "b" * 4), scheme("x" * 5 + "y" * 4 + "x" * 4))
    assert [row["other_name"] for row in result["mapping"]] == ["y", "x"]
    assert result["accuracy"] == pytest.approx(8 / 13)


def test_organizations_with_nothing_in_common_have_no_measures():
    result = compare(scheme(["a", None]), scheme([None, "x"]))
    assert (result["n_documents"], result["nmi"], result["mapping"]) == (0, None, [])


def test_f_measure_weighs_each_rows_best_match_by_its_size():
    assert f_measure(np.array([[3.0, 0], [1, 1]])) == pytest.approx(3 / 5 * 6 / 7 + 2 / 5 * 2 / 3)


@pytest.fixture
def explanation():
    inputs = {
        "coarse": scheme("aaaaaabbb"),
        "careless": scheme("xxyyyyzzx"),
        "elsewhere": scheme([None] * 9 + ["q"]),
    }
    return explain_merge(scheme("pppqqqrrr"), inputs, {"coarse": 1, "careless": 3, "elsewhere": 0})


def test_a_coarser_input_agrees_with_a_finer_result(explanation):
    agreement = [item["agreement"] for item in explanation["inputs"]]
    assert agreement == [1, pytest.approx(7 / 9), None]
    json.dumps(explanation, allow_nan=False)


def test_the_mapping_shares_out_each_input_cluster(explanation):
    rows = explanation["mapping"]
    assert tuple(rows[0]) == MAPPING_COLUMNS
    assert [(row["name"], row["share"]) for row in rows if row["input_name"] == "y"] == [
        ("q", 0.75),
        ("p", 0.25),
    ]


def test_disputed_documents_show_who_said_what(explanation):
    disputed = explanation["disputed"]
    assert [(item["position"], item["dissent"]) for item in disputed] == [(3, 0.75), (9, 0.75)]
    said = [(label["name"], label["agrees"]) for label in disputed[1]["labels"]]
    assert said == [("b", True), ("x", False)]
