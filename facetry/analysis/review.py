"""The documents, keywords and people whose judgement would teach the model most."""

from typing import Any

import numpy as np
from scipy import sparse

from facetry.analysis.feedback.axes import main_axes, smoothed
from facetry.analysis.feedback.bayes import margins
from facetry.analysis.feedback.cues import Finder
from facetry.analysis.feedback.draft import Draft
from facetry.analysis.feedback.refit import Refit
from facetry.analysis.kmeans import kmeans
from facetry.analysis.mixture import softmax
from facetry.analysis.organization import Organization, Reason
from facetry.text.corpus import Corpus
from facetry.text.linalg import indicator, unit_rows

N_DOCUMENTS = 50
N_TERMS = 20
_SAMPLE_SIZE = 10_000
POOL = 0.3
POW = 1
FIRST = 10
MODE = 0


def review(organization: Organization, corpus: Corpus) -> dict[str, list[dict[str, Any]]]:
    """Each list has the most useful first, and nothing that has been judged."""
    draft = Draft(organization, corpus)
    unlabelled = draft.covered & (draft.reasons == Reason.UNLABELLED)
    refit = Refit(draft, unlabelled, organization.scorer and organization.scorer.space, seed=0)
    if not (refit.labels >= 0).any():
        return {"documents": [], "keywords": [], "people": []}
    return {
        "documents": _documents(draft, refit),
        "keywords": _terms(draft, refit, "keyword"),
        "people": _terms(draft, refit, "person"),
    }


def _documents(draft: Draft, refit: Refit) -> list[dict[str, Any]]:
    stage = refit.stage(refit.lesson, _SAMPLE_SIZE)
    scores, labels = refit.lesson.as_it_stands()[stage.rows], stage.sample.present
    open_rows = np.setdiff1d(np.arange(len(labels)), stage.sample.evidence.judged_rows)
    own = np.where(labels >= 0, labels, scores.argmax(axis=1))
    rivals = np.where(np.arange(scores.shape[1]) == own[:, None], -np.inf, scores)
    lead = scores[np.arange(len(own)), own] - rivals.max(axis=1)
    chosen = choose(stage, lead, own, open_rows)

    # A text is shown by a copy that is in its cluster.
    rows = np.flatnonzero(refit.places >= 0)
    rows = rows[draft.first_labels()[rows] == refit.labels[refit.places[rows]]]
    positions = np.zeros(len(refit.sample), np.int64)
    positions[refit.places[rows]] = draft.corpus.positions[rows]
    chances, ids = softmax(2 * scores[chosen]), draft.cluster_ids
    return [
        {
            "position": int(positions[stage.rows[row]]),
            "cluster": ids[own[row]],
            "alternative": ids[rivals[row].argmax()] if len(ids) > 1 else None,
            "confidence": round(float(chance[own[row]]), 4),
            "why": "unlabelled"
            if labels[row] < 0
            else "disputed"
            if lead[row] < 0
            else "borderline",
        }
        for row, chance in zip(chosen, chances, strict=True)
    ]


def choose(stage, lead, own, open_rows):
    return open_rows[np.argsort(lead[open_rows])[:N_DOCUMENTS]]


def _terms(draft: Draft, refit: Refit, kind: str) -> list[dict[str, Any]]:
    """Listed terms that mark a cluster, and yet stand in many documents outside it."""
    listed = [
        (label, name)
        for label, cluster in enumerate(draft.clusters)
        for name, _ in (cluster.people if kind == "person" else cluster.keywords)[:N_TERMS]
    ]
    judged = [
        (label, name)
        for label in range(len(draft.clusters))
        for name in draft.verdicts(label).names(kind)
    ]
    finder = Finder(draft.corpus, [(kind, name) for _, name in listed + judged])
    keys = [(label, own) for (label, _), own in zip(listed + judged, finder.columns, strict=True)]
    settled = set(keys[len(listed) :])

    has = finder.count(refit.sample).sign()
    table = sparse.csr_array(has.T @ indicator(refit.labels, len(draft.clusters)))
    totals, found = has.sum(axis=0), []
    for column, (label, name) in enumerate(listed):
        inside = table[column, label]
        if keys[column] not in settled and inside:
            worth = (
                (inside / totals[column]) ** 2 * (totals[column] - inside + 1) / len(refit.sample)
            )
            field = "person" if kind == "person" else "term"
            found.append(
                {"cluster": draft.clusters[label].id, field: name, "score": round(float(worth), 6)}
            )
    return sorted(found, key=lambda item: -item["score"])[:N_TERMS]
