"""The records of corpora."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import Row, Select, delete, insert, select, update

from facetry.errors import Conflict, FacetryError, NotFound
from facetry.storage.columns import now
from facetry.storage.content_tables import corpora, organizations, views
from facetry.storage.database import Transaction
from facetry.storage.job import INTERACTIVE, UNFINISHED
from facetry.storage.manifest import Manifest
from facetry.storage.tables import jobs

_CANCELLED = Conflict("cancelled", "Indexing was cancelled. Upload the file again.")


@dataclass(frozen=True)
class CorpusRecord:
    number: int
    id: str
    name: str
    job: str
    revision: int
    created_at: float
    stored: Manifest | None
    status: str
    error: dict[str, Any] | None
    small_upload: bool

    @property
    def manifest(self) -> Manifest:
        """Raises unless the corpus is ready."""
        if self.stored is None:
            raise self.not_ready()
        return self.stored

    def not_ready(self) -> FacetryError:
        if self.error is None:
            return Conflict("corpus_not_ready", f"Corpus {self.id} is still being indexed.")
        detail = f"Corpus {self.id} could not be indexed: {self.error['detail']}"
        return Conflict("corpus_failed", detail)


def add(tx: Transaction, workspace: str, corpus: str, name: str, job: str) -> None:
    columns = {"id": corpus, "workspace": workspace, "name": name, "job": job}
    tx.execute(insert(corpora).values(**columns, revision=1, created_at=now()))


def get(
    tx: Transaction, workspace: str, corpus: str, missing: type[FacetryError] = NotFound
) -> CorpusRecord:
    row = tx.execute(_of(workspace).where(corpora.c.id == corpus)).one_or_none()
    if row is None:
        raise missing("unknown_corpus", f"There is no corpus with the id {corpus!r}.")
    return _record(row)


def page(tx: Transaction, workspace: str, limit: int, before: int | None) -> list[CorpusRecord]:
    """Newest first."""
    query = _of(workspace).order_by(corpora.c.number.desc()).limit(limit)
    if before is not None:
        query = query.where(corpora.c.number < before)
    return [_record(row) for row in tx.execute(query)]


def revise(tx: Transaction, corpus: str, manifest: Manifest, revision: int) -> None:
    changed = update(corpora).where(corpora.c.id == corpus)
    tx.execute(changed.values(manifest=manifest.to_json(), revision=revision))


def remove(tx: Transaction, corpus: str) -> None:
    tx.execute(delete(views).where(views.c.corpus == corpus))
    tx.execute(delete(organizations).where(organizations.c.corpus == corpus))
    tx.execute(delete(corpora).where(corpora.c.id == corpus))


def _of(workspace: str) -> Select[Any]:
    query = select(corpora, jobs.c.status, jobs.c.error, jobs.c.queue)
    return query.join(jobs, jobs.c.id == corpora.c.job).where(corpora.c.workspace == workspace)


def _record(row: Row[Any]) -> CorpusRecord:
    """The status follows from the indexing job's, so no crash can leave it behind."""
    manifest = row.manifest and Manifest.from_json(row.manifest)
    status = "ready" if manifest else "indexing" if row.status in UNFINISHED else "failed"
    error = (row.error or _CANCELLED.to_problem()) if status == "failed" else None
    return CorpusRecord(
        number=row.number,
        id=row.id,
        name=row.name,
        job=row.job,
        revision=row.revision,
        created_at=row.created_at,
        stored=manifest,
        status=status,
        error=error,
        small_upload=row.queue == INTERACTIVE,
    )
