"""An organization's folder. The scorer has its own file, since most requests do without it."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from facetry.analysis.organization import Organization
from facetry.analysis.packing import pack, unpack
from facetry.analysis.scorer import Scorer
from facetry.settings import MIB
from facetry.storage.cache import Cache
from facetry.storage.formats import read_bundle, write_bundle
from facetry.storage.objects import ObjectStore
from facetry.storage.organizations import OrganizationRecord

_LABELS = "organization.npz"
_SCORER = "scorer.npz"
_VIEW = "view.npz"
# Parsed JSON takes several times the room of its text, which matters for the small files.
_LEAST_WEIGHT = 64 << 10
_cached = Cache[tuple[Any, int]](256 * MIB, lambda entry: entry[1] + _LEAST_WEIGHT)


@dataclass(frozen=True)
class History:
    """How an organization came about, so far as later work needs to know."""

    feedback: list[dict[str, Any]] | None = None
    """The round that made it."""
    field: dict[str, Any] | None = None
    """The `field`, `separator` and `by` that it is read from."""
    within: dict[str, Any] | None = None
    """The part of the corpus that it sorts."""
    described: bool = True


@dataclass(frozen=True)
class StoredOrganization:
    record: OrganizationRecord
    organization: Organization
    """Without its scorer."""
    history: History
    has_scorer: bool


def write_organization(folder: Path, organization: Organization, history: History) -> None:
    packed, arrays = pack(replace(organization, scorer=None))
    has_scorer = organization.scorer is not None
    content = {"organization": packed, "history": vars(history), "has_scorer": has_scorer}
    write_bundle(folder / _LABELS, content, arrays)
    if organization.scorer is not None:
        write_bundle(folder / _SCORER, *organization.scorer.pack())


def read_organization(objects: ObjectStore, record: OrganizationRecord) -> StoredOrganization:
    def load() -> tuple[StoredOrganization, int]:
        path = objects.fetch(record.folder, _LABELS) / _LABELS
        content, arrays = read_bundle(path)
        parts = unpack(content["organization"], arrays), History(**content["history"])
        return StoredOrganization(record, *parts, content["has_scorer"]), path.stat().st_size

    stored = _cached.get((record.folder, _LABELS), load)[0]
    named = replace(stored.organization, name=record.name or stored.organization.name)
    return replace(stored, record=record, organization=named)


def with_scorer(objects: ObjectStore, stored: StoredOrganization) -> Organization:
    def load() -> tuple[Scorer, int]:
        path = objects.fetch(stored.record.folder, _SCORER) / _SCORER
        return Scorer.unpack(*read_bundle(path)), path.stat().st_size

    if not stored.has_scorer:
        return stored.organization
    scorer = _cached.get((stored.record.folder, _SCORER), load)[0]
    return replace(stored.organization, scorer=scorer)


def write_view(folder: Path, view: dict[str, Any]) -> None:
    write_bundle(folder / _VIEW, view, {})


def read_view(objects: ObjectStore, folder: str) -> dict[str, Any]:
    return read_bundle(objects.fetch(folder, _VIEW) / _VIEW)[0]
