"""The routes under `/v1`, one blueprint for each resource."""

from facetry.service.resources import (
    algorithms,
    assignments,
    corpora,
    documents,
    insights,
    jobs,
    organizations,
    steering,
)

BLUEPRINTS = [
    module.blueprint
    for module in (
        corpora,
        documents,
        algorithms,
        jobs,
        organizations,
        assignments,
        steering,
        insights,
    )
]
