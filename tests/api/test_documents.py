from urllib.parse import quote

import pytest

from tests.api.helpers import cluster_named, problem, reviews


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


def test_appends_that_are_sent_at_once_all_arrive(api):
    created = api.http.post("/v1/corpora", json={"documents": reviews(10)})
    path = f"{created.headers['Location']}/documents"
    parts = [{"documents": reviews(start + 10)[start:]} for start in (10, 20, 30)]
    for response in [api.http.post(path, json=part) for part in parts]:
        assert api.ended(response.headers["Location"], response.json())["status"] == "succeeded"
    assert ids(api.all(path)) == ids(reviews(40))
