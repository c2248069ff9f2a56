"""The `consensus` algorithm: check the inputs, run a preset, name and explain the result."""

from functools import partial
from itertools import repeat
from typing import Any

import numpy as np

from facetry.analysis.clustering import Clustering
from facetry.analysis.mapping import explain_merge
from facetry.analysis.organization import Labelling
from facetry.errors import InvalidInput
from facetry.plugins.consensus.independence import independent_pair
from facetry.plugins.consensus.names import inherited_names
from facetry.plugins.consensus.options import ConsensusParams, TensorOptions
from facetry.plugins.consensus.quality import quality
from facetry.plugins.consensus.votes import Votes, relative
from facetry.plugins.contract import Algorithm, Context
from facetry.text.corpus import Corpus


class Consensus(Algorithm):
    """Merge several organizations into one, using both their labels and the text."""

    class Params(ConsensusParams):
        pass

    def run(
        self,
        corpus: Corpus,
        context: Context,
        *,
        organizations: list[Labelling],
        weights: list[float] | None,
        n_clusters: int | str,
        tensor_weight: float,
        preset: str,
        **tensor_options: Any,
    ) -> list[Clustering]:
        # These load tensorly, which the API process should not pay for to list the parameters.
        from facetry.plugins.consensus.presets import Task, default_consensus, paper_consensus

        weight_of = dict(
            zip((item.id for item in organizations), weights or repeat(1.0), strict=False)
        )
        inputs = _usable(organizations, weight_of, context)
        votes = Votes(
            [item.membership for item in inputs], relative([weight_of[item.id] for item in inputs])
        )
        asked = n_clusters if isinstance(n_clusters, int) else None
        task = Task(corpus, votes, asked, TensorOptions(**tensor_options), context)
        labels, confidence = (
            paper_consensus(task) if preset == "paper" else default_consensus(task, tensor_weight)
        )
        labels = _largest_first(labels)
        n_found, sampled = int(labels.max()) + 1, labels[task.rows]

        context.diagnostics |= quality(task.sample_votes, task.sample.tfidf, sampled)
        context.diagnostics |= {"n_clusters": n_found, "documents_fitted": len(task.rows)}
        context.notices += _notices(inputs, task.sample_votes, asked, n_found)
        old_clusters = [item.organization.clusters for item in inputs]
        names = inherited_names(
            task.sample_votes.tables(sampled, n_found), old_clusters, votes.weights
        )
        sources = {item.id: item.organization for item in organizations}
        explain = partial(explain_merge, inputs=sources, weights=weight_of)
        return [
            Clustering(
                labels, names, confidence=confidence, refits=False, preset=preset, explain=explain
            )
        ]


def _largest_first(labels: np.ndarray) -> np.ndarray:
    """Renumbered by size, which also leaves no number unused."""
    return np.argsort(np.argsort(-np.bincount(labels), kind="stable"))[labels]


def _usable(
    organizations: list[Labelling], weights: dict[str, float], context: Context
) -> list[Labelling]:
    counted = [item for item in organizations if weights[item.id]]
    usable = [item for item in counted if item.membership.nnz]
    if not usable:
        raise InvalidInput(
            "no_labels",
            "None of the organizations labels any of these documents. Choose organizations that "
            "do, or widen `within`.",
        )
    context.notices += [
        f'"{item.organization.name}" labels none of these documents, so it played no part.'
        for item in counted
        if not item.membership.nnz
    ]
    return usable


def _notices(inputs: list[Labelling], votes: Votes, asked: int | None, n_found: int) -> list[str]:
    notices = []
    if pair := independent_pair(votes):
        one, other = (inputs[index].organization.name for index in pair)
        notices.append(
            f'"{one}" and "{other}" are independent facets: knowing one says almost nothing of the '
            "other, so no one organization can stand for both. Cross them with compare, and merge "
            "only organizations of the same facet."
        )
    if asked and n_found < asked:
        notices.append(f"{asked:,} clusters were asked for, but only {n_found:,} hold documents.")
    return notices
