"""An organization's assignments as rows, for a page or for a file."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any
from urllib.parse import quote

import numpy as np
import orjson
from flask import Response
from werkzeug.utils import secure_filename

from facetry.analysis.organization import NO_CLUSTER, Assignments, Organization, Reason
from facetry.service.presenting import DIGITS, Json
from facetry.storage.documents import Documents
from facetry.text.exports import MEDIA_TYPES, export_rows

COLUMNS = ("id", "cluster", "name", "confidence", "reason")
_FILE = {"schema": {"type": "string", "format": "binary"}}
FILES = {200: {"content": {media.partition(";")[0]: _FILE for media in MEDIA_TYPES.values()}}}
"""What `format` may turn a reply into, for the OpenAPI document."""
_REASONS = {reason.value: reason.name.lower() if reason else None for reason in Reason}


def placements(organization: Organization, rows: Assignments, chosen: Any) -> list[Json]:
    """The `chosen` rows, without their documents' ids."""
    clusters: dict[int, tuple[str | None, str | None]] = {NO_CLUSTER: (None, None)}
    clusters.update(enumerate((cluster.id, cluster.name) for cluster in organization.clusters))
    confidence = np.round(rows.confidence[chosen].astype(np.float64), DIGITS)
    return [
        {
            "cluster": clusters[label][0],
            "name": clusters[label][1],
            "confidence": sureness if sureness == sureness else None,
            "reason": _REASONS[reason],
        }
        for label, sureness, reason in zip(
            rows.labels[chosen].tolist(),
            confidence.tolist(),
            rows.reasons[chosen].tolist(),
            strict=True,
        )
    ]


def assignment_rows(
    organization: Organization, documents: Documents, span: slice, *, whole: bool
) -> Iterator[list[Json]]:
    """A shard's rows at a time. `whole` adds each document's `text` and `fields`."""
    positions = organization.assignments.positions[span]
    first = span.start or 0
    for table in documents.take(positions, "id", *(("text", "fields") if whole else ())):
        own = table["position"].to_numpy()
        start, stop = np.searchsorted(positions, [own[0], own[-1] + 1])
        table = table.take(np.searchsorted(own, positions[start:stop]))
        placed = placements(
            organization, organization.assignments, slice(first + start, first + stop)
        )
        rows = [
            {"id": name, **row} for name, row in zip(table["id"].to_pylist(), placed, strict=True)
        ]
        if whole:
            for row, text, fields in zip(
                rows, table["text"].to_pylist(), table["fields"].to_pylist(), strict=True
            ):
                row.update(text=text, fields=orjson.loads(fields))
        yield rows


def download(
    name: str, format: str, columns: Sequence[str], batches: Iterable[list[Json]]
) -> Response:
    plain = secure_filename(name)[:80] or "organization"
    full = quote(f"{name[:80].replace('/', '-')}.{format}", safe="")
    disposition = f"attachment; filename=\"{plain}.{format}\"; filename*=UTF-8''{full}"
    return Response(
        export_rows(format, columns, batches),
        content_type=MEDIA_TYPES[format],
        headers={"Content-Disposition": disposition},
    )
