"""The consensus algorithm through the host, on texts whose subjects are known."""

import csv
from functools import cache

import numpy as np
import pytest
from marshmallow import ValidationError

from facetry.analysis.compare import compare
from facetry.analysis.importing import import_labels
from facetry.errors import InvalidInput
from facetry.example import REVIEWS
from facetry.plugins import Context, Corpus
from facetry.plugins.conformance import AlgorithmConformance
from facetry.plugins.consensus import Consensus, presets
from facetry.plugins.host import run_algorithm

N = 600
SUBJECTS = ["art", "boats", "cars", "dogs", "food", "golf"]
TRUTH = np.arange(N) % len(SUBJECTS)
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@cache
def corpus():
    """A quarter of each text's words are its subject's, so the text alone is often unsure."""
    random = np.random.default_rng(0)
    words = np.array(["".join(random.choice(list("bcdfgklmnprtvz"), 7)) for _ in range(420)])
    own = TRUTH[:, None] * 70 + random.integers(70, size=(N, 24))
    drawn = np.where(random.random(own.shape) < 0.25, own, random.integers(420, size=own.shape))
    return Corpus.from_texts([" ".join(row) for row in words[drawn]])


def scheme(labels, name="scheme"):
    labels = labels.tolist() if isinstance(labels, np.ndarray) else labels
    return import_labels(name, np.arange(1, len(labels) + 1), labels)


def filed(seed, coverage=1.0, noise=0.0, names=SUBJECTS, where=True):
    random = np.random.default_rng(seed)
    labels = np.where(random.random(N) < noise, random.integers(6, size=N), TRUTH)
    return np.where((random.random(N) < coverage) & where, np.array(names, object)[labels], None)


def merge(inputs, documents=None, scope=None, **given):
    named = {f"o{at}": scheme(labels, f"input {at}") for at, labels in enumerate(inputs)}
    params, context = Consensus.Params().load({"organizations": list(named), **given}), Context()
    (merged,) = run_algorithm(Consensus(), documents or corpus(), context, params, named, scope)
    return merged, context


def accuracy(merged, truth=TRUTH):
    assert (merged.assignments.labels >= 0).all()
    return compare(merged, scheme(truth))["accuracy"]


NOISY = [filed(seed, coverage=0.6, noise=0.25) for seed in range(4)]
HALVES = np.arange(N) < N // 2


