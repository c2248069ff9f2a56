"""Give any organization its sizes, keywords, people, examples, names and scorer."""

from collections.abc import Collection
from dataclasses import replace
from itertools import pairwise

import numpy as np
from scipy import sparse

from facetry.analysis.keywords import best_terms, chi_squared, distinctiveness
from facetry.analysis.naming import cluster_name
from facetry.analysis.organization import NO_CLUSTER, Assignments, Organization, Reason, Term
from facetry.analysis.ranking import largest_cells
from facetry.analysis.scorer import Scorer, fit_scorer
from facetry.text.corpus import Corpus
from facetry.text.linalg import indicator

N_KEYWORDS = 20
N_PEOPLE = 5
N_EXAMPLES = 5
# Keywords and fidelity no longer change beyond this many documents.
_SAMPLE_SIZE = 20_000
_SMALL_CLUSTER = 30


def redescribe(
    organization: Organization,
    corpus: Corpus,
    *,
    keep: Collection[str] = (),
    n_keywords: int = N_KEYWORDS,
    n_people: int = N_PEOPLE,
) -> Organization:
    """Describe it from its assignments. The clusters whose ids are in `keep` keep their lists."""
    assignments, n_clusters = organization.assignments, len(organization.clusters)
    if not n_clusters:
        return organization
    sample, membership = _typical_documents(assignments, n_clusters, corpus)
    rank = chi_squared if is_published_mixture(organization) else distinctiveness
    scores = rank(sample.counts, membership)
    keywords = best_terms(scores, sample.terms, n_keywords)
    examples = _examples(sample, membership, scores)
    everyone = sample.people_vocabulary()
    people = best_terms(rank(sample.count_people(everyone), membership), everyone, n_people)

    clusters = []
    for label, cluster in enumerate(organization.clusters):
        if cluster.id not in keep:
            found = keywords[label] or _commonest_words(corpus, examples[label], n_keywords)
            cluster = replace(cluster, keywords=found, people=people[label])
        name = cluster.name if cluster.named else cluster_name(cluster.keywords)
        clusters.append(replace(cluster, name=name, examples=examples[label]))
    if organization.scorer is None and membership.nnz:
        scorer = fit_scorer(corpus, assignments.membership(corpus.positions, n_clusters))
        organization = replace(organization, scorer=scorer)
    return recount(replace(organization, clusters=clusters), corpus)


def recount(organization: Organization, corpus: Corpus) -> Organization:
    """Bring only its sizes and fidelity up to date."""
    assignments, scorer = organization.assignments, organization.scorer
    sizes = assignments.sizes(len(organization.clusters)).tolist()
    clusters = [
        replace(own, size=size) for own, size in zip(organization.clusters, sizes, strict=True)
    ]
    agreement = fidelity(scorer, assignments, corpus) if scorer else None
    return replace(organization, clusters=clusters, fidelity=agreement)


def fidelity(scorer: Scorer, assignments: Assignments, corpus: Corpus) -> float | None:
    placed = assignments.positions[assignments.labels != NO_CLUSTER]
    rows = np.flatnonzero(np.isin(corpus.positions, placed) & (corpus.lengths > 0))
    if not len(rows):
        return None
    sample = corpus.select(rows[:_SAMPLE_SIZE])
    membership = assignments.membership(sample.positions, scorer.n_clusters)
    agrees = membership[np.arange(len(sample)), scorer.predict(sample).labels] > 0
    return round(float(agrees.mean()), 4)


def is_published_mixture(organization: Organization) -> bool:
    """Whether Huang and Mitchell's own lists and feedback apply, as their model made it."""
    return (organization.origin, organization.preset) == ("speclustering", "paper")


def _typical_documents(
    assignments: Assignments, n_clusters: int, corpus: Corpus
) -> tuple[Corpus, sparse.csr_array]:
    """A bounded sample in which every cluster shows, and copies of a text count once."""
    familiar = assignments.select(assignments.reasons != Reason.UNFAMILIAR)
    texts, places = corpus.distinct()
    copies = sparse.csr_array(indicator(places, len(texts)).T)
    whole = sparse.csr_array(copies @ familiar.membership(corpus.positions, n_clusters)).sign()
    rows, labels = whole.tocoo().coords

    # The first rows are a fair sample, as their order is a hash's; views of them are shared.
    chosen = np.arange(len(texts)) < _SAMPLE_SIZE
    seen = np.bincount(labels[chosen[rows]], minlength=n_clusters)
    for label in np.flatnonzero(seen < _SMALL_CLUSTER) if len(texts) > _SAMPLE_SIZE else []:
        chosen[rows[labels == label][: _SAMPLE_SIZE // n_clusters + _SMALL_CLUSTER]] = True
    return texts.select(chosen), whole[chosen]


def _examples(
    sample: Corpus, membership: sparse.csr_array, scores: sparse.csr_array
) -> list[list[int]]:
    """The members that are most about their cluster's keywords."""
    keywords = largest_cells(scores.astype(np.float32), 2 * N_KEYWORDS).sqrt()
    about = sample.tfidf @ sparse.csr_array(keywords.T)
    # A text of three words can be all keywords and still show nothing.
    usual = np.median(sample.lengths) if len(sample) else 1
    fullness = sparse.diags_array(np.minimum(sample.lengths / usual, 1))
    merit = (fullness @ about).multiply(membership) + membership * 1e-9
    best = largest_cells(sparse.csr_array(merit.T, dtype=np.float32), N_EXAMPLES)
    positions = sample.positions[best.indices].tolist()
    return [positions[start:stop] for start, stop in pairwise(best.indptr.tolist())]


def _commonest_words(corpus: Corpus, positions: list[int], n_words: int) -> list[Term]:
    """For a cluster that no shared term sets apart, such as the copies of one answer."""
    if not positions:
        return []
    words = corpus.select(corpus.rows_of(positions)).terms
    shares = (words.frequencies[:n_words] / len(positions)).tolist()
    return list(zip(words.terms, shares, strict=False))
