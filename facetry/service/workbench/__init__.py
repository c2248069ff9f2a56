"""The workbench: static files that use nothing but the public API."""

import base64
import hashlib
import mimetypes
import re
from pathlib import Path

from flask import Blueprint, Response, send_file

from facetry.example import REVIEWS

STATIC = Path(__file__).with_name("static")
PAGE = STATIC / "index.html"

# Browsers refuse a module of any other type, and some systems' tables lack or misname these.
mimetypes.add_type("text/javascript", ".js")
mimetypes.add_type("text/javascript", ".mjs")
mimetypes.add_type("font/woff2", ".woff2")

blueprint = Blueprint("workbench", __name__, static_folder=STATIC, static_url_path="/workbench")


def _import_map_hash() -> str:
    """An import map can only be inline, so the policy allows this one by its hash."""
    [import_map] = re.findall(rb'<script type="importmap">(.*?)</script>', PAGE.read_bytes(), re.S)
    digest = hashlib.sha256(import_map.replace(b"\r\n", b"\n")).digest()
    return f"'sha256-{base64.b64encode(digest).decode()}'"


POLICY = "; ".join(
    [
        "default-src 'none'",
        f"script-src 'self' {_import_map_hash()}",
        "style-src 'self'",
        "img-src 'self'",
        "font-src 'self'",
        "connect-src 'self'",
        "base-uri 'none'",
        "form-action 'none'",
        "frame-ancestors 'none'",
        "require-trusted-types-for 'script'",
    ]
)


@blueprint.get("/")
def page() -> Response:
    return send_file(PAGE)


@blueprint.get("/workbench/example.csv")
def example() -> Response:
    return send_file(REVIEWS)


@blueprint.after_request
def _protect(response: Response) -> Response:
    response.headers["Content-Security-Policy"] = POLICY
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Referrer-Policy"] = "no-referrer"
    return response