class TestConformance(AlgorithmConformance):
    algorithm = Consensus()
    params = {"organizations": ["length", "letter"]}  # noqa: RUF012

    def organizations(self, texts):
        return {
            "length": scheme([len(text) // 40 for text in texts]),
            "letter": scheme(["early" if text < "N" else "late" for text in texts]),
        }


class TestPaperConformance(TestConformance):
    params = {**TestConformance.params, "preset": "paper"}  # noqa: RUF012


def test_partial_noisy_inputs_merge_into_something_better_than_any_of_them():
    merged, context = merge(NOISY)
    assert accuracy(merged) > 0.9
    assert sorted(cluster.name for cluster in merged.clusters) == SUBJECTS
    assert not merged.refits
    assert context.notices == []
    assert context.diagnostics["F"] > 0.7
    assert context.diagnostics["ranks"][2] == 6


def test_confidence_is_lower_where_the_result_is_wrong():
    merged, _ = merge([filed(seed, coverage=0.3, noise=0.3) for seed in range(2)])
    names = np.array([cluster.name for cluster in merged.clusters])[merged.assignments.labels]
    right, confidence = names == np.array(SUBJECTS)[TRUTH], merged.assignments.confidence
    assert confidence[~right].mean() < confidence[right].mean() - 0.15


def test_inputs_that_agree_come_back_unchanged_whatever_the_text_says():
    labels = np.random.default_rng(0).choice(["north", "south", "west"], N).astype(object)
    labels[17] = "island"
    merged, _ = merge([labels, labels])
    assert [merged.clusters[label].name for label in merged.assignments.labels] == labels.tolist()


def test_coarse_inputs_that_merge_different_pairs_give_the_fine_grain():
    merged, _ = merge([TRUTH // 2, (TRUTH + 1) % 6 // 2], n_clusters=6)
    assert accuracy(merged) > 0.99


def test_fine_inputs_are_gathered_up():
    merged, _ = merge([np.arange(N) % 18, np.arange(N) % 12, NOISY[0]], n_clusters=6)
    assert accuracy(merged) == 1


def test_schemes_of_disjoint_documents_are_joined_by_their_text():
    other_names = [f"about {name}" for name in SUBJECTS]
    merged, context = merge([filed(0, where=HALVES), filed(1, names=other_names, where=~HALVES)])
    assert accuracy(merged) == 1
    assert context.diagnostics["min_support"] == 1


def test_schemes_of_different_subjects_keep_all_their_clusters():
    merged, _ = merge([filed(0, where=TRUTH < 3), filed(1, where=TRUTH >= 3)])
    assert accuracy(merged) == 1


def test_documents_in_no_input_are_placed_by_their_text():
    merged, _ = merge([filed(seed, where=HALVES) for seed in range(2)])
    assert accuracy(merged) > 0.8  # Half are labelled, and chance gives a sixth of the rest.


def test_several_labels_share_a_document():
    tags = [[label, "urgent"] if at % 5 == 0 else [label] for at, label in enumerate(filed(0))]
    merged, _ = merge([tags, NOISY[0]], n_clusters=6)
    assert accuracy(merged) > 0.98


@pytest.mark.parametrize("heavy", [0, 1])
def test_the_heavier_input_wins(heavy):
    inputs = [TRUTH // 2, TRUTH % 3]
    merged, _ = merge(inputs, weights=[1 + 9 * (at == heavy) for at in range(2)])
    assert accuracy(merged, inputs[heavy]) == 1


def test_a_weight_of_zero_leaves_an_input_out():
    with_it, _ = merge([*NOISY[:2], np.arange(N) // 50], weights=[1, 1, 0])
    assert np.array_equal(with_it.assignments.labels, merge(NOISY[:2])[0].assignments.labels)
    assert with_it.explanation["inputs"][2]["weight"] == 0


def test_two_hundred_inputs():
    merged, context = merge([filed(seed, coverage=0.5, noise=0.4) for seed in range(200)])
    assert accuracy(merged) == 1
    assert not context.diagnostics["all_sets_mined"]
    assert context.notices == []


def test_vectors_place_texts_that_share_no_word():
    random = np.random.default_rng(0)
    vectors = (np.eye(8)[TRUTH] + random.normal(0, 0.1, (N, 8))).astype(np.float32)
    texts = ["".join(random.choice(list("bcdfgklmnprtvz"), 9)) for _ in range(N)]
    inputs = [filed(seed, coverage=0.15) for seed in range(2)]
    assert accuracy(merge(inputs, Corpus.from_texts(texts, embeddings=vectors))[0]) > 0.99


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_documents_outside_the_sample_are_placed_too(preset, monkeypatch):
    monkeypatch.setattr(presets, "_SAMPLE_SIZE", 250)
    monkeypatch.setattr(presets, "BATCH_SIZE", 100)
    merged, context = merge([filed(0), filed(1)], preset=preset, ranks=[6, 6, 6])
    assert context.diagnostics["documents_fitted"] == 250
    assert accuracy(merged) > (0.99 if preset == "default" else 0.5)


@pytest.mark.parametrize("induction", ["monothetic", "direct", "tf-projected"])
@pytest.mark.parametrize("preset", ["default", "paper"])
def test_each_induction_finds_the_subjects(preset, induction):
    inputs = [filed(seed, noise=0.1) for seed in range(3)]
    merged, context = merge(inputs, preset=preset, induction=induction, ranks=[6, 6, 6])
    assert accuracy(merged) > 0.75
    assert merged.preset == preset
    assert context.diagnostics["F"] > 0.65
    assert context.diagnostics["Q"] < context.diagnostics["cohesion"]


@pytest.mark.parametrize(("induction", "scale"), [("tf-projected", 1), ("direct", 10)])
def test_the_papers_cores(induction, scale):
    merged, context = merge(NOISY, preset="paper", induction=induction)
    assert context.diagnostics["ranks"] == [2 * scale, 4 * scale, 6 * scale]
    assert len(merged.clusters) == 6 * scale


def test_another_beta_says_what_it_cost():
    merged, context = merge(NOISY, beta=1, min_size=50)
    assert accuracy(merged) > 0.9
    assert "every cell" in context.notices[0]


def test_the_tensor_step_can_be_skipped():
    assert "tensor" not in merge(NOISY, tensor_weight=0)[1].diagnostics


def test_independent_facets_are_pointed_out_and_their_crossings_named():
    with REVIEWS.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    facets = [[row[field] for row in rows] for field in ("topic", "tone")]
    merged, context = merge(facets, Corpus.from_texts([row["text"] for row in rows]), n_clusters=8)
    assert '"input 0" and "input 1" are independent facets' in context.notices[0]
    assert "novel & unhappy" in [cluster.name for cluster in merged.clusters]


def test_bare_numbers_do_not_become_names():
    merged, _ = merge([TRUTH, (TRUTH + 1) % 6])
    assert not any(cluster.named for cluster in merged.clusters)


def test_an_input_with_no_label_in_scope_is_reported():
    inputs = [filed(0), filed(1, where=~HALVES)]
    _, context = merge(inputs, scope=np.flatnonzero(HALVES) + 1)
    assert '"input 1" labels none' in context.notices[0]
    with pytest.raises(InvalidInput, match="None of the organizations"):
        merge([inputs[1], inputs[1]], scope=np.flatnonzero(HALVES) + 1)


@pytest.mark.parametrize("preset", ["default", "paper"])
@pytest.mark.parametrize(
    ("given", "code", "advice"),
    [
        ({"min_support": 5}, "no_frequent_sets", "Lower min_support to 4"),
        ({"min_size": 10**400}, "no_frequent_sets", "Lower min_size"),
        ({"min_size": 60, "min_support": 3}, "no_frequent_sets", "min_size or min_support"),
        ({"ranks": [9999, 2, 6]}, "rank_too_large", r"ranks\[0\] .* sets\. Lower it to"),
        ({"ranks": [2, 421, 6]}, "rank_too_large", "420 words. Lower it to 420"),
        ({"ranks": [2, 2, 601]}, "rank_too_large", "600 documents. Lower it to 600"),
    ],
)
def test_faults_in_the_data_say_what_to_change(preset, given, code, advice):
    with pytest.raises(InvalidInput, match=advice) as caught:
        merge(NOISY, preset=preset, **given)
    assert caught.value.code == code


def test_monothetic_needs_one_component_for_each_cluster():
    with pytest.raises(InvalidInput, match="Set it to 6"):
        merge(NOISY, preset="paper", induction="monothetic", n_clusters=6, ranks=[2, 2, 4])


@pytest.mark.parametrize(
    ("given", "advice"),
    [
        ({"organizations": ["a"]}, "at least two"),
        ({"organizations": ["a", "a"]}, "each organization once"),
        ({"weights": [1]}, "one weight for each of the 2"),
        ({"weights": [0, 0]}, "greater than 0"),
        ({"ranks": [2, 2]}, "three ranks"),
        ({"beta": 0}, "greater than 0"),
    ],
)
def test_faults_in_the_parameters_say_what_to_change(given, advice):
    with pytest.raises(ValidationError, match=advice):
        Consensus.Params().load({"organizations": ["a", "b"], **given})


@pytest.mark.parametrize("seed", range(24))
def test_any_small_input_ends_in_a_result_or_a_plain_message(seed):
    random = np.random.default_rng(seed)
    size = int(random.integers(2, 25))
    words = ["red", "apple", "fast", "car", "green", "pear", "the"]
    texts = [" ".join(random.choice(words, random.integers(1, 5))) for _ in range(size)]
    inputs = [
        ["first", *random.choice([None, *"abcdefgh"[: random.integers(9)]], size - 1)]
        for _ in range(random.integers(2, 5))
    ]
    given = {
        "preset": random.choice(["default", "paper"]),
        "induction": random.choice(["monothetic", "direct", "tf-projected"]),
        "beta": random.choice([0.5, 1, 2, 2, 2, 4]),
        "n_clusters": "auto" if seed % 2 else int(random.integers(2, size + 1)),
    }
    try:
        merged, context = merge(inputs, Corpus.from_texts(texts), **given)
    except InvalidInput as error:
        assert error.code in {"too_few_documents", "too_many_clusters", "empty_tensor"}
    else:
        assert (merged.assignments.labels >= 0).all()
        assert np.isfinite(merged.assignments.confidence).all()
        assert np.isfinite([context.diagnostics[name] for name in ("F", "Q", "loss")]).all()
