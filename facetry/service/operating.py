"""What happens around every request: its id and log line, access, limits and idempotency."""

import logging
import re
import secrets
import time

from flask import Flask, Response, current_app, request

from facetry.errors import FacetryError
from facetry.service import access, health, idempotency
from facetry.service.allowance import Allowance
from facetry.service.context import stores
from facetry.service.incoming import IncomingBody
from facetry.service.metrics import Metrics
from facetry.service.waiting import Watcher
from facetry.settings import Settings
from facetry.storage.stores import Stores
from facetry.workers import logs
from facetry.workers.background import every
from facetry.workers.broker import Broker
from facetry.workers.worker import look_after_cache

_REQUEST_ID = re.compile(r"[\w.:-]{1,128}", re.ASCII)
_METHODS = ("GET", "HEAD", "POST", "PATCH", "DELETE")
# A body this small arrives with its headers, and is no upload.
_SMALL_BODY_BYTES = 1 << 16


def install(app: Flask, settings: Settings) -> None:
    opened, broker = Stores(settings), Broker(settings)
    opened.jobs.publish = broker.publish
    app.extensions.update(
        stores=opened,
        broker=broker,
        gate=access.Gate(opened.database),
        watcher=Watcher(opened),
        metrics=Metrics(opened.database),
        uploads=Allowance(settings.limits.uploads, "too_many_uploads", "uploads"),
    )
    every(settings.lease_seconds / 2, "renew_drafts", opened.folders.renew_drafts)
    look_after_cache(opened)
    app.before_request(_begin)
    app.after_request(_finish)
    app.teardown_request(_clean_up)
    app.register_error_handler(idempotency.Repeated, idempotency.replay)
    app.register_blueprint(health.blueprint)


def _begin() -> None:
    given = request.headers.get("X-Request-Id", "")
    request_id = given if _REQUEST_ID.fullmatch(given) else secrets.token_hex(8)
    request.environ |= {"facetry.id": request_id, "facetry.started": time.monotonic()}
    logs.context.set({"request": request_id})
    current_app.extensions["gate"].admit()
    if "facetry.workspace" in request.environ:
        idempotency.begin(stores().database, _meter_body())


def _meter_body() -> IncomingBody:
    environ, length = request.environ, request.content_length
    limit = stores().settings.limits.upload_bytes
    body = environ["wsgi.input"] = IncomingBody(environ["wsgi.input"], length, limit)
    if (length or 0) > _SMALL_BODY_BYTES or "Transfer-Encoding" in request.headers:
        current_app.extensions["uploads"].take(access.workspace())
        environ["facetry.uploading"] = True
    return body


def _finish(response: Response) -> Response:
    try:
        idempotency.finish(stores().database, response)
    except FacetryError as error:
        response = current_app.make_response(current_app.handle_user_exception(error))
    response.headers["X-Request-Id"] = request.environ["facetry.id"]
    if response.status_code in (429, 503):
        response.headers.setdefault("Retry-After", "2")
    if response.status_code == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    _report(response)
    return response


def _report(response: Response) -> None:
    """The route's pattern stands for the path: a document's id and a search are users' text."""
    seconds = time.monotonic() - request.environ["facetry.started"]
    route = request.url_rule.rule if request.url_rule else "unknown"
    method = request.method if request.method in _METHODS else "other"
    histogram = current_app.extensions["metrics"].requests
    histogram.labels(method, route, response.status_code).observe(seconds)
    facts = {name: request.environ.get(f"facetry.{name}") for name in ("workspace", "created")}
    logs.event(
        "request",
        logging.INFO if route.startswith("/v1") else logging.DEBUG,
        method=method,
        route=route,
        status=response.status_code,
        seconds=round(seconds, 3),
        **{name: value for name, value in facts.items() if value},
    )


def _clean_up(_: BaseException | None) -> None:
    if request.environ.pop("facetry.uploading", False):
        current_app.extensions["uploads"].give_back(access.workspace())
