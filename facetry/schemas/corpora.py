"""Corpora and their documents on the wire."""

from typing import Any

from marshmallow import Schema, ValidationError, validates_schema
from marshmallow.fields import Boolean, Dict, Float, Integer, List, Nested, Raw, String
from marshmallow.validate import Length, OneOf, Range, Regexp

from facetry.schemas.common import (
    PageQuery,
    Problem,
    WaitQuery,
    about,
    name_field,
    page_of,
)

REASONS = ("empty", "unlabelled", "set_aside", "out_of_scope", "unfamiliar")


def _field_names(description: str) -> List:
    return List(name_field("A field's name."), metadata=about(description))


def reason_field(**options: Any) -> String:
    return String(
        allow_none=True,
        validate=OneOf([*REASONS, None]),
        metadata=about("Why it has no cluster, or `unfamiliar` if it fits its nearest one badly."),
        **options,
    )


class ReadingQuery(WaitQuery):
    """How to read a file. Field names match whatever their case and surrounding spaces."""

    filename = name_field("Gives the format. Without it, `Content-Type` does.")
    sheet = name_field("A workbook's sheet. By default the first with data.")
    encoding = name_field("A text file's encoding, such as `cp1252`. Detected by default.")
    text = _field_names(
        "Fields that hold the text, joined by a newline. By default the field named `text`, "
        "else the one column that is plainly prose."
    )
    id = name_field("The field that holds the id. By default `id`, else the position.")
    people = _field_names("Fields that hold people, or any other second kind of feature.")
    organization = _field_names("Fields that hold existing organizations.")
    separator = String(
        validate=Length(1, 10),
        metadata=about("Splits cells of people and organizations into several values."),
    )
    guess = Boolean(
        metadata=about(
            "With `false`, no field is taken as the id, people or an organization unless named."
        )
    )


class UploadQuery(ReadingQuery):
    name = name_field("By default the file's name.")
    language = String(
        validate=Regexp(r"^[a-zA-Z]{2}$", error="Must be an ISO 639-1 code, such as `de`."),
        metadata=about("ISO 639-1. Detected by default."),
    )
    encoder = name_field(
        "`auto` (the default), `none`, a hub model's name, or `field:NAME` for your own vectors."
    )


class AppendQuery(UploadQuery):
    on_existing = String(
        load_default="error",
        validate=OneOf(["error", "skip", "replace"]),
        metadata=about("What to do with a document whose id the corpus already has."),
    )


class PreviewQuery(UploadQuery):
    limit = Integer(load_default=20, validate=Range(1, 100), metadata=about("Rows to show."))


class Documents(Schema):
    documents = List(
        Dict(),
        required=True,
        validate=Length(min=1),
        metadata=about("Each has its text, and may have an `id` and any other fields."),
    )


class Preview(Schema):
    format = String(required=True)
    columns = List(String(), required=True)
    rows = List(Raw(), required=True)
    text = List(String(), metadata=about("The fields that an upload would read as the text."))
    id = String(allow_none=True)
    people = List(String())
    organizations = List(String())
    candidates = List(String(), metadata=about("Fields that could hold the text."))
    notices = List(String())


class OrganizationName(Schema):
    id = String(required=True)
    name = String(required=True)


class Corpus(Schema):
    id = String(required=True)
    name = String(required=True)
    status = String(required=True, validate=OneOf(["indexing", "ready", "failed"]))
    job = String(required=True, metadata=about("The job that indexes it."))
    revision = Integer(required=True, metadata=about("Each append or deletion raises it."))
    n_documents = Integer(required=True)
    fields: Any = List(String(), required=True, metadata=about("All but the id and the text."))
    text = List(String(), required=True, metadata=about("The fields that hold the text."))
    people = List(String(), required=True, metadata=about("The fields that hold people."))
    language = String(required=True, allow_none=True)
    encoder = String(required=True, allow_none=True)
    organizations = List(
        Nested(OrganizationName), required=True, metadata=about("Those imported with it.")
    )
    notices = List(String(), required=True)
    error = Nested(Problem, required=True, allow_none=True)
    created_at = String(required=True, metadata={"format": "date-time"})


class Document(Schema):
    id = String(required=True)
    text = String(required=True)
    fields: Any = Dict(required=True)
    cluster = String(allow_none=True, metadata=about("With `organization`: its cluster's id."))
    name = String(allow_none=True, metadata=about("With `organization`: its cluster's name."))
    confidence = Float(allow_none=True)
    reason = reason_field()


class DocumentQuery(PageQuery):
    q = String(validate=Length(max=1_000), metadata=about("Words that a document must all have."))
    id = List(String(), metadata=about("Only these documents."))
    organization = String(metadata=about("Adds where each document is in this organization."))
    cluster = String(metadata=about("Only those in this cluster of `organization`."))
    other = String(metadata=about("A second organization, to open one cell of a comparison."))
    other_cluster = String(metadata=about("Only those in this cluster of `other`."))

    @validates_schema
    def _check_pairs(self, query: dict[str, Any], **_: Any) -> None:
        for cluster, organization in (("cluster", "organization"), ("other_cluster", "other")):
            if cluster in query and organization not in query:
                raise ValidationError(f"Needs `{organization}` too.", cluster)


class DocumentPage(page_of(Document)):  # type: ignore[misc]
    total = Integer(required=True, metadata=about("Documents that match, on all pages."))


CorpusPage = page_of(Corpus)
