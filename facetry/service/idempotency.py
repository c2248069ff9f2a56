"""Idempotency-Key: a POST that is sent again gets its first answer, and does nothing twice.

The key is recorded in the transaction that creates the resource, so no crash can separate them.
"""

import hashlib
import io
import json
from contextlib import suppress
from typing import Any
from urllib.parse import urlencode, urlsplit

from flask import Response, current_app, request

from facetry.errors import FacetryError, InvalidInput, Malformed
from facetry.service.access import workspace
from facetry.service.incoming import IncomingBody
from facetry.storage import replies
from facetry.storage.database import Database, Transaction, after_commit

_LONGEST_KEY = 255


class Repeated(Exception):
    """The request was carried out before. It carries the stored reply."""


class Fingerprint:
    """A digest of a request's content. A multipart boundary is random, so it is left out."""

    def __init__(self, target: object, boundary: bytes) -> None:
        self.of_target = hashlib.sha256(json.dumps(target).encode()).hexdigest()
        self._digest = hashlib.sha256()
        self._boundary = boundary
        self._tail = b""

    def update(self, chunk: bytes) -> None:
        if not self._boundary:
            self._digest.update(chunk)
            return
        *parts, last = (self._tail + chunk).split(self._boundary)
        for part in parts:
            self._digest.update(part + b"boundary")
        settled = max(len(last) - len(self._boundary) + 1, 0)
        self._digest.update(last[:settled])
        self._tail = last[settled:]

    def text(self) -> str:
        digest = self._digest.copy()
        digest.update(self._tail)
        return self.of_target + digest.hexdigest()


class _KeyedRequest:
    def __init__(self, key: str, body: IncomingBody) -> None:
        self.key = key
        self.body = body
        # Repeated options keep their order, which matters for `text`.
        options = sorted(item for item in request.args.lists() if item[0] != "wait")
        boundary = request.mimetype_params.get("boundary", "")
        self.fingerprint = Fingerprint([request.path, options], boundary.encode())
        body.observe = self.fingerprint.update

    def check(self, earlier: Any) -> None:
        if earlier.fingerprint != self.fingerprint.text():
            raise _reused()
        if earlier.location:
            raise Repeated(earlier)

    def record(self, tx: Transaction, **reply: Any) -> None:
        if earlier := replies.find(tx, workspace(), self.key):
            self.check(earlier)
        else:
            replies.add(tx, workspace(), self.key, fingerprint=self.fingerprint.text(), **reply)


def begin(database: Database, body: IncomingBody) -> None:
    key = request.headers.get("Idempotency-Key")
    if key is None or request.method != "POST":
        return
    if not 0 < len(key) <= _LONGEST_KEY:
        detail = f"Idempotency-Key must have 1 to {_LONGEST_KEY} characters."
        raise Malformed("bad_idempotency_key", detail)
    keyed = request.environ["facetry.keyed"] = _KeyedRequest(key, body)
    with database.read() as tx:
        earlier = replies.find(tx, workspace(), key)
    if earlier and not earlier.fingerprint.startswith(keyed.fingerprint.of_target):
        raise _reused()
    if earlier and earlier.location:
        body.drain()
        keyed.check(earlier)


def created(tx: Transaction, location: str, status: int) -> None:
    """Call inside the transaction that creates a resource, once the body has been read."""
    environ = request.environ
    if keyed := environ.get("facetry.keyed"):
        keyed.record(tx, status=status, location=location)
    after_commit(tx, lambda: environ.update({"facetry.created": location}))


def finish(database: Database, response: Response) -> None:
    location = request.environ.get("facetry.created")
    keyed = request.environ.pop("facetry.keyed", None)
    if response.status_code >= 300:
        return
    if location:
        response.headers["Location"] = location
    if keyed and location:
        with suppress(FacetryError), database.write() as tx:  # A replay can do without the body.
            replies.set_body(tx, workspace(), keyed.key, response.get_data())
    elif keyed:
        # What creates nothing gives the same answer again, so the answer is not stored.
        keyed.body.drain()
        with database.write() as tx:
            keyed.record(tx)


def replay(repeated: Repeated) -> Response:
    (earlier,) = repeated.args
    del request.environ["facetry.keyed"]
    response = Response(earlier.body, mimetype="application/json")
    if earlier.body is None:
        response = _read_afresh(earlier.location)
    if response.status_code == 200:
        response.status_code = earlier.status
        response.headers["Location"] = earlier.location
    response.headers["Idempotent-Replayed"] = "true"
    return response


def _reused() -> InvalidInput:
    return InvalidInput(
        "idempotency_key_reused",
        "This Idempotency-Key was used in the last 24 hours for a different request. "
        "Send a new key with each new request.",
    )


def _read_afresh(location: str) -> Response:
    environ = {name: value for name, value in request.environ.items() if "facetry." not in name}
    environ |= {
        "REQUEST_METHOD": "GET",
        "PATH_INFO": urlsplit(location).path,
        "QUERY_STRING": urlencode([("wait", value) for value in request.args.getlist("wait")]),
        "CONTENT_LENGTH": "0",
        "wsgi.input": io.BytesIO(),
    }
    answer = Response.from_app(current_app.wsgi_app, environ, buffered=True)
    return Response(answer.get_data(), answer.status_code, mimetype=answer.mimetype)
