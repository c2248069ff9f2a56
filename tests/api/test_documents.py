from itertools import groupby
from urllib.parse import quote

import pytest

from facetry.storage import corpora
from facetry.storage.stores import open_database
from tests.api.helpers import Api, cluster_named, problem, reviews


def ids(items):
    return [item["id"] for item in items]


def test_pages_cover_every_document_once_in_order(api, corpus):
    path = f"/v1/corpora/{corpus['id']}/documents"
    assert ids(api.all(path, limit=149)) == ids(reviews())
    assert api.get(path, limit=1)["total"] == 400
    problem(api.http.get(path, params={"cursor": "soon"}), 422, "invalid_cursor")
    assert "limit" in problem(api.http.get(path, params={"limit": 1001}), 422)


def test_ids_stay_as_the_caller_wrote_them(api):
    names = [7, "007", "inbox/2027/a b.eml", "/rooted//twice/", "naïve?#%", "two\nlines"]
    corpus = api.upload([{"id": name, "text": f"about {name}", "n": 1} for name in names])
    for name in map(str, names):
        document = api.get(f"/v1/corpora/{corpus['id']}/documents/{quote(name)}")
        assert document == {"id": name, "text": f"about {name}", "fields": {"n": 1}}
    missing = api.http.get(f"/v1/corpora/{corpus['id']}/documents/07")
    assert "'07'" in problem(missing, 404, "unknown_document")


def test_search_finds_every_form_of_every_word(embedded):
    texts = ["The batteries died", "A battery lasts", "Nothing died here", "BATTERY dying"]
    corpus = embedded.upload([{"text": text} for text in texts], language="en")
    path = f"/v1/corpora/{corpus['id']}/documents"
    assert ids(embedded.all(path, q="battery")) == ["1", "2", "4"]
    assert ids(embedded.all(path, q="lasting batteries")) == ["2"]
    assert embedded.all(path, q="unheard") == []


def test_filters_combine(api, corpus, topic, tone):
    path = f"/v1/corpora/{corpus['id']}/documents"
    cell = {
        "organization": topic["id"],
        "cluster": cluster_named(topic, "flight"),
        "other": tone["id"],
        "other_cluster": cluster_named(tone, "unhappy"),
    }
    expected = ids(r for r in reviews() if (r["topic"], r["tone"]) == ("flight", "unhappy"))
    found = api.all(path, **cell, limit=7)
    assert ids(found) == expected
    assert {(item["name"], item["cluster"]) for item in found} == {("flight", cell["cluster"])}
    assert ids(api.all(path, **cell, id=[*ids(reviews(60)), "nobody"])) == [
        name for name in expected if name in ids(reviews(60))
    ]


def test_a_filter_that_names_nothing_is_refused(api, corpus, topic):
    path = f"/v1/corpora/{corpus['id']}/documents"
    problem(api.http.get(path, params={"organization": "o0"}), 422, "unknown_organization")
    unknown = {"organization": topic["id"], "cluster": "k99"}
    problem(api.http.get(path, params=unknown), 422, "unknown_cluster")
    assert "organization" in problem(api.http.get(path, params={"cluster": "k1"}), 422)


def test_an_append_raises_the_revision_and_can_be_searched(api):
    corpus = api.upload(reviews(20))
    job = api.append(corpus, [*reviews()[20:], {"id": "x", "text": "a zeppelin", "colour": "red"}])
    grown = api.get(f"/v1/corpora/{corpus['id']}")
    assert (grown["revision"], job["revision"], grown["n_documents"]) == (2, 2, 401)
    assert grown["fields"][-1] == "colour"
    assert ids(api.all(f"/v1/corpora/{corpus['id']}/documents", q="zeppelin")) == ["x"]


def test_an_existing_id_fails_the_whole_append_by_default(api):
    corpus = api.upload(reviews(20))
    job = api.start(f"/v1/corpora/{corpus['id']}/documents", {"documents": reviews(30)[19:]})
    assert job["error"]["code"] == "document_exists"
    assert reviews()[19]["id"] in job["error"]["detail"]
    assert api.get(f"/v1/corpora/{corpus['id']}") == corpus


def test_skip_takes_only_the_new_rows_of_a_cumulative_export(api):
    corpus = api.upload(reviews(20))
    export = [row | {"text": "changed"} for row in reviews(20)] + reviews(30)[20:]
    counts = api.append(corpus, export, on_existing="skip")["result"]["diagnostics"]
    assert (counts["added"], counts["skipped"]) == (10, 20)
    stored = api.all(f"/v1/corpora/{corpus['id']}/documents")
    assert [item["text"] for item in stored] == [row["text"] for row in reviews(30)]


