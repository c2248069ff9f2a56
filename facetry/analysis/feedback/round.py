"""One round of feedback: edit what is named, learn from it if asked, and describe the child."""

from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Any

import numpy as np
from scipy import sparse

from facetry.analysis.feedback.checks import Item, check_feedback, is_multi_label
from facetry.analysis.feedback.draft import Draft
from facetry.analysis.feedback.edits import Editor, Effect
from facetry.analysis.feedback.learning import Learning
from facetry.analysis.feedback.lists import describe_again
from facetry.analysis.organization import Organization
from facetry.analysis.scorer import Scorer
from facetry.analysis.strength import strength
from facetry.text.corpus import Corpus

_NEVER_TEACH = {"rename", "merge"}
# These settle their own clusters, so the model learns from them only on request.
_LOCAL = {*_NEVER_TEACH, "split", "set_aside"}
_ONLY_TEACH = {"keyword", "person", "describe", "add"}
# A cluster that gains and loses fewer of its documents than this keeps its keywords.
_STEADY = 0.05


def apply_feedback(
    organization: Organization,
    corpus: Corpus,
    items: list[Item],
    refit: bool | None = None,
    start: str | None = None,
    seed: int = 0,
    progress: Callable[[float, str], None] = lambda fraction, stage: None,
) -> tuple[Organization, dict[str, Any]]:
    """The child, and what each item did. `corpus` is the whole corpus as it stands now."""
    check_feedback(organization, items, max_clusters=np.iinfo(np.int32).max)
    progress(0.1, "editing")
    draft = Draft(organization, corpus)
    earlier = draft.membership()
    learning = Learning(organization, draft, seed)
    editor = Editor(draft, items, is_multi_label(organization), seed)
    effects = editor.apply()
    before = draft.first_labels()
    editor.confirm()

    progress(0.3, "learning")
    kinds = {item["type"] for item, effect in zip(items, effects, strict=True) if effect.applied}
    asked = refit or (refit is None and start is not None)
    allowed = asked or (refit is None and organization.refits)
    learns = bool(allowed and kinds - (_NEVER_TEACH if asked else _LOCAL))
    replacements = [draft.label_of(cluster_id) for cluster_id in editor.replacements]
    scorer = learning.run(before, replacements, learns, start)
    editor.report_replacements()
    if not allowed:
        _note_unlearned(items, effects)

    progress(0.7, "describing")
    changes = _changes(organization, earlier, draft)
    assignments, memory = draft.assignments(), draft.memory.to_json()
    child = replace(
        organization, clusters=draft.clusters, assignments=assignments, scorer=scorer, memory=memory
    )
    same_rows = len(assignments.positions) == len(organization.assignments.positions)
    if kinds - {"rename"} or not same_rows or organization.scorer is None:
        child = describe_again(child, corpus, _steady_clusters(draft, changes, items))
    moved = (np.diff(changes.indptr) > 0) & ~learning.arrivals
    if organization.strength is not None and moved.sum() > _STEADY * len(draft.rows):
        child = replace(child, strength=_strength(draft, scorer))
    outcomes = [
        {"index": index, "type": item["type"], **asdict(effect)}
        for index, (item, effect) in enumerate(zip(items, effects, strict=True))
    ]
    return child, {"items": outcomes, "moved": int(moved.sum()), "refit": learns}


def _note_unlearned(items: list[Item], effects: list[Effect]) -> None:
    for item, effect in zip(items, effects, strict=True):
        if effect.applied and item["type"] in _ONLY_TEACH and not effect.reason:
            effect.reason = "It is remembered, and will move documents in a round with `refit`."


def _strength(draft: Draft, scorer: Scorer | None) -> float:
    texts = draft.corpus.distinct()[0]
    labels = draft.first_labels()[draft.corpus.rows_of(texts.positions)]
    return round(strength(texts, labels, scorer.space if scorer else None), 4)


def _changes(parent: Organization, earlier: sparse.csr_array, draft: Draft) -> sparse.csr_array:
    """Documents by the draft's clusters and then the ended ones: where a label came or went."""
    ids = list(dict.fromkeys(draft.cluster_ids + [cluster.id for cluster in parent.clusters]))
    columns = np.array([ids.index(cluster.id) for cluster in parent.clusters], np.int32)
    shape, now = (len(draft.corpus), len(ids)), draft.membership()
    then = sparse.csr_array((earlier.data > 0, columns[earlier.indices], earlier.indptr), shape)
    return then != sparse.csr_array((now.data > 0, now.indices, now.indptr), shape)


def _steady_clusters(draft: Draft, changes: sparse.csr_array, items: list[Item]) -> list[str]:
    n_changes = np.bincount(changes.indices, minlength=changes.shape[1])
    sizes = np.bincount(draft.labels, minlength=len(draft.clusters))
    thinned = {
        item["cluster"]
        for item in items
        if item["type"] in _ONLY_TEACH and not item.get("belongs", True)
    }
    return [
        cluster.id
        for label, cluster in enumerate(draft.clusters)
        if cluster.keywords
        and n_changes[label] < _STEADY * sizes[label]
        and cluster.id not in thinned
    ]
