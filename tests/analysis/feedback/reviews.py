"""The bundled example, whose reviews have both a topic and a tone."""

import csv

import numpy as np

from facetry import example
from facetry.text.corpus import Corpus

with example.REVIEWS.open(encoding="utf-8", newline="") as file:
    _ROWS = list(csv.DictReader(file))

REVIEWS = Corpus.from_texts([row["text"] for row in _ROWS])
TOPICS, TONES = (
    np.unique([row[name] for row in _ROWS], return_inverse=True)[1] for name in ("topic", "tone")
)
