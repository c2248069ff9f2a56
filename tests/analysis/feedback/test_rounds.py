"""Random rounds on small and awkward corpora, against a plain record of what must hold."""

import json

import numpy as np
import pytest

from facetry.analysis.feedback import apply_feedback
from facetry.analysis.organization import Reason
from facetry.analysis.review import review
from facetry.errors import InvalidInput
from facetry.text.corpus import Corpus
from tests.analysis.feedback.making import document, found, imported, item, moved, rows
from tests.analysis.planted import themed_texts


def awkward_organization(random):
    size = random.choice([1, 2, 5, 25])
    texts, themes = themed_texts(
        [size] * 3, length=random.choice([2, 25]), seed=random.integers(99)
    )
    texts, labels = [*texts, "", texts[0], "the", "Solo"], [*themes.tolist(), 0, 0, 1, 2]
    people = [[f"p{random.integers(4)}"] for _ in texts] if random.random() < 0.5 else None
    vectors = (
        random.normal(size=(len(texts), 4)).astype(np.float32) if random.random() < 0.3 else None
    )
    corpus = Corpus.from_texts(texts, people=people, embeddings=vectors)
    makers = [
        lambda: found(corpus, labels),
        lambda: found(corpus, labels, outside=[len(texts) - 2]),
        lambda: found(corpus, labels, origin="speclustering", preset="paper"),
        lambda: imported(corpus, [None if at % 3 == 1 else own for at, own in enumerate(labels)]),
        lambda: imported(corpus, [[own, at % 2] for at, own in enumerate(labels)]),
    ]
    return corpus, " ".join(texts).split(), makers[random.integers(len(makers))]()


def random_item(random, organization, n_documents, words):
    first, second = random.choice([cluster.id for cluster in organization.clusters], 2).tolist()
    word, yes = str(random.choice(words)), bool(random.random() < 0.7)
    items = [
        *[document(first, random.integers(n_documents) + 1, yes)] * 8,
        item("keyword", first, term=word, belongs=yes),
        item("person", first, person="p1", belongs=yes),
        item("describe", first, text=f"the {word}"),
        item("remove", first, replace=yes),
        item("set_aside", first),
        item("add", name=word),
        item("split", first, into=2 + yes),
        item("merge", clusters=[first, second]),
        item("rename", first, name=word),
    ]
    return items[random.integers(len(items))]


def still_binding(verdicts, items, several_labels):
    """The verdicts after a round, but for those on a cluster that changed its shape."""
    for own in items:
        if own["type"] == "document":
            if own["belongs"] and not several_labels:
                verdicts = {
                    key: yes
                    for key, yes in verdicts.items()
                    if key[0] != own["position"] or not yes
                }
            verdicts[own["position"], own["cluster"]] = own["belongs"]
    reshaping = (own for own in items if own["type"] in ("merge", "split", "remove", "set_aside"))
    reshaped = {name for own in reshaping for name in own.get("clusters") or [own["cluster"]]}
    return {key: yes for key, yes in verdicts.items() if key[1] not in reshaped}


@pytest.mark.parametrize("seed", range(30))
def test_every_promise_holds_through_a_session(seed):
    random = np.random.default_rng(seed)
    corpus, words, parent = awkward_organization(random)
    verdicts, issued = {}, {cluster.id for cluster in parent.clusters}
    for _ in range(8):
        items = [
            random_item(random, parent, len(corpus), words) for _ in range(random.choice([1, 3, 7]))
        ]
        refit, start = (
            random.choice([None, True, False]),
            random.choice([None, None, "simple", "joint"]),
        )
        before = rows(parent), json.dumps(parent.memory)
        try:
            child, effects = apply_feedback(parent, corpus, items, refit, start)
        except InvalidInput:
            continue
        assert (rows(parent), json.dumps(parent.memory)) == before

        after, own = rows(child), child.assignments
        verdicts = still_binding(verdicts, items, len(parent.assignments.positions) > len(corpus))
        for (position, cluster), belongs in verdicts.items():
            assert (isinstance(after[position], set) and cluster in after[position]) == belongs
        named = {entry.get("position") for entry in items}
        for position in before[0].keys() - named:
            if before[0][position] in (Reason.SET_ASIDE, Reason.OUT_OF_SCOPE):
                assert after[position] == before[0][position]
        relabelled = {
            at for at in moved(parent, child) if set in map(type, (after[at], before[0][at]))
        }
        assert effects["moved"] == len(relabelled)

        new = {cluster.id for cluster in child.clusters} - {
            cluster.id for cluster in parent.clusters
        }
        assert not new & issued
        assert [cluster.size for cluster in child.clusters] == own.sizes(
            len(child.clusters)
        ).tolist()
        assert np.array_equal(own.labels >= 0, (own.confidence >= 0) & (own.confidence <= 1))
        assert np.array_equal(own.labels >= 0, own.reasons == Reason.NONE)
        assert child.scorer is None or child.scorer.n_clusters == len(child.clusters)
        parent, issued = child, issued | new
    json.dumps(review(parent, corpus), allow_nan=False)
