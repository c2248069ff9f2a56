"""Corpora of any size, in which no two documents are the same."""

import json
from pathlib import Path

import numpy as np

from benchmarks.tasks import read_corpus

SCHEMES = tuple(f"scheme_{number}" for number in range(1, 6))


def write_spliced(folder: Path, target: Path, n_documents: int, first: int = 0) -> Path:
    """Each joins the start of one imdb review to the end of another with the same rating.

    Each of five schemes files half of them by that rating, and a fifth of those at random.
    """
    reviews = sorted(read_corpus(folder, "imdb"), key=lambda row: row["rating"] or 0)
    ratings = np.array([row["rating"] or 0 for row in reviews])
    random = np.random.default_rng(first)
    starts = random.integers(len(reviews), size=n_documents)
    low, high = (np.searchsorted(ratings, ratings[starts], side) for side in ("left", "right"))
    ends = random.integers(low, high)
    shape = (n_documents, len(SCHEMES))
    filed = np.where(
        random.random(shape) < 0.2, random.choice(ratings, shape), ratings[starts, None]
    )
    filed = np.where(random.random(shape) < 0.5, filed, -1)

    with target.open("w") as file:
        for number, (start, end, labels) in enumerate(
            zip(starts, ends, filed.tolist(), strict=True), first
        ):
            one, other = reviews[start]["text"], reviews[end]["text"]
            head, tail = (
                one[: one.find(" ", len(one) // 2)],
                other[other.find(" ", len(other) // 2) :],
            )
            row = {"id": f"d{number}", "text": f"{head} {number}{tail}"}
            row |= {name: label for name, label in zip(SCHEMES, labels, strict=True) if label >= 0}
            file.write(json.dumps(row) + "\n")
    return target
