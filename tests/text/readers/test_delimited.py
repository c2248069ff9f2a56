import csv
import gzip
import io
import random

import pytest

ROWS = [
    ["007", "The café was lovely, and the crème brûlée too", "5"],
    ["008", 'He said "never again" and left', "1"],
    ["009", "NA", "3"],
    ["010", "First line\nsecond line; third", "4"],
    ["a/11", "Parking cost £5 and wasn’t worth it", ""],
]
MANY = [[str(n), f"Answer number {n} was fine", "3"] for n in range(300)]


def written(rows, header=("id", "text", "stars"), **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows([header, *rows] if header else rows)
    return out.getvalue()


PLAIN = written(ROWS)
FORMS = {
    "utf-8": PLAIN,
    "byte-order mark": PLAIN.encode("utf-8-sig"),
    "utf-16": PLAIN.encode("utf-16"),
    "utf-16 without a mark": PLAIN.encode("utf-16-be"),
    "windows-1252": PLAIN.encode("cp1252"),
    "gzip": gzip.compress(PLAIN.encode("utf-16")),
    "semicolons": written(ROWS, delimiter=";"),
    "tabs": written(ROWS, delimiter="\t"),
    "bars": written(ROWS, delimiter="|"),
    "separator hint": "sep=;\r\n" + written(ROWS, delimiter=";"),
    "all quoted": written(ROWS, quoting=csv.QUOTE_ALL),
    "backslashes": PLAIN.replace('""', '\\"'),
    "old Mac line ends": PLAIN.replace("\r\n", "\r"),
    "title": "Guest survey, March 2024\n\n" + PLAIN,
    "padded title": "Guest survey,,\nExported:,2024-03-01,\n,,\n" + PLAIN,
    "blank rows": PLAIN.replace("\r\n", "\r\n,,\r\n\r\n"),
    "header case": written(ROWS, [" ID ", "Text\u00a0", "stars "]),
    "trailing delimiters": PLAIN.replace("\r\n", ",\r\n"),
    "end-of-file mark": PLAIN + "\x1a",
}


@pytest.mark.parametrize("form", FORMS)
def test_every_way_to_save_a_table_reads_alike(read, form):
    got = read("survey.csv", FORMS[form])
    assert got.ids == [row[0] for row in ROWS]
    assert got.texts == [row[1] for row in ROWS]
    assert got.fields == [{"stars": row[2]} for row in ROWS]


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1251", "Очень хороший отель, но завтрак был холодный"),
        ("cp1250", "Śniadanie było zimne, a łóżko bardzo twarde"),
        ("gbk", "房间很干净，服务员也很热情"),
        ("cp932", "部屋はとても綺麗で、朝食も美味しかった"),
    ],
)
def test_code_pages(read, encoding, text):
    got = read("a.csv", written([["1", text, "2"]]).encode(encoding))
    assert got.texts == [text]
    assert "`encoding`" in got.notices


def test_the_first_accent_may_come_late(read, small_blocks):
    assert read("a.csv", written([*MANY, *ROWS]).encode("cp1252")).texts[300] == ROWS[0][1]


def test_a_named_encoding_overrides_detection(read, refusal):
    assert read("a.csv", "text\nÆ".encode("cp850"), encoding="cp850").texts == ["Æ"]
    assert refusal("a.csv", PLAIN, encoding="zip").startswith("unknown_encoding")


def test_a_damaged_byte_names_its_row(refusal):
    assert "row 7" in refusal("a.csv", PLAIN.encode() + b"12,bad \xff byte,1\n", encoding="utf-8")


@pytest.mark.parametrize("seed", range(12))
def test_any_cells_survive_whatever_the_block_ends(read, small_blocks, seed):
    rng = random.Random(seed)
    pieces = ["word ", "é", "語", '"', ",", ";", "\n", "\r\n", " ", "\\", "NA"]
    rows = [[f"d{n}", "".join(rng.choices(pieces, k=rng.randrange(9))), "1"] for n in range(400)]
    dialect = {"delimiter": ",;\t"[seed % 3], "lineterminator": ["\r\n", "\n"][seed % 2]}
    got = read("a.csv", written(rows, **dialect))
    assert got.texts == [row[1] for row in rows]
    assert got.rows == list(range(2, 402))


@pytest.mark.parametrize("before", [[], MANY])
class TestIrregularRows:
    def test_a_short_row_is_kept(self, read, before):
        assert read("a.csv", written([*before, ["x", "short"], *ROWS])).texts[-6] == "short"

    def test_a_long_row_is_named(self, refusal, before):
        found = refusal("a.csv", written([*before, *ROWS]) + "x,one, two,3\n")
        assert f"row {len(before) + 7}: it has 4 cells" in found

    @pytest.mark.parametrize("after", ["", '\ny,fine,1\nz,"quoted",2\n'])
    def test_an_open_quote_swallows_no_rows(self, refusal, before, after):
        found = refusal("a.csv", written([*before, *ROWS]) + 'x,"cut off,1' + after)
        assert f"row {len(before) + 7}: a double quote" in found

    def test_typed_quotes_stay(self, read, before):
        got = read("a.csv", written(before) + 'x,"Great" film,1\ny,a 5" nail,2\n')
        assert got.texts[-2:] == ['"Great" film', 'a 5" nail']

    def test_tsv_without_quoting(self, read, before):
        lines = 'x\t"Opens here\t1\ny\tmiddle\t2\nz\tcloses here"\t3\nw\t"never closed\t4\n'
        got = read("a.tsv", written(before, delimiter="\t") + lines)
        assert got.texts[-4:] == ['"Opens here', "middle", 'closes here"', '"never closed']

    def test_blank_rows_are_reported_and_keep_the_numbering(self, read, before):
        got = read("a.csv", written([*before, [], ["", "", ""], ["x", "", "1"]]))
        assert (got.texts[-1], got.rows[-1]) == ("", len(before) + 4)
        assert "2 blank rows" in got.notices


@pytest.mark.parametrize("top", ["text\n", "Comment\n", "# From: a survey\ntext\n"])
def test_one_column_is_not_split_at_its_commas(read, top):
    got = read("a.csv", top + 'Cold, dark, damp\n"Warm, ""dry"""\n""\nFine; cheap\nLoud, small\n')
    assert got.texts == ["Cold, dark, damp", 'Warm, "dry"', "", "Fine; cheap", "Loud, small"]


def test_a_space_after_each_comma(read):
    got = read("a.csv", 'id, text\n1, "Cold, dark"\n2, Warm\n')
    assert got.texts == ["Cold, dark", "Warm"]


def test_semicolons_with_decimal_commas(read):
    got = read("a.csv", "Preis;Kommentar\n1,50;Gut, aber viel zu teuer\n2,75;Kalt, laut und eng\n")
    assert got.fields == [{"Preis": "1,50"}, {"Preis": "2,75"}]


def test_plain_text_has_a_document_on_each_line(read):
    got = read("a.txt", 'text\r\n"One, two\r\n\r\nNA\u2028still\r\n'.encode("utf-16"))
    assert got.texts == ["text", '"One, two', "NA\u2028still"]
    assert got.rows == [1, 2, 4]


def test_excels_unicode_text_is_a_table(read):
    got = read("a.txt", written(ROWS, delimiter="\t").encode("utf-16"))
    assert got.texts == [row[1] for row in ROWS]


def test_tabs_in_prose_make_no_table(read):
    lines = ["The room was cold and dark\t0", "We loved all of it\t1"]
    assert read("a.txt", "\n".join(lines)).texts == lines