def test_replace_keeps_the_assignments_of_texts_that_did_not_change(api):
    corpus = api.upload(reviews(20), organization="topic")
    export = reviews(21)
    export[0]["text"], export[1]["tag"] = "rewritten entirely", "revised"
    counts = api.append(corpus, export, on_existing="replace")["result"]["diagnostics"]
    assert counts == {"added": 1, "skipped": 0, "replaced": 2, "unchanged": 18}
    stored = {item["id"]: item for item in api.all(f"/v1/corpora/{corpus['id']}/documents")}
    assert len(stored) == 21
    assert stored[export[0]["id"]]["text"] == "rewritten entirely"
    assert stored[export[1]["id"]]["fields"]["tag"] == "revised"
    assert ids(api.rows(corpus["organizations"][0])) == ids(export[1:20])


@pytest.mark.parametrize("n_sent", [20, 25, 100])
def test_without_ids_a_file_that_repeats_the_corpus_is_refused(embedded, n_sent):
    texts = [{"text": row["text"]} for row in reviews(n_sent)]
    corpus = embedded.upload(texts[:20])
    job = embedded.start(f"/v1/corpora/{corpus['id']}/documents", {"documents": texts})
    assert job["error"]["code"] == "repeated_documents"
    assert embedded.get(f"/v1/corpora/{corpus['id']}")["n_documents"] == 20


def test_a_position_is_never_reused(embedded):
    texts = [{"text": row["text"]} for row in reviews(5)]
    corpus = embedded.upload(texts[:3])
    embedded.erase(corpus, "3")
    embedded.append(corpus, texts[3:])
    assert ids(embedded.all(f"/v1/corpora/{corpus['id']}/documents")) == ["1", "2", "4", "5"]


def test_a_large_file_is_indexed_by_children_on_many_workers(scaled_service):
    api = Api(scaled_service.http)
    texts = [{"id": str(n), "text": f"{row['text']} {n}"} for n, row in enumerate(reviews() * 4)]
    corpus = api.upload(texts[:800])
    api.append(corpus, [{"id": "0", "text": "zeppelin"}, *texts[800:]], on_existing="replace")
    path = f"/v1/corpora/{corpus['id']}/documents"
    assert [api.get(path, q=word)["total"] for word in ("zeppelin", "799", "1599")] == [1, 1, 1]
    assert api.get(path, limit=1)["total"] == 1600
    started = [e for e in scaled_service.events("attempt_started") if e["corpus"] == corpus["id"]]
    kinds = [kind for kind, _ in groupby(event["kind"] for event in started)]
    assert kinds == ["index", "index_shards", "index", "append", "index_shards", "append"]


def test_appends_that_are_sent_at_once_all_arrive(api):
    created = api.http.post("/v1/corpora", json={"documents": reviews(10)})
    path = f"{created.headers['Location']}/documents"
    parts = [{"documents": reviews(start + 10)[start:]} for start in (10, 20, 30)]
    for response in [api.http.post(path, json=part) for part in parts]:
        assert api.ended(response.headers["Location"], response.json())["status"] == "succeeded"
    assert ids(api.all(path)) == ids(reviews(40))


def test_many_small_appends_do_not_leave_as_many_shards(embedded, embedded_service):
    corpus = embedded.upload(reviews(1))
    for row in reviews(20)[1:]:
        embedded.append(corpus, [row])
    embedded.erase(corpus, "r005")
    path = f"/v1/corpora/{corpus['id']}/documents"
    left = [row for row in reviews(20) if row["id"] != "r005"]
    assert ids(embedded.all(path)) == ids(left)
    assert left[0]["id"] in ids(embedded.all(path, q=left[0]["text"]))
    with open_database(embedded_service.settings).read() as tx:
        assert len(corpora.get(tx, "default", corpus["id"]).manifest.shards) < 8


@pytest.mark.parametrize("option", [{"language": "de"}, {"encoder": "field:tone"}])
def test_an_append_cannot_change_how_the_corpus_is_indexed(embedded, option):
    corpus = embedded.upload(reviews(20))
    documents = [{"id": "new", "text": "a quiet room", "tone": [1, 2]}]
    job = embedded.start(
        f"/v1/corpora/{corpus['id']}/documents", {"documents": documents}, **option
    )
    assert job["error"]["detail"].startswith(next(iter(option)))
