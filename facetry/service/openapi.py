"""The OpenAPI 3.1 document: what the routes declare, and what is true of all of them."""

from importlib.metadata import version
from typing import Any

from flask import Flask
from flask_smorest import Api

from facetry.schemas.common import Problem
from facetry.service import problems
from facetry.service.resources import BLUEPRINTS
from facetry.service.resources.algorithms import described_algorithms

Json = dict[str, Any]

_DESCRIPTION = (
    "Upload a corpus, run an algorithm on it as a job, and read the organizations that it makes. "
    "Every error is a `Problem`. Where keys exist, send `Authorization: Bearer KEY`."
)
_ERRORS = {
    "4XX": "A fault in the request. A 429 carries `Retry-After`.",
    "5XX": "A fault of the service. A 503 carries `Retry-After`.",
}
_IDEMPOTENCY_KEY = {
    "name": "Idempotency-Key",
    "in": "header",
    "required": False,
    "description": "For 24 hours, the same request with this key replays its first answer.",
    "schema": {"type": "string", "minLength": 1, "maxLength": 255},
}
_LOCATION = {"Location": {"description": "Where to read it.", "schema": {"type": "string"}}}
_STATUS = {"application/json": {"schema": {"properties": {"status": {"type": "string"}}}}}
_OPERATING = {
    "health": ("Whether the API answers.", _STATUS),
    "ready": ("Whether a job could run now.", _STATUS),
    "metrics": ("Metrics for Prometheus.", {"text/plain": {"schema": {"type": "string"}}}),
}


class _Api(Api):
    DEFAULT_ERROR_RESPONSE_NAME = None

    def _register_error_handlers(self) -> None:
        """`problems` has them."""


def register_routes(app: Flask) -> Json:
    """Returns the document that describes them."""
    basics = {
        "title": "Facetry",
        "version": version("facetry"),
        "openapi_version": "3.1.0",
        "info": {"description": _DESCRIPTION},
        "security": [{"key": []}, {}],
    }
    api = _Api(app, spec_kwargs=basics)
    api.spec.components.security_scheme("key", {"type": "http", "scheme": "bearer"})
    api.spec.components.schema("Problem", schema=Problem)
    for blueprint in BLUEPRINTS:
        api.register_blueprint(blueprint)
    api.spec.tag({"name": "operating", "description": "For an orchestrator and a monitor."})
    for name, (summary, content) in _OPERATING.items():
        responses = {"200": {"description": "OK", "content": content}}
        operation = {"operationId": name, "summary": summary, "tags": ["operating"]}
        rule = next(app.url_map.iter_rules(f"health.{name}"))
        api.spec.path(rule=rule, operations={"get": operation | {"responses": responses}})
    document = api.spec.to_dict()
    for methods in document["paths"].values():
        for method in methods.keys() - {"parameters"}:
            _complete(method, methods[method])
    _add_algorithms(document["components"]["schemas"])
    return document


def _complete(method: str, operation: Json) -> None:
    responses = operation["responses"]
    responses.pop("422", None)
    for status in responses.keys() & {"201", "202"}:
        responses[status]["headers"] = _LOCATION
    problem = {problems.MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
    responses |= {code: {"description": text, "content": problem} for code, text in _ERRORS.items()}
    if method == "post":
        operation.setdefault("parameters", []).append(_IDEMPOTENCY_KEY)


def _add_algorithms(schemas: Json) -> None:
    """A job's `params` follow the schema of the algorithm that it names."""
    choices = []
    for algorithm in (each for each in described_algorithms() if each["available"]):
        name = f"Params.{algorithm['name']}"
        schemas[name] = algorithm["params"] | {"description": algorithm["description"]}
        params = {"$ref": f"#/components/schemas/{name}"}
        choices.append(
            {"properties": {"algorithm": {"const": algorithm["name"]}, "params": params}}
        )
    schemas["JobRequest"]["anyOf"] = choices
