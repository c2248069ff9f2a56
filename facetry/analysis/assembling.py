"""Turn what an algorithm found among distinct texts into an organization of every document."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import TypeVar

import numpy as np

from facetry.analysis.clustering import Clustering
from facetry.analysis.describe import redescribe
from facetry.analysis.feedback import apply_to_lists, bind
from facetry.analysis.naming import organization_name
from facetry.analysis.organization import NO_CLUSTER, Assignments, Cluster, Organization, Reason
from facetry.analysis.scorer import Scorer, fit_scorer
from facetry.analysis.strength import strength
from facetry.text.corpus import Corpus
from facetry.text.linalg import indicator

Item = TypeVar("Item")
_MOST_SCORES = 4_000_000


@dataclass(frozen=True)
class Scope:
    """The documents that an algorithm is given, and how the whole corpus maps onto them."""

    whole: Corpus
    seen: Corpus
    places: np.ndarray
    """For each row of `whole`, the row of `seen` that stands for it, or -1."""
    reasons: np.ndarray
    """Why a row of `whole` has no cluster, should it get none."""


def assemble(scope: Scope, clustering: Clustering, origin: str) -> Organization:
    order = _cluster_order(scope, clustering)
    numbering = np.full(max(order.max(initial=0), clustering.labels.max()) + 2, NO_CLUSTER)
    numbering[order] = np.arange(len(order))
    labels = numbering[clustering.labels]
    if clustering.scorer:
        scorer = clustering.scorer.select(order)
    else:
        scorer = fit_scorer(scope.seen, indicator(labels, len(order)), clustering.space)
    confidence = clustering.confidence
    if confidence is None:
        confidence = _chance_of(labels, scorer, scope.seen)

    stability = clustering.strength
    if stability is None:
        stability = strength(scope.seen, labels, clustering.space)

    clusters = _clusters(clustering, order)
    spread = np.append(labels, NO_CLUSTER)[scope.places]
    reasons = np.where(spread == NO_CLUSTER, scope.reasons, Reason.NONE)
    assignments = Assignments.of(scope.whole.positions, spread, confidence[scope.places], reasons)
    organization = Organization(
        name="",
        origin=origin,
        clusters=clusters,
        assignments=bind(assignments, [cluster.id for cluster in clusters], clustering.memory),
        scorer=scorer,
        strength=round(float(stability), 4),
        refits=clustering.refits,
        preset=clustering.preset,
        memory=clustering.memory,
    )
    own_lists = [cluster.id for cluster in clusters if cluster.keywords]
    organization = apply_to_lists(
        redescribe(organization, scope.whole, keep=own_lists), scope.whole
    )
    organization = replace(organization, name=organization_name(organization.clusters))
    if clustering.explain:
        organization = replace(organization, explanation=clustering.explain(organization))
    return organization


def _cluster_order(scope: Scope, clustering: Clustering) -> np.ndarray:
    """The labels to keep: as given if any has a name or an id, else the largest first."""
    spread = clustering.labels[scope.places[scope.places >= 0]]
    used, sizes = np.unique(spread[spread >= 0], return_counts=True)
    named = [label for label, name in enumerate(clustering.names or []) if name is not None]
    if named or clustering.cluster_ids:
        return np.union1d(used, named).astype(np.int64)
    return used[np.argsort(-sizes, kind="stable")]


def _clusters(clustering: Clustering, order: np.ndarray) -> list[Cluster]:
    taken = set(clustering.cluster_ids or [])
    fresh_ids = (f"k{number}" for number in count(1) if f"k{number}" not in taken)
    return [
        Cluster(
            id=_item(clustering.cluster_ids, label) or next(fresh_ids),
            name=_item(clustering.names, label) or "",
            named=_item(clustering.names, label) is not None,
            keywords=_item(clustering.keywords, label) or [],
            people=_item(clustering.people, label) or [],
        )
        for label in order.tolist()
    ]


def _item(items: Sequence[Item | None] | None, label: int) -> Item | None:
    return items[label] if items and label < len(items) else None


def _chance_of(labels: np.ndarray, scorer: Scorer, corpus: Corpus) -> np.ndarray:
    chances, done = np.empty(len(labels), np.float32), 0
    for batch in corpus.batches(_MOST_SCORES // max(80, scorer.n_clusters)):
        rows = slice(done, done := done + len(batch))
        chances[rows] = scorer.probabilities(batch)[np.arange(len(batch)), labels[rows]]
    return chances
