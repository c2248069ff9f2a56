"""Cursors are whole numbers joined by dots. To a caller they are opaque."""

import re
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from facetry.errors import InvalidInput

Item = TypeVar("Item")
_NUMBER = re.compile(r"[0-9]{1,18}")


def read_cursor(query: dict[str, Any], parts: int = 1, name: str = "cursor") -> list[int]:
    """Zeros when there is none."""
    if not query.get(name):
        return [0] * parts
    numbers = query[name].split(".")
    if len(numbers) != parts or not all(map(_NUMBER.fullmatch, numbers)):
        raise InvalidInput("invalid_cursor", f"{name}: pass the `next` of an earlier reply.")
    return list(map(int, numbers))


def page(
    found: Sequence[Item], limit: int, show: Callable[[Item], Any], place: Callable[[Item], int]
) -> dict[str, Any]:
    """`found` holds one item more than the limit if there is another page."""
    shown = found[:limit]
    cursor = str(place(shown[-1])) if len(found) > limit else None
    return {"items": list(map(show, shown)), "next": cursor}


def page_of_list(items: Sequence[Any], query: dict[str, Any]) -> dict[str, Any]:
    (start,) = read_cursor(query)
    stop = start + query["limit"]
    return {"items": items[start:stop], "next": str(stop) if stop < len(items) else None}
