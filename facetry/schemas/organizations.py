"""Organizations and their assignments on the wire."""

from typing import Any

from marshmallow import Schema, ValidationError, validates_schema
from marshmallow.fields import Boolean, Dict, Float, Integer, List, Nested, Raw, String
from marshmallow.validate import Length, OneOf

from facetry.schemas.common import PageQuery, about, name_field, page_of
from facetry.schemas.corpora import reason_field

FILE_FORMATS = ("jsonl", "csv", "xlsx", "parquet")


class ImportRequest(Schema):
    """An existing organization: a field of the documents, or labels by document id."""

    name = name_field("By default the field's name.")
    field = name_field("The field that holds the labels.")
    separator = String(validate=Length(1, 10), metadata=about("Splits a cell into several labels."))
    by = String(
        validate=OneOf(["day", "week", "month", "year"]),
        metadata=about("Reads the field as dates, and groups them."),
    )
    assignments = Dict(
        validate=Length(min=1),
        metadata=about("For a document's id, its label or a list of labels. It may be partial."),
    )

    @validates_schema
    def _check_source(self, request: dict[str, Any], **_: Any) -> None:
        if ("field" in request) == ("assignments" in request):
            raise ValidationError("Give either `field` or `assignments`.")


class RenameRequest(Schema):
    name = name_field("The organization's new name.", required=True)


class ExtendRequest(Schema):
    corpus = String(
        load_default=None,
        metadata=about("Another corpus to sort. By default, the documents appended to its own."),
    )


def _check_documents(documents: Any) -> None:
    """In one plain loop, as a `List` field would take longer than sorting them does."""
    if not isinstance(documents, list):
        raise ValidationError("Not a valid list.")
    for number, document in enumerate(documents):
        if not isinstance(document, dict | str):
            raise ValidationError({number: ["Must be an object or a text."]})


class AssignRequest(Schema):
    documents = Raw(
        required=True,
        validate=_check_documents,
        metadata=about(
            "Each has `text` or the corpus's own text fields, or is just its text.",
            type="array",
            items={"type": ["object", "string"]},
        ),
    )


class Keyword(Schema):
    term = String(required=True)
    score = Float(required=True)


class Person(Keyword):
    person = String(required=True, metadata=about("The same as `term`."))


class Example(Schema):
    id = String(required=True)
    snippet = String(required=True)


class Cluster(Schema):
    id = String(required=True, metadata=about("The same in every descendant."))
    name = String(required=True)
    named = Boolean(required=True, metadata=about("Whether a person chose the name."))
    size = Integer(required=True)
    keywords = List(Nested(Keyword), required=True)
    people = List(Nested(Person), required=True)
    examples = List(Nested(Example), required=True)


class Organization(Schema):
    id = String(required=True)
    corpus = String(required=True)
    name = String(required=True)
    origin = String(required=True, metadata=about("The algorithm that made it, or `imported`."))
    parent = String(required=True, allow_none=True)
    revision = Integer(required=True, metadata=about("The revision of the corpus that it saw."))
    job = String(required=True, metadata=about("The job that made or describes it."))
    created_at = String(required=True, metadata={"format": "date-time"})
    n_unassigned = Integer(required=True)
    strength = Float(required=True, allow_none=True, metadata=about("From 0 for noise to 1."))
    fidelity = Float(
        required=True,
        allow_none=True,
        metadata=about("How often `assign` agrees with the stored assignments."),
    )
    refits = Boolean(required=True, metadata=about("What feedback's `refit` is by default."))
    clusters = List(Nested(Cluster), required=True)
    explanation = Dict(
        required=True, metadata=about("For a consensus, its `inputs` and `disputed` documents.")
    )
    feedback = List(Dict(), required=True, metadata=about("The round of feedback that made it."))


class Assignment(Schema):
    id = String(required=True, metadata=about("The document's id."))
    cluster = String(required=True, allow_none=True)
    name = String(required=True, allow_none=True, metadata=about("The cluster's name."))
    confidence = Float(required=True, allow_none=True)
    reason = reason_field(required=True)
    text = String(metadata=about("With `fields=all`."))
    fields: Any = Dict(metadata=about("With `fields=all`."))


class Prediction(Assignment):
    evidence = List(Nested(Keyword), required=True, metadata=about("The terms that decided it."))

    class Meta:
        exclude = ("text", "fields")


class Predictions(Schema):
    items = List(Nested(Prediction), required=True)


class TableQuery(PageQuery):
    format = String(
        load_default="json",
        validate=OneOf(["json", *FILE_FORMATS]),
        metadata=about("`json` gives a page. The others give all rows, as a file."),
    )


class AssignmentQuery(TableQuery):
    fields: Any = String(
        validate=OneOf(["all"]), metadata=about("Adds the documents' own columns.")
    )


OrganizationPage = page_of(Organization)
AssignmentPage = page_of(Assignment)
