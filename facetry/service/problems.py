"""Every error leaves as `application/problem+json`."""

import logging
from http import HTTPStatus

from flask import Flask, Response, jsonify, request
from werkzeug.exceptions import HTTPException, MethodNotAllowed, NotFound

from facetry.errors import FacetryError

MEDIA_TYPE = "application/problem+json"
_log = logging.getLogger(__name__)


def install(app: Flask) -> None:
    app.register_error_handler(FacetryError, _problem)
    app.register_error_handler(HTTPException, _http_problem)
    app.register_error_handler(Exception, _internal_problem)


def _problem(error: FacetryError) -> Response:
    response = jsonify(error.to_problem())
    response.status_code, response.content_type = error.status, MEDIA_TYPE
    return response


def _http_problem(error: HTTPException) -> Response:
    status = HTTPStatus(error.code or 500)
    detail = error.description or status.description
    if isinstance(error, NotFound):
        detail = f"There is nothing at {request.path}. The routes are listed at /docs."
    allowed = ", ".join(error.valid_methods or ()) if isinstance(error, MethodNotAllowed) else ""
    if allowed:
        detail = f"{request.path} takes {allowed}, not {request.method}."
    code = {413: "too_large", 500: "internal"}.get(status, status.name.lower())
    problem = FacetryError(code, detail)
    problem.status = status.value
    response = _problem(problem)
    if allowed:
        response.headers["Allow"] = allowed
    return response


def _internal_problem(error: Exception) -> Response:
    _log.error("A request failed", exc_info=error)
    return _problem(FacetryError("internal", "The service failed. Its log has the cause."))
