"""The installed algorithms, found by entry point. The built-in ones come the same way."""

import inspect
from dataclasses import dataclass
from functools import cache
from importlib.metadata import EntryPoint, entry_points

from facetry.errors import InvalidInput
from facetry.plugins.contract import Algorithm

ENTRY_POINT_GROUP = "facetry.algorithms"


@dataclass(frozen=True)
class Plugin:
    name: str
    algorithm: Algorithm | None
    reason: str | None = None
    """Why it is unavailable."""

    @property
    def description(self) -> str:
        return inspect.cleandoc(type(self.algorithm).__doc__ or "") if self.algorithm else ""


@cache
def algorithms() -> dict[str, Plugin]:
    entries = sorted(entry_points(group=ENTRY_POINT_GROUP), key=lambda entry: entry.name)
    return {entry.name: _load(entry) for entry in entries}


def get_algorithm(name: str) -> Algorithm:
    plugin = algorithms().get(name)
    if plugin is None:
        known = ", ".join(algorithms())
        raise InvalidInput(
            "unknown_algorithm", f"There is no algorithm {name!r}. Choose from {known}."
        )
    if plugin.algorithm is None:
        raise InvalidInput("algorithm_unavailable", f"{name!r} failed to load: {plugin.reason}")
    return plugin.algorithm


def _load(entry: EntryPoint) -> Plugin:
    try:
        algorithm = entry.load()()
        if not isinstance(algorithm, Algorithm):
            raise TypeError(f"{entry.value} is not a subclass of facetry.plugins.Algorithm")
        algorithm.Params()
    except (Exception, SystemExit) as error:  # a broken plugin must not take the service down
        return Plugin(entry.name, None, f"{type(error).__name__}: {error}")
    return Plugin(entry.name, algorithm)
