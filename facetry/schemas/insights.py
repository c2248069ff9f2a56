"""Views of an organization on the wire: review, map, comparison and mapping."""

from marshmallow import Schema
from marshmallow.fields import Boolean, Float, Integer, List, Nested, String

from facetry.schemas.common import about, page_of
from facetry.schemas.organizations import Example


class DoubtfulDocument(Example):
    cluster = String(required=True, allow_none=True)
    alternative = String(allow_none=True, metadata=about("The next likeliest cluster."))
    confidence = Float(allow_none=True)
    why = String()


class DoubtfulKeyword(Schema):
    cluster = String(required=True)
    term = String(required=True)
    score = Float()


class DoubtfulPerson(Schema):
    cluster = String(required=True)
    person = String(required=True)
    score = Float()


class Review(Schema):
    """What is most worth a judgement, best first."""

    documents = List(Nested(DoubtfulDocument), required=True)
    keywords = List(Nested(DoubtfulKeyword), required=True)
    people = List(Nested(DoubtfulPerson), required=True)


class Point(Example):
    x = Float(required=True, metadata=about("From 0 to 1."))
    y = Float(required=True, metadata=about("From 0 to 1."))
    cluster = String(required=True, allow_none=True)


class Caption(Schema):
    id = String(required=True)
    x = Float(required=True)
    y = Float(required=True)


class Map(Schema):
    points = List(Nested(Point), required=True)
    clusters = List(Nested(Caption), metadata=about("Where to print each cluster's name."))
    sampled = Boolean(required=True)
    n_documents = Integer()


class Heading(Schema):
    id = String(required=True)
    name = String(required=True)
    size = Float(required=True)


class Match(Schema):
    cluster = String(required=True)
    name = String(required=True)
    other_cluster = String(required=True)
    other_name = String(required=True)
    documents = Float(required=True)
    share = Float(required=True)


class Comparison(Schema):
    n_documents = Integer(required=True, metadata=about("Documents with a cluster in both."))
    nmi = Float(required=True, allow_none=True)
    ari = Float(required=True, allow_none=True)
    accuracy = Float(required=True, allow_none=True, metadata=about("Under the best mapping."))
    rows = List(Nested(Heading), required=True, metadata=about("This organization's clusters."))
    columns = List(Nested(Heading), required=True, metadata=about("The other's clusters."))
    table = List(
        List(Float()),
        required=True,
        metadata=about("Documents, rows by columns. Several labels share a document's weight."),
    )
    mapping = List(Nested(Match), required=True, metadata=about("The best one-to-one match."))


class Share(Schema):
    organization = String(required=True, metadata=about("The input's id."))
    organization_name = String(required=True)
    input_cluster = String(required=True)
    input_name = String(required=True)
    cluster = String(required=True)
    name = String(required=True)
    documents = Float(required=True)
    share = Float(required=True, metadata=about("Of the input's cluster."))


SharePage = page_of(Share)
