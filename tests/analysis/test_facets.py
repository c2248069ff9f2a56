import numpy as np
import pytest

from facetry.analysis.facets import discover, evidence
from facetry.analysis.facets.algebra import one_hot
from facetry.analysis.facets.voting import Voters
from facetry.text.corpus import Corpus
from facetry.text.linalg import indicator
from tests.analysis.crossed import crossed_corpus, crossed_texts
from tests.analysis.planted import WORDS, matches, themed_corpus


def best_match(found, truth):
    return max(matches(clustering.labels, truth) for clustering in found)


@pytest.mark.parametrize("sizes", [[3, 2], [3, 3], [4, 4], [2, 2, 2], [5, 3, 2]], ids=str)
@pytest.mark.parametrize("told", [True, False], ids=["told", "auto"])
def test_crossed_dimensions_of_equal_strength_come_apart(sizes, told):
    corpus, truth = crossed_corpus(sizes, [0.2] * len(sizes), n_documents=800)
    found = discover(corpus, sizes if told else ["auto"] * len(sizes))
    assert min(best_match(found, labels) for labels in truth) > 0.95


def test_each_dimension_has_the_size_of_its_place():
    corpus, (topic, tone) = crossed_corpus([4, 2], [0.3, 0.2])
    found = discover(corpus, [2, 4, 2])
    assert [len(np.unique(each.labels)) for each in found] == [2, 4, 2]
    assert matches(found[0].labels, tone) > 0.95
    assert matches(found[1].labels, topic) > 0.95


def test_the_clearest_of_equal_sizes_comes_first():
    corpus, (topic,) = crossed_corpus([4], [0.3])
    assert matches(discover(corpus, [4] * 4)[0].labels, topic) > 0.95


def reviews(n_documents=1500, seed=0):
    """Many overlapping topics whose words repeat, and a faint tone whose words do not."""
    random = np.random.default_rng(seed)
    tone, texts = random.integers(2, size=n_documents), []
    for side in tone:
        topics = random.choice(5, 2)
        topical = np.repeat(1000 + 40 * topics.repeat(4) + random.integers(40, size=8), 3)
        evaluative = 2000 + 40 * side + random.choice(40, 4, replace=False)
        general = (600 * random.random(50) ** 2).astype(int)
        words = random.permutation(np.concatenate([topical, evaluative, general]))
        texts.append(" ".join(WORDS[word] for word in words))
    corpus = Corpus.from_texts(texts)
    return corpus, tone[corpus.positions - 1]


def test_a_faint_tone_comes_second_though_several_topics_are_stronger():
    corpus, tone = reviews()
    subject, manner = discover(corpus, [2, 2])
    assert matches(subject.labels, tone) < 0.6
    assert matches(manner.labels, tone) > 0.9

    def weight(word):
        return manner.space.term_weights[manner.space.vocabulary.find(WORDS[word])[0]]

    assert weight(2000) > 2 * weight(1000)


@pytest.mark.parametrize("known", [0, 1])
def test_unlike_gives_the_other_dimension(known):
    corpus, truth = crossed_corpus([3, 2], [0.3, 0.15])
    unlike = [indicator(truth[known], truth[known].max() + 1)]
    (found,) = discover(corpus, ["auto"], unlike=unlike)
    assert matches(found.labels, truth[1 - known]) > 0.95


def test_unlike_may_cover_only_some_documents():
    corpus, (topic, tone) = crossed_corpus([3, 2], [0.3, 0.15])
    partial = np.where(np.arange(len(topic)) % 3 == 0, topic, -1)
    found = discover(corpus, ["auto", "auto"], unlike=[indicator(partial, 3)])
    assert matches(found[0].labels, tone) > 0.95
    assert best_match(found, topic) < 0.6


@pytest.mark.parametrize("sizes", [[3, 3], [40, 40], [285, 15], [200, 60, 20]], ids=str)
def test_groups_that_share_no_word_come_apart(sizes):
    corpus, groups = themed_corpus(sizes, specific=1)
    assert matches(discover(corpus, ["auto"])[0].labels, groups) == 1


def test_one_huge_document_captures_nothing():
    texts, truth = crossed_texts([3, 2], [0.3, 0.2])
    corpus = Corpus.from_texts([*texts, " ".join(texts * 10 + WORDS)])
    found = discover(corpus, ["auto"] * 4)
    ordinary = corpus.rows_of(np.arange(1, len(texts) + 1))
    for clustering, labels in zip(found, truth, strict=False):
        assert matches(clustering.labels[ordinary], labels) > 0.95
    assert min(np.bincount(each.labels).min() for each in found) > 20


def test_people_alone_can_make_a_dimension():
    texts, _ = crossed_texts([3], [0.3], n_documents=300)
    teams = np.arange(300) % 2
    people = [[f"{team}-{row % 5}", f"{team}-{row % 7}"] for row, team in enumerate(teams)]
    corpus = Corpus.from_texts(texts, people=people)
    assert best_match(discover(corpus, [3, 2]), teams[corpus.positions - 1]) > 0.9


def test_embeddings_sort_texts_that_share_no_word():
    random = np.random.default_rng(0)
    topic, tone = random.integers(3, size=300), random.integers(2, size=300)
    vectors = np.hstack([2 * one_hot(topic, 3), one_hot(tone, 2), np.zeros((300, 27))])
    vectors += 0.1 * random.standard_normal(vectors.shape)
    corpus = Corpus.from_texts(WORDS[:300], embeddings=vectors)
    for clustering, labels in zip(discover(corpus, ["auto"] * 2), (topic, tone), strict=True):
        assert matches(clustering.labels, labels[corpus.positions - 1]) > 0.98


def test_documents_beyond_the_sample_are_sorted_as_assign_would(monkeypatch):
    monkeypatch.setattr(evidence, "_FEWEST_DOCUMENTS", 300)
    monkeypatch.setattr(evidence, "_MOST_DOCUMENTS", 300)
    corpus, truth = crossed_corpus([3, 2], [0.3, 0.2], n_documents=1200)
    others = np.delete(np.arange(len(corpus)), corpus.sample_rows(300))
    for clustering, labels in zip(discover(corpus, [3, 2]), truth, strict=True):
        predicted = clustering.scorer.predict(corpus.select(others))
        assert matches(clustering.labels, labels) > 0.95
        assert np.array_equal(clustering.labels[others], predicted.labels)
        assert np.allclose(clustering.confidence[others], predicted.confidence, atol=1e-4)


def test_votes_correct_wrong_labels_that_rare_words_would_confirm():
    random = np.random.default_rng(0)
    texts, (truth,) = crossed_texts([2], [0.2], n_documents=300)
    own = [" ".join(WORDS[3000 + 40 * row : 3040 + 40 * row]) for row in range(300)]
    corpus = Corpus.from_texts([f"{text} {rare}" for text, rare in zip(texts, own, strict=True)])
    truth = truth[corpus.positions - 1]
    rough = np.where(random.random(300) < 0.3, 1 - truth, truth)
    voters = Voters(corpus.count(corpus.vocabulary(min_documents=1)))
    (chances,) = voters.redraw([one_hot(rough, 2)], n_rounds=5)
    assert matches(chances.argmax(axis=1), truth) > 0.95


def test_many_clusters():
    corpus, themes = themed_corpus([6] * 120, specific=0.9)
    first, second = discover(corpus, [120, 2])
    assert len(np.unique(first.labels)) == 120
    assert matches(first.labels, themes) > 0.8
    assert len(np.unique(second.labels)) == 2
