"""Who may call: the holder of a key, or, while no key exists, a program on this machine."""

import ipaddress
import re

from flask import request

from facetry.errors import Forbidden, Unauthorized
from facetry.storage import keys
from facetry.storage.database import Database

_GUARDED = re.compile(r"/+(v1|metrics)(/|$)")
_HOST = re.compile(r"(?:\[(?P<bracketed>[^]]+)]|(?P<plain>[^:]+))(?::\d+)?")
_NO_KEY = "local"


def workspace() -> str:
    return request.environ["facetry.workspace"]


def caller() -> str:
    """The id of the request's key."""
    return request.environ["facetry.key"]


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class Gate:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._locked = False
        self._is_locked()

    def admit(self) -> None:
        """Raise unless the request may go on."""
        local, guarded = _is_local(), _GUARDED.match(request.path)
        if not local and not self._is_locked():
            raise Forbidden(
                "foreign_origin",
                "This service has no API key, so it answers only programs on its own machine and "
                "its own pages, as localhost. Run `facetry keys create` to open it to others.",
            )
        if guarded:
            key = self._authenticate() if self._is_locked() else None
            request.environ["facetry.workspace"] = key.workspace if key else keys.DEFAULT_WORKSPACE
            request.environ["facetry.key"] = key.id if key else _NO_KEY

    def _is_locked(self) -> bool:
        """It never unlocks, so once locked, /health needs no database."""
        if not self._locked:
            with self._database.read() as tx:
                if keys.any_made(tx):
                    self._locked = True
        return self._locked

    def _authenticate(self) -> keys.Key:
        """Read afresh each time, so that a revocation holds at once."""
        scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            raise Unauthorized("missing_key", "Send an API key, as `Authorization: Bearer KEY`.")
        with self._database.read() as tx:
            if key := keys.authenticate(tx, secret.strip()):
                return key
        raise Unauthorized("invalid_key", "This API key is unknown or has been revoked.")


def _is_local() -> bool:
    """False for whatever a foreign web page can make a browser on this machine send."""
    host = request.headers.get("Host", "localhost")
    name = _HOST.fullmatch(host)
    if not name or not _is_loopback(name["bracketed"] or name["plain"]):
        return False
    if request.headers.get("Origin", f"http://{host}") != f"http://{host}":
        return False
    # An image or a script tag sends no Origin. A link that the user follows is welcome.
    embedded = request.headers.get("Sec-Fetch-Dest") != "document"
    if embedded and request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site"):
        return False
    return _is_loopback(request.remote_addr or "")
