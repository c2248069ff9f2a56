"""Made-up corpora whose true groups are known."""

from itertools import product

import numpy as np

from benchmarks.metrics import accuracy
from facetry.text.corpus import Corpus

_SYLLABLES = [first + vowel for first in "bdfgkmprvz" for vowel in "aou"]
WORDS = ["".join(parts) + "k" for parts in product(_SYLLABLES, repeat=3)]
"""None is a stop word, and no two share a stem."""
_THEME_SIZE, _N_GENERAL = 60, 300


def themed_texts(sizes, *, length=30, specific=0.4, seed=0, first_theme=0):
    """Texts in which a share of the words is their theme's own, and each one's theme."""
    random = np.random.default_rng(seed)
    themes = np.repeat(np.arange(len(sizes)), sizes)
    shape = (len(themes), length)
    own = _N_GENERAL + _THEME_SIZE * (first_theme + themes[:, None])
    own = own + random.integers(_THEME_SIZE, size=shape)
    general = (_N_GENERAL * random.random(shape) ** 2).astype(int)
    words = np.where(random.random(shape) < specific, own, general)
    return [" ".join(WORDS[word] for word in row) for row in words], themes


def themed_corpus(sizes, **options):
    """A corpus, and the theme of each of its rows."""
    texts, themes = themed_texts(sizes, **options)
    corpus = Corpus.from_texts(texts)
    return corpus, themes[corpus.positions - 1]


def matches(labels, themes):
    """The share of documents in the right cluster, however the clusters are numbered."""
    return accuracy(np.asarray(labels), np.asarray(themes)) / 100
