"""The documents, keywords and people whose judgement would teach the model most.

Borderline documents alone mend only themselves. What mends thousands is a typical document from
each region where two models doubt the organization, so two in three suggestions are those.
"""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from facetry.analysis.feedback.bayes import rivals
from facetry.analysis.feedback.cues import Finder
from facetry.analysis.feedback.draft import Draft
from facetry.analysis.feedback.examination import USUAL_SHARPNESS
from facetry.analysis.feedback.refit import Refit
from facetry.analysis.feedback.views import Stage
from facetry.analysis.mixture import softmax
from facetry.analysis.organization import Organization, Reason
from facetry.text.corpus import Corpus
from facetry.text.linalg import indicator

N_DOCUMENTS = 50
N_TERMS = 20
_SAMPLE_SIZE = 8_000
_POOL_SIZE = 1_000
# The second model starts from the present clusters, each of which counts as so many examples.
_TRUST = 2.0
# A judged document answers for those that are this much alike: its cosine to this power.
_LIKENESS_POWER = 5
_EVERY_BORDERLINE = 3
# Below this doubt a suggestion is called typical.
_TYPICAL = 0.25


def review(organization: Organization, corpus: Corpus) -> dict[str, list[dict[str, Any]]]:
    """Each list has the most useful first, and nothing that has been judged."""
    draft = Draft(organization, corpus)
    if not corpus.lengths[draft.rows].any():
        return {"documents": [], "keywords": [], "people": []}
    unlabelled = draft.covered & (draft.reasons == Reason.UNLABELLED)
    refit = Refit(draft, unlabelled, organization.scorer.space if organization.scorer else None, 0)
    return {
        "documents": _documents(draft, refit),
        "keywords": _terms(draft, refit, "keyword", "term"),
        "people": _terms(draft, refit, "person", "person"),
    }


def _documents(draft: Draft, refit: Refit) -> list[dict[str, Any]]:
    stage = refit.stage(replace(refit.lesson, trust=_TRUST), _SAMPLE_SIZE)
    opinions = stage.sample.as_it_stands(), stage.settled().rehearse(stage.sample)
    chances = np.mean([softmax(USUAL_SHARPNESS * scores) for scores in opinions], axis=0)
    labelled = stage.sample.present >= 0
    labels = np.where(labelled, stage.sample.present, chances.argmax(axis=1))
    confidence, rival = chances[np.arange(len(labels)), labels], rivals(chances, labels)
    why = np.select(
        [~labelled, confidence < chances.max(axis=1), confidence < 1 - _TYPICAL],
        ["unlabelled", "disputed", "borderline"],
        "typical",
    )
    positions, ids = _positions(draft, refit)[stage.rows], draft.cluster_ids
    return [
        {
            "position": int(positions[row]),
            "cluster": ids[labels[row]],
            "alternative": ids[rival[row]] if len(ids) > 1 else None,
            "confidence": round(float(confidence[row]), 4),
            "why": str(why[row]),
        }
        for row in _choose(stage, 1 - confidence + 1e-6)
    ]


def _choose(stage: Stage, doubt: np.ndarray) -> list[int]:
    """Greedily, the rows that stand for the most doubt that no judged document stands for yet."""
    judged = np.unique(stage.sample.evidence.judged_rows)
    unjudged = np.setdiff1d(np.arange(len(doubt)), judged)
    # A weighted draw without replacement, by exponential waiting times.
    waits = np.random.default_rng(0).exponential(size=len(unjudged)) / np.sqrt(doubt[unjudged])
    pool = unjudged[np.argsort(waits)[:_POOL_SIZE]]
    points = stage.smoothed
    likeness = (points[pool] @ points[pool].T).clip(0) ** _LIKENESS_POWER
    answered = (points[pool] @ points[judged].T).max(axis=1, initial=0) ** _LIKENESS_POWER

    chosen: list[int] = []
    for turn in range(1, min(N_DOCUMENTS, len(pool)) + 1):
        gains = (likeness - answered).clip(0) @ doubt[pool] ** 0.2 + 1e-6
        if turn % _EVERY_BORDERLINE == 0:
            gains *= doubt[pool] ** 4
        gains[chosen] = -1
        chosen.append(int(gains.argmax()))
        answered = np.maximum(answered, likeness[chosen[-1]])
    return pool[chosen].tolist()


def _positions(draft: Draft, refit: Refit) -> np.ndarray:
    """For each text of the sample, a copy that is in the text's cluster."""
    rows = np.flatnonzero(refit.places >= 0)
    rows = rows[draft.first_labels()[rows] == refit.labels[refit.places[rows]]]
    positions = np.zeros(len(refit.sample), np.int64)
    positions[refit.places[rows]] = draft.corpus.positions[rows]
    return positions


def _terms(draft: Draft, refit: Refit, kind: str, field: str) -> list[dict[str, Any]]:
    """Listed terms that mark a cluster, and yet stand in many documents outside it."""
    listed = [
        (label, name)
        for label, cluster in enumerate(draft.clusters)
        for name, _ in (cluster.people if kind == "person" else cluster.keywords)[:N_TERMS]
    ]
    labels = range(len(draft.clusters))
    both = listed + [
        (label, name) for label in labels for name in draft.verdicts(label).names(kind)
    ]
    finder = Finder(draft.corpus, [(kind, name) for _, name in both])
    keys = [(label, own) for (label, _), own in zip(both, finder.columns, strict=True)]
    judged = set(keys[len(listed) :])

    has = finder.count(refit.sample).sign()
    table = sparse.csr_array(has.T @ indicator(refit.labels, len(draft.clusters)))
    totals = has.sum(axis=0)
    found: list[dict[str, Any]] = []
    for column, (label, name) in enumerate(listed):
        inside, total = float(table[column, label]), float(totals[column])
        if inside and keys[column] not in judged:
            worth = (inside / total) ** 2 * (total - inside + 1) / len(refit.sample)
            found.append(
                {"cluster": draft.clusters[label].id, field: name, "score": round(worth, 6)}
            )
    return sorted(found, key=lambda item: -item["score"])[:N_TERMS]
