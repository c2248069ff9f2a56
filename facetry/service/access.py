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


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def admit(database: Database) -> None:
    """Raise unless the request may go on. Keys are read afresh, so a revocation holds at once."""
    guarded = _GUARDED.match(request.path)
    if not guarded and _is_local():
        return
    scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
    with database.read() as tx:
        key = keys.authenticate(tx, secret.strip()) if scheme.lower() == "bearer" else None
        locked = key is not None or keys.any_made(tx)
    if not locked and not _is_local():
        raise Forbidden(
            "foreign_origin",
            "This service has no API key, so it answers only programs on its own machine and its "
            "own pages, addressed as localhost. Run `facetry keys create` to open it to others.",
        )
    if locked and guarded and key is None:
        if secret:
            raise Unauthorized("invalid_key", "This API key is unknown or has been revoked.")
        raise Unauthorized("missing_key", "Send an API key, as `Authorization: Bearer KEY`.")
    request.environ["facetry.workspace"] = key.workspace if key else keys.DEFAULT_WORKSPACE
    request.environ["facetry.key"] = key.id if key else _NO_KEY


def _is_local() -> bool:
    """False for whatever a foreign web page can make a browser on this machine send."""
    host = request.headers.get("Host", "localhost")
    name = _HOST.fullmatch(host)
    if not name or not is_loopback(name["bracketed"] or name["plain"]):
        return False
    if request.headers.get("Origin", f"http://{host}") != f"http://{host}":
        return False
    # An image or a script tag sends no Origin. A link that the user follows is welcome.
    embedded = request.headers.get("Sec-Fetch-Dest") != "document"
    if embedded and request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site"):
        return False
    return is_loopback(request.remote_addr or "")
