"""Parameters that several algorithms share."""

from typing import Any

from marshmallow import ValidationError, fields, validate

from facetry.settings import Settings

_LIMITS = Settings.from_environment().limits
MAX_CLUSTERS = _LIMITS.clusters
MAX_DIMENSIONS = _LIMITS.dimensions
MAX_ORGANIZATIONS = _LIMITS.consensus_organizations


class ClusterCount(fields.Field[Any]):
    """`"auto"` or a number; with `lists`, also a list of those."""

    def __init__(self, *, lists: bool = False, **options: Any) -> None:
        self.lists = lists
        single: list[dict[str, Any]] = [
            {"type": "string", "enum": ["auto"]},
            {"type": "integer", "minimum": 2, "maximum": MAX_CLUSTERS},
        ]
        listed = {
            "type": "array",
            "items": {"anyOf": single},
            "minItems": 1,
            "maxItems": MAX_DIMENSIONS,
        }
        metadata = {**options.pop("metadata", {}), "anyOf": [*single, listed] if lists else single}
        options.setdefault("load_default", "auto")
        super().__init__(metadata=metadata, **options)

    def _deserialize(self, value: Any, attr: Any, data: Any, **options: Any) -> Any:
        if not (self.lists and isinstance(value, list)):
            return _one_count(value)
        if not 1 <= len(value) <= MAX_DIMENSIONS:
            raise ValidationError(f"Must list from 1 to {MAX_DIMENSIONS} numbers.")
        return [_one_count(item) for item in value]


def _one_count(value: Any) -> int | str:
    if value == "auto" or (type(value) is int and 2 <= value <= MAX_CLUSTERS):
        return value
    raise ValidationError(f'Must be "auto" or a whole number from 2 to {MAX_CLUSTERS}.')


def preset_field() -> fields.String:
    return fields.String(
        load_default="default",
        validate=validate.OneOf(["default", "paper"]),
        metadata={"description": '"paper" runs the method as it was published.'},
    )
