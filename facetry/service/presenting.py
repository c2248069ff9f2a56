"""Records as the wire shows them. Here positions become ids, and hidden documents drop out."""

from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from typing import Any

import numpy as np
import orjson
import pyarrow.compute as pc

from facetry.analysis.organization import NO_CLUSTER, Cluster, Organization, Term
from facetry.service.context import stores, workspace
from facetry.service.lookups import Found
from facetry.settings import MIB
from facetry.storage import organizations
from facetry.storage.cache import Cache
from facetry.storage.corpora import CorpusRecord
from facetry.storage.documents import Documents
from facetry.storage.job import Job
from facetry.text.readers import Layout

SNIPPET_CHARACTERS = 240
DIGITS = 4

Json = dict[str, Any]
_shown = Cache[Json](16 * MIB, lambda shown: len(orjson.dumps(shown)))


def corpus_json(corpus: CorpusRecord) -> Json:
    manifest = corpus.stored
    layout = Layout.from_json(manifest.layout) if manifest else Layout()
    profile = manifest.profile if manifest else {}
    with stores().database.read() as tx:
        imported = organizations.made_by(tx, workspace(), corpus.id, corpus.job) if manifest else []
    return {
        "id": corpus.id,
        "name": corpus.name,
        "status": corpus.status,
        "job": corpus.job,
        "revision": corpus.revision,
        "n_documents": manifest.n_documents if manifest else 0,
        "fields": layout.fields,
        "text": layout.text,
        "people": layout.people,
        "language": profile.get("language"),
        "encoder": profile.get("encoder"),
        "organizations": [{"id": record.id, "name": record.name} for record in imported],
        "notices": manifest.notices if manifest else [],
        "error": corpus.error,
        "created_at": _time(corpus.created_at),
    }


def job_json(job: Job) -> Json:
    params = job.payload.get("params", {})
    if job.kind == "feedback":
        params = params | {"feedback": list(map(_without_position, params["feedback"]))}
    return {
        "id": job.id,
        "kind": job.kind,
        "status": job.status,
        "corpus": job.corpus,
        "revision": job.revision,
        "algorithm": job.payload.get("algorithm"),
        "algorithm_version": job.payload.get("algorithm_version"),
        "params": params,
        "seed": job.payload.get("seed", 0),
        "within": job.payload.get("within"),
        "attempts": job.attempts,
        "created_at": _time(job.created_at),
        "started_at": _time(job.started_at),
        "finished_at": _time(job.finished_at),
        "progress": {"fraction": round(job.fraction, DIGITS), "stage": job.stage},
        "error": job.error,
        "result": job.result if job.status == "succeeded" else None,
    }


def organization_json(found: Found) -> Json:
    record, organization = found.stored.record, found.visible
    hidden = found.corpus.manifest.hidden
    feedback = (
        item for item in found.stored.history.feedback or () if item.get("position") not in hidden
    )
    return with_ids(record.folder, lambda: _description(organization), found.documents) | {
        "id": record.id,
        "corpus": record.corpus,
        "name": organization.name,
        "origin": organization.origin,
        "parent": record.parent,
        "revision": record.revision,
        "job": record.job,
        "created_at": _time(record.created_at),
        "n_unassigned": int((organization.assignments.labels == NO_CLUSTER).sum()),
        "strength": _rounded(organization.strength),
        "fidelity": _rounded(organization.fidelity),
        "refits": organization.refits,
        "feedback": list(map(_without_position, feedback)),
    }


def with_ids(folder: str, read: Callable[[], Json], documents: Documents) -> Json:
    """A folder's JSON, in whose lists `position` becomes `id` and `snippet`, or else drops out."""
    return _shown.get((folder, documents.hidden.tobytes()), lambda: _with_ids(read(), documents))


def _with_ids(value: Json, documents: Documents) -> Json:
    labels: dict[int, Json] = {}
    for rows in documents.take(np.array(list(_positions(value)), np.int64), "id", "text"):
        # White space is squeezed out below, so more is cut than will be shown.
        starts = pc.utf8_slice_codeunits(rows["text"], 0, 4 * SNIPPET_CHARACTERS).to_pylist()
        for position, name, start in zip(
            rows["position"].to_pylist(), rows["id"].to_pylist(), starts, strict=True
        ):
            labels[position] = {"id": name, "snippet": _snippet(start)}
    return _labelled(value, labels)


def _terms(terms: list[Term]) -> list[Json]:
    return [{"term": term, "score": float(f"{score:.{DIGITS}g}")} for term, score in terms]


def _description(organization: Organization) -> Json:
    explanation = {key: part for key, part in organization.explanation.items() if key != "mapping"}
    return {"clusters": list(map(_cluster, organization.clusters)), "explanation": explanation}


def _cluster(cluster: Cluster) -> Json:
    return {
        "id": cluster.id,
        "name": cluster.name,
        "named": cluster.named,
        "size": cluster.size,
        "keywords": _terms(cluster.keywords),
        "people": [entry | {"person": entry["term"]} for entry in _terms(cluster.people)],
        "examples": [{"position": position} for position in cluster.examples],
    }


def _is_reference(value: Any) -> bool:
    return isinstance(value, dict) and isinstance(value.get("position"), int)


def _positions(value: Any) -> Iterator[int]:
    for inner in value.values() if isinstance(value, dict) else value:
        if _is_reference(inner):
            yield inner["position"]
        if isinstance(inner, dict | list):
            yield from _positions(inner)


def _labelled(value: Any, labels: dict[int, Json]) -> Any:
    if isinstance(value, dict):
        return {key: _labelled(inner, labels) for key, inner in value.items()}
    if not isinstance(value, list):
        return value
    return [
        labels[inner["position"]] | _labelled(_without_position(inner), labels)
        if _is_reference(inner)
        else _labelled(inner, labels)
        for inner in value
        if not _is_reference(inner) or inner["position"] in labels
    ]


def _without_position(entry: Json) -> Json:
    return {key: value for key, value in entry.items() if key != "position"}


def _snippet(text: str) -> str:
    words = " ".join(text.split())
    if len(words) <= SNIPPET_CHARACTERS:
        return words
    whole_words = words[:SNIPPET_CHARACTERS].rpartition(" ")[0]
    cut = whole_words if 2 * len(whole_words) > SNIPPET_CHARACTERS else words[:SNIPPET_CHARACTERS]
    return cut + "…"


def _rounded(number: float | None) -> float | None:
    return None if number is None else round(number, DIGITS)


def _time(seconds: float | None) -> str | None:
    if seconds is None:
        return None
    moment = datetime.fromtimestamp(seconds, UTC)
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")
