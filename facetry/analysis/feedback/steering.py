"""A first clustering that starts from examples, descriptions or another organization."""

from typing import Any

import numpy as np

from facetry.analysis.clustering import Clustering
from facetry.analysis.feedback.cues import content_words, present
from facetry.analysis.feedback.draft import Draft
from facetry.analysis.feedback.housing import follow, house
from facetry.analysis.feedback.refit import FULL_REHEARSAL, Refit
from facetry.analysis.feedback.views import match
from facetry.analysis.organization import Assignments, Cluster, Labelling, Organization
from facetry.analysis.partition import cluster
from facetry.analysis.scorer import fit_scorer
from facetry.errors import InvalidInput
from facetry.text.corpus import Corpus


def steer(
    corpus: Corpus,
    n_clusters: int | str,
    seed: int,
    confirmed: Labelling | None = None,
    seeds: list[dict[str, Any]] | None = None,
    start_from: Labelling | None = None,
    preset: str = "default",
    notices: list[str] | None = None,
) -> Clustering:
    """The clusters that `confirmed` and `seeds` name, and as many more as `n_clusters` asks for."""
    draft = _draft_of(corpus, confirmed)
    _describe(draft, seeds or [], [] if notices is None else notices)
    n_named = len(draft.clusters)
    if n_named:
        _open_further_clusters(draft, n_clusters)
    elif start_from:
        _inherit_clusters(draft, start_from, n_clusters)

    start = start_from.organization.scorer if start_from else None
    refit = Refit(draft, draft.homeless.copy(), start.space if start else None, seed)
    if n_named and not len(refit.evidence):
        raise InvalidInput("nothing_to_learn_from", "No document has any word of `seeds`.")
    if n_named and (start_from or len(draft.clusters) > n_named):
        _line_up(refit, start_from, n_named)
    elif start_from:
        refit.labels = refit.by_text(_kept_labels(start_from, draft))
    # A training set too large for the sample is better left whole to the scorer.
    trained = len(draft.rows) > len(refit.sample) and refit.evidence.confirmed.sum(axis=0).all()
    if draft.homeless.any() and not trained:
        _learn(refit, start_from, bool(n_named), preset)
        refit.apply(np.full(len(refit.sample), -1))

    scorer = fit_scorer(corpus, draft.membership(), refit.space)
    # The few that it could not learn give way, so that `assign` repeats the assignments.
    if len(sorted_rows := np.flatnonzero(refit.movable & ~draft.homeless)):
        follow(draft, sorted_rows, scorer)
    house(draft, scorer)
    confidence = np.zeros(len(corpus), np.float32)
    confidence[draft.rows] = draft.confidence
    return Clustering(
        draft.first_labels(),
        names=[own.name if own.named else None for own in draft.clusters],
        cluster_ids=list(draft.cluster_ids),
        confidence=confidence,
        scorer=scorer,
        preset=preset,
        memory=draft.memory.to_json(),
    )


def _draft_of(corpus: Corpus, confirmed: Labelling | None) -> Draft:
    """With the confirmed documents in place, and all the others homeless."""
    clusters = confirmed.organization.clusters if confirmed else []
    nothing = Assignments.of(*np.zeros((4, 0)))
    blank = [Cluster(own.id, own.name, named=True) for own in clusters]
    draft = Draft(Organization("", "", blank, nothing), corpus)
    draft.homeless[:] = True
    if confirmed:
        rows, labels = confirmed.membership.nonzero()
        if not len(rows):
            detail = f"`confirmed`: {confirmed.id} labels none of the documents to be sorted."
            raise InvalidInput("nothing_to_learn_from", detail)
        draft.give(rows, labels, 1.0)
        given = confirmed.organization.assignments
        for label in range(len(clusters)):
            # A labelled copy may stand in for the row that is seen, so both are remembered.
            positions = np.union1d(
                given.positions[given.labels == label], corpus.positions[rows[labels == label]]
            )
            draft.verdicts(label).documents = dict.fromkeys(positions.tolist(), True)
    return draft


