import gzip
import io
from datetime import date, datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

TABLE = [["ID", "Comment", "Stars"], ["007", "Cold room\r\nand a hard bed", 2], [8, "NA", 4.5]]


@pytest.fixture(params=["whole", "streamed"])
def workbook(request, monkeypatch):
    if request.param == "streamed":
        monkeypatch.setattr("facetry.text.readers.large_sheets.WHOLE_BYTES", 0)

    def workbook(sheets, top=0, left=0, finish=lambda book: None):
        out = io.BytesIO()
        with xlsxwriter.Workbook(out, {"default_date_format": "yyyy-mm-dd"}) as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for at, row in enumerate(rows):
                    sheet.write_row(top + at, left, row)
            finish(book)
        return out.getvalue()

    return workbook


def test_a_sheet_with_a_title_and_margins(read, workbook):
    content = workbook({"Data": [["Guest survey"], [], *TABLE]}, top=1, left=2)
    for saved in (content, gzip.compress(content)):
        got = read("a.xlsx", saved)
        assert (got.ids, got.texts) == (["007", "8"], [TABLE[1][1], "NA"])
        assert (got.fields, got.rows) == ([{"Stars": 2}, {"Stars": 4.5}], [5, 6])


def test_dates_formulas_and_padded_numbers_read_as_shown(read, workbook):
    def finish(book):
        sheet = book.worksheets()[0]
        sheet.write(1, 0, 7, book.add_format({"num_format": "000"}))
        sheet.write_formula(1, 1, '="a"&"b"', None, "ab")

    rows = [["id", "text", "day", "at"], [0, "", date(2024, 3, 1), datetime(2024, 3, 1, 9, 30)]]
    got = read("a.xlsx", workbook({"Data": rows}, finish=finish))
    assert (got.ids, got.texts) == (["007"], ["ab"])
    assert got.fields == [{"day": "2024-03-01", "at": "2024-03-01T09:30:00"}]


def test_the_first_sheet_with_data_is_read(read, refusal, workbook):
    sheets = {
        "Empty": [],
        "Cover": [["Survey"], ["Exported on 1 May"]],
        "Hidden": [["text", "n"], ["secret", 1]],
        "Data": TABLE,
        "More": [["text"], ["other"]],
    }
    content = workbook(sheets, finish=lambda book: book.worksheets()[2].hide())
    got = read("a.xlsx", content)
    assert got.ids == ["007", "8"]
    assert '"More"' in got.notices
    assert read("a.xlsx", content, sheet=" more").texts == ["other"]
    assert '"Data", "More"' in refusal("a.xlsx", content, sheet="none")


def test_a_far_cell_does_not_fill_memory(read, workbook):
    content = workbook({"Data": TABLE}, finish=lambda b: b.worksheets()[0].write(9999, 16383, "x"))
    assert read("a.xlsx", content, text=("comment",)).fields[-1]["column 16384"] == "x"


def test_a_workbook_that_is_cut_short_is_refused(refusal, workbook):
    assert refusal("a.xlsx", workbook({"Data": TABLE})[:-200]).startswith("unreadable_file")


def test_a_csv_that_is_called_a_workbook(read):
    assert read("a.xls", "id,text\n1,hello\n").texts == ["hello"]


def test_parquet_types(read, refusal):
    out = io.BytesIO()
    columns = {
        "id": [1, 2**62],
        "Text": pa.array(["é".encode(), None]),
        "kind": pa.array(["a", "b"]).dictionary_encode(),
        "at": pa.array([1_500_000_001, None], pa.timestamp("ns")),
        "price": [Decimal("1.50"), None],
        "score": [float("nan"), 0.5],
        "tags": [["x", "y"], []],
    }
    pq.write_table(pa.table(columns), out)
    got = read("a.parquet.gz", gzip.compress(out.getvalue()), people=("tags",))
    assert (got.ids, got.texts, got.people) == (["1", str(2**62)], ["é", ""], [["x", "y"], []])
    first = ["a", "1970-01-01T00:00:01.500000", "1.50", None, ["x", "y"]]
    assert list(got.fields[0].values()) == first
    assert refusal("a.parquet", out.getvalue()[:-9]).startswith("unreadable_file")
