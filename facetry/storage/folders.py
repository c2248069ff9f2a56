"""The ledger of stored folders, which says when each may be deleted.

A folder is entered as a draft before its first byte is written. It is then held for a job, or
kept, and in the end discarded and deleted. Files that the ledger does not know are never touched.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import ColumnElement, delete, exists, insert, select, update

from facetry.errors import Conflict, FacetryError
from facetry.storage.columns import new_id, now
from facetry.storage.database import Database, Transaction, after_commit
from facetry.storage.objects import ObjectStore
from facetry.storage.tables import folders, jobs

# How long a deleted folder is watched, in case a frozen worker wakes and writes to it.
_REMEMBERED_SECONDS = 7 * 24 * 3600
_UNWANTED = ("discarded", "deleted")


@dataclass(frozen=True)
class Draft:
    id: str
    path: Path


class Folders:
    def __init__(self, database: Database, objects: ObjectStore, draft_seconds: float) -> None:
        self._database = database
        self._objects = objects
        self._draft_seconds = draft_seconds
        self._open: set[str] = set()

    @contextmanager
    def writing(
        self, corpus: str, *, temporary: bool = False, job: str | None = None, claim: int = 0
    ) -> Iterator[Draft]:
        """A new folder to fill. Outside a job, `keep` it or hand it to a job as an input."""

        def enter(tx: Transaction) -> str:
            entry = {"corpus": corpus, "job": job, "claim": claim, "temporary": temporary}
            draft = insert(folders).values(**entry, id=new_id("f"), state="draft", changed_at=now())
            return tx.execute(draft.returning(folders.c.id)).scalar_one()

        if job:  # It has a result in hand, which is worth waiting out an outage for.
            folder = self._database.write_patiently(enter, wait_for_room=False)
        else:
            with self._database.write() as tx:
                folder = enter(tx)
        self._open.add(folder)
        try:
            with self._objects.writing(folder) as path:
                yield Draft(folder, path)
        except BaseException:
            self.abandon([folder])
            raise
        finally:
            self._open.remove(folder)

    def renew_drafts(self) -> None:
        """Show that this process's uploads are alive. One that falls silent is discarded."""
        if ids := list(self._open):
            with self._database.write() as tx:
                _move(tx, "draft", folders.c.id.in_(ids), folders.c.state == "draft")

    def keep(self, tx: Transaction, folder: str) -> None:
        self._adopt(tx, folder, "kept")

    def lend(self, tx: Transaction, folder: str, job: str) -> None:
        """Keep a folder for as long as the job runs."""
        self._adopt(tx, folder, "held", job=job, temporary=True)

    def discard(self, tx: Transaction, ids: Iterable[str]) -> None:
        """Delete these folders once the jobs that may be reading them have ended."""
        _move(tx, "discarded", folders.c.id.in_(list(ids)))

    def discard_corpus(self, tx: Transaction, corpus: str) -> None:
        """Delete every folder of a corpus as soon as the transaction commits."""
        _move(tx, "discarded", folders.c.corpus == corpus)
        after_commit(tx, lambda: self._try_to_purge(folders.c.corpus == corpus))

    def abandon(self, ids: list[str]) -> None:
        """Delete those of these folders that are still drafts, after a request that failed."""
        with suppress(FacetryError):
            with self._database.write() as tx:
                _move(tx, "discarded", folders.c.id.in_(ids), folders.c.state == "draft")
            self._purge(folders.c.id.in_(ids))

    def free_drafts(self, job: str, claim: int) -> None:
        """Delete a failed attempt's files without a write to the database, which may be full."""
        mine = (folders.c.job == job) & (folders.c.claim == claim) & (folders.c.state == "draft")
        with self._database.read() as tx:
            ids = tx.scalars(select(folders.c.id).where(mine)).all()
        for folder in ids:
            self._objects.delete(folder)

    def hold(self, tx: Transaction, job: str, claim: int, root: str) -> None:
        """Pass an attempt's drafts to the job that a user sees, whose end decides their fate."""
        drafts = (folders.c.job == job) & (folders.c.state == "draft")
        _move(tx, "held", drafts, folders.c.claim == claim, job=root)

    def settle(self, tx: Transaction, job: str, *, succeeded: bool) -> None:
        unsettled = (folders.c.job == job) & (folders.c.state != "kept")
        if succeeded:
            _move(tx, "kept", unsettled, folders.c.state == "held", ~folders.c.temporary)
        _move(tx, "discarded", unsettled)

    def purge_corpus(self, corpus: str) -> None:
        """Delete a corpus's discarded folders now. The caller knows that no job reads them."""
        self._discard_dead_drafts()
        self._purge(folders.c.corpus == corpus)

    def collect(self) -> None:
        """Delete what killed writers left, and the discarded folders that no job can be reading."""
        self._discard_dead_drafts()
        reader = exists().where(
            jobs.c.status.in_(("queued", "running")),
            jobs.c.corpus == folders.c.corpus,
            jobs.c.started_at <= folders.c.changed_at,
        )
        self._purge(folders.c.temporary | ~reader)

    def collect_late_writes(self) -> None:
        """Delete again any deleted folder that a fenced-out worker has written to since."""
        stale = folders.c.changed_at < now() - _REMEMBERED_SECONDS
        with self._database.read() as tx:
            deleted = set(tx.scalars(select(folders.c.id).where(folders.c.state == "deleted")))
        for folder in deleted.intersection(self._objects.folders()):
            self._objects.delete(folder)
        with self._database.write() as tx:
            tx.execute(delete(folders).where(folders.c.state == "deleted", stale))

    def states(self, ids: list[str]) -> dict[str, str]:
        states: dict[str, str] = {}
        with self._database.read() as tx:
            for start in range(0, len(ids), 1000):
                among = folders.c.id.in_(ids[start : start + 1000])
                states.update(tx.execute(select(folders.c.id, folders.c.state).where(among)).all())
        return states

    def _discard_dead_drafts(self) -> None:
        attempt = exists().where(
            jobs.c.id == folders.c.job, jobs.c.claims == folders.c.claim, jobs.c.status == "running"
        )
        upload = folders.c.job.is_(None) & (folders.c.changed_at > now() - self._draft_seconds)
        dead = (folders.c.state == "draft") & ~attempt & ~upload
        with self._database.read() as tx:
            if not tx.scalar(select(folders.c.id).where(dead).limit(1)):
                return
        with self._database.write() as tx:
            _move(tx, "discarded", dead, temporary=True)

    def _adopt(self, tx: Transaction, folder: str, state: str, **values: object) -> None:
        if not _move(tx, state, folders.c.id == folder, **values):
            raise Conflict("corpus_deleted", "The corpus was deleted during this request.")

    def _try_to_purge(self, which: ColumnElement[bool]) -> None:
        with suppress(FacetryError, OSError):  # A sweeper will finish the work.
            self._purge(which)

    def _purge(self, which: ColumnElement[bool]) -> None:
        discarded = select(folders.c.id).where(folders.c.state == "discarded", which)
        while True:
            with self._database.read() as tx:
                ids = tx.scalars(discarded.limit(1000)).all()
            if not ids:
                return
            for folder in ids:
                self._objects.delete(folder)
            with self._database.write() as tx:
                gone = update(folders).where(folders.c.id.in_(ids))
                tx.execute(gone.values(state="deleted", changed_at=now()))


def _move(tx: Transaction, state: str, *which: ColumnElement[bool], **values: object) -> int:
    wanted = update(folders).where(folders.c.state.not_in(_UNWANTED), *which)
    return tx.execute(wanted.values(state=state, changed_at=now(), **values)).rowcount
