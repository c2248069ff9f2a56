"""The blueprint that every resource is built on."""

from typing import Any, NoReturn

import flask_smorest
from marshmallow import Schema, ValidationError
from webargs.flaskparser import FlaskParser

from facetry.errors import InvalidInput
from facetry.schemas.common import explain_faults
from facetry.service.bodies import json_body
from facetry.service.context import stores

# Lists that are counted before their items are looked at, and the limit of each.
_COUNTED = {"feedback": "feedback_items", "documents": "assign_documents"}


class _Parser(FlaskParser):
    USE_ARGS_POSITIONAL = False

    def load_json(self, req: Any, schema: Schema) -> Any:
        body = json_body()
        for name, limit in _COUNTED.items():
            if isinstance(body, dict) and isinstance(body.get(name), list):
                most = getattr(stores().settings.limits, limit)
                if len(body[name]) > most:
                    detail = (
                        f"{name}: one request may have {most:,} items, not {len(body[name]):,}."
                    )
                    raise InvalidInput("too_many_items", detail)
        return body

    def handle_error(self, error: ValidationError, *_: Any, **__: Any) -> NoReturn:
        # webargs files the messages under their location, which a caller has no use for.
        (messages,) = error.messages_dict.values()
        raise InvalidInput("invalid_request", explain_faults(messages))


class Blueprint(flask_smorest.Blueprint):
    ARGUMENTS_PARSER = _Parser()

    def __init__(self, name: str, description: str) -> None:
        super().__init__(name, __name__, url_prefix="/v1", description=description)

    def add_url_rule(
        self, rule: str, endpoint: str | None = None, view_func: Any = None, **options: Any
    ) -> None:
        view_func = self.doc(operationId=view_func.__name__)(view_func)
        super().add_url_rule(rule, endpoint, view_func, **options)

    def query(self, schema: type[Schema], **options: Any) -> Any:
        return self.arguments(schema, location="query", arg_name="query", **options)

    def body(self, schema: type[Schema], **options: Any) -> Any:
        return self.arguments(schema, location="json", arg_name="body", **options)
