"""A round of feedback on the wire, and what it did."""

from typing import Any

from marshmallow import Schema, ValidationError, fields, post_load, validates_schema
from marshmallow.validate import Length, OneOf, Range, Regexp

# For each type of item: the fields that it needs, and the defaults of those that it may have.
ITEM_TYPES: dict[str, tuple[tuple[str, ...], dict[str, Any]]] = {
    "document": (("cluster", "document"), {"belongs": True}),
    "keyword": (("cluster", "term"), {"belongs": True}),
    "person": (("cluster", "person"), {"belongs": True}),
    "describe": (("cluster", "text"), {}),
    "remove": (("cluster",), {"replace": False}),
    "set_aside": (("cluster",), {}),
    "add": (("name",), {"text": ""}),
    "split": (("cluster",), {"into": 2}),
    "merge": (("clusters",), {}),
    "rename": (("cluster", "name"), {}),
}
MAX_NAME = 500
MAX_DESCRIPTION = 10_000
MAX_PARTS = 1_000


class DocumentId(fields.String):
    """Ids are text, but a caller whose ids are whole numbers may send them as numbers."""

    def _deserialize(self, value: Any, attr: Any, data: Any, **options: Any) -> str:
        value = str(value) if type(value) is int else value
        return super()._deserialize(value, attr, data, **options)


def _words(description: str, longest: int = MAX_NAME) -> fields.String:
    checks = [Length(max=longest), Regexp(r"\s*\S", error="Must not be blank.")]
    return fields.String(validate=checks, metadata={"description": description})


def _flag(description: str, **options: Any) -> fields.Boolean:
    metadata = {"description": description}
    return fields.Boolean(truthy={True}, falsy={False}, metadata=metadata, **options)


def _shape(kind: str) -> str:
    required, defaults = ITEM_TYPES[kind]
    return f"`{kind}` ({', '.join([*required, *(f'{name}?' for name in defaults)])})"


class FeedbackItem(Schema):
    """One judgement or edit. Its `type` says which other fields it takes."""

    type = fields.String(
        required=True,
        validate=OneOf(list(ITEM_TYPES)),
        metadata={"description": ", ".join(map(_shape, ITEM_TYPES))},
    )
    cluster = fields.String(metadata={"description": "A cluster's id."})
    clusters = fields.List(
        fields.String(),
        validate=Length(2, MAX_PARTS),
        metadata={"description": "Ids of the clusters to merge. The first one lives on."},
    )
    document = DocumentId(metadata={"description": "A document's id."})
    term = _words("A word, in any of its forms.")
    person = _words("A person, as a cluster's `people` or a document writes them.")
    belongs = _flag("Whether it belongs in the cluster. True unless given.")
    text = _words(
        "Words that describe the cluster. For `add`, its name unless given.", MAX_DESCRIPTION
    )
    name = _words("The cluster's name, which descendants keep.")
    replace = _flag("Seek a new cluster in place of the removed one. False unless given.")
    into = fields.Integer(
        strict=True,
        validate=Range(2, MAX_PARTS),
        metadata={"description": "The number of parts. 2 unless given."},
    )

    @validates_schema
    def _check_fields_of_type(self, item: dict[str, Any], **_: Any) -> None:
        kind = item["type"]
        required, defaults = ITEM_TYPES[kind]
        foreign = sorted(item.keys() - {"type", *required, *defaults})
        faults = {name: [f"Required in a `{kind}` item."] for name in required if name not in item}
        faults |= {name: [f"Not a field of a `{kind}` item."] for name in foreign}
        if faults:
            raise ValidationError(faults)

    @post_load
    def _fill_defaults(self, item: dict[str, Any], **_: Any) -> dict[str, Any]:
        return ITEM_TYPES[item["type"]][1] | item


class FeedbackRequest(Schema):
    feedback = fields.List(fields.Nested(FeedbackItem), required=True, validate=Length(min=1))
    refit = _flag(
        "Whether the model learns from the feedback, so that other documents move too. "
        "By default it does, except on imported and consensus organizations.",
        load_default=None,
    )
    start = fields.String(
        load_default=None,
        validate=OneOf(["simple", "joint"]),
        metadata={
            "description": "`simple` refits from the present clusters, and `joint` afresh from "
            "the confirmed documents and keywords. By default the feedback decides."
        },
    )


class ItemEffect(Schema):
    index = fields.Integer(metadata={"description": "The item's place in the request, from 0."})
    type = fields.String()
    applied = fields.Boolean()
    reason = fields.String(
        allow_none=True, metadata={"description": "Why it did not apply, or applied only in part."}
    )
    clusters = fields.List(
        fields.String(), metadata={"description": "Ids of the clusters that the item made."}
    )


class Effects(Schema):
    items = fields.List(fields.Nested(ItemEffect))
    moved = fields.Integer(metadata={"description": "Documents whose cluster changed, in all."})
    refit = fields.Boolean(metadata={"description": "Whether the model learned from the round."})
