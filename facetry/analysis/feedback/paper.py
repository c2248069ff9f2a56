"""Feedback as Huang and Mitchell published it: clamps in every step of EM, from two starts."""

import numpy as np
from scipy import sparse

from facetry.analysis.feedback.draft import Draft
from facetry.analysis.feedback.spreading import Lesson
from facetry.analysis.mixture import PEOPLE_SHARES, WORD_SHARES, Block, fit_mixture
from facetry.analysis.published import published_words
from facetry.text.corpus import Corpus
from facetry.text.linalg import indicator, product, transposed_product, unit_rows
from facetry.text.vocabulary import Vocabulary

# The paper says "several" documents. This is the share of an even cluster's size.
_SEED_SHARE = 0.1
# Features times clusters, which bounds memory.
_MOST_CELLS = 8_000_000


def simple_start(lesson: Lesson, replacements: list[int]) -> np.ndarray:
    """A removed cluster's documents are spread evenly, with half a share for its replacement."""
    n_clusters = lesson.evidence.n_clusters
    shares = np.ones(n_clusters, np.float32)
    shares[replacements] = 0.5
    start = indicator(lesson.present, n_clusters).toarray()
    start[lesson.present < 0] = shares / shares.sum()
    return start


def joint_start(lesson: Lesson) -> np.ndarray:
    """Each cluster starts from the documents nearest its confirmed ones, or else its own middle."""
    terms, n_clusters = lesson.features.terms, lesson.evidence.n_clusters
    confirmed = lesson.evidence.select(lesson.evidence.belongs)
    sources = (confirmed.spread.T @ indicator(confirmed.labels, n_clusters)).toarray()
    bare = ~sources.any(axis=0)
    sources[:, bare] = indicator(lesson.present, n_clusters).toarray()[:, bare]
    cosines = product(terms, unit_rows(transposed_product(terms, sources).T).T)
    own = cosines * (cosines == cosines.max(axis=1, keepdims=True))
    n_seeds = max(1, int(_SEED_SHARE * len(own) / n_clusters))
    return ((own >= np.sort(own, axis=0)[-n_seeds]) & (own > 0)).astype(np.float32)


def fit_published(draft: Draft, sample: Corpus, lesson: Lesson, start: np.ndarray) -> np.ndarray:
    """The posterior, documents by clusters."""
    most = _MOST_CELLS // len(draft.clusters)
    words, people = (
        own.select(np.arange(len(own)) < most) for own in (sample.terms, sample.people_vocabulary())
    )
    of_words, of_people = _verdicts(draft, "keyword", words), _verdicts(draft, "person", people)
    blocks = [
        Block(
            published_words(sample, spared=of_words.row)[:, :most], WORD_SHARES, verdicts=of_words
        ),
        Block(sample.count_people(people), PEOPLE_SHARES, verdicts=of_people),
    ]
    confirmed = lesson.evidence.confirmed
    rows = np.flatnonzero(np.diff(confirmed.indptr))
    start[rows] = confirmed[rows].toarray()
    return fit_mixture(blocks, start, lesson.evidence.clamps).posterior


def _verdicts(draft: Draft, kind: str, vocabulary: Vocabulary) -> sparse.coo_array:
    signs = sparse.dok_array((len(vocabulary), len(draft.clusters)), dtype=np.float32)
    for label in range(len(draft.clusters)):
        for name, belongs in draft.verdicts(label).names(kind).items():
            columns = vocabulary.find(name) if kind == "keyword" else [vocabulary.find_name(name)]
            for column in set(columns) - {None}:
                signs[column, label] = 1 if belongs else -1
    return signs.tocoo()
