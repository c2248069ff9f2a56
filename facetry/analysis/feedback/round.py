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
from facetry.text.corpus import Corpus

_NEVER_TEACH = {"rename", "merge"}
# These settle their own clusters, so the model learns from them only on request.
_LOCAL = {*_NEVER_TEACH, "split", "set_aside"}
_ONLY_TEACH = {"keyword", "person", "describe", "add"}
# A cluster that gains and loses fewer of its documents than this keeps its keywords.
_STEADY = 0.02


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
    earlier, was_covered = draft.membership(), draft.covered.copy()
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
    reshaped = bool(kinds & {"merge", "split"})
    scorer = learning.run(before, replacements, learns=learns, start=start, reshaped=reshaped)
    _settle_replacements(draft, editor.replacements)
    if scorer and scorer.n_clusters > len(draft.clusters):
        kept = [label for label in range(scorer.n_clusters) if label not in replacements]
        scorer = scorer.select(
            sorted(
                kept
                + [
                    at
                    for at, effect in zip(replacements, editor.replacements.values(), strict=True)
                    if effect.clusters
                ]
            )
        )
    if not allowed:
        _note_unlearned(items, effects)

    progress(0.7, "describing")
    changes = _changes(organization, earlier, draft)
    child = replace(
        organization,
        clusters=draft.clusters,
        assignments=draft.assignments(),
        scorer=scorer,
        memory=draft.memory.to_json(),
    )
    if (
        changes.nnz
        or kinds - {"rename"}
        or scorer is None
        or len(draft.rows) < organization.assignments.sizes(len(organization.clusters)).sum()
    ):
        child = describe_again(child, corpus, _steady_clusters(draft, changes, items))
    return child, {
        "items": [
            {"index": index, "type": item["type"], **asdict(effect)}
            for index, (item, effect) in enumerate(zip(items, effects, strict=True))
        ],
        "moved": int(((np.diff(changes.indptr) > 0) & (was_covered | ~learning.arrivals)).sum()),
        "refit": learns,
    }


def _settle_replacements(draft: Draft, replacements: dict[str, Effect]) -> None:
    for cluster_id, effect in replacements.items():
        if len(draft.members(draft.label_of(cluster_id))):
            effect.clusters.append(cluster_id)
        else:
            effect.reason = "No group of documents was distinct enough to take its place."
            draft.close_cluster(draft.label_of(cluster_id))


def _note_unlearned(items: list[Item], effects: list[Effect]) -> None:
    for item, effect in zip(items, effects, strict=True):
        if effect.applied and item["type"] in _ONLY_TEACH and not effect.reason:
            effect.reason = "It is remembered, and will move documents in a round with `refit`."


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
