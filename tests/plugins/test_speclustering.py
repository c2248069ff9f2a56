import numpy as np
import pytest
from marshmallow import ValidationError
from scipy.stats import chi2_contingency

from facetry.analysis import partition
from facetry.plugins.conformance import AlgorithmConformance
from facetry.plugins.contract import Context
from facetry.plugins.host import run_algorithm
from facetry.plugins.speclustering import SpeClustering
from facetry.text.corpus import Corpus
from tests.analysis.planted import WORDS, matches, themed_texts

PRESETS = ["default", "paper"]


class TestDefault(AlgorithmConformance):
    algorithm = SpeClustering()


class TestPaper(AlgorithmConformance):
    algorithm = SpeClustering()
    params = {"n_clusters": 4, "preset": "paper"}  # noqa: RUF012


def organize(texts, context=None, people=None, embeddings=None, **params):
    corpus = Corpus.from_texts(texts, people=people, embeddings=embeddings)
    loaded = SpeClustering.Params().load(params)
    (found,) = run_algorithm(SpeClustering(), corpus, context or Context(), loaded)
    return found


def labels_of(texts, **options):
    return organize(texts, **options).assignments.labels


@pytest.mark.parametrize("sizes", [[80, 80], [50] * 5, [30] * 12, [300, 60, 20]])
def test_it_finds_the_themes_and_their_number(sizes):
    texts, themes = themed_texts(sizes)
    found = organize(texts)
    assert len(found.clusters) == len(sizes)
    assert matches(found.assignments.labels, themes) > 0.98
    assert found.fidelity == 1


def test_a_large_corpus_is_fitted_on_a_sample_and_labelled_whole(monkeypatch):
    monkeypatch.setattr(partition, "SAMPLE_SIZE", 200)
    texts, themes = themed_texts([300] * 4)
    assert matches(labels_of(texts, n_clusters=4), themes) > 0.98


def test_it_makes_very_many_clusters():
    texts, themes = themed_texts([6] * 150, specific=0.8)
    found = organize(texts, n_clusters=150)
    assert len(found.clusters) == 150
    assert matches(found.assignments.labels, themes) > 0.9


@pytest.mark.parametrize("sizes", [[2, 2], [4, 3], [10, 10]])
def test_a_handful_of_documents_is_enough(sizes):
    texts, themes = themed_texts(sizes, specific=0.9)
    assert matches(labels_of(texts, n_clusters=2), themes) == 1


def test_a_small_group_that_shares_no_word_comes_apart_before_the_themes_do():
    texts, _ = themed_texts([200, 200])
    foreign, _ = themed_texts([12], specific=1, first_theme=9)
    assert matches(labels_of(texts + foreign, n_clusters=2), [0] * 400 + [1] * 12) == 1


@pytest.mark.parametrize("sizes", [[40, 40, 40], [8, 8, 8]])
def test_one_huge_document_captures_nothing(sizes):
    texts, themes = themed_texts(sizes)
    huge = " ".join(texts * 20 + WORDS[2000:12000] * 3)
    assert matches(labels_of([*texts, huge], n_clusters=3)[:-1], themes) == 1


@pytest.mark.parametrize("preset", PRESETS)
def test_people_sort_mail_whose_words_say_little(preset):
    texts, themes = themed_texts([60, 60], length=8, specific=0.05)
    random = np.random.default_rng(0)
    people = [
        [f"team{side}.{n}@example.com" for n in random.choice(5, 3, False)] for side in themes
    ]
    found = organize(texts, people=people, n_clusters=2, preset=preset)
    assert matches(found.assignments.labels, themes) > 0.95
    assert all(len({name[:5] for name, _ in cluster.people}) == 1 for cluster in found.clusters)


@pytest.mark.parametrize("size", [2, 24])
def test_vectors_sort_texts_whose_words_say_nothing(size):
    texts, _ = themed_texts([150], length=5)
    themes = np.arange(150) % 3
    vectors = np.random.default_rng(0).normal(0, 0.1, (150, size))
    vectors[:, :2] += np.array([[1, 0], [0, 1], [-1, -1]])[themes]
    assert matches(labels_of(texts, embeddings=vectors, n_clusters=3), themes) > 0.98


@pytest.mark.parametrize("missing", [0.1, 1])
def test_documents_without_a_vector_go_by_their_words(missing):
    texts, themes = themed_texts([50] * 3)
    random = np.random.default_rng(0)
    vectors = np.eye(8)[themes] + random.normal(0, 0.1, (150, 8))
    vectors[random.random(150) < missing] = 0
    assert matches(labels_of(texts, embeddings=vectors, n_clusters=3), themes) > 0.98


def test_confidence_is_high_for_plain_themes_and_low_for_noise():
    plain = organize(themed_texts([100] * 3)[0], n_clusters=3)
    noise = organize(themed_texts([300], specific=0)[0], n_clusters=3)
    assert plain.assignments.confidence.mean() > 0.95
    assert noise.assignments.confidence.mean() < 0.75


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("seed", range(12))
def test_any_scraps_end_in_clusters_that_assign_reproduces(preset, seed):
    random = np.random.default_rng(seed)
    words = [*WORDS[: random.integers(2, 30)], "the", "of", "7"]
    texts = {" ".join(random.choice(words, random.integers(1, 5))) for _ in range(3 + 2 * seed)}
    wanted = "auto" if seed % 3 == 0 else int(random.integers(2, len(texts) + 1))
    context = Context(seed)
    vectors = random.integers(2, size=(len(texts), seed % 5 + 1)) if seed % 4 == 1 else None

    found = organize(sorted(texts), context, embeddings=vectors, n_clusters=wanted, preset=preset)

    assert found.fidelity == 1
    assert np.isfinite(found.assignments.confidence).all()
    assert wanted in ("auto", len(found.clusters)) or "have documents" in context.notices[-1]


def test_the_paper_preset_ranks_keywords_by_chi_squared_and_reports_its_fit():
    texts, themes = themed_texts([80, 80])
    context = Context()
    found = organize(texts, context, n_clusters=2, preset="paper")

    assert matches(found.assignments.labels, themes) == 1
    assert context.diagnostics["converged"] and found.preset == "paper"
    assert len(found.clusters[0].keywords) == 20
    term, score = found.clusters[0].keywords[0]
    table = np.zeros((2, 2))
    np.add.at(table, (found.assignments.labels, [int(term in t.split()) for t in texts]), 1)
    assert score == pytest.approx(chi2_contingency(table, correction=False).statistic, rel=1e-4)


def test_seeds_name_their_clusters():
    texts, themes = themed_texts([60, 60])
    seeds = [
        {"name": "one", "text": " ".join(WORDS[300:305])},
        {"name": "two", "text": " ".join(WORDS[360:365])},
    ]
    found = organize(texts, seeds=seeds)
    assert [cluster.name for cluster in found.clusters] == ["one", "two"]
    assert np.mean(found.assignments.labels == themes) > 0.98


@pytest.mark.parametrize(
    "params",
    [
        {"n_clusters": 1},
        {"n_clusters": 2.5},
        {"seeds": [{"name": " ", "text": "a"}]},
        {"seeds": "a"},
    ],
)
def test_bad_parameters_are_refused(params):
    with pytest.raises(ValidationError):
        SpeClustering.Params().load(params)
