"""The parameters, and which steps of `analysis` each of them calls for."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from marshmallow import Schema, fields, validate

from facetry.analysis import feedback
from facetry.analysis.partition import cluster, working_sample
from facetry.analysis.published import cluster_as_published
from facetry.analysis.starts import resolve_n_clusters
from facetry.plugins.contract import Algorithm, Context, OrganizationField
from facetry.schemas.fields import MAX_CLUSTERS, ClusterCount, preset_field

if TYPE_CHECKING:
    from facetry.analysis.clustering import Clustering
    from facetry.analysis.organization import Labelling
    from facetry.text.corpus import Corpus

_NOT_BLANK = validate.Regexp(r"\s*\S", error="Must not be blank.")


class Seed(Schema):
    name = fields.String(required=True, validate=[_NOT_BLANK, validate.Length(max=200)])
    text = fields.String(
        required=True,
        validate=[_NOT_BLANK, validate.Length(max=10_000)],
        metadata={"description": "Words that the cluster's documents would use."},
    )


class SpeClustering(Algorithm):
    """Sort documents into clusters by their words and people, steered by examples if you like."""

    class Params(Schema):
        n_clusters = ClusterCount(
            metadata={
                "description": 'With `confirmed` or `seeds`, "auto" means exactly those clusters, '
                "and a larger number finds the rest."
            }
        )
        start_from = OrganizationField(
            load_default=None,
            metadata={"description": "An organization to start from. Its documents may move."},
        )
        confirmed = OrganizationField(
            load_default=None,
            metadata={
                "description": "An organization whose assignments bind, from a few examples to a "
                "full training set. Its cluster names carry over."
            },
        )
        seeds = fields.List(
            fields.Nested(Seed),
            load_default=None,
            validate=validate.Length(max=MAX_CLUSTERS),
            metadata={"description": "Clusters described in words."},
        )
        preset = preset_field()

    def run(
        self,
        corpus: Corpus,
        context: Context,
        *,
        n_clusters: int | str,
        start_from: Labelling | None,
        confirmed: Labelling | None,
        seeds: list[dict[str, Any]] | None,
        preset: str,
    ) -> list[Clustering]:
        if confirmed or seeds or start_from:
            context.progress(0.0, "learning")
            found = feedback.steer(
                corpus,
                n_clusters,
                context.seed,
                confirmed,
                seeds,
                start_from,
                preset,
                context.notices,
            )
        elif preset == "paper":
            found = _as_published(corpus, context, n_clusters)
        else:
            found = cluster(corpus, n_clusters, context.seed, context.progress)

        n_found = len(np.unique(found.labels[found.labels >= 0]))
        context.diagnostics["n_clusters"] = n_found
        if isinstance(n_clusters, int) and n_found < n_clusters:
            context.notices.append(
                f"Only {n_found:,} of the {n_clusters:,} clusters have documents: "
                "the words of these texts tell no more apart"
            )
        return [found]


def _as_published(corpus: Corpus, context: Context, n_clusters: int | str) -> Clustering:
    context.progress(0.0, "fitting the mixture")
    number = resolve_n_clusters(working_sample(corpus), n_clusters, context.seed)
    found, fit = cluster_as_published(corpus, number, context.seed)
    context.diagnostics.update(
        iterations=len(fit.log_likelihoods),
        converged=fit.converged,
        log_likelihood=fit.log_likelihoods[-1],
    )
    if not fit.converged:
        context.notices.append(f"EM had not settled after {len(fit.log_likelihoods)} iterations")
    return found
