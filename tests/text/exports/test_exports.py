import csv
import io
import json

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from facetry.text.exports import MEDIA_TYPES, OwnColumns, export_rows
from facetry.text.readers import Layout

FORMULAS = ["=1+1", "+A1", "-A1", "@SUM(A1)", "\t=1", " =1", "<r><t>x</t></r>", "https://x.org"]


def exported(format, rows, columns=None):
    batches = [rows[:1], [], rows[1:]]
    return b"".join(export_rows(format, columns or list(rows[0]), batches))


def cells(content):
    book = openpyxl.load_workbook(io.BytesIO(content))
    return [list(sheet.iter_rows()) for sheet in book.worksheets]


def test_csv_opens_in_excel():
    content = exported("csv", [{"id": "007", "text": 'Café, "so"\nso', "tags": ["a"], "n": None}])
    assert content.decode() == '\ufeffid,text,tags,n\r\n007,"Café, ""so""\nso","[""a""]",\r\n'


def test_csv_formulas_stay_text():
    rows = [{"=name": value} for value in [*FORMULAS[:6], "-5", -5]]
    got = [row[0] for row in csv.reader(io.StringIO(exported("csv", rows).decode("utf-8-sig")))]
    assert got == ["'=name", *(f"'{value}" for value in FORMULAS[:6]), "-5", "-5"]


def test_xlsx_formulas_stay_text():
    [sheet] = cells(exported("xlsx", [{"text": value} for value in [*FORMULAS, "007"]]))
    assert [row[0].value for row in sheet] == ["text", *FORMULAS, "007"]
    assert {row[0].data_type for row in sheet} == {"s"}


def test_xlsx_keeps_within_excels_limits(monkeypatch):
    monkeypatch.setattr("facetry.text.exports.writers.SHEET_ROWS", 3)
    first, second = cells(exported("xlsx", [{"v": 0.5}, {"v": 2**60}, {"v": "😀" * 20_000}]))
    assert [row[0].value for row in first] == ["v", 0.5, str(2**60)]
    assert second[1][0].value.endswith("[cut to fit Excel]")
    assert len(second[1][0].value.encode("utf-16-le")) <= 2 * 32_767


def test_parquet_types_fit_every_row():
    rows = [
        {"id": "007", "late": None, "number": 1, "mixed": 1, "tags": []},
        {"id": "8", "late": 2, "number": 0.5, "mixed": "=a", "tags": ["x"]},
    ]
    table = pq.read_table(pa.BufferReader(exported("parquet", rows)))
    assert table.to_pylist() == [{**rows[0], "mixed": "1"}, rows[1]]


def test_json_lines_keep_values_as_they_are():
    rows = [{"id": "007", "text": "=1\n", "tags": ["a"]}, {"id": "8", "text": None, "tags": []}]
    assert [json.loads(line) for line in exported("jsonl", rows).splitlines()] == rows


@pytest.mark.parametrize("format", ["csv", "jsonl"])
def test_rows_are_sent_before_the_rest_are_made(format):
    batches = iter([[{"id": "first"}]] * 5)
    next(piece for piece in export_rows(format, ["id"], batches) if b"first" in piece)
    assert len(list(batches)) == 4


@pytest.mark.parametrize("format", sorted(set(MEDIA_TYPES) - {"jsonl"}))
def test_no_rows_still_make_a_file(format):
    assert exported(format, [], ["id"])


def test_the_users_columns_never_clash_with_ours():
    layout = Layout(("ID", "Said", "Name", "source_name", "cluster"), text=("Said",), id="ID")
    own = OwnColumns(layout, ["id", "cluster", "name"])
    assert own.names == ["Said", "source_source_Name", "source_name", "source_cluster"]
    values = own.values("7", "Hello", {"Name": "Ann", "cluster": 3})
    assert list(values.values()) == ["Hello", "Ann", None, 3]
