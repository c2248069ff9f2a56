"""What the model makes of verdicts: enough documents move, and no more."""

from dataclasses import replace

import numpy as np
import pytest

from facetry.analysis.facets import discover
from facetry.analysis.features import FeatureSpace
from facetry.analysis.feedback import apply_feedback, refit
from facetry.analysis.review import review
from facetry.text.corpus import Corpus
from tests.analysis.feedback.making import (
    cluster_of,
    document,
    found,
    ids,
    imported,
    item,
    keywords,
    moved,
    refine,
    theme_words,
    themed,
)
from tests.analysis.feedback.reviews import REVIEWS, TONES, TOPICS
from tests.analysis.planted import matches, themed_texts

CORPUS, THEMES = themed([150] * 4, specific=0.25)
TRUE_IDS = np.array([f"k{theme + 1}" for theme in THEMES])
# Two clusters share the first theme, and the last cluster holds two themes.
MUDDLED = np.select([THEMES == 0, THEMES == 1], [np.arange(600) % 2 * 2, 1], 3)


def share_right(organization):
    return np.mean(ids(organization) == TRUE_IDS)


def test_one_correction_does_not_reshuffle():
    parent = found(CORPUS, THEMES)
    child = refine(parent, CORPUS, document("k2", 1))
    assert moved(parent, child) == {1}
    assert child.fidelity == 1


def test_corrections_of_plain_documents_do_not_pass_the_clusters_round():
    parent = found(CORPUS, THEMES)
    corrections = [document(f"k{(THEMES[at] + 1) % 4 + 1}", at + 1) for at in range(0, 600, 25)]
    assert len(moved(parent, refine(parent, CORPUS, *corrections))) < 2 * len(corrections)


def test_five_keywords_move_their_documents():
    parent = found(CORPUS, np.where(THEMES == 3, 2, THEMES))
    child = refine(parent, CORPUS, *keywords("k1", theme_words(3)))
    assert np.mean(ids(child)[THEMES == 3] == "k1") > 0.3
    assert np.mean(ids(child)[THEMES < 3] == TRUE_IDS[THEMES < 3]) > 0.98


def test_a_confirmed_person_brings_their_mail():
    people = [["bob@example.org"] if at % 10 == 0 else ["ann@example.org"] for at in range(200)]
    corpus = Corpus.from_texts(themed_texts([200], specific=0)[0], people=people)
    parent = found(corpus, np.arange(200) // 100)
    child = refine(parent, corpus, item("person", "k2", person="Bob <Bob@example.org>"))
    assert np.mean(ids(child)[:100:10] == "k2") >= 0.7
    assert "bob@example.org" in dict(cluster_of(child, "k2").people)


def test_a_few_examples_mend_a_muddle():
    examples = [document(TRUE_IDS[at], at + 1) for at in range(0, 600, 25)]
    parent = found(CORPUS, MUDDLED)
    assert share_right(refine(parent, CORPUS, *examples)) > 0.95
    assert share_right(refine(parent, CORPUS, *examples, start="simple")) < 0.95


def test_an_added_cluster_gathers_its_theme():
    parent = found(CORPUS, np.minimum(THEMES, 2))
    child = refine(parent, CORPUS, item("add", name="Last", text=" ".join(theme_words(3, 10))))
    assert child.clusters[-1].name == "Last"
    assert share_right(child) > 0.93


def test_a_replacement_is_not_the_removed_cluster_again():
    child, effects = apply_feedback(
        found(CORPUS, MUDDLED), CORPUS, [item("remove", "k3", replace=True)]
    )
    assert effects["items"][0]["clusters"] == ["k5"]
    assert matches(child.assignments.labels, THEMES) > 0.9


def test_a_refit_of_a_few_tags_sorts_the_rest():
    tags = imported(
        CORPUS, ["abcd"[theme] if at % 30 == 0 else None for at, theme in enumerate(THEMES)]
    )
    assert share_right(refine(tags, CORPUS, document("k1", 2), refit=True)) > 0.95


def test_documents_beyond_the_sample_learn_too(monkeypatch):
    monkeypatch.setattr(refit, "_MOST_DOCUMENTS", 300)
    examples = [document(TRUE_IDS[at], at + 1) for at in range(0, 600, 25)]
    assert share_right(refine(found(CORPUS, MUDDLED), CORPUS, *examples)) > 0.9

    good = found(CORPUS, THEMES)
    assert len(moved(good, refine(good, CORPUS, document("k2", 1)))) <= 6


def test_correcting_a_tone_keeps_it_a_tone():
    texts = REVIEWS.distinct()[0]
    order = np.argsort(texts.positions)
    tone = max(discover(texts, [4, 2], 0), key=lambda one: matches(one.labels[order], TONES))
    labels = tone.labels[order]
    truth = TONES if np.mean(labels == TONES) > 0.5 else 1 - TONES
    organization = found(REVIEWS, labels, space=tone.space)
    for _ in range(3):
        errors = np.flatnonzero(organization.assignments.labels != truth)[:6]
        corrections = [document(f"k{truth[at] + 1}", at + 1) for at in errors]
        organization = refine(organization, REVIEWS, document(f"k{truth[0] + 1}", 1), *corrections)
    assert np.mean(organization.assignments.labels == truth) > np.mean(labels == truth)


def test_a_correction_draws_its_lookalikes_and_not_every_document():
    space = FeatureSpace.plain(CORPUS)
    texts = [f"{text} {'common ' * 30}" for text in themed_texts([300] * 2, specific=0.1)[0]]
    corpus, themes = Corpus.from_texts(texts), np.arange(600) // 300
    space = replace(space, vocabulary=corpus.terms, term_weights=np.ones(len(corpus.terms), "f"))
    parent = found(corpus, themes, space=space)
    child = refine(parent, corpus, *(document("k2", at) for at in range(1, 11)), start="simple")
    assert len(moved(parent, child)) < 40


def test_examples_of_a_tone_turn_a_split_by_topic_into_it():
    parent = found(REVIEWS, TOPICS // 2)
    examples = [document(f"k{TONES[at] + 1}", at + 1) for at in range(40)]
    assert np.mean(refine(parent, REVIEWS, *examples).assignments.labels == TONES) > 0.8


@pytest.mark.parametrize("start", ["simple", "joint"])
def test_the_published_feedback_binds_and_replaces(start):
    parent = found(CORPUS, MUDDLED, origin="speclustering", preset="paper")
    items = item("remove", "k3", replace=True), document("k1", 2), *keywords("k4", theme_words(3))
    child = refine(parent, CORPUS, *items, start=start)
    assert (child.preset, ids(child)[1]) == ("paper", "k1")
    assert np.mean(ids(child)[THEMES == 0] == "k1") > 0.6
    assert matches(child.assignments.labels, THEMES) > (0.9 if start == "joint" else 0.63)


def test_review_asks_about_what_is_wrong_and_never_twice():
    parent = found(CORPUS, np.where(np.arange(600) % 20, THEMES, (THEMES + 1) % 4))
    asked = review(parent, CORPUS)
    positions = np.array([entry["position"] for entry in asked["documents"][:15]])
    assert np.mean((positions - 1) % 20 == 0) >= 0.3

    word = asked["keywords"][0]
    answers = [document(TRUE_IDS[position - 1], position) for position in positions]
    again = review(
        refine(parent, CORPUS, *answers, *keywords(word["cluster"], [word["term"]])), CORPUS
    )
    assert not {entry["position"] for entry in again["documents"]} & set(positions.tolist())
    assert word["term"] not in [
        own["term"] for own in again["keywords"] if own["cluster"] == word["cluster"]
    ]
