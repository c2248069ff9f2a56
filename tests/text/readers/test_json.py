import json
import random

import pytest

RECORDS = [{"id": "007", "text": "Café, “nice”", "n": 1}, {"id": "8", "text": "NA", "n": 2}]
LINES = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)
COLUMNS = {key: [record[key] for record in RECORDS] for key in RECORDS[0]}
ROWS = [list(record.values()) for record in RECORDS]
SHAPES = {
    "list": RECORDS,
    "documents": {"name": "x", "documents": RECORDS, "more": [1]},
    "any wrapper": {"count": 2, "reviews": RECORDS},
    "lists of columns": COLUMNS,
    "pandas columns": {key: dict(enumerate(cells)) for key, cells in COLUMNS.items()},
    "pandas split": {"columns": list(COLUMNS), "index": [0, 1], "data": ROWS},
    "keyed by id": {r["id"]: {"text": r["text"], "n": r["n"]} for r in RECORDS},
}
FILES = {
    **{shape: ("a.json", json.dumps(value, indent=1)) for shape, value in SHAPES.items()},
    "lines": ("a.jsonl", LINES),
    "lines named json": ("a.json", LINES),
    "list named jsonl": ("a.jsonl", json.dumps(RECORDS)),
    "PowerShell": ("a.jsonl", LINES.replace("\n", "\r\n\r\n").encode("utf-16")),
    "joined files": ("a.jsonl", "\ufeff" + LINES.replace("\n", "\n\ufeff")),
    "mixed case": ("a.jsonl", LINES.replace('"text": "NA"', '" Text": "NA"')),
}


@pytest.mark.parametrize("file", FILES)
def test_every_shape_reads_alike(read, file):
    got = read(*FILES[file])
    assert (got.ids, got.texts) == (COLUMNS["id"], COLUMNS["text"])
    assert got.fields == [{"n": 1}, {"n": 2}]


@pytest.fixture(params=["a.json", "a.jsonl"])
def as_file(request):
    def as_file(*records):
        lines = [record if isinstance(record, str) else json.dumps(record) for record in records]
        joined = "\n".join(lines) if request.param == "a.jsonl" else "[" + ",\n".join(lines) + "]"
        return request.param, joined

    return as_file


def test_ragged_fields_and_odd_values(read, as_file):
    got = read(
        *as_file(
            {"id": 7, "text": None, "score": float("nan")},
            {"id": 8.0, "text": 42, "score": "high", "tags": ["a", {"b": 1}]},
            {"text": ["two", "parts"]},
            {"id": "x", "text": "half \ud83d"},
            {"id": "y"},
        )
    )
    assert got.ids == ["7", "8", None, "x", "y"]
    assert got.texts == ["", "42", "two\nparts", "half \ufffd", ""]
    assert got.fields[:2] == [{"score": None}, {"score": "high", "tags": ["a", {"b": 1}]}]
    assert "No text field in 1" in got.notices
    assert "No id in 1" in got.notices


def test_a_field_may_first_appear_late(read, as_file, small_blocks):
    got = read(*as_file(*[{"text": "a"}] * 2000, {"text": "b", "Who": "Ann"}), people=("who",))
    assert got.people[-2:] == [[], ["Ann"]]


def test_values_survive_whatever_the_block_ends(read, as_file, small_blocks):
    rng = random.Random(0)
    records = [
        {"text": "".join(rng.choices('a é語😀"\\\n]},', k=rng.randrange(300))), "n": rng.random()}
        for _ in range(300)
    ]
    got = read(*as_file(*(json.dumps(r, ensure_ascii=rng.random() < 0.5) for r in records)))
    assert got.texts == [record["text"] for record in records]
    assert got.fields == [{"n": record["n"]} for record in records]


@pytest.mark.parametrize(
    ("bad", "code"),
    [
        ('{"text": "a" "b"}', "malformed_row"),
        ("17", "malformed_row"),
        ({"text": {"a": 1}}, "invalid_text"),
        ({"id": [1], "text": "a"}, "invalid_id"),
        ({"id": "a" * 600, "text": "a"}, "invalid_id"),
        ({"id": "5", "text": "a"}, "duplicate_id"),
        ('{"text": "a", "deep": ' + "[" * 40 + "]" * 40 + "}", "nested_too_deep"),
        ('{"text": "a", "deep": ' + "[" * 9000 + "]" * 9000 + "}", "nested_too_deep"),
    ],
    ids=range(8),
)
def test_a_fault_names_its_place(refusal, as_file, small_blocks, bad, code):
    found = refusal(*as_file(*({"id": n, "text": "fine"} for n in range(99)), bad, {"text": "z"}))
    assert found.startswith(code)
    assert "line 100" in found or "document 100" in found


def test_a_list_that_is_cut_short_is_refused(refusal):
    assert "cut short" in refusal("a.json", json.dumps(RECORDS)[:-1])


def test_vectors(read, refusal, as_file):
    records = [{"text": "a", "V": [1, 2]}, {"text": "", "V": None}, {"text": "c", "V": "[3, 4.5]"}]
    got = read(*as_file(*records), vector="v")
    assert (got.vectors, got.fields[0]) == ([[1, 2], None, [3, 4.5]], {})
    for bad in ([1], [1, "x"], [1, 1e99]):
        assert "invalid_vector" in refusal(*as_file({"text": "d", "v": bad}), layout=got.layout)
