"""Everything that an operator can set. A field `some_name` is the variable FACETRY_SOME_NAME."""

import math
import os
from collections.abc import Mapping
from dataclasses import Field, dataclass, field, fields
from pathlib import Path
from typing import Any, Self

from facetry.errors import InvalidInput

MIB = 1 << 20
GIB = 1 << 30
DEFAULT_ENCODER = "Xenova/all-MiniLM-L6-v2"
_URL_SCHEMES = {
    "broker_url": ("redis://", "rediss://", "sqlite:///"),
    "database_url": ("postgresql://", "postgres://", "postgresql+psycopg://", "sqlite:///"),
    "storage_url": ("s3://", "file://", "/"),
}
_UNITS = {"KIB": 1 << 10, "MIB": MIB, "GIB": GIB, "TIB": 1 << 40}


@dataclass(frozen=True)
class Limits:
    """What one request may ask for. A field `some_name` is FACETRY_MAX_SOME_NAME."""

    upload_bytes: int = 8 * GIB
    """Counted both as sent and once unpacked."""
    documents: int = 10_000_000
    document_bytes: int = 10 * MIB
    json_bytes: int = 128 * MIB
    json_depth: int = 32
    clusters: int = 1_000
    dimensions: int = 20
    consensus_organizations: int = 200
    feedback_items: int = 10_000
    assign_documents: int = 10_000
    queued_jobs: int = 1_000
    long_polls: int = 512
    uploads: int = 256
    """Like `long_polls`: how many one workspace may have open at one API process."""


def _container_limit(name: str) -> list[int]:
    """The numbers in one of this container's limits. Empty if it has no such limit."""
    path = Path("/sys/fs/cgroup") / name
    words = path.read_text().split() if path.exists() else []
    return [int(word) for word in words] if all(map(str.isdigit, words)) else []


def _usable_cores() -> int:
    cores = (
        len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    )
    quota, period = _container_limit("cpu.max") or (cores, 1)
    return min(cores, math.ceil(quota / period))


def _most_of_memory() -> int:
    machine = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    return min([machine, *_container_limit("memory.max")]) * 3 // 4


@dataclass(frozen=True)
class Settings:
    data: Path = Path("facetry-data")
    """Holds whatever the three URLs below do not send elsewhere, and the local cache."""
    broker_url: str = field(default="", repr=False)
    database_url: str = field(default="", repr=False)
    storage_url: str = ""
    s3_endpoint: str = ""
    s3_region: str = ""
    s3_access_key: str = field(default="", repr=False)
    s3_secret_key: str = field(default="", repr=False)
    cache_bytes: int = 20 * GIB

    first_key: str = field(default="", repr=False)
    """An API key for the workspace `default`."""
    client_timeout_seconds: float = 60.0

    threads: int = field(default_factory=_usable_cores)
    batch_slots: int = 1
    shard_documents: int = 25_000
    job_memory_bytes: int = field(default_factory=_most_of_memory)
    job_deadline_seconds: float = 6 * 3600.0
    lease_seconds: float = 15.0
    shutdown_seconds: float = 3.0

    encoders: tuple[str, ...] = (DEFAULT_ENCODER,)
    """The models that callers may name. `auto` uses the first."""
    encoder_folder: Path | None = None
    log_level: str = "info"
    limits: Limits = field(default_factory=Limits)

    def __post_init__(self) -> None:
        for name, schemes in _URL_SCHEMES.items():
            if (url := getattr(self, name)) and not url.startswith(schemes):
                detail = f"FACETRY_{name.upper()} must start with one of {', '.join(schemes)}"
                raise InvalidInput("bad_setting", detail)

    @classmethod
    def from_environment(cls, environment: Mapping[str, str] = os.environ) -> Self:
        limits = Limits(**_read(Limits, "FACETRY_MAX_", environment))
        return cls(limits=limits, **_read(cls, "FACETRY_", environment))


def _read(group: type, prefix: str, environment: Mapping[str, str]) -> dict[str, Any]:
    values = {}
    for setting in fields(group):
        variable = prefix + setting.name.upper()
        text = environment.get(variable, "").strip()
        if setting.type is Limits or not text:
            continue
        try:
            values[setting.name] = _parse(setting, text)
        except (ValueError, OverflowError):
            raise InvalidInput(
                "bad_setting", f"{variable} must be a number above zero, not {text!r}."
            ) from None
    return values


def _parse(setting: Field[Any], text: str) -> Any:
    if setting.type is str:
        return text
    if setting.type == tuple[str, ...]:
        return () if text == "none" else tuple(name.strip() for name in text.split(","))
    if setting.type not in (int, float):
        return Path(text).expanduser()
    if unit := _UNITS.get(text[-3:].upper()):
        number: float = int(float(text[:-3]) * unit)
    else:
        number = int(text) if setting.type is int else float(text)
    if not number > 0:
        raise ValueError(text)
    return number
