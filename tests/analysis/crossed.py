"""Made-up corpora with several true dimensions, each told by words of its own."""

import numpy as np

from facetry.text.corpus import Corpus
from tests.analysis.planted import WORDS

_N_GENERAL, _CLUSTER_WORDS = 800, 25


def crossed_texts(sizes, shares, *, n_documents=500, length=30, seed=0):
    """Texts in which `shares[d]` of the words tell dimension d, and the labels of each."""
    random = np.random.default_rng(seed)
    truth = [random.integers(size, size=n_documents) for size in sizes]
    shape = (n_documents, length)
    sources = random.choice(len(sizes) + 1, shape, p=[*shares, 1 - sum(shares)])
    words = (_N_GENERAL * random.random(shape) ** 3).astype(int)
    for dimension, labels in enumerate(truth):
        first = _N_GENERAL + _CLUSTER_WORDS * (sum(sizes[:dimension]) + labels[:, None])
        own = first + random.integers(_CLUSTER_WORDS, size=shape)
        words = np.where(sources == dimension, own, words)
    return [" ".join(WORDS[word] for word in row) for row in words], truth


def crossed_corpus(sizes, shares, **options):
    """A corpus, and each dimension's labels for its rows."""
    texts, truth = crossed_texts(sizes, shares, **options)
    corpus = Corpus.from_texts(texts)
    return corpus, [labels[corpus.positions - 1] for labels in truth]
