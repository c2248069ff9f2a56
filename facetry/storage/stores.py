"""Everything that a process needs to reach the stored data."""

from pathlib import Path

from facetry.settings import Settings
from facetry.storage.database import Database
from facetry.storage.folders import Folders
from facetry.storage.jobs import Jobs
from facetry.storage.migrations import migrate
from facetry.storage.objects import FolderStore, ObjectStore
from facetry.storage.s3 import BucketStore


class Stores:
    """Opening migrates the database, and refuses one from a newer release."""

    def __init__(self, settings: Settings, *, migrated: bool = False) -> None:
        """With `migrated`, opening does not touch the database, so it works in an outage."""
        self.settings = settings
        self.database = _connect(settings) if migrated else open_database(settings)
        self.objects = _open_objects(settings)
        self.folders = Folders(self.database, self.objects, 4 * settings.lease_seconds)
        self.jobs = Jobs(self.folders, settings.limits.queued_jobs)


def open_database(settings: Settings) -> Database:
    database = _connect(settings)
    migrate(database)
    return database


def _connect(settings: Settings) -> Database:
    return Database(settings.database_url or f"sqlite:///{settings.data / 'records.sqlite'}")


def _open_objects(settings: Settings) -> ObjectStore:
    url = settings.storage_url
    if url.startswith("s3://"):
        return BucketStore(settings)
    directory = url.removeprefix("file://")
    return FolderStore(Path(directory) if directory else settings.data / "objects")
