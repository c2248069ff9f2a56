"""The parameters of `dimensions`, and the choice between its two presets."""

from typing import Any

import numpy as np
from marshmallow import Schema, fields, post_load, validate

from facetry.analysis.clustering import Clustering
from facetry.analysis.facets import discover
from facetry.analysis.organization import Labelling
from facetry.errors import InvalidInput
from facetry.plugins.contract import Algorithm, Context, OrganizationField
from facetry.plugins.dimensions.paper import published_dimensions
from facetry.schemas.fields import MAX_DIMENSIONS, MAX_ORGANIZATIONS, ClusterCount, preset_field
from facetry.text.corpus import Corpus

# Splits of random words rarely reach this.
_FAINT = 0.15


class Dimensions(Algorithm):
    """Find several different ways to sort the same documents, such as by topic and by tone."""

    class Params(Schema):
        n_dimensions = fields.Integer(
            strict=True,
            load_default=4,
            validate=validate.Range(1, MAX_DIMENSIONS),
            metadata={"description": "How many ways to find. A list of n_clusters sets it."},
        )
        n_clusters = ClusterCount(
            lists=True,
            metadata={"description": 'Clusters in each dimension: "auto", a number, or a list.'},
        )
        unlike = fields.List(
            OrganizationField(),
            load_default=list,
            validate=validate.Length(max=MAX_ORGANIZATIONS),
            metadata={"description": "Organizations that you know, and do not want found again."},
        )
        preset = preset_field()

        @post_load
        def count_dimensions(self, params: dict[str, Any], **_: Any) -> dict[str, Any]:
            if isinstance(params["n_clusters"], list):
                params["n_dimensions"] = len(params["n_clusters"])
            return params

    def run(
        self,
        corpus: Corpus,
        context: Context,
        *,
        n_dimensions: int,
        n_clusters: int | str | list[int | str],
        unlike: list[Labelling],
        preset: str,
    ) -> list[Clustering]:
        sizes = n_clusters if isinstance(n_clusters, list) else [n_clusters] * n_dimensions
        find = published_dimensions if preset == "paper" else discover
        known = [labelling.membership for labelling in unlike]
        found = find(corpus, sizes, context.seed, known, context.progress)
        if not found:
            beyond = " beyond the organizations in unlike" if unlike else ""
            raise InvalidInput(
                "no_dimensions",
                f"The {len(corpus):,} different texts share too few words to be sorted{beyond}.",
            )
        context.notices.extend(_notices(found, sizes))
        return found


def _notices(found: list[Clustering], sizes: list[int | str]) -> list[str]:
    notices, n_asked = [], len(sizes)
    if len(found) < n_asked:
        notices.append(
            f"The documents hold only {len(found)} of the {n_asked} dimensions asked for"
        )
    else:
        notices += [
            f"Dimension {at} tells apart only {n_used} of the {size} clusters asked for"
            for at, (each, size) in enumerate(zip(found, sizes, strict=True), 1)
            if isinstance(size, int) and (n_used := len(np.unique(each.labels))) < size
        ]
    faint = [at for at, each in enumerate(found, 1) if (each.strength or 0) < _FAINT]
    notices += [f"Dimension {at} is hardly stronger than a split of random words" for at in faint]
    return notices