def _describe(draft: Draft, seeds: list[dict[str, Any]], notices: list[str]) -> None:
    texts = [seed["text"] for seed in seeds]
    cues = [[("keyword", word) for word in content_words(text, draft.corpus)] for text in texts]
    found = present(draft.corpus, [cue for own in cues for cue in own])
    for seed, own in zip(seeds, cues, strict=True):
        name, names = seed["name"], [known.name for known in draft.clusters]
        label = names.index(name) if name in names else draft.open_cluster(name)
        for kind, word in filter(found.__contains__, own):
            draft.verdicts(label).judge(kind, word, True)
        if found.isdisjoint(own):
            notices.append(f"No document has any word of the seed {name!r}.")


def _open_further_clusters(draft: Draft, n_clusters: int | str) -> None:
    n_named = len(draft.clusters)
    if isinstance(n_clusters, int) and n_clusters < n_named:
        detail = f"n_clusters is {n_clusters}, but `confirmed` and `seeds` name {n_named} clusters."
        raise InvalidInput("too_few_clusters", detail)
    for _ in range(n_clusters - n_named if isinstance(n_clusters, int) else 0):
        draft.open_cluster()


def _inherit_clusters(draft: Draft, start_from: Labelling, n_clusters: int | str) -> None:
    """The largest clusters of the start, with their ids and given names, and new ones if asked."""
    sizes, clusters = start_from.membership.sum(axis=0), start_from.organization.clusters
    if not sizes.any():
        detail = f"`start_from`: {start_from.id} labels none of the documents to be sorted."
        raise InvalidInput("nothing_to_learn_from", detail)
    n_wanted = n_clusters if isinstance(n_clusters, int) else np.count_nonzero(sizes)
    kept = np.sort(np.argsort(-sizes, kind="stable")[: min(n_wanted, np.count_nonzero(sizes))])
    draft.clusters = [clusters[label] for label in kept]
    draft.memory.reserve(own.id for own in clusters)
    for _ in range(n_wanted - len(kept)):
        draft.open_cluster()


def _kept_labels(start_from: Labelling, draft: Draft) -> np.ndarray:
    labels = {cluster_id: label for label, cluster_id in enumerate(draft.cluster_ids)}
    numbering = [labels.get(own.id, -1) for own in start_from.organization.clusters]
    return np.array([*numbering, -1])[start_from.labels]


def _line_up(refit: Refit, start_from: Labelling | None, n_named: int) -> None:
    """Start from other clusters, of which each named one takes the one that fits it best."""
    n_clusters = len(refit.draft.clusters)
    if start_from:
        labels = refit.by_text(start_from.labels)
    else:
        labels = cluster(refit.sample, n_clusters, refit.seed).labels
    # Largest first, so that those are the ones left for the clusters without a name.
    by_size = np.argsort(-np.bincount(labels[labels >= 0], minlength=n_clusters), kind="stable")
    labels = np.append(np.argsort(by_size), -1)[labels]
    named = match(labels, refit.evidence)[:n_named]
    order = [*named, *np.setdiff1d(np.arange(len(by_size)), named)][:n_clusters]
    numbering = np.full(len(by_size) + 1, -1)
    numbering[order] = np.arange(n_clusters)
    refit.labels = numbering[labels]


def _learn(refit: Refit, start_from: Labelling | None, has_verdicts: bool, preset: str) -> None:
    n_clusters = len(refit.draft.clusters)
    guided = np.concatenate([refit.labels, refit.evidence.labels])
    bare = [
        label
        for label, own in enumerate(refit.draft.clusters)
        if not own.named and label not in guided
    ]
    if bare:
        refit.found_clusters(bare, np.append(refit.labels, -1)[refit.places])
    if preset == "paper":
        refit.fit_published(start_from is None, [])
    elif has_verdicts and n_clusters > 1:
        refit.restart(FULL_REHEARSAL)
        refit.nudge(refit.labels)
    elif n_clusters > 1:
        refit.settle()
    else:
        refit.labels[:] = 0
