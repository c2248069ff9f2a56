"""The Flask application."""

from flask import Flask, Response, jsonify, request
from flask.typing import ResponseReturnValue
from werkzeug.routing import PathConverter

from facetry.service import openapi, operating, problems, reference, workbench
from facetry.service.bodies import FastJson
from facetry.service.warming import warm_up
from facetry.settings import Settings
from facetry.storage.indexes import CLOSING_SECONDS, close_deleted
from facetry.storage.objects import FilesGone
from facetry.workers.background import every, in_thread


class _Anything(PathConverter):
    """A document's id may start with a slash, or hold a line break."""

    regex = r"[\s\S]+"
    part_isolating = False


class _App(Flask):
    json_provider_class = FastJson

    def dispatch_request(self) -> ResponseReturnValue:
        """A job may replace a folder just after a reader learned its name. It then looks again."""
        try:
            return super().dispatch_request()
        except (FilesGone, FileNotFoundError):
            if request.method != "GET":
                raise FilesGone("that this request needs") from None
        return super().dispatch_request()


def create_app(settings: Settings) -> Flask:
    app = _App(__name__, static_folder=None)
    app.url_map.merge_slashes = False
    app.url_map.converters["anything"] = _Anything
    operating.install(app, settings)
    problems.install(app)
    app.after_request(_add_safe_defaults)
    document = app.extensions["openapi"] = openapi.register_routes(app)
    app.add_url_rule("/openapi.json", "openapi", lambda: jsonify(document))
    app.register_blueprint(reference.blueprint)
    app.register_blueprint(workbench.blueprint)
    stores = app.extensions["stores"]
    in_thread(lambda: warm_up(stores.database))
    every(CLOSING_SECONDS, "close_deleted", lambda: close_deleted(stores.objects))
    return app


def _add_safe_defaults(response: Response) -> Response:
    response.headers.setdefault("X-Content-Type-Options", "nosniff")
    response.headers.setdefault("Content-Security-Policy", "default-src 'none'")
    if request.path.startswith("/v1/"):
        response.headers.setdefault("Cache-Control", "no-store")
    return response
