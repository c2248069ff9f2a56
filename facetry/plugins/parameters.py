"""Find the organizations that a job's parameters name, however deeply they are nested."""

from collections.abc import Callable
from typing import Any

from marshmallow import fields

from facetry.plugins.contract import Algorithm, OrganizationField


def named_organizations(algorithm: Algorithm, params: dict[str, Any]) -> dict[str, str]:
    """Each organization's id, by its place in the loaded parameters, such as `unlike[0]`."""
    found: dict[str, str] = {}
    replace_organizations(algorithm, params, found.__setitem__)
    return found


def replace_organizations(
    algorithm: Algorithm, params: dict[str, Any], load: Callable[[str, str], Any]
) -> dict[str, Any]:
    """The parameters, with `load(place, id)` for each organization's id."""

    def visit(field: fields.Field[Any] | None, value: Any, place: str) -> Any:
        if value is None:
            return None
        if isinstance(field, OrganizationField):
            return load(place, value)
        if isinstance(field, fields.List):
            return [visit(field.inner, item, f"{place}[{at}]") for at, item in enumerate(value)]
        if isinstance(field, fields.Nested) and isinstance(value, dict):
            inner = field.schema.fields
            return {
                key: visit(inner.get(key), item, f"{place}.{key}") for key, item in value.items()
            }
        return value

    declared = algorithm.Params().fields
    return {name: visit(declared.get(name), value, name) for name, value in params.items()}
