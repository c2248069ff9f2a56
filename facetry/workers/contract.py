"""What each kind of job receives and returns.

An operation may be killed at any line and run again. So it writes files only through
`Task.writing`, and records only in the `commit` that it returns.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Any

from facetry.storage.database import Transaction
from facetry.storage.folders import Draft
from facetry.storage.job import Job, NewJob
from facetry.storage.stores import Stores


@dataclass(frozen=True)
class Task:
    job: Job
    stores: Stores
    progress: Callable[[float, str], None]
    """Takes the share that is done and a word for what comes next. Cheap, and thread-safe."""
    state: dict[str, Any] | None = None
    """None at first. After a `FanOut`, the state that it left."""
    children: list[dict[str, Any]] = field(default_factory=list)
    """After a `FanOut`, its children's results, in order."""

    def writing(self, *, temporary: bool = False) -> AbstractContextManager[Draft]:
        """A new folder, kept if the job succeeds. A temporary one goes when the job ends.

        For a child, the job that counts is its parent.
        """
        job = self.job
        return self.stores.folders.writing(
            job.corpus, temporary=temporary, job=job.id, claim=job.claims
        )


@dataclass(frozen=True)
class Finished:
    result: dict[str, Any] = field(default_factory=dict)
    commit: Callable[[Transaction], None] = lambda tx: None
    """Writes the records, in the one transaction that also ends the job, and only if this attempt
    still holds it. It may add to `result`, submit jobs, or raise to fail the job. It is called
    again if the database was away."""
    revision: int | None = None
    """The corpus revision that the job saw."""


@dataclass(frozen=True)
class FanOut:
    """Free the slot, run the children on any workers, then call the operation again.

    If one child fails, the parent fails with its error. Children cannot fan out.
    """

    children: list[NewJob]
    state: dict[str, Any] = field(default_factory=dict)
    stage: str = "working"
    until: float = 0.9
    """The parent's progress once all children are done."""


Operation = Callable[[Task], Finished | FanOut]
