"""`/docs`: the OpenAPI document as a page. It needs no script and nothing from outside."""

import re
from typing import Any

from flask import Blueprint, Response, current_app, render_template
from markupsafe import Markup, escape

POLICY = "default-src 'none'; style-src 'self'; img-src data:; frame-ancestors 'none'"

blueprint = Blueprint(
    "reference",
    __name__,
    template_folder="templates",
    static_folder="static",
    static_url_path="/docs/static",
)


@blueprint.get("/docs")
def show_reference() -> Response:
    spec = current_app.extensions["openapi"]
    page = render_template(
        "reference.html", spec=spec, sections=_sections(spec), prose=_prose, kind=_kind
    )
    return Response(page, headers={"Content-Security-Policy": POLICY})


def _sections(spec: dict[str, Any]) -> list[dict[str, Any]]:
    sections = {tag["name"]: {**tag, "operations": []} for tag in spec["tags"]}
    for path, methods in spec["paths"].items():
        for method, operation in methods.items():
            if method != "parameters":
                entry = {**operation, "method": method.upper(), "path": path}
                sections[operation["tags"][0]]["operations"].append(entry)
    return list(sections.values())


def _prose(text: str) -> Markup:
    """Descriptions mark code with backticks, and use nothing else of Markdown."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))


def _kind(schema: dict[str, Any]) -> Markup:
    """A schema in a few words, with links to the named ones."""
    if "$ref" in schema:
        return Markup('<a href="#schema-{0}">{0}</a>').format(schema["$ref"].rpartition("/")[2])
    if choices := schema.get("anyOf") or schema.get("oneOf") or schema.get("allOf"):
        return Markup(" or ").join(map(_kind, choices))
    if values := schema.get("enum") or ("const" in schema and [schema["const"]]):
        return Markup(", ").join(
            Markup("<code>{}</code>").format("null" if value is None else value) for value in values
        )
    if "items" in schema:
        return Markup("list of ") + _kind(schema["items"])
    types = schema.get("type", "any")
    return escape(types if isinstance(types, str) else " or ".join(types))
