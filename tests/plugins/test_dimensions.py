import csv

import numpy as np
import pytest
from marshmallow import ValidationError

from facetry.analysis.importing import import_labels
from facetry.errors import InvalidInput
from facetry.example import REVIEWS
from facetry.plugins.conformance import AlgorithmConformance
from facetry.plugins.contract import Context
from facetry.plugins.dimensions import Dimensions, paper
from facetry.plugins.host import run_algorithm
from facetry.text.corpus import Corpus
from facetry.text.linalg import with_data
from tests.analysis.crossed import crossed_corpus, crossed_texts
from tests.analysis.planted import WORDS, matches, themed_texts

PRESETS = ["default", "paper"]


class TestDefault(AlgorithmConformance):
    algorithm = Dimensions()


class TestPaper(AlgorithmConformance):
    algorithm = Dimensions()
    params = {"preset": "paper"}  # noqa: RUF012


def run(corpus, context=None, known=None, **params):
    loaded = Dimensions.Params().load(params)
    return run_algorithm(Dimensions(), corpus, context or Context(), loaded, known)


def example(column):
    with REVIEWS.open(encoding="utf-8", newline="") as file:
        return [row[column] for row in csv.DictReader(file)]


def test_the_example_gives_topic_then_tone(encoder):
    texts = example("text")
    topic, tone, *rest = run(Corpus.from_texts(texts, embeddings=encoder.encode(texts)))
    assert matches(topic.assignments.labels, example("topic")) > 0.95
    assert matches(tone.assignments.labels, example("tone")) > 0.95
    assert max(each.strength for each in rest) < min(topic.strength, tone.strength)


def test_the_example_gives_them_from_words_alone():
    topic, tone, _, _ = run(Corpus.from_texts(example("text")))
    assert matches(topic.assignments.labels, example("topic")) > 0.95
    assert matches(tone.assignments.labels, example("tone")) > 0.75


def test_a_list_sets_the_number_of_dimensions():
    assert Dimensions.Params().load({"n_clusters": [3, "auto"]})["n_dimensions"] == 2


@pytest.mark.parametrize(
    "params", [{"n_dimensions": 0}, {"n_dimensions": 2.5}, {"n_clusters": [1]}, {"unlike": "o1"}]
)
def test_bad_parameters_are_named(params):
    with pytest.raises(ValidationError) as refusal:
        Dimensions.Params().load(params)
    assert refusal.value.messages.keys() == params.keys()


@pytest.mark.parametrize("preset", PRESETS)
def test_unlike_skips_what_is_known(preset):
    texts, (topic, tone) = crossed_texts([3, 2], [0.35, 0.25])
    known = {"o1": import_labels("topic", np.arange(1, len(texts) + 1), topic.astype(str).tolist())}
    corpus = Corpus.from_texts(texts)
    (found,) = run(corpus, known=known, n_dimensions=1, unlike=["o1"], preset=preset)
    assert matches(found.assignments.labels, tone) > 0.9


def test_noise_is_said_to_be_noise():
    context = Context()
    run(crossed_corpus([], [])[0], context, n_dimensions=2)
    assert len(context.notices) == 2
    assert "random words" in context.notices[0]


def test_fewer_dimensions_than_asked_for_are_reported():
    context = Context()
    texts = ["red apples", "red apples indeed", "fast cars", "fast cars again"]
    found = run(Corpus.from_texts(texts), context, n_dimensions=20)
    assert matches(found[0].assignments.labels, [0, 0, 1, 1]) == 1
    assert f"only {len(found)} of the 20 dimensions" in context.notices[0]


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_any_tiny_corpus_ends_in_a_result_or_a_plain_message(preset):
    random, n_results = np.random.default_rng(0), 0
    for _ in range(60):
        words = [*WORDS[: random.choice([1, 3, 10, 200])], "the", "of", "7"]
        lengths = random.integers(1, random.choice([2, 4, 30]), size=random.integers(2, 25))
        texts = [" ".join(random.choice(words, length)) for length in lengths]
        vectors = random.standard_normal((len(texts), 3)) if random.random() < 0.3 else None
        n_clusters = [["auto"] * 4, [2, 2], [3, 4, "auto"]][random.integers(3)]
        try:
            corpus = Corpus.from_texts(texts, embeddings=vectors)
            found = run(corpus, n_clusters=n_clusters, preset=preset)
        except InvalidInput as error:
            assert error.code in {"no_dimensions", "too_many_clusters", "too_few_documents"}
            continue
        n_results += 1
        for organization in found:
            assert len(organization.clusters) >= 2
            assert 0 <= organization.strength <= 1
            assert np.isfinite(organization.assignments.confidence).all()
    assert n_results > 20


def presence_of(corpus):
    return with_data(corpus.counts, np.ones_like(corpus.counts.data))


@pytest.mark.parametrize("seed", range(3))
def test_the_matrix_free_solver_equals_a_dense_eigendecomposition(seed):
    presence = presence_of(crossed_corpus([3, 2], [0.3, 0.2], n_documents=150, seed=seed)[0])
    dense = presence.toarray().astype(float)
    similarity = dense @ dense.T
    np.fill_diagonal(similarity, 0)
    degrees = similarity.sum(axis=1)
    values, vectors = np.linalg.eigh(similarity / np.sqrt(np.outer(degrees, degrees)))

    spectrum = paper.solve(presence, 6, seed=seed)
    assert np.allclose(spectrum.values, values[-2:-8:-1], atol=1e-9)
    assert np.allclose(np.abs(spectrum.vectors.T @ vectors[:, -2:-8:-1]), np.eye(6), atol=1e-6)


def test_keywords_follow_the_papers_formula():
    corpus = Corpus.from_texts(["plum plum pear", "plum pear", "plum kiwi", "kiwi fig", "fig"])
    labels = (corpus.positions > 3).astype(int)
    first, _ = paper.wllr_keywords(presence_of(corpus), labels, 2, corpus.terms)
    # Smoothed, the first cluster has plum 4, pear 3, kiwi 2 and fig 1; the other 1, 1, 2 and 3.
    assert [term for term, _ in first] == ["plum", "pear"]
    assert first[0][1] == pytest.approx(4 / 10 * np.log((4 / 10) / (1 / 7)))


def test_the_paper_splits_in_two_and_lists_100_words():
    texts, themes = themed_texts([200, 200])
    found = run(Corpus.from_texts(texts), preset="paper")
    assert [len(each.clusters) for each in found] == [2] * 4
    assert matches(found[0].assignments.labels, themes) > 0.98
    assert [len(cluster.keywords) for cluster in found[0].clusters] == [100, 100]


def test_the_paper_places_documents_beyond_its_sample(monkeypatch):
    monkeypatch.setattr(paper, "_SAMPLE_SIZE", 200)
    texts, truth = crossed_texts([3, 2], [0.4, 0.25], n_documents=900)
    found = run(Corpus.from_texts(texts), n_clusters=[3, 2], preset="paper")
    for organization, labels in zip(found, truth, strict=True):
        assert matches(organization.assignments.labels, labels) > 0.9


def test_fewer_clusters_than_asked_for_are_reported():
    context = Context()
    texts = [f"{words} {number}" for words in ("red apples", "fast cars") for number in range(9)]
    (found,) = run(Corpus.from_texts(texts), context, n_clusters=[5])
    assert len(found.clusters) == 2
    assert "only 2 of the 5 clusters" in context.notices[0]
