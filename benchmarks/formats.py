"""Time and peak memory of reading and of exporting every format."""

import csv
import gzip
import io
import json
import multiprocessing
import random
import tarfile
import tempfile
import threading
import time
import zipfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import psutil
import pyarrow as pa

from benchmarks.harness import Bench, Table
from facetry.settings import Limits
from facetry.text.exports import MEDIA_TYPES, export_rows
from facetry.text.readers import DocumentReader, ReadOptions, detect_format

COLUMNS = ["id", "text", "folder", "stars"]
BATCH_ROWS = 2_000
N_DOCUMENTS = 100_000
Row = dict[str, Any]


def rows(count: int) -> Iterator[Row]:
    rng = random.Random(0)
    words = ["".join(rng.choices("etaoinshrdlué", k=rng.randint(2, 8))) for _ in range(5_000)]
    sentences = [" ".join(rng.choices(words, k=10)) + rng.choice(".,") for _ in range(5_000)]
    for n in range(count):
        text = " ".join(rng.choices(sentences, k=9))
        yield {"id": f"d{n}", "text": text, "folder": f"f{n % 20}", "stars": n % 5}


def export(format: str, count: int, path: Path) -> None:
    remaining = rows(count)
    batches = iter(lambda: list(islice(remaining, BATCH_ROWS)), [])
    with gzip.open(path, "wb", 1) if path.suffix == ".gz" else path.open("wb") as out:
        out.writelines(export_rows(format, COLUMNS, batches))


def write_tsv(count: int, path: Path) -> None:
    with path.open("w", encoding="utf-16", newline="") as out:
        writer = csv.DictWriter(out, COLUMNS, delimiter="\t")
        writer.writeheader()
        writer.writerows(rows(count))


def write_json(count: int, path: Path) -> None:
    path.write_text(json.dumps({"documents": list(rows(count))}))


def write_lines(count: int, path: Path) -> None:
    path.write_text("".join(row["text"] + "\n" for row in rows(count)), "utf-8")


def as_mail(row: Row) -> str:
    return (
        f"From: Help Desk <desk{row['stars']}@example.org>\nTo: hr@example.org, it@example.org\n"
        f"Subject: Re: {row['id']}\nDate: Fri, 03 May 2024 10:00:00 +0000\n"
        f"Content-Type: text/plain; charset=utf-8\n\n{row['text']}\n\n> Quoted\n"
    )


def write_mbox(count: int, path: Path) -> None:
    separator = "From desk Fri May  3 10:00:00 2024\n"
    path.write_text("".join(f"{separator}{as_mail(row)}\n" for row in rows(count)), "utf-8")


def write_zip(suffix: str, render: Callable[[Row], str], count: int, path: Path) -> None:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for row in rows(count):
            archive.writestr(f"{row['folder']}/{row['id']}{suffix}", render(row))


def write_tar(count: int, path: Path) -> None:
    with tarfile.open(path, "w:gz", compresslevel=1) as archive:
        for row in rows(count):
            text = row["text"].encode()
            member = tarfile.TarInfo(f"{row['folder']}/{row['id']}.txt")
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text))


# The other formats are read from the files that the exports have made.
WRITERS: dict[str, Callable[[int, Path], None]] = {
    "jsonl.gz": partial(export, "jsonl"),
    "utf-16.tsv": write_tsv,
    "json": write_json,
    "txt": write_lines,
    "mbox": write_mbox,
    "eml.zip": partial(write_zip, ".eml", as_mail),
    "html.zip": partial(write_zip, ".html", lambda row: f"<html><p>{row['text']}</p></html>"),
    "txt.tar.gz": write_tar,
}


def read(count: int, path: Path) -> None:
    reader = DocumentReader(path, ReadOptions(detect_format(path.name, None)), Limits())
    found = sum(map(len, reader))
    if found != count:
        raise SystemExit(f"{path.name}: read {found} documents of {count}")


def watched(work: Callable[[int, Path], None], count: int, path: Path) -> tuple[float, float]:
    """Seconds, and the peak of resident megabytes above what the imports took."""
    pa.array(["Arrow loads more of itself at its first use"])
    process, done = psutil.Process(), threading.Event()
    sizes = [process.memory_info().rss]

    def watch() -> None:
        while not done.wait(0.01):
            sizes.append(process.memory_info().rss)

    threading.Thread(target=watch, daemon=True).start()
    start = time.perf_counter()
    work(count, path)
    seconds = time.perf_counter() - start
    done.set()
    return seconds, (max(*sizes, process.memory_info().rss) - sizes[0]) / 1e6


def measure(action: str, work: Callable[[int, Path], None], files: dict[int, Path]) -> list:
    figures = []
    for count, path in files.items():
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
            figures.append(fresh.submit(watched, work, count, path).result())
    (_, quarter_peak), (seconds, peak) = figures
    name = f"{action} {path.name.partition('.')[2]}"
    return [name, round(path.stat().st_size / 1e6), seconds, round(peak), round(quarter_peak)]


def run(_: Bench) -> list[Table]:
    lines = []
    for name in [*MEDIA_TYPES, *WRITERS]:
        with tempfile.TemporaryDirectory() as folder:
            files = {n: Path(folder, f"{n}.{name}") for n in (N_DOCUMENTS // 4, N_DOCUMENTS)}
            if name in MEDIA_TYPES:
                lines.append(measure("export", partial(export, name), files))
            else:
                for count, path in files.items():
                    WRITERS[name](count, path)
            lines.append(measure("read", read, files))
    note = (
        "The readers and writers alone, each in a fresh process, on random texts of about 600 "
        "bytes. Memory is the peak above the imports. The last column, at a quarter of the "
        "documents, shows whether it grows with the file."
    )
    columns = ["work", "file, MB", "s", "MB", "MB at a quarter"]
    return [Table(f"{N_DOCUMENTS:,} documents in each format", columns, lines, note)]
