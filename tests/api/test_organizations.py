import csv
import io
import json
from collections import Counter

import openpyxl
import pyarrow.parquet as pq
import pytest

from tests.api.helpers import WAIT, cluster_named, problem, reviews

NOTES = [
    {"id": "a", "text": "late flight", "tags": "air; delay", "day": "2027-01-30", "name": "=1+1"},
    {"id": "b", "text": "cold soup", "tags": "food", "day": "2027-02-01", "name": "Bo"},
    {"id": "c", "text": "", "tags": None, "day": "2027-02-11", "name": "Cy"},
]


def labels(rows):
    return [(row["id"], row["name"] or row["reason"]) for row in rows]


def test_an_import_has_its_labels_as_names_and_gets_keywords(topic):
    sizes = {cluster["name"]: cluster["size"] for cluster in topic["clusters"]}
    assert sizes == Counter(row["topic"] for row in reviews())
    assert (topic["origin"], topic["parent"], topic["n_unassigned"]) == ("imported", None, 0)
    flight = next(cluster for cluster in topic["clusters"] if cluster["name"] == "flight")
    assert "flight" in [keyword["term"] for keyword in flight["keywords"]]
    texts = {row["id"]: row["text"] for row in reviews() if row["topic"] == "flight"}
    assert flight["examples"]
    assert all(texts[each["id"]].startswith(each["snippet"][:30]) for each in flight["examples"])


def test_an_import_splits_cells_and_groups_dates(embedded):
    corpus = embedded.upload(NOTES)
    tags = embedded.imported(corpus, name="tags", field="TAGS ", separator=";")
    expected = [("a", "air"), ("a", "delay"), ("b", "food"), ("c", "unlabelled")]
    assert labels(embedded.all(f"/v1/organizations/{tags['id']}/assignments", limit=1)) == expected
    months = embedded.imported(corpus, name="months", field="day", by="month")
    assert [name for _, name in labels(embedded.rows(months))] == ["2027-01", "2027-02", "2027-02"]


def test_assignments_may_be_partial_and_are_usable_at_once(api, corpus):
    given = {row["id"]: [row["topic"], row["tone"]] for row in reviews(40)}
    path = f"/v1/corpora/{corpus['id']}/organizations"
    response = api.http.post(path, json={"name": "some", "assignments": given})
    organization = response.json()
    assert response.headers["Location"] == f"/v1/organizations/{organization['id']}"
    assert (organization["n_unassigned"], len(api.rows(organization))) == (360, 440)
    assert api.assign(organization, ["the flight was late"])[0]["cluster"]


@pytest.mark.parametrize(
    ("body", "named"),
    [
        ({"name": "x"}, "either"),
        ({"name": "x", "field": "colour"}, "colour"),
        ({"name": "x", "field": "topic", "by": "month"}, "date"),
        ({"name": "x", "assignments": {"r001": "a", "nobody": "b"}}, "nobody"),
        ({"name": "x", "assignments": {"r001": {"a": 1}}}, "r001"),
        ({"name": " ", "field": "topic"}, "name"),
    ],
)
def test_a_bad_import_names_its_fault(api, corpus, body, named):
    path = f"/v1/corpora/{corpus['id']}/organizations"
    assert named in problem(api.http.post(path, json=body), 422)


def read_export(format, content):
    if format == "csv":
        return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))
    if format == "jsonl":
        return list(map(json.loads, content.splitlines()))
    if format == "parquet":
        return pq.read_table(io.BytesIO(content)).to_pylist()
    header, *rows = openpyxl.load_workbook(io.BytesIO(content)).active.values
    return [dict(zip(header, row, strict=True)) for row in rows]


@pytest.mark.parametrize("format", ["csv", "jsonl", "parquet", "xlsx"])
def test_an_export_has_every_row_with_the_users_columns(api, topic, format):
    path = f"/v1/organizations/{topic['id']}/assignments"
    response = api.http.get(path, params={"format": format, "fields": "all", "limit": 1})
    assert f'filename="topic.{format}"' in response.headers["Content-Disposition"]
    rows = read_export(format, response.content)
    assert list(rows[0])[:5] == ["id", "cluster", "name", "confidence", "reason"]
    assert [(row["id"], row["text"], row["name"], row["tone"]) for row in rows] == [
        (row["id"], row["text"], row["topic"], row["tone"]) for row in reviews()
    ]


def test_a_name_stays_text_in_a_header_and_in_a_report(embedded):
    name = '<script>"é"\r\nSet-Cookie: a=b'
    organization = embedded.imported(embedded.upload(NOTES), name="x", field="name")
    own = f"/v1/organizations/{organization['id']}"
    assert embedded.http.patch(own, json={"name": name}).json()["name"] == name
    export = embedded.http.get(f"{own}/assignments", params={"format": "csv", "fields": "all"})
    assert "Set-Cookie" not in export.headers
    assert read_export("csv", export.content)[1]["source_name"] == "Bo"
    report = embedded.http.get(f"{own}/report", params=WAIT)
    assert report.headers["Content-Type"].startswith("text/html")
    assert "&lt;script&gt;" in report.text
    assert "<script>" not in report.text


