"""A deleted document is hidden at once, and after its job no stored file knows of it."""

import secrets
import string

import pytest

from tests.api.helpers import WAIT, cluster_named, holding, problem, reviews


@pytest.fixture
def word():
    return "zq" + "".join(secrets.choice(string.ascii_lowercase[:4]) for _ in range(14)) + "x"


def with_secret(word, n=200):
    secret = {"id": "secret", "text": f"The {word} flight, {word} again.", "topic": f"{word}ia"}
    return [*reviews(n)[:100], secret, *reviews(n)[100:]]


def replies_about(api, corpus):
    """Everything that a caller can read."""
    base = f"/v1/corpora/{corpus['id']}"
    paths = [base, f"{base}/documents?limit=1000", f"/v1/jobs?corpus={corpus['id']}"]
    for organization in api.all(f"{base}/organizations"):
        own = f"/v1/organizations/{organization['id']}"
        paths += [own, f"{own}/assignments?format=csv&fields=all"]
        paths += [f"{own}/{view}?wait=60" for view in ("review", "map", "report")]
    responses = [api.http.get(path) for path in paths]
    assert {response.status_code for response in responses} == {200}
    return "\n".join(response.text for response in responses)


def test_nothing_stored_or_served_keeps_a_word_of_it(api, service, word):
    corpus = api.upload(with_secret(word), organization="topic")
    topic = api.get(f"/v1/organizations/{corpus['organizations'][0]['id']}")
    flight = cluster_named(topic, "flight")
    items = [
        {"type": "keyword", "cluster": flight, "term": word},
        {"type": "document", "cluster": flight, "document": "secret"},
    ]
    keyed = {"params": WAIT, "headers": {"Idempotency-Key": secrets.token_hex()}}
    path, body = f"/v1/organizations/{topic['id']}/feedback", {"feedback": items, "refit": True}
    first = api.http.post(path, json=body, **keyed).json()
    seeded = api.organize(
        corpus, "speclustering", seeds=[{"name": "a", "text": f"{word} flight"}], n_clusters=3
    )
    api.organize(corpus, "consensus", organizations=[topic["id"], seeded["id"]])
    other = api.upload(reviews()[-20:])
    api.extend(api.made_by(first), corpus=other["id"])
    assert word in replies_about(api, corpus)
    assert any(word.encode() in data for data in service.stored_files().values())

    api.erase(corpus, "secret")

    assert holding(service, word) == []
    served = replies_about(api, corpus) + replies_about(api, other)
    assert word not in served
    assert '"secret"' not in served
    replayed = api.http.post(path, json=body, **keyed)
    assert (replayed.json()["id"], word in replayed.text) == (first["id"], False)
    assert len(api.rows(topic)) == 200


def test_it_is_hidden_while_its_purge_waits(api, word, tmp_path):
    documents = with_secret(word, 40)
    documents[-1]["topic"] = "flight"
    corpus = api.upload(documents, organization="topic")
    base, topic = f"/v1/corpora/{corpus['id']}", corpus["organizations"][0]
    own = f"/v1/organizations/{topic['id']}"
    assert '"secret"' in api.http.get(f"{own}/map", params=WAIT).text
    api.block(corpus, tmp_path / "gate")
    try:
        purge = api.http.delete(f"{base}/documents/secret").json()
        problem(api.http.get(f"{base}/documents/secret"), 404)
        problem(api.http.delete(f"{base}/documents/secret"), 404)
        assert (api.get(base)["n_documents"], api.get(base)["revision"]) == (40, 2)
        assert api.all(f"{base}/documents", q=word) == []
        assert sum(cluster["size"] for cluster in api.get(own)["clusters"]) == 40
        assert api.get(f"{own}/compare/{topic['id']}")["n_documents"] == 40
        for path in ("", "/map", "/assignments?fields=all", "/assignments?format=jsonl"):
            assert '"secret"' not in api.http.get(own + path).text
        problem(api.http.post(f"/v1/jobs/{purge['id']}/cancel"), 409, "not_cancellable")
    finally:
        (tmp_path / "gate").touch()
    assert api.ended(f"/v1/jobs/{purge['id']}", purge)["status"] == "succeeded"


def test_a_replaced_text_is_erased_too(api, service, word):
    corpus = api.upload(with_secret(word, 30), organization="topic")
    api.append(corpus, [{"id": "secret", "text": "nothing to see"}], on_existing="replace")
    assert holding(service, word) == []
    assert api.get(f"/v1/corpora/{corpus['id']}/documents/secret")["text"] == "nothing to see"


def test_a_term_goes_with_the_last_document_that_had_it(embedded, embedded_service, word, tmp_path):
    pair = [{"id": name, "text": f"{word} {name} seat", "topic": "flight"} for name in ("a", "b")]
    corpus = embedded.upload([*reviews(30), *pair], organization="topic")
    embedded.block(corpus, tmp_path / "gate")
    embedded.http.delete(f"/v1/corpora/{corpus['id']}/documents/a")
    (tmp_path / "gate").touch()
    embedded.erase(corpus, "b")
    assert holding(embedded_service, word) == []


def test_a_corpus_outlives_its_last_document(embedded):
    corpus = embedded.upload([{"id": "a", "text": "alone", "kind": "x"}], organization="kind")
    embedded.erase(corpus, "a")
    assert embedded.all(f"/v1/corpora/{corpus['id']}/documents", q="alone") == []
    assert embedded.rows(corpus["organizations"][0]) == []
    review = embedded.http.get(f"/v1/organizations/{corpus['organizations'][0]['id']}/review")
    problem(review, 409, "no_clusters")
    embedded.append(corpus, reviews(30))
    assert embedded.organize(corpus, "speclustering", n_clusters=2)["n_unassigned"] == 0
