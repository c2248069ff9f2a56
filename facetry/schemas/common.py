"""Pieces that every resource shares: problems, pages, waiting and names."""

from collections.abc import Iterator
from typing import Any

from marshmallow import Schema
from marshmallow.fields import Float, Integer, List, Nested, String
from marshmallow.validate import Length, Range, Regexp

MAX_WAIT_SECONDS = 60
MAX_PAGE = 1_000
DEFAULT_PAGE = 100
MAX_NAME = 500
N_FAULTS_NAMED = 5  # Enough to fix a request in one go, few enough to read.


def about(description: str, **schema: Any) -> dict[str, Any]:
    """A field's metadata, which the OpenAPI document shows."""
    return {"description": description, **schema}


def name_field(description: str, **options: Any) -> String:
    readable = Regexp(r"^\s*[^\x00\s][^\x00]*$", error="Must not be blank or hold a NUL.")
    checks = [Length(max=MAX_NAME), readable]
    return String(validate=checks, metadata=about(description), **options)


def explain_faults(messages: Any, place: str = "") -> str:
    """marshmallow's tree of messages as one line: `params.n_clusters: Not a valid integer.`"""
    faults = list(_faults(messages, place))
    more = len(faults) - N_FAULTS_NAMED
    return " ".join(faults[:N_FAULTS_NAMED]) + (f" And {more:,} more." if more > 0 else "")


def _faults(messages: Any, place: str) -> Iterator[str]:
    if isinstance(messages, dict):
        for key, inner in messages.items():
            step = f"[{key}]" if isinstance(key, int) else "" if key == "_schema" else f".{key}"
            yield from _faults(inner, (place + step).removeprefix("."))
    elif isinstance(messages, list):
        for inner in messages:
            yield from _faults(inner, place)
    else:
        yield f"{place or 'The body'}: {messages}"


class Problem(Schema):
    """An error, as RFC 9457 lays it out."""

    type = String(required=True)
    title = String(required=True)
    status = Integer(required=True)
    code = String(required=True, metadata=about("Stable, for programs."))
    detail = String(required=True, metadata=about("The cause and the place, for people."))


class WaitQuery(Schema):
    wait = Float(
        load_default=0,
        validate=Range(0, MAX_WAIT_SECONDS),
        metadata=about("Answer when the work ends or after this many seconds, if that is sooner."),
    )


class PageQuery(Schema):
    limit = Integer(load_default=DEFAULT_PAGE, validate=Range(1, MAX_PAGE))
    cursor = String(metadata=about("The `next` of the page before."))


def page_of(item: type[Schema]) -> type[Schema]:
    members: dict[str, Any] = {
        "items": List(Nested(item), required=True),
        "next": String(
            required=True, allow_none=True, metadata=about("The `cursor` of the next page.")
        ),
    }
    return Schema.from_dict(members, name=f"{item.__name__}Page")
