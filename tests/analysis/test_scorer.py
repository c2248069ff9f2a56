import json
import subprocess
import sys

import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from facetry.analysis import logistic, scorer
from facetry.analysis.mixture import softmax
from facetry.analysis.scorer import Scorer, fit_scorer
from facetry.text.corpus import Corpus
from facetry.text.linalg import indicator
from tests.analysis.planted import WORDS, themed_corpus, themed_texts


@pytest.fixture(scope="module")
def fitted():
    corpus, themes = themed_corpus([200, 200, 200])
    return fit_scorer(corpus, indicator(themes, 3))


def test_dual_ascent_reaches_the_optimum_that_scikit_learn_finds():
    corpus, themes = themed_corpus([40, 30, 20], specific=0.15)
    dense = np.random.default_rng(0).normal(0, 0.3, (90, 4)).astype(np.float32)
    features = logistic.Features(corpus.tfidf, dense)
    weights = logistic.Learner(features, indicator(themes, 3).toarray()).learn(np.arange(90), 200)

    whole = np.hstack(
        [corpus.tfidf.toarray(), dense, np.full((90, 1), logistic._BIAS_FEATURE**0.5)]
    )
    oracle = LogisticRegression(C=logistic._FREEDOM, fit_intercept=False, tol=1e-8, max_iter=2000)
    expected = oracle.fit(whole, themes).predict_proba(whole)
    np.testing.assert_allclose(
        softmax(weights.support(features) + weights.bias), expected, atol=2e-3
    )


def test_confidence_on_new_documents_is_as_high_as_accuracy():
    corpus, themes = themed_corpus([500] * 4, length=12, specific=0.12)
    new, new_themes = themed_corpus([500] * 4, length=12, specific=0.12, seed=1)
    found = fit_scorer(corpus, indicator(themes, 4)).predict(new)

    right, sure = found.labels == new_themes, found.confidence > np.median(found.confidence)
    assert 0.6 < right.mean() < 0.9
    for half in (sure, ~sure):
        assert found.confidence[half].mean() == pytest.approx(right[half].mean(), abs=0.07)


def test_arbitrary_labels_get_no_confidence():
    corpus, _ = themed_corpus([600])
    model = fit_scorer(corpus, indicator(np.arange(600) % 2, 2))
    assert model.predict(themed_corpus([200], seed=1)[0]).confidence.mean() < 0.6


@pytest.mark.parametrize("n_themes", [1, 3])
def test_a_new_theme_is_unfamiliar_and_an_old_one_is_not(n_themes):
    corpus, themes = themed_corpus([200] * n_themes)
    model = fit_scorer(corpus, indicator(themes, n_themes))
    assert model.predict(themed_corpus([200] * n_themes, seed=1)[0]).unfamiliar.mean() < 0.1
    assert model.predict(themed_corpus([100], first_theme=7)[0]).unfamiliar.mean() > 0.8


def test_a_text_without_known_words_gets_a_cluster_and_a_flag(fitted):
    strange = Corpus.from_texts(["quite unheard of", ""])
    found = fitted.predict(strange)
    assert found.unfamiliar.all() and (found.labels >= 0).all() and (found.confidence < 0.7).all()
    assert fitted.evidence(strange, found.labels) == [[], []]


def test_evidence_is_the_words_of_the_theme(fitted):
    text = Corpus.from_texts([" ".join([*WORDS[:4], WORDS[361], WORDS[362], WORDS[301]])])
    labels = fitted.predict(text).labels
    (terms,) = fitted.evidence(text, labels)
    assert labels.tolist() == [1]
    assert {term for term, _ in terms[:2]} == {WORDS[361], WORDS[362]}
    assert WORDS[301] not in dict(terms)


def test_one_document_a_batch_and_a_stored_scorer_agree(fitted, monkeypatch):
    texts, _ = themed_texts([5, 5, 5], specific=0.05, seed=2)
    facts, arrays = fitted.pack()
    stored = Scorer.unpack(json.loads(json.dumps(facts, allow_nan=False)), arrays)
    alone = np.vstack([fitted.probabilities(Corpus.from_texts([text])) for text in texts])

    monkeypatch.setattr(scorer, "BATCH_SIZE", 4)
    together = Corpus.from_texts(texts)
    expected = alone[together.positions - 1]
    np.testing.assert_allclose(stored.probabilities(together), expected, atol=1e-6)
    np.testing.assert_array_equal(stored.predict(together).labels, expected.argmax(axis=1))


