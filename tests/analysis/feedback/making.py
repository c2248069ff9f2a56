"""Organizations of made-up corpora, and short ways to write feedback on them."""

from collections import defaultdict

import numpy as np

from facetry.analysis.assembling import Scope, assemble
from facetry.analysis.clustering import Clustering
from facetry.analysis.describe import redescribe
from facetry.analysis.feedback import apply_feedback
from facetry.analysis.importing import import_labels
from facetry.analysis.organization import Reason
from facetry.schemas.feedback import FeedbackItem
from facetry.text.corpus import Corpus
from tests.analysis.planted import WORDS, themed_texts


def themed(sizes, **options):
    """A corpus, and each document's theme in the order of positions."""
    texts, themes = themed_texts(sizes, **options)
    return Corpus.from_texts(texts), themes


def theme_words(theme, n_words=5):
    return WORDS[300 + 60 * theme :][:n_words]


def found(corpus, labels, origin="third_party", outside=(), **options):
    """As if an algorithm had found those labels. Label `n` is cluster `k{n + 1}`."""
    inside = ~np.isin(corpus.positions, outside)
    seen, own = corpus.select(inside).distinct()
    places = np.full(len(corpus), -1)
    places[inside] = own
    reasons = np.where(inside, Reason.EMPTY, Reason.OUT_OF_SCOPE)
    ids = [f"k{label + 1}" for label in range(max(labels) + 1)]
    clustering = Clustering(np.asarray(labels)[seen.positions - 1], cluster_ids=ids, **options)
    return assemble(Scope(corpus, seen, places, reasons), clustering, origin)


def imported(corpus, values):
    return redescribe(import_labels("tags", np.arange(1, len(values) + 1), values), corpus)


def item(kind, cluster=None, **fields):
    """As the service hands it on. A document's id is its position."""
    given = {"type": kind, **({"cluster": cluster} if cluster else {}), **fields}
    loaded = FeedbackItem().load(given)
    return loaded | ({"position": int(loaded["document"])} if kind == "document" else {})


def document(cluster, position, belongs=True):
    return item("document", cluster, document=int(position), belongs=belongs)


def keywords(cluster, terms, belongs=True):
    return [item("keyword", cluster, term=term, belongs=belongs) for term in terms]


def refine(organization, corpus, *items, **options):
    return apply_feedback(organization, corpus, list(items), **options)[0]


def rows(organization):
    """By position: the set of a document's cluster ids, or the reason why it has none."""
    own, placed = organization.assignments, defaultdict(set)
    for position, label, reason in zip(
        own.positions.tolist(), own.labels, own.reasons, strict=True
    ):
        if label < 0:
            placed[position] = Reason(reason)
        else:
            placed[position].add(organization.clusters[label].id)
    return dict(placed)


def ids(organization):
    """Each document's cluster id, in the order of positions, for single labels."""
    known = np.array([*(cluster.id for cluster in organization.clusters), ""])
    return known[organization.assignments.labels]


def moved(parent, child):
    before, after = rows(parent), rows(child)
    return {position for position in before if before[position] != after[position]}


def cluster_of(organization, cluster_id):
    return next(cluster for cluster in organization.clusters if cluster.id == cluster_id)


def listed(organization, cluster_id):
    return [term for term, _ in cluster_of(organization, cluster_id).keywords]
