"""Run an algorithm: choose what it sees, check what it returns, and make organizations of that."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from facetry.analysis.assembling import Scope, assemble
from facetry.analysis.clustering import Clustering
from facetry.analysis.organization import NO_CLUSTER, Labelling, Organization, Reason
from facetry.errors import FacetryError, InvalidInput
from facetry.plugins.contract import Algorithm, Context
from facetry.plugins.parameters import replace_organizations
from facetry.schemas.fields import MAX_CLUSTERS
from facetry.text.corpus import Corpus

# The rest of a job's progress bar is for describing.
_FITTING_SHARE = 0.85


def run_algorithm(
    algorithm: Algorithm,
    corpus: Corpus,
    context: Context,
    params: dict[str, Any],
    organizations: Mapping[str, Organization] | None = None,
    scope: np.ndarray | None = None,
    origin: str | None = None,
) -> list[Organization]:
    """`params` are loaded, `organizations` are those they name, and `scope` lists positions."""
    named = organizations or {}
    chosen, stand_ins = _choose_documents(corpus, scope, named.values())
    _check_size(chosen, params.get("n_clusters"))

    def line_up(_: str, organization_id: str) -> Labelling:
        organization = named[organization_id]
        membership = organization.assignments.membership(stand_ins, len(organization.clusters))
        return Labelling(organization_id, organization, membership)

    report = context.progress
    own = replace(context, progress=lambda done, stage: report(_FITTING_SHARE * done, stage))
    found = algorithm.run(chosen.seen, own, **replace_organizations(algorithm, params, line_up))
    clusterings = _checked(found, len(chosen.seen))

    made = []
    for done, clustering in enumerate(clusterings):
        report(_FITTING_SHARE + (1 - _FITTING_SHARE) * done / len(clusterings), "describing")
        made.append(assemble(chosen, clustering, origin or type(algorithm).__name__.lower()))
    return made


def _choose_documents(
    corpus: Corpus, scope: np.ndarray | None, organizations: Iterable[Organization]
) -> tuple[Scope, np.ndarray]:
    """Copies of a text count once, so that they stay together and distort nothing.

    Also gives, for each distinct text, the position of a copy that carries its labels.
    """
    inside = np.ones(len(corpus), bool) if scope is None else np.isin(corpus.positions, scope)
    scoped = corpus.select(inside)
    marks = _label_marks(scoped, organizations)
    # A copy that nobody labelled goes with one that somebody did.
    firsts = np.flatnonzero(np.diff(scoped.hashes, prepend=scoped.hashes[:1] + 1))
    highest = np.repeat(np.maximum.reduceat(marks, firsts), np.diff(firsts, append=len(marks)))
    seen, own_places = scoped.distinct(apart_by=np.where(marks > 0, marks, highest))

    stand_ins = seen.positions.copy()
    labelled = (marks > 0) & (own_places >= 0)
    stand_ins[own_places[labelled]] = scoped.positions[labelled]
    places = np.full(len(corpus), -1)
    places[inside] = own_places
    reasons = np.select(
        [~inside, corpus.lengths == 0], [Reason.OUT_OF_SCOPE, Reason.EMPTY], Reason.UNLABELLED
    )
    return Scope(corpus, seen, places, reasons), stand_ins


def _label_marks(corpus: Corpus, organizations: Iterable[Organization]) -> np.ndarray:
    """A number for each document that differs whenever its labels do, and is 0 without any."""
    random, marks = np.random.default_rng(0), np.zeros(len(corpus))
    for organization in organizations:
        n_clusters = len(organization.clusters)
        membership = organization.assignments.membership(corpus.positions, n_clusters)
        marks += membership @ random.uniform(1, 2, n_clusters)
    return marks


def _check_size(scope: Scope, n_clusters: Any) -> None:
    n_texts = len(scope.seen)
    asked = n_clusters if isinstance(n_clusters, list) else [n_clusters]
    most = max((number for number in asked if isinstance(number, int)), default=0)
    n_documents = int((scope.reasons != Reason.OUT_OF_SCOPE).sum())
    have = f"{n_documents:,} documents hold {n_texts:,} different texts with words"
    if n_texts < 2:
        raise InvalidInput("too_few_documents", f"There is nothing to sort: {have}.")
    if most > n_texts:
        raise InvalidInput(
            "too_many_clusters", f"n_clusters asks for {most:,} clusters, but the {have}."
        )


def _checked(found: Any, n_documents: int) -> list[Clustering]:
    def broken(fault: str) -> FacetryError:
        return FacetryError("plugin_contract", f"The algorithm returned {fault}.")

    if not isinstance(found, list) or not all(isinstance(item, Clustering) for item in found):
        raise broken("something other than a list of Clustering")
    if not found:
        raise broken("no clustering")
    clusterings = [replace(item, labels=np.asarray(item.labels)) for item in found]
    for clustering in clusterings:
        labels = clustering.labels
        if labels.shape != (n_documents,) or labels.dtype.kind not in "iu":
            raise broken(
                f"labels that are not {n_documents:,} whole numbers, one for each document"
            )
        if labels.min() < NO_CLUSTER or not 0 <= labels.max() <= max(MAX_CLUSTERS, n_documents):
            raise broken("labels that do not number its clusters from 0, with -1 for none")
        if len(np.unique(labels[labels >= 0])) > MAX_CLUSTERS:
            raise broken(f"more than {MAX_CLUSTERS:,} clusters")
        if clustering.confidence is not None and np.shape(clustering.confidence) != labels.shape:
            raise broken("a confidence that is not one number for each document")
    return [replace(item, labels=item.labels.astype(np.int64)) for item in clusterings]
