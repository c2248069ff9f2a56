"""Jobs and algorithms on the wire."""

from typing import Any

from marshmallow import Schema, ValidationError, validates_schema
from marshmallow.fields import Boolean, Dict, Float, Integer, List, Nested, Raw, String
from marshmallow.validate import Length, OneOf, Range

from facetry.schemas.common import PageQuery, Problem, WaitQuery, about, name_field, page_of
from facetry.schemas.feedback import Effects

STATUSES = ("queued", "running", "succeeded", "failed", "cancelled")
MAX_SEED = 2**32 - 1  # What scikit-learn takes as a random_state.


def _time(**options: Any) -> String:
    return String(required=True, metadata={"format": "date-time"}, **options)


def _check_scalar(value: Any) -> None:
    if isinstance(value, dict | list):
        raise ValidationError("Must be text, a number or a boolean.")


class Within(Schema):
    """Some clusters of an organization, or some values of a field."""

    organization = String()
    clusters = List(String(), validate=Length(min=1))
    field = name_field("A field of the documents.")
    values = List(
        Raw(validate=_check_scalar, metadata={"type": ["string", "number", "boolean"]}),
        validate=Length(min=1),
    )

    @validates_schema
    def _check_pair(self, within: dict[str, Any], **_: Any) -> None:
        if within.keys() not in ({"organization", "clusters"}, {"field", "values"}):
            raise ValidationError("Give `organization` and `clusters`, or `field` and `values`.")


class JobRequest(Schema):
    corpus = String(required=True)
    algorithm = String(required=True, metadata=about("A name from `GET /v1/algorithms`."))
    params = Dict(load_default=dict, metadata=about("As the algorithm's own schema says."))
    seed = Integer(strict=True, load_default=0, validate=Range(0, MAX_SEED))
    within = Nested(Within, load_default=None, metadata=about("Only these documents."))


class Progress(Schema):
    fraction = Float(required=True)
    stage = String(required=True, allow_none=True)


class JobResult(Schema):
    organizations = List(String(), required=True, metadata=about("Ids of those that it made."))
    diagnostics = Dict(required=True)
    notices = List(String(), required=True)
    effects = Nested(Effects, metadata=about("What a round of feedback did."))


class Job(Schema):
    id = String(required=True)
    kind = String(
        required=True,
        metadata=about(
            "`algorithm`, `index`, `append`, `purge`, `describe`, `feedback`, `extend`, "
            "`review` or `map`."
        ),
    )
    status = String(required=True, validate=OneOf(STATUSES))
    corpus = String(required=True)
    revision = Integer(
        required=True, allow_none=True, metadata=about("The revision of the corpus that it saw.")
    )
    algorithm = String(required=True, allow_none=True)
    algorithm_version = String(required=True, allow_none=True)
    params = Dict(required=True, metadata=about("With the defaults filled in."))
    seed = Integer(required=True)
    within = Dict(required=True, allow_none=True, metadata=about("As it was asked for."))
    attempts = Integer(required=True)
    created_at = _time()
    started_at = _time(allow_none=True)
    finished_at = _time(allow_none=True)
    progress = Nested(Progress, required=True)
    error = Nested(Problem, required=True, allow_none=True)
    result = Nested(JobResult, required=True, allow_none=True)


class JobQuery(PageQuery, WaitQuery):
    status = String(validate=OneOf(STATUSES))
    corpus = String()
    finished_after = String(
        metadata=about(
            "Lists jobs in the order that they ended. Start with `0`, then pass each reply's "
            "`next`. With `wait`, the reply comes as soon as there is one."
        )
    )


class Algorithm(Schema):
    name = String(required=True)
    description = String(required=True)
    version = String(required=True, allow_none=True)
    params = Dict(required=True, metadata=about("The JSON Schema of its parameters."))
    available = Boolean(required=True)
    reason = String(required=True, allow_none=True, metadata=about("Why it is not available."))


JobPage = page_of(Job)
AlgorithmPage = page_of(Algorithm)
