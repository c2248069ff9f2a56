import gzip
import io
import random
import tarfile
import tracemalloc
import zipfile

import pytest

from facetry.errors import FacetryError, UnsupportedFormat
from facetry.settings import Limits
from facetry.text.readers import DocumentReader, ReadOptions, detect_format

MAIL = "From: Ann <ann@x.org>\nSubject: Hello\n\nBody\n"
MBOX = f"From ann Fri May  3 10:00:00 2024\n{MAIL}\n"


def packed(name, files):
    out = io.BytesIO()
    files = {path: data.encode() if isinstance(data, str) else data for path, data in files.items()}
    if name.endswith(".zip"):
        with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
            for path, data in files.items():
                archive.writestr(path, data)
    else:
        with tarfile.open(fileobj=out, mode="w:gz" if name.endswith("gz") else "w") as archive:
            for path, data in files.items():
                info = tarfile.TarInfo(path)
                info.size = len(data)
                archive.addfile(info, io.BytesIO(data))
    return name, out.getvalue()


@pytest.fixture(params=["a.zip", "a.tar", "a.tar.gz"])
def archive(request):
    return lambda files: packed(request.param, files)


def test_folders_become_an_organization(read, archive):
    got = read(
        *archive(
            {
                "all/cafe\u0301/a.txt": "It’s a naïve café\r\nreally".encode("cp1252"),
                "all/café/b.HTML": "<title>T</title><script>x()</script><p>A<i>b</i><p>c &amp; d",
                "all\\work\\2024\\c.md": "---\ntag: x\n---\n# Plan\nSee [this](https://x.org).",
                "all/work/20431": MAIL,
                "all/work/e.txt.gz": gzip.compress("Wide".encode("utf-16")),
                "all/work/empty.txt": "",
                "all/work/photo.jpg": b"\xff\xd8\xff\xe0",
                "all/.DS_Store": b"\0\0\0\1",
                "__MACOSX/all/._a.txt": b"\0\5\x16\7",
            }
        )
    )
    assert got.ids[::2] == ["all/café/a.txt", "all/work/2024/c.md", "all/work/e.txt.gz"]
    assert got.texts == [
        "It’s a naïve café\nreally",
        "T\nAb\nc & d",
        "Plan\nSee this.",
        "Hello\nBody",
        "Wide",
        "",
    ]
    assert [f["folder"] for f in got.fields] == ["café", "café", "work/2024", *["work"] * 3]
    assert (got.layout.organizations, got.people[3]) == (("folder",), ["ann@x.org"])
    assert got.notices == '1 file of another kind left out: "all/work/photo.jpg"'


def test_mailboxes_are_folders(read, archive):
    files = {
        "m/Inbox.mbox/mbox": MBOX * 2,
        "m/Sent.mbox": MBOX,
        "m/Work.sbd/Plans": MBOX,
        "m/Old/cur/1700.M1P2.host:2,S": MAIL,
    }
    got = read(*archive(files))
    assert [f["folder"] for f in got.fields] == ["Inbox", "Inbox", "Sent", "Work/Plans", "Old"]
    assert got.ids[1] == "m/Inbox.mbox/mbox#2"


def test_a_packed_table_is_read_as_a_table(read, refusal, archive):
    got = read(*archive({"x/survey.csv": "id,text\n1,hello\n2,there\n", "x/README.txt": "Hi"}))
    assert got.texts == ["hello", "there"]
    assert "README.txt" in got.notices
    assert 'In "s.jsonl": Cannot read line 2' in refusal(*archive({"s.jsonl": '{"text":"a"}\n{'}))


def test_a_members_name_never_reaches_the_disk(read, archive, tmp_path):
    names = [f"{tmp_path}/absolute.mbox", f"../{tmp_path.name}/relative.mbox"]
    assert len(read(*archive(dict.fromkeys(names, MBOX))).texts) == 2
    assert [path.name for path in tmp_path.iterdir()] == ["upload"]


def test_a_link_is_not_followed(read, tmp_path):
    (tmp_path / "private").write_text("private")
    (tmp_path / "link.txt").symlink_to(tmp_path / "private")
    (tmp_path / "real.txt").write_text("real")
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w") as tar:
        for name in ("link.txt", "real.txt"):
            tar.add(tmp_path / name, name)
    got = read("a.tar", out.getvalue())
    assert got.texts == ["real"]
    assert "link.txt" in got.notices


