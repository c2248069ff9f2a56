"""The records of organizations, and of the reviews and maps that were made of them."""

from dataclasses import asdict, dataclass
from typing import Any

from sqlalchemy import ColumnElement, Select, delete, insert, select, update

from facetry.errors import FacetryError, NotFound
from facetry.storage.columns import now
from facetry.storage.content_tables import organizations, views
from facetry.storage.database import Transaction


@dataclass(frozen=True)
class OrganizationRecord:
    id: str
    workspace: str
    corpus: str
    revision: int
    job: str
    folder: str
    name: str | None = None
    """Only one that a user gave. An automatic name is made of keywords, so it is in the folder."""
    parent: str | None = None
    learned_from: list[str] | None = None
    """Other corpora whose words it carries, since an ancestor was made there."""
    number: int = 0
    created_at: float = 0.0


def add(tx: Transaction, record: OrganizationRecord) -> None:
    columns = asdict(record) | {"created_at": now()}
    del columns["number"]
    tx.execute(insert(organizations).values(columns))


def find(tx: Transaction, workspace: str, organization: str) -> OrganizationRecord | None:
    return next(iter(_records(tx, _of(workspace, organizations.c.id == organization))), None)


def get(
    tx: Transaction, workspace: str, organization: str, missing: type[FacetryError] = NotFound
) -> OrganizationRecord:
    if record := find(tx, workspace, organization):
        return record
    raise missing("unknown_organization", f"There is no organization with the id {organization!r}.")


def of_corpus(
    tx: Transaction, workspace: str, corpus: str, limit: int | None = None, after: int = 0
) -> list[OrganizationRecord]:
    """Oldest first."""
    query = _of(workspace, organizations.c.corpus == corpus, organizations.c.number > after)
    return _records(tx, query.limit(limit))


def made_by(tx: Transaction, workspace: str, corpus: str, job: str) -> list[OrganizationRecord]:
    return _records(
        tx, _of(workspace, organizations.c.corpus == corpus, organizations.c.job == job)
    )


def carried_from(tx: Transaction, workspace: str, corpus: str) -> list[OrganizationRecord]:
    """Organizations of other corpora that descend from one of this corpus."""
    carried = organizations.c.learned_from.is_not(None), organizations.c.corpus != corpus
    records = _records(tx, _of(workspace, *carried))
    return [record for record in records if corpus in (record.learned_from or ())]


def rename(tx: Transaction, organization: str, name: str) -> None:
    tx.execute(update(organizations).where(organizations.c.id == organization).values(name=name))


def move(tx: Transaction, record: OrganizationRecord, folder: str) -> list[str]:
    """Point the record at new files, unless it was deleted or moved since it was read.

    Returns the folders that nothing names any more.
    """
    same = organizations.c.id == record.id, organizations.c.folder == record.folder
    moved = tx.execute(update(organizations).where(*same).values(folder=folder)).rowcount
    return [record.folder if moved else folder]


def remove(tx: Transaction, record: OrganizationRecord) -> list[str]:
    """Returns the folders that nothing names any more."""
    tx.execute(delete(organizations).where(organizations.c.id == record.id))
    return [record.folder, *remove_views(tx, record)]


def view_folder(tx: Transaction, organization: str, kind: str) -> str | None:
    which = views.c.organization == organization, views.c.kind == kind
    return tx.scalar(select(views.c.folder).where(*which))


def set_view(tx: Transaction, record: OrganizationRecord, kind: str, folder: str) -> list[str]:
    """Returns the folders that nothing names any more."""
    if find(tx, record.workspace, record.id) is None:
        return [folder]
    earlier = _remove_views(tx, (views.c.organization == record.id) & (views.c.kind == kind))
    owner = {"organization": record.id, "workspace": record.workspace, "corpus": record.corpus}
    tx.execute(insert(views).values(**owner, kind=kind, folder=folder))
    return earlier


def remove_views(tx: Transaction, record: OrganizationRecord) -> list[str]:
    """Returns the folders that nothing names any more."""
    return _remove_views(tx, views.c.organization == record.id)


def _remove_views(tx: Transaction, which: ColumnElement[bool]) -> list[str]:
    return list(tx.scalars(delete(views).where(which).returning(views.c.folder)))


def _of(workspace: str, *which: ColumnElement[bool]) -> Select[Any]:
    query = select(organizations).where(organizations.c.workspace == workspace, *which)
    return query.order_by(organizations.c.number)


def _records(tx: Transaction, query: Select[Any]) -> list[OrganizationRecord]:
    return [OrganizationRecord(**row._asdict()) for row in tx.execute(query)]
