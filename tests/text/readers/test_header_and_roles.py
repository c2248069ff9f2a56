import json

import pytest

from facetry.errors import InvalidInput
from facetry.text.readers import Layout, ReadOptions, documents_from_records, preview

ANSWERS = [
    "The room was cold and the bed was hard",
    "Lovely view and friendly people at the desk",
    "Breakfast ran out before nine in the morning",
    "Would stay again if the price came down",
]


def table(header, row):
    return header + "\n" + "".join(row.format(n=n, a=a) + "\n" for n, a in enumerate(ANSWERS, 1))


@pytest.mark.parametrize(
    ("header", "row", "text"),
    [
        ("Name,Comment", "Ann Lee {n},{a}", "Comment"),
        (",Comment", "{n},{a}", "Comment"),
        ("Results\nComment,Score", "{a},{n}", "Comment"),
        ("Results,Spring\nExported:,1 May\nComment,Score", "{a},{n}", "Comment"),
        ("Results,March 2024\nName,Town,Comment", "Bo{n},Leeds,{a}", "Comment"),
        ("channel,comment", "text,{a}", "comment"),
        ("2023,2024,Comment", "{n},{n},{a}", "Comment"),
        ("Timestamp,What could we do better?", "2024/05/0{n} 1:00:00 PM GMT+1,{a}", None),
        ("Link,Mail,Comment", "https://x.org/a-b-c-d/e{n},bo{n}@x.org,{a}", "Comment"),
        (
            'StartDate,Q1\nStart Date,What did you think?\n"{""ImportId"":""s""}",x',
            "2024-05-0{n},{a}",
            "Q1",
        ),
        ("Respondent ID,Rate us,,Why?\n,Food,Room,Open-Ended Response", "{n},1,2,{a}", "Why?"),
    ],
)
def test_the_header_and_the_text_column_are_found(read, header, row, text):
    got = read("a.csv", table(header, row))
    assert got.texts == ANSWERS
    assert got.layout.text == (text or header.split(",")[-1],)


def test_a_table_without_a_header_keeps_its_first_row(read):
    got = read("a.csv", table("", "{n},{a}"))
    assert got.texts == ANSWERS
    assert "no header" in got.notices


@pytest.mark.parametrize("gap", ["", "\n"])
def test_a_short_first_answer_is_no_header(read, gap):
    got = read("a.csv", table(f"Comment,Score\n{gap}Fine,n/a", "{a},{n}"))
    assert got.texts == ["Fine", *ANSWERS]


def test_chinese_prose_is_prose(read):
    got = read("a.csv", "城市,评论\n北京,房间很干净服务员也很热情\n上海,早餐不好吃而且价格太贵了\n")
    assert got.layout.text == ("评论",)


def test_a_long_choice_is_not_free_text(read):
    rows = "".join(f"Neither agree nor disagree with it,{ANSWERS[n % 4]} {n}\n" for n in range(50))
    assert read("a.csv", "Q1,Q2\n" + rows).layout.text == ("Q2",)


@pytest.mark.parametrize("header", ["liked,disliked", "text,Text"])
def test_two_prose_columns_are_listed(refusal, header):
    found = refusal("a.csv", table(f"n,{header}", "{n},{a},{a} too"))
    assert found.startswith("ambiguous_text")
    assert all(name in found for name in header.split(","))
    assert '"n"' not in found


def test_no_prose_lists_the_fields(refusal):
    assert '"a", "b"' in refusal("a.csv", "a,b\n1,2\n3,4\n")


def test_options_match_whatever_their_case(read):
    got = read(
        "a.csv",
        table("Key,Title, The  Body ,Who,Tags", "k{n},T{n},{a},Ann <ANN@x.org>; Bo,x;y"),
        text=("title", "the body"),
        id=" KEY",
        people=("who",),
        organizations=("TAGS",),
        separator=";",
    )
    assert (got.ids[0], got.texts[0]) == ("k1", f"T1\n{ANSWERS[0]}")
    assert got.people[0] == ["ann@x.org", "Bo"]
    assert got.layout.organizations == ("Tags",)
    assert got.layout.fields == list(got.fields[0]) == ["Title", "The  Body", "Who", "Tags"]
    assert Layout.from_json(json.loads(json.dumps(got.layout.to_json()))) == got.layout


@pytest.mark.parametrize(
    "option", [{"text": ("no",)}, {"id": "no"}, {"people": ("no",)}, {"organizations": ("no",)}]
)
@pytest.mark.parametrize("file", [("a.csv", "id,text\n1,a\n"), ("a.jsonl", '{"id":1,"text":"a"}')])
def test_an_unknown_field_is_refused(refusal, option, file):
    assert 'no field is named "no". There are "id", "text"' in refusal(*file, **option)


def test_an_append_follows_the_corpus(read):
    first = read("a.csv", table("Key,Said,Tag", "{n},{a},x"), id="key", organizations=("tag",))
    later = read("b.csv", table("SAID,KEY,Extra", "{a},b{n},{a}"), layout=first.layout)
    assert (later.ids[0], later.texts) == ("b1", ANSWERS)
    assert later.layout.columns == ("Key", "Said", "Tag", "Extra")
    assert later.layout.organizations == ("Tag",)
    plain = read("c.json", '[{"id": "c", "text": "Plain"}]', layout=first.layout)
    assert plain.layout.restore("c", plain.texts[0], plain.fields[0])["Said"] == "Plain"
    assert plain.layout == first.layout
    assert (plain.ids, plain.layout.id, plain.layout.text) == (["c"], "Key", ("Said",))


def test_documents_to_assign_have_text_or_the_corpus_fields():
    layout = Layout(columns=("Title", "Body", "Who"), text=("Title", "Body"), people=("Who",))
    given = [{"title": "A", "BODY": "b", "who": ["Ann"]}, {"id": 7, "text": "c"}]
    got = documents_from_records(given, layout).to_pydict()
    assert (got["id"], got["text"], got["people"]) == ([None, "7"], ["A\nb", "c"], [["Ann"], []])
    with pytest.raises(InvalidInput, match="Document 1 has none"):
        documents_from_records([{"other": "x"}], layout)


def test_a_preview_lists_candidates_where_reading_would_stop(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text(table("ID,liked,disliked", "{n},{a},{a} too"))
    shown = preview(path, ReadOptions("csv"), 2)
    assert (shown["text"], shown["id"], shown["candidates"]) == ([], "ID", ["disliked", "liked"])
    assert [row["liked"] for row in shown["rows"]] == ANSWERS[:2]
    assert preview(path, ReadOptions("csv", text=("LIKED",)))["text"] == ["liked"]


def test_without_guessing_an_id_column_is_a_plain_field_and_stays_one_on_append(read):
    content = "id,text\n7,first\n7,second\n"
    first = read("a.csv", content, guess=False)
    appended = read("b.csv", content, layout=first.layout)
    assert first.ids == appended.ids == [None, None]
    assert first.fields == appended.fields == [{"id": "7"}] * 2
