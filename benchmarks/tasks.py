"""The evaluation tasks. docs/corpora.md says where each corpus comes from."""

import gzip
import json
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

Row = dict[str, Any]


@dataclass(frozen=True)
class Task:
    corpus: str
    gold: tuple[str, ...] = ()
    """Labels to score against. They are never uploaded."""
    where: dict[str, list[str]] = field(default_factory=dict)
    text: tuple[str, ...] = ("text",)
    people: tuple[str, ...] = ()
    organizations: tuple[str, ...] = ()
    join: str | None = None
    first: int | None = None
    """Only so many rows. The files are shuffled, so this is a sample."""
    most: dict[str, int] = field(default_factory=dict)
    """Only so many rows with each of these values of the last gold label."""

    def rows(self, folder: Path) -> list[Row]:
        rows = [
            row
            for row in read_corpus(folder, self.corpus)
            if all(row.get(name) in values for name, values in self.where.items())
        ][: self.first]
        for value, most in self.most.items():
            surplus = {row["id"] for row in [r for r in rows if r[self.gold[-1]] == value][most:]}
            rows = [row for row in rows if row["id"] not in surplus]
        if self.join:
            more = {row["id"]: row for row in read_corpus(folder, self.join)}
            rows = [row | more[row["id"]] for row in rows]
        return rows

    def texts(self, folder: Path) -> list[str]:
        return ["\n".join(row.get(name) or "" for name in self.text) for row in self.rows(folder)]


def corpus_file(folder: Path, name: str) -> Path:
    return folder / f"{name}.jsonl.gz"


@cache
def read_corpus(folder: Path, name: str) -> list[Row]:
    with gzip.open(corpus_file(folder, name)) as lines:
        return [json.loads(line) for line in lines]


def _groups(names: str = "", **options: Any) -> Task:
    where = {"group": names.split()} if names else {}
    return Task("newsgroups", ("group",), where, ("subject", "text"), **options)


_WEBKB = {
    "university": ["cornell", "texas", "washington", "wisconsin"],
    "page_type": ["student", "faculty", "course", "project"],
}
_FOLDERS = (
    "methanol_plant ev social nox_model trevor lisa_j tnrcc mary_schoen marketing analyst_prog "
    "so2 entouch"
)
_SIZES = (5, 10, 15, 20)

DISCOVERY = {
    "books": Task("amazon", ("sentiment",), {"domain": ["books"]}),
    "dvd": Task("amazon", ("sentiment",), {"domain": ["dvd"]}),
    "books+dvd": Task("amazon", ("domain", "sentiment"), {"domain": ["books", "dvd"]}),
    "amazon": Task("amazon", ("domain", "sentiment")),
    "hotels": Task("hotels", ("polarity", "deceptive")),
    "webkb": Task("webkb", ("page_type", "university"), _WEBKB),
    "sentences": Task("sentences", ("site", "sentiment")),
}
CLUSTERING = {
    "similar-3": _groups("comp.graphics comp.os.ms-windows.misc comp.windows.x"),
    "related-3": _groups("talk.politics.misc talk.politics.guns talk.politics.mideast"),
    "different-3": _groups("alt.atheism rec.sport.baseball sci.space"),
    "newsgroups": _groups(),
    "banking77": Task("banking77", ("intent",)),
    "german": Task("german_news", ("topic",)),
    "mailbox": Task(
        "enron",
        ("folder",),
        {"folder": _FOLDERS.split()},
        ("subject", "text"),
        ("from", "to", "cc"),
    ),
}
CONSENSUS = {
    "reuters": Task(
        "reuters_organizations",
        text=("title", "text"),
        organizations=(
            *(f"{part}_{size}" for part in ("headline", "body") for size in _SIZES),
            "topic",
            "place",
        ),
    ),
    "folders": _groups(
        join="newsgroups_folders", organizations=tuple(f"folders_{n}" for n in range(1, 5))
    ),
}
# Other sizes, languages and proportions, which check that the defaults carry over.
FURTHER_DISCOVERY = {
    "imdb, 5,000": Task("imdb", ("sentiment",), {"split": ["train", "test"]}, first=5000),
    "electronics+kitchen": Task(
        "amazon", ("domain", "sentiment"), {"domain": ["electronics", "kitchen"]}
    ),
    "hotels, 300": Task("hotels", ("polarity", "deceptive"), first=300),
    "reuters stories": Task("reuters_organizations", ("topic", "place"), text=("title", "text")),
    "chinese, 10,000": Task("chinese_reviews", ("category", "sentiment"), first=10_000),
    "kitchen, a fifth unhappy": Task(
        "amazon", ("sentiment",), {"domain": ["kitchen"]}, most={"negative": 250}
    ),
}
FURTHER_CLUSTERING = {
    "science-4": _groups("sci.crypt sci.electronics sci.med sci.space"),
    "recreation-4": _groups("rec.autos rec.motorcycles rec.sport.baseball rec.sport.hockey"),
    "newsgroups, 1,000": _groups(first=1000),
    "lopsided-4": _groups(
        "misc.forsale soc.religion.christian comp.sys.mac.hardware sci.med",
        most={"soc.religion.christian": 300, "comp.sys.mac.hardware": 100, "sci.med": 50},
    ),
    "reuters topics": Task("reuters_organizations", ("topic",), text=("title", "text")),
    "chinese": Task("chinese_reviews", ("category",)),
}
TASKS = FURTHER_DISCOVERY | FURTHER_CLUSTERING | DISCOVERY | CLUSTERING | CONSENSUS
