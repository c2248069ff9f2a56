import numpy as np
import pytest

from facetry.analysis.facets import discover
from facetry.analysis.strength import strength
from tests.analysis.crossed import crossed_corpus


@pytest.mark.parametrize(("n_documents", "length"), [(30, 20), (200, 8), (300, 100), (1500, 30)])
def test_splits_fitted_to_noise_are_weak(n_documents, length):
    corpus, _ = crossed_corpus([], [], n_documents=n_documents, length=length)
    assert max(each.strength for each in discover(corpus, ["auto"] * 4)) < 0.2


def test_it_grows_with_the_share_of_telling_words():
    corpora = (crossed_corpus([3], [share]) for share in (0.0, 0.08, 0.15, 0.5))
    none, faint, plain, glaring = (strength(corpus, truth) for corpus, (truth,) in corpora)
    assert none < 0.1 < faint < plain < 0.85 < glaring <= 1


def test_arbitrary_labels_on_real_structure_are_weak():
    corpus, _ = crossed_corpus([3, 2], [0.3, 0.2])
    assert strength(corpus, np.random.default_rng(1).integers(3, size=len(corpus))) < 0.15


def test_unlabelled_documents_and_the_numbering_do_not_matter():
    corpus, (topic,) = crossed_corpus([3], [0.3])
    partial = np.where(np.arange(len(topic)) % 4 == 0, -1, 7 * topic + 2)
    assert strength(corpus, partial) == pytest.approx(strength(corpus, topic), abs=0.05)


@pytest.mark.parametrize("labels", [[0] * 40, [-1] * 40, [0, 1] + [-1] * 38])
def test_too_little_to_judge_is_zero(labels):
    corpus, _ = crossed_corpus([2], [0.5], n_documents=40)
    assert strength(corpus, np.array(labels)) == 0