def test_an_archive_that_is_cut_short_is_refused(refusal, archive):
    name, content = archive({f"{n}.txt": f"text {n}" for n in range(20)})
    assert refusal(name, content[: len(content) // 2]).startswith("unreadable_file")


@pytest.mark.parametrize("name", ["a.zip", "a.tar.gz", "a.jsonl.gz", "a.parquet.gz"])
def test_a_bomb_is_refused_before_any_document_is_read(tmp_path, name):
    line = b'{"text": "' + b"a" * 1000 + b'"}\n'
    files = {f"{n}.txt": line * 1000 for n in range(20)}
    is_archive = name in ("a.zip", "a.tar.gz")
    path = tmp_path / "upload"
    path.write_bytes(packed(name, files)[1] if is_archive else gzip.compress(line * 20_000))
    options = ReadOptions(detect_format(name, None))
    with pytest.raises(FacetryError, match="unpacks to more"):
        next(iter(DocumentReader(path, options, Limits(upload_bytes=15_000_000))))


@pytest.mark.parametrize("size", [2_000, 3_000_000])
def test_a_document_past_the_limit_is_named(refusal, size):
    limits, text = Limits(document_bytes=1000), "a" * size
    assert "row 3" in refusal("a.csv", f"id,text\n1,a\n2,{text}\n", limits)
    assert "line 2" in refusal("a.jsonl", f'{{"text":"a"}}\n{{"text":"{text}"}}', limits)
    assert '"big.txt"' in refusal(*packed("a.zip", {"big.txt": text}), limits)


def test_too_many_documents(read, refusal):
    assert len(read("a.txt", "a\n" * 5, Limits(documents=5)).texts) == 5
    assert refusal("a.txt", "a\n" * 6, Limits(documents=5)).startswith("too_many_documents")


@pytest.mark.parametrize(
    "file",
    [
        ("a.csv", ""),
        ("a.csv", "id,text\n"),
        ("a.json", '{"documents": []}'),
        ("a.jsonl", "\n\n"),
        ("a.mbox", ""),
        packed("a.zip", {"a.pdf": "%PDF"}),
    ],
    ids=range(6),
)
def test_an_empty_corpus_is_refused(refusal, file):
    assert refusal(*file).startswith("empty_corpus")


def test_a_repeated_id_names_both_rows(refusal, monkeypatch, small_blocks):
    monkeypatch.setattr("facetry.text.readers.reader.BATCH_BYTES", 1000)
    rows = "".join(f"{n},text\n" for n in [*range(900), 7])
    assert 'id "7" in row 902 is also in row 9' in refusal("a.csv", "id,text\n" + rows)


@pytest.mark.parametrize(
    ("name", "top", "row", "end"),
    [
        ("a.csv", "n,text\n", "1,{}\n", ""),
        ("a.json", "[", '"{}",', '""]'),
        ("a.txt", "", "{}\n", ""),
    ],
)
def test_memory_does_not_grow_with_the_file(tmp_path, name, top, row, end):
    def peak(rows):
        (tmp_path / name).write_text(top + row.format("word " * 2000) * rows + end)
        reader = DocumentReader(tmp_path / name, ReadOptions(detect_format(name, None)), Limits())
        tracemalloc.start()
        try:
            assert sum(map(len, reader)) >= rows
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(4000) < 1.3 * peak(1000)


@pytest.mark.parametrize(
    "file",
    [
        ("a.csv", b'id,text\n1,"a, b"\n2,c\n'),
        ("a.json", b'{"documents": [{"id": 1, "text": "a"}]}'),
        ("a.mbox", MBOX.encode() * 2),
        packed("a.zip", {"x/a.txt": "a", "y/b.eml": MAIL}),
        packed("a.tar.gz", {"x/a.txt": "a", "y/b.eml": MAIL}),
    ],
    ids=lambda file: file[0],
)
def test_damage_is_never_a_fault_of_ours(read, file):
    rng, refused = random.Random(0), 0
    for _ in range(150):
        damaged = bytearray(file[1])
        for _ in range(3):
            damaged[rng.randrange(len(damaged))] = rng.randrange(256)
        try:
            read(file[0], bytes(damaged))
        except FacetryError:
            refused += 1
    assert refused


def test_the_name_decides_the_format_before_the_media_type():
    assert detect_format("Survey.TSV.gz", "application/json") == "tsv"
    assert detect_format("blob", "Text/CSV; charset=utf-8") == "csv"
    for name, media_type in (("a.pdf", "text/csv"), (None, "image/png"), (None, None)):
        with pytest.raises(UnsupportedFormat):
            detect_format(name, media_type)
