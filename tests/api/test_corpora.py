import gzip
import json

import pytest

from facetry.example import REVIEWS
from tests.api.helpers import WAIT, holding, problem, reviews

TWO = [{"text": "a quiet room"}, {"text": "a noisy street"}]


def test_a_ready_corpus_tells_what_was_read(api, corpus):
    assert corpus["name"] == "reviews"
    assert (corpus["revision"], corpus["n_documents"], corpus["language"]) == (1, 400, "en")
    assert corpus["fields"] == ["topic", "tone", "folder", "tag"]
    assert [each["name"] for each in corpus["organizations"]] == ["topic", "tone"]
    assert api.get(f"/v1/jobs/{corpus['job']}")["status"] == "succeeded"
    assert corpus in api.all("/v1/corpora", limit=3)


def lines(documents):
    return "".join(json.dumps(document) + "\n" for document in documents).encode()


@pytest.mark.parametrize(
    "sent",
    [
        {"files": {"file": ("reviews.csv", REVIEWS.read_bytes())}},
        {"content": REVIEWS.read_bytes(), "headers": {"Content-Type": "text/csv"}},
        {"content": gzip.compress(lines(reviews())), "params": {"filename": "reviews.jsonl.gz"}},
        {"content": iter([lines(reviews())]), "params": {"filename": "reviews.jsonl"}},
    ],
    ids=["form", "media type", "file name", "chunked"],
)
def test_every_kind_of_body_gives_the_same_documents(embedded, sent):
    response = embedded.http.post("/v1/corpora", **sent | {"params": WAIT | sent.get("params", {})})
    assert response.status_code == 202
    location = response.headers["Location"]
    assert embedded.ended(location, response.json())["status"] == "ready"
    stored = embedded.all(f"{location}/documents", limit=1000)
    assert [{"id": d["id"], "text": d["text"], **d["fields"]} for d in stored] == reviews()


def test_a_fault_in_the_file_fails_the_corpus_and_names_the_line(api):
    content = b'{"text": "fine"}\n{"text": oops}\n'
    response = api.http.post("/v1/corpora", content=content, params={"filename": "a.jsonl"})
    corpus = api.ended(response.headers["Location"], response.json())
    assert corpus["status"] == "failed"
    assert "line 2" in corpus["error"]["detail"].lower()
    assert api.get(f"/v1/jobs/{corpus['job']}")["error"] == corpus["error"]
    job = {"corpus": corpus["id"], "algorithm": "dimensions"}
    assert "could not be indexed" in problem(api.http.post("/v1/jobs", json=job), 409)
    problem(api.http.get(f"/v1/corpora/{corpus['id']}/documents"), 409, "corpus_failed")


@pytest.mark.parametrize(
    ("sent", "status", "named"),
    [
        ({"json": {"documents": []}}, 422, "no documents"),
        ({"json": {"documents": [{"id": 7, "text": "a"}, {"id": "7", "text": "b"}]}}, 422, '"7"'),
        ({"content": b"a", "headers": {"Content-Type": "image/png"}}, 415, "image/png"),
        ({"files": {"file": ("slides.pptx", b"a")}}, 415, "slides.pptx"),
        ({"files": {"upload": ("a.csv", b"text\na")}}, 422, "file"),
        ({"files": {"file": ("a.csv", b"text\na")}, "data": {"text": "a"}}, 422, "query"),
        ({"content": b"a", "headers": {"Content-Type": "multipart/form-data"}}, 400, "multipart"),
        ({"json": {"documents": TWO}, "params": {"txet": "text"}}, 422, "txet"),
        ({"json": {"documents": TWO}, "params": {"wait": 61}}, 422, "wait"),
        ({"json": {"documents": TWO}, "params": {"language": "english"}}, 422, "language"),
        ({"json": {"documents": TWO}, "params": {"encoder": "some/model"}}, 422, "some/model"),
    ],
)
def test_a_fault_in_the_request_stores_nothing(embedded, sent, status, named):
    before = embedded.get("/v1/corpora", limit=1)["items"]
    assert named in problem(embedded.http.post("/v1/corpora", **sent), status)
    assert embedded.get("/v1/corpora", limit=1)["items"] == before


def test_a_position_may_not_stand_for_an_id_that_is_taken(embedded):
    documents = [{"id": "2", "text": "first"}, {"text": "second"}]
    corpus = embedded.start("/v1/corpora", {"documents": documents})
    assert corpus["error"]["code"] == "duplicate_id"


def test_without_guessing_a_repeating_id_column_is_a_plain_field(embedded):
    corpus = embedded.upload([document | {"id": "same"} for document in TWO], guess="false")
    assert embedded.get(f"/v1/corpora/{corpus['id']}/documents/2")["fields"] == {"id": "same"}


def test_empty_documents_are_counted_in_a_notice(embedded):
    corpus = embedded.upload([*TWO, {"text": None}, {"text": " "}])
    assert corpus["n_documents"] == 4
    assert "2 documents have no words" in corpus["notices"]


def test_a_footer_is_ignored_in_every_shard(api):
    """Indexing starts before the whole file has shown that there is a footer."""
    footer = "\n\nThis message is confidential and intended solely for the addressee named above."
    corpus = api.upload([row | {"text": row["text"] + footer} for row in reviews()])
    assert api.get(f"/v1/corpora/{corpus['id']}/documents", q="addressee")["total"] == 0


def test_a_preview_shows_rows_and_candidates(embedded):
    content = b"pros,cons\nthe room was very quiet,the street was far too noisy\n"
    preview = embedded.http.post("/v1/previews", files={"file": ("a.csv", content)}).json()
    assert preview["rows"][0]["pros"] == "the room was very quiet"
    assert (preview["text"], set(preview["candidates"])) == ([], {"pros", "cons"})


def test_deleting_a_corpus_takes_its_organizations_and_its_files(api, service):
    corpus = api.upload([{"text": "wibbleword here", "kind": "a"}, *TWO], organization="kind")
    organization = corpus["organizations"][0]["id"]
    assert api.http.delete(f"/v1/corpora/{corpus['id']}").status_code == 204
    problem(api.http.get(f"/v1/corpora/{corpus['id']}"), 404, "unknown_corpus")
    problem(api.http.get(f"/v1/organizations/{organization}"), 404, "unknown_organization")
    problem(api.http.delete(f"/v1/corpora/{corpus['id']}"), 404)
    assert holding(service, "wibbleword") == []
