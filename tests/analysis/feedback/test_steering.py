"""`confirmed`, `seeds` and `start_from`, through the plugin and its host."""

import numpy as np
import pytest

from facetry.analysis.organization import Reason
from facetry.errors import InvalidInput
from facetry.plugins import Context
from facetry.plugins.host import run_algorithm
from facetry.plugins.speclustering import SpeClustering
from facetry.text.corpus import Corpus
from tests.analysis.feedback.making import (
    document,
    imported,
    keywords,
    moved,
    refine,
    rows,
    theme_words,
    themed,
)
from tests.analysis.feedback.reviews import REVIEWS, TONES
from tests.analysis.planted import matches, themed_texts

CORPUS, THEMES = themed([100] * 4, specific=0.25)
NAMES = np.array(list("abcd"))[THEMES]
SEEDS = [{"name": name, "text": " ".join(theme_words(at))} for at, name in enumerate("abcd")]


def steer(corpus=CORPUS, context=None, scope=None, **params):
    given = {name: params[name] for name in ("confirmed", "start_from") if name in params}
    loaded = SpeClustering.Params().load(params | {name: name for name in given})
    return run_algorithm(SpeClustering(), corpus, context or Context(), loaded, given, scope)[0]


def examples(every, themes="abcd"):
    return [
        name if at % every == 0 and name in themes else None
        for at, name in enumerate(NAMES.tolist())
    ]


def names(organization):
    return np.array([cluster.name for cluster in organization.clusters])[
        organization.assignments.labels
    ]


@pytest.mark.parametrize("preset", ["default", "paper"])
@pytest.mark.parametrize("every", [100, 20, 2])
def test_confirmed_documents_teach_the_rest(every, preset):
    found = steer(confirmed=imported(CORPUS, examples(every)), preset=preset)
    assert np.mean(names(found) == NAMES) > (0.95 if preset == "default" or every < 100 else 0.7)
    assert found.fidelity >= 0.99


def test_as_many_examples_of_each_do_not_make_the_clusters_even():
    corpus, themes = themed([600, 60, 60], specific=0.15)
    truth = np.array(list("abc"))[themes]
    given = [name if at < 30 or (at >= 600 and at % 2) else None for at, name in enumerate(truth)]
    assert np.mean(names(steer(corpus, confirmed=imported(corpus, given))) == truth) > 0.87


def test_a_noisy_training_set_does_not_push_again_in_later_rounds():
    corpus, themes = themed([400] * 3, specific=0.1)
    noisy = np.where(np.arange(1200) % 7, themes, 0)
    given = ["abc"[theme] if at % 3 else None for at, theme in enumerate(noisy)]
    parent = steer(corpus, confirmed=imported(corpus, given))
    assert moved(parent, refine(parent, corpus, document("k1", 2))) == set()


def test_confirmed_documents_bind_however_odd_and_in_every_descendant():
    texts = themed_texts([100] * 4, specific=0.25)[0]
    corpus = Corpus.from_texts([*texts, texts[0], "", texts[1]])
    tags = imported(corpus, [*examples(20), "d", "c", ["a", "b"]])
    found = steer(corpus, confirmed=tags)
    child = refine(found, corpus, *keywords("k1", theme_words(0)), start="joint")
    given = {position: own for position, own in rows(tags).items() if own != Reason.UNLABELLED}
    for organization in found, child:
        assert given.items() <= rows(organization).items()


def test_a_scope_keeps_confirmed_documents_out_too():
    found = steer(confirmed=imported(CORPUS, examples(20)), scope=np.arange(1, 301))
    assert {rows(found)[position] for position in range(301, 401)} == {Reason.OUT_OF_SCOPE}
    assert np.mean(names(found)[:300] == NAMES[:300]) > 0.95


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_seeds_describe_clusters(preset):
    assert np.mean(names(steer(seeds=SEEDS, preset=preset)) == NAMES) > 0.95


def test_seeds_can_ask_for_a_tone():
    seeds = [
        {"name": "a", "text": "great wonderful love"},
        {"name": "b", "text": "awful terrible worst"},
    ]
    assert np.mean(steer(REVIEWS, seeds=seeds).assignments.labels == TONES) > 0.8


def test_a_larger_number_finds_the_rest():
    found = steer(confirmed=imported(CORPUS, examples(20, "c")), seeds=SEEDS[:1], n_clusters=4)
    assert [cluster.name for cluster in found.clusters if cluster.named] == ["c", "a"]
    assert np.mean((names(found) == NAMES)[THEMES % 2 == 0]) > 0.95
    assert matches(found.assignments.labels, THEMES) > 0.95


def test_a_start_is_mended_and_keeps_its_names():
    sloppy = [
        None if at % 3 == 0 else "a" if at % 7 == 0 else name
        for at, name in enumerate(NAMES.tolist())
    ]
    assert np.mean(names(steer(start_from=imported(CORPUS, sloppy))) == NAMES) > 0.95


@pytest.mark.parametrize("n_clusters, least", [(2, 0.48), (4, 0.9)])
def test_a_start_may_have_another_number_of_clusters(n_clusters, least):
    found = steer(
        start_from=imported(CORPUS, np.minimum(THEMES, 2).tolist()), n_clusters=n_clusters
    )
    assert len(found.clusters) == n_clusters
    assert matches(found.assignments.labels, THEMES) > least


def test_a_seed_of_unknown_words_gets_a_notice_and_no_documents():
    context = Context()
    found = steer(context=context, seeds=[*SEEDS, {"name": "music", "text": "xylophone"}])
    assert (found.clusters[-1].name, found.clusters[-1].size) == ("music", 0)
    assert "'music'" in context.notices[0]


@pytest.mark.parametrize(
    "params, code",
    [
        ({"seeds": SEEDS, "n_clusters": 3}, "too_few_clusters"),
        ({"seeds": [{"name": "music", "text": "xylophone"}]}, "nothing_to_learn_from"),
    ],
)
def test_impossible_guidance_is_refused(params, code):
    with pytest.raises(InvalidInput) as caught:
        steer(**params)
    assert caught.value.code == code
