"""The parameters of `consensus`."""

from dataclasses import dataclass
from typing import Any

from marshmallow import Schema, ValidationError, fields, post_load, validate, validates_schema

from facetry.plugins.contract import OrganizationField
from facetry.schemas.fields import MAX_ORGANIZATIONS, ClusterCount, preset_field

INDUCTIONS = ("monothetic", "direct", "tf-projected")


@dataclass(frozen=True)
class TensorOptions:
    """The user's parameters. None adapts to the data."""

    min_support: int | None
    min_size: int | None
    ranks: list[int] | None
    beta: float
    induction: str


def _described(text: str) -> dict[str, Any]:
    return {"metadata": {"description": text}}


def _threshold(text: str) -> fields.Integer:
    return fields.Integer(
        strict=True, load_default=None, validate=validate.Range(min=1), **_described(text)
    )


class ConsensusParams(Schema):
    organizations = fields.List(
        OrganizationField(),
        required=True,
        validate=validate.Length(
            2, MAX_ORGANIZATIONS, error="List at least two organizations to merge, at most {max}."
        ),
        **_described("The organizations to merge. They may be partial or multi-label."),
    )
    weights = fields.List(
        fields.Float(validate=validate.Range(min=0)),
        load_default=None,
        **_described("How much each organization counts. Equal unless given; 0 leaves one out."),
    )
    n_clusters = ClusterCount(
        **_described('"auto" is the mean of the inputs, or more if they cover different subjects.')
    )
    min_support = _threshold("The fewest input clusters that share a set. Adapts unless given.")
    min_size = _threshold("The fewest documents in a set. Adapts unless given.")
    ranks = fields.List(
        fields.Integer(strict=True, validate=validate.Range(min=1)),
        load_default=None,
        validate=validate.Length(equal=3, error="Give three ranks: sets, words and documents."),
        **_described("The size of the core, in sets, words and documents. Adapts unless given."),
    )
    beta = fields.Float(
        load_default=2.0,
        validate=validate.Range(0, 4, min_inclusive=False),
        **_described("The divergence: 2 is squared error, 1 Kullback-Leibler. Only 2 is fast."),
    )
    induction = fields.String(
        load_default=None,
        validate=validate.OneOf(INDUCTIONS),
        **_described(
            "How the factors become clusters: direct, or tf-projected in the paper preset."
        ),
    )
    tensor_weight = fields.Float(
        load_default=0.4,
        validate=validate.Range(0, 10),
        **_described("The tensor's weight beside labels and text, by default. 0 skips the tensor."),
    )
    preset = preset_field()

    @validates_schema
    def _check_lists(self, params: dict[str, Any], **_: Any) -> None:
        inputs, weights = params["organizations"], params["weights"]
        if len(set(inputs)) < len(inputs):
            raise ValidationError(
                "List each organization once; use weights to make one count more.", "organizations"
            )
        if weights is not None and len(weights) != len(inputs):
            raise ValidationError(
                f"Give one weight for each of the {len(inputs)} organizations, not {len(weights)}.",
                "weights",
            )
        if weights is not None and not any(weights):
            raise ValidationError("Make at least one weight greater than 0.", "weights")

    @post_load
    def _choose_induction(self, params: dict[str, Any], **_: Any) -> dict[str, Any]:
        usual = "tf-projected" if params["preset"] == "paper" else "direct"
        return params | {"induction": params["induction"] or usual}
