"""An organization as JSON facts and named arrays, for storing."""

from dataclasses import asdict
from typing import Any

import numpy as np

from facetry.analysis.organization import Assignments, Cluster, Organization
from facetry.analysis.parts import Packed, nest, unnest
from facetry.analysis.scorer import Scorer


def pack(organization: Organization) -> Packed:
    parts: dict[str, Packed] = {"assignments": ({}, vars(organization.assignments))}
    if organization.scorer:
        parts["scorer"] = organization.scorer.pack()
    facts, arrays = nest(**parts)
    clusters = [asdict(cluster) for cluster in organization.clusters]
    return vars(organization) | facts | {"clusters": clusters}, arrays


def unpack(facts: dict[str, Any], arrays: dict[str, np.ndarray]) -> Organization:
    parts: dict[str, Any] = {
        "clusters": [_cluster(cluster) for cluster in facts["clusters"]],
        "assignments": Assignments(**unnest("assignments", facts, arrays)[1]),
        "scorer": Scorer.unpack(*unnest("scorer", facts, arrays)) if facts["scorer"] else None,
    }
    return Organization(**facts | parts)


def _cluster(facts: dict[str, Any]) -> Cluster:
    lists: dict[str, Any] = {
        name: [tuple(term) for term in facts[name]] for name in ("keywords", "people")
    }
    return Cluster(**facts | lists)
