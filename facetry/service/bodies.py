"""Reading request bodies within the limits, and writing JSON."""

from collections.abc import Iterator
from typing import Any

import orjson
from flask import Response, request
from flask.json.provider import JSONProvider

from facetry.errors import InvalidInput, Malformed, TooLarge
from facetry.service.context import stores
from facetry.settings import MIB


class FastJson(JSONProvider):
    def dumps(self, obj: Any, **_: Any) -> str:
        return _encode(obj).decode()

    def loads(self, s: str | bytes, **_: Any) -> Any:
        return orjson.loads(s)

    def response(self, *args: Any, **kwargs: Any) -> Response:
        body = _encode(self._prepare_response_obj(args, kwargs))
        return Response(body, mimetype="application/json")


def body_chunks(most: int, what: str) -> Iterator[bytes]:
    """A declared length past the limit is refused before a byte is read."""
    size = 0
    while max(size, request.content_length or 0) <= most:
        if not (chunk := request.stream.read(MIB)):
            return
        size += len(chunk)
        yield chunk
    raise TooLarge("too_large", f"{what} may have at most {most:,} bytes.")


def json_body() -> Any:
    """Whatever the Content-Type says, as `curl -d` labels JSON a form."""
    limits = stores().settings.limits
    body = b"".join(body_chunks(limits.json_bytes, "A JSON body"))
    try:
        value = orjson.loads(body) if body.strip() else {}
    except orjson.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise Malformed("malformed_json", f"The body is not JSON: {error.msg}, {place}.") from None
    if _is_deeper(value, limits.json_depth):
        raise InvalidInput(
            "nested_too_deep", f"JSON may be nested at most {limits.json_depth} deep."
        )
    return value


def _is_deeper(value: Any, most: int) -> bool:
    level = [value]
    for _ in range(most):
        level = [
            inner
            for outer in level
            if isinstance(outer, dict | list)
            for inner in (outer.values() if isinstance(outer, dict) else outer)
            if isinstance(inner, dict | list)
        ]
    return bool(level)


def _encode(value: Any) -> bytes:
    return orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS)