def test_labels_may_be_few_several_or_unused():
    corpus, themes = themed_corpus([100, 100, 100])
    shares = np.zeros((300, 5), np.float32)
    shares[np.flatnonzero(themes == 0)[:8], 0] = 1
    shares[np.flatnonzero(themes == 1)[:8], 1] = 1
    shares[np.flatnonzero(themes == 2)[:8], 2:4] = 0.5

    chances = fit_scorer(corpus, sparse.csr_array(shares)).probabilities(corpus)

    assert np.mean(np.minimum(chances.argmax(axis=1), 2) == themes) > 0.95
    np.testing.assert_allclose(chances[:, 2], chances[:, 3], atol=1e-4)
    assert chances[:, 4].max() < 1e-9


def test_copies_with_different_labels_follow_their_majority():
    corpus = Corpus.from_texts(["late parcel"] * 5 + ["rude staff", "broken lid"])
    labels = np.array([0, 0, 1, 1, 1, 0, 0])[corpus.positions - 1]
    model = fit_scorer(corpus, indicator(labels, 2))
    assert model.predict(Corpus.from_texts(["late parcel"])).labels.tolist() == [1]


def test_a_bounded_fit_keeps_the_smallest_of_many_clusters(monkeypatch):
    monkeypatch.setattr(scorer, "_MOST_EXAMPLES", 400)
    monkeypatch.setattr(scorer, "_MOST_WEIGHTS", 41 * 1500)
    corpus, themes = themed_corpus([2000] + [5] * 40, specific=0.8)
    model = fit_scorer(corpus, indicator(themes, 41))
    assert len(model.space.vocabulary) == 1500
    assert np.mean(model.predict(corpus).labels[themes > 0] == themes[themes > 0]) > 0.97


def test_people_and_vectors_decide_where_words_do_not():
    texts, _ = themed_texts([120])
    truth = np.arange(120) % 2
    people = [[("ana", "bo")[side]] for side in truth]
    vectors = np.eye(8)[truth] + np.random.default_rng(0).normal(0, 0.1, (120, 8))
    for name, values in (("people", people), ("embeddings", vectors)):
        old = Corpus.from_texts(texts[:80], **{name: values[:80]})
        new = Corpus.from_texts(texts[80:], **{name: values[80:]})
        model = fit_scorer(old, indicator(truth[old.positions - 1], 2))
        assert np.mean(model.predict(new).labels == truth[80:][new.positions - 1]) > 0.97
        assert model.predict(Corpus.from_texts(texts[80:])).confidence.shape == (40,)


def test_dropping_clusters_and_terms(fitted):
    corpus, themes = themed_corpus([20, 20, 20], seed=3)
    labels = fitted.select([2, 0]).predict(corpus).labels
    assert (labels[themes == 2] == 0).all() and (labels[themes == 0] == 1).all()

    kept = np.array(fitted.space.vocabulary.terms) != WORDS[361]
    smaller = fitted.keep_terms(kept, np.zeros(0, bool))
    assert smaller.evidence(Corpus.from_texts([WORDS[361]]), np.array([1])) == [[]]
    np.testing.assert_array_equal(smaller.predict(corpus).labels, themes)


def test_predicting_needs_no_scikit_learn(fitted, tmp_path):
    facts, arrays = fitted.pack()
    np.savez(tmp_path / "arrays.npz", **arrays)
    program = f"""
import sys, numpy
from facetry.analysis.scorer import Corpus, Scorer
scorer = Scorer.unpack({facts!r}, dict(numpy.load(sys.argv[1])))
assert scorer.predict(Corpus.from_texts([{WORDS[361]!r}])).labels[0] == 1
assert "sklearn" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program, tmp_path / "arrays.npz"], check=True)


def test_a_new_direction_among_embeddings_is_unfamiliar_though_its_words_are_not():
    random = np.random.default_rng(0)

    def corpus_of(axes, seed):
        vectors = 2 * np.eye(16)[axes] + random.normal(0, 0.2, (len(axes), 16))
        vectors[:, 0] += 1
        return Corpus.from_texts(themed_texts([len(axes)], seed=seed)[0], embeddings=vectors)

    sides = np.arange(200) % 2
    old = corpus_of(sides, 0)
    model = fit_scorer(old, indicator(sides[old.positions - 1], 2))
    assert model.predict(corpus_of(sides, 1)).unfamiliar.mean() < 0.12
    assert model.predict(corpus_of(sides + 5, 2)).unfamiliar.mean() > 0.9


def test_with_no_labelled_document_nothing_is_familiar():
    corpus, _ = themed_corpus([10])
    found = fit_scorer(corpus, sparse.csr_array((10, 2), dtype=np.float32)).predict(corpus)
    assert found.unfamiliar.all() and (found.confidence == 0.5).all()