def test_assign_keeps_the_order_and_gives_evidence(api, topic):
    documents = [{"id": 9, "text": "The flight was delayed"}, "", {"text": "A gripping novel"}]
    rows = api.assign(topic, documents)
    assert labels(rows) == [("9", "flight"), ("2", "empty"), ("3", "novel")]
    assert "flight" in [each["term"] for each in rows[0]["evidence"]]
    assert [api.assign(topic, [each])[0]["confidence"] for each in documents] == [
        row["confidence"] for row in rows
    ]
    path = f"/v1/organizations/{topic['id']}/assign"
    problem(api.http.post(path, json={"documents": [{"body": "no text"}]}), 422, "no_text")
    assert "documents[0]" in problem(api.http.post(path, json={"documents": [7]}), 422)


def test_feedback_makes_a_child_that_outlives_its_parent(api, corpus):
    parent = api.imported(corpus, name="tones", field="tone")
    before = api.rows(parent)
    other = next(c["id"] for c in parent["clusters"] if c["id"] != before[0]["cluster"])
    item = {"type": "document", "cluster": other, "document": before[0]["id"], "belongs": True}
    job = api.finish(f"/v1/organizations/{parent['id']}/feedback", {"feedback": [item]})
    child = api.made_by(job)
    assert (job["result"]["effects"]["moved"], job["params"]["feedback"]) == (1, [item])
    assert (child["parent"], child["name"], child["feedback"]) == (parent["id"], "tones", [item])
    assert api.rows(parent) == before
    assert api.http.delete(f"/v1/organizations/{parent['id']}").status_code == 204
    problem(api.http.get(f"/v1/organizations/{parent['id']}"), 404)
    assert api.get(f"/v1/organizations/{child['id']}") == child
    assert [row["cluster"] for row in api.rows(child)] == [other] + [
        r["cluster"] for r in before[1:]
    ]


@pytest.mark.parametrize(
    "second",
    [
        {"type": "document", "cluster": "k1", "document": "nobody"},
        {"type": "document", "cluster": "k1", "document": "r001", "belongs": False},
        {"type": "rename", "cluster": "k99", "name": "a"},
        {"type": "rename", "cluster": "k1"},
    ],
)
def test_bad_feedback_names_the_item(api, topic, second):
    body = {"feedback": [{"type": "document", "cluster": "k1", "document": "r001"}, second]}
    response = api.http.post(f"/v1/organizations/{topic['id']}/feedback", json=body)
    assert "feedback[1]" in problem(response, 422)


@pytest.mark.parametrize(("view", "part"), [("review", "documents"), ("map", "points")])
def test_a_view_is_made_by_a_job_and_then_stored(api, clustered, view, part):
    path = f"/v1/organizations/{clustered['id']}/{view}"
    first = api.http.get(path)
    assert (first.status_code, first.json()["kind"]) == (202, view)
    assert api.ended(first.headers["Location"], first.json())["status"] == "succeeded"
    texts = {row["id"]: " ".join(row["text"].split()) for row in reviews()}
    entries = api.get(path)[part]
    assert entries
    assert all(texts[each["id"]].startswith(each["snippet"].rstrip("…")) for each in entries)


def test_compare_crosses_two_organizations(api, topic, tone):
    crossed = api.get(f"/v1/organizations/{topic['id']}/compare/{tone['id']}")
    pairs = Counter((row["topic"], row["tone"]) for row in reviews())
    assert crossed["table"] == [
        [pairs[row["name"], column["name"]] for column in crossed["columns"]]
        for row in crossed["rows"]
    ]
    problem(api.http.get(f"/v1/organizations/{topic['id']}/compare/o0"), 404)
    foreign = api.upload(reviews(5), organization="tone")["organizations"][0]
    path = f"/v1/organizations/{topic['id']}/compare/{foreign['id']}"
    problem(api.http.get(path), 422, "other_corpus")


def test_a_consensus_has_a_mapping_that_follows_a_rename(api, corpus, topic, clustered):
    merged = api.organize(corpus, "consensus", organizations=[topic["id"], clustered["id"]])
    assert [each["organization"] for each in merged["explanation"]["inputs"]] == [
        topic["id"],
        clustered["id"],
    ]
    first = merged["clusters"][0]["id"]
    child = api.feedback(merged, {"type": "rename", "cluster": first, "name": "renamed"})
    path = f"/v1/organizations/{child['id']}/mapping"
    rows = api.all(path, limit=3)
    assert {row["name"] for row in rows if row["cluster"] == first} == {"renamed"}
    flights = (topic["id"], cluster_named(topic, "flight"))
    shares = [r["share"] for r in rows if (r["organization"], r["input_cluster"]) == flights]
    assert sum(shares) == pytest.approx(1, abs=0.01)
    assert len(read_export("csv", api.http.get(path, params={"format": "csv"}).content)) == len(
        rows
    )
    problem(api.http.get(f"/v1/organizations/{topic['id']}/mapping"), 422, "not_a_consensus")
