"""The installed algorithms."""

from functools import cache

from apispec import APISpec
from apispec.ext.marshmallow import MarshmallowPlugin

from facetry.plugins.registry import Plugin, algorithms
from facetry.schemas.common import PageQuery
from facetry.schemas.jobs import AlgorithmPage
from facetry.service.paging import page_of_list
from facetry.service.presenting import Json
from facetry.service.routing import Blueprint

blueprint = Blueprint("algorithms", "An algorithm is a plugin that returns organizations.")


@blueprint.get("/algorithms")
@blueprint.query(PageQuery)
@blueprint.response(200, AlgorithmPage)
def list_algorithms(query: Json) -> Json:
    """List algorithms.

    Each comes with the JSON Schema of its `params`.
    """
    return page_of_list(described_algorithms(), query)


@cache
def described_algorithms() -> list[Json]:
    return list(map(_describe, algorithms().values()))


def _describe(plugin: Plugin) -> Json:
    params: Json = {"type": "object", "properties": {}}
    if plugin.algorithm:
        # Nested schemas get no names, so each is written in place and the whole stands alone.
        converter = MarshmallowPlugin(schema_name_resolver=lambda _: "")
        spec = APISpec(plugin.name, "", "3.1.0", [converter])
        spec.components.schema("params", schema=plugin.algorithm.Params)
        params = spec.to_dict()["components"]["schemas"]["params"]
    return {
        "name": plugin.name,
        "description": plugin.description,
        "version": plugin.algorithm and plugin.algorithm.version,
        "params": params,
        "available": plugin.algorithm is not None,
        "reason": plugin.reason,
    }
