"""A job, as it is asked for and as it is recorded."""

from dataclasses import dataclass, field, fields
from enum import StrEnum
from typing import Any, Self

from sqlalchemy import Row

UNFINISHED = ("queued", "running")
INTERACTIVE, BATCH = QUEUES = ("interactive", "batch")


class Turn(StrEnum):
    """Which earlier jobs on the same corpus must end before this one starts."""

    SNAPSHOT = "snapshot"
    """Content with the corpus as it stands: waits only for ERASE jobs."""
    READ = "read"
    """Sees every change asked for before it: waits for CHANGE and ERASE jobs."""
    CHANGE = "change"
    """Waits as READ does, so changes never overlap."""
    ERASE = "erase"
    """Runs alone, and succeeds only once the folders that it discards are deleted."""


@dataclass(frozen=True)
class NewJob:
    kind: str
    corpus: str
    payload: dict[str, Any] = field(default_factory=dict)
    turn: Turn = Turn.READ
    interactive: bool = False
    revision: int | None = None
    subject: str | None = None
    """What the job is about, such as an organization, for `Jobs.latest`."""
    after: str | None = None
    """One more job that must end first, in whatever way."""
    inputs: tuple[str, ...] = ()
    """Draft folders, such as an upload, that are deleted when the job ends."""


@dataclass(frozen=True)
class Job:
    number: int
    id: str
    workspace: str
    key: str | None
    kind: str
    corpus: str
    revision: int | None
    subject: str | None
    payload: dict[str, Any]
    queue: str
    turn: str
    parent: str | None
    status: str
    attempts: int
    claims: int
    """Rises with every claim, also when a parent resumes. It is the fence."""
    fraction: float
    stage: str
    checkpoint: dict[str, Any] | None
    result: dict[str, Any] | None
    error: dict[str, Any] | None
    created_at: float
    started_at: float | None
    finished_at: float | None
    finish_number: int | None
    """Counts up in the order in which jobs end."""

    @classmethod
    def from_row(cls, row: Row[Any]) -> Self:
        return cls(*(getattr(row, column.name) for column in fields(cls)))

    @property
    def finished(self) -> bool:
        return self.status not in UNFINISHED
