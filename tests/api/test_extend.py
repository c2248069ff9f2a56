from tests.api.helpers import cluster_named, problem, reviews

TOPICS = {row["id"]: row["topic"] for row in reviews()}


def share_right(rows):
    return sum(row["name"] == TOPICS[row["id"]] for row in rows) / len(rows)


def taught(api, corpus, documents):
    return api.imported(corpus, name="t", assignments={d["id"]: d["topic"] for d in documents})


def test_appended_documents_are_sorted_and_the_old_ones_untouched(api):
    corpus = api.upload(reviews(200))
    parent = taught(api, corpus, reviews(200))
    before, answer = api.rows(parent), api.assign(parent, ["the seats were cramped"])
    api.append(corpus, reviews()[200:])
    child = api.extend(parent)
    rows = api.rows(child)
    assert (child["parent"], child["revision"], len(rows)) == (parent["id"], 2, 400)
    assert rows[:200] == before == api.rows(parent)
    assert share_right(rows[200:]) > 0.85
    assert api.assign(parent, ["the seats were cramped"]) == answer
    assert api.rows(api.extend(child)) == rows


def test_another_corpus_is_sorted_into_the_same_clusters(api, service, clustered):
    """On the scaled deployment this has enough shards to fan out."""
    other = api.upload([{"text": row["text"]} for row in reviews()])
    child = api.extend(clustered, corpus=other["id"])
    assert child["corpus"] == other["id"]
    assert [c["id"] for c in child["clusters"]] == [c["id"] for c in clustered["clusters"]]
    expected = api.assign(clustered, [row["text"] for row in reviews()])
    assert [row["cluster"] for row in api.rows(child)] == [row["cluster"] for row in expected]
    assert {job["kind"] for job in api.all("/v1/jobs", corpus=other["id"])} == {"index", "extend"}
    started = [e for e in service.events("attempt_started") if e["corpus"] == other["id"]]
    assert ("place_shards" in [event["kind"] for event in started]) == bool(service.servers)
    unknown = api.http.post(f"/v1/organizations/{clustered['id']}/extend", json={"corpus": "c0"})
    problem(unknown, 422, "unknown_corpus")


def test_one_made_from_a_field_reads_that_field_even_after_a_rename(embedded):
    corpus = embedded.upload(reviews(30))
    parent = embedded.imported(corpus, name="topics", field="topic")
    rename = {"type": "rename", "cluster": cluster_named(parent, "novel"), "name": "books"}
    renamed = embedded.feedback(parent, rename)
    new = [{"id": name, "text": "a late flight", "topic": name} for name in ("novel", "garden")]
    embedded.append(corpus, new)
    assert [row["name"] for row in embedded.rows(embedded.extend(renamed))[30:]] == [
        "books",
        "garden",
    ]


def test_a_drill_down_stays_within_its_scope(embedded):
    corpus = embedded.upload(reviews(200))
    by_field = embedded.imported(corpus, name="topics", field="topic")
    scopes = [{"field": "topic", "values": ["novel"]}] + [
        {"organization": outer["id"], "clusters": [cluster_named(outer, "novel")]}
        for outer in (by_field, taught(embedded, corpus, reviews(200)))
    ]
    inner = [embedded.organize(corpus, "speclustering", each, n_clusters=2) for each in scopes]
    embedded.append(corpus, reviews()[200:])
    for organization in inner:
        rows = embedded.rows(embedded.extend(organization))[200:]
        right = [
            (row["reason"] != "out_of_scope") == (TOPICS[row["id"]] == "novel") for row in rows
        ]
        assert sum(right) > 0.9 * len(rows)


def test_own_vectors_may_be_missing_but_not_of_another_size(embedded):
    def with_vectors(size):
        rows = [row | {"v": [len(row["topic"]), *[1] * (size - 1)]} for row in reviews(60)]
        return embedded.upload(rows, encoder="field:v")

    corpus = with_vectors(3)
    parent = taught(embedded, corpus, reviews(60))
    assert embedded.assign(parent, ["the flight was late"])[0]["cluster"]
    embedded.append(corpus, reviews(62)[60:])
    assert len(embedded.rows(embedded.extend(parent))) == 62
    path = f"/v1/organizations/{parent['id']}/extend"
    refused = embedded.start(path, {"corpus": with_vectors(2)["id"]})
    assert refused["error"]["code"] == "other_encoder"
    plain = embedded.finish(path, {"corpus": embedded.upload(reviews(10))["id"]})
    assert "words alone" in plain["result"]["notices"][0]
