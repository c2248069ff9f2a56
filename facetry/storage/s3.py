"""An S3-compatible object store, behind a local cache from which files are memory-mapped."""

import os
import secrets
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from typing import Any

from obstore.exceptions import BaseError
from obstore.store import S3Store

from facetry.errors import Unavailable
from facetry.settings import Settings
from facetry.storage.disk import remove_tree, reporting_full_disk, sync
from facetry.storage.objects import FilesGone, ObjectStore

# Marks a cached folder that has all its files.
_WHOLE = ".whole"
_PROBE = "probe"
_TRANSFERS = 8


class BucketStore(ObjectStore):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings.data / "cache")
        self._bucket = _connect(settings)
        self._cache_bytes = settings.cache_bytes

    def fetch(self, folder: str, *names: str) -> Path:
        directory = self.root / folder
        with reporting_full_disk(self.root), _translated(folder):
            directory.mkdir(exist_ok=True)
            os.utime(directory)
            if not (directory / _WHOLE).exists():
                keys = [f"{folder}/{name}" for name in names] or self._keys(folder)
                if not keys:
                    raise FilesGone(folder)
                _each(self._download, [key for key in keys if not (self.root / key).exists()])
                if not names:
                    (directory / _WHOLE).touch()
        return directory

    def delete(self, folder: str) -> None:
        self.uncache(folder)
        with _translated(folder):
            if keys := self._keys(folder):
                self._bucket.delete(keys)

    def folders(self) -> list[str]:
        # Not by common prefixes: some servers go on listing a folder that has been emptied.
        with _translated(""):
            keys = (entry["path"] for page in self._bucket.list() for entry in page)
            return sorted({key.partition("/")[0] for key in keys if key != _PROBE})

    def check(self) -> None:
        with _translated(""):
            try:
                self._bucket.head(_PROBE)
            except FileNotFoundError:
                self._bucket.put(_PROBE, b"")

    def cached(self) -> list[str]:
        return [path.name for path in self.root.iterdir()]

    def uncache(self, folder: str) -> None:
        (self.root / folder / _WHOLE).unlink(missing_ok=True)
        remove_tree(self.root / folder)

    def trim_cache(self, in_use_since: float) -> None:
        """Drop the least recently used folders until the rest fit, but none that may be in use."""
        usage = []
        for folder in self.cached():
            with suppress(FileNotFoundError):
                directory = self.root / folder
                size = sum(path.stat().st_size for path in directory.rglob("*"))
                usage.append((directory.stat().st_mtime, size, folder))
        excess = sum(size for _, size, _ in usage) - self._cache_bytes
        for used_at, size, folder in sorted(usage):
            if excess <= 0 or used_at >= in_use_since:
                return
            self.uncache(folder)
            excess -= size

    def _persist(self, directory: Path) -> None:
        with _translated(directory.name):
            _each(self._upload, [path for path in directory.rglob("*") if path.is_file()])
        (directory / _WHOLE).touch()

    def _upload(self, path: Path) -> None:
        sync(path)  # The copy in the cache is trusted after a power cut.
        self._bucket.put(path.relative_to(self.root).as_posix(), path, max_concurrency=2)

    def _download(self, key: str) -> None:
        path = self.root / key
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f".{secrets.token_hex(8)}")
        try:
            with partial.open("wb") as file:
                file.writelines(self._bucket.get(key).stream())
            sync(partial)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)

    def _keys(self, folder: str) -> list[str]:
        return [entry["path"] for entry in self._bucket.list(f"{folder}/").collect()]


def _connect(settings: Settings) -> S3Store:
    given = {
        "endpoint": settings.s3_endpoint,
        "region": settings.s3_region,
        "access_key_id": settings.s3_access_key,
        "secret_access_key": settings.s3_secret_key,
    }
    config: Any = {name: value for name, value in given.items() if value}
    return S3Store.from_url(
        settings.storage_url,
        config=config,
        client_options={
            "allow_http": settings.s3_endpoint.startswith("http://"),
            # The default of 30 seconds covers the whole body, and would cut off a large file.
            "timeout": timedelta(hours=1),
            "read_timeout": timedelta(seconds=30),
        },
        retry_config={"max_retries": 4, "retry_timeout": timedelta(seconds=20)},
    )


def _each(transfer: Callable[[Any], None], files: Iterable[Any]) -> None:
    with ThreadPoolExecutor(_TRANSFERS) as pool:
        list(pool.map(transfer, files))


@contextmanager
def _translated(folder: str) -> Iterator[None]:
    try:
        yield
    except (BaseError, FileNotFoundError) as error:
        if folder and isinstance(error, FileNotFoundError):
            raise FilesGone(folder) from error
        raise Unavailable(
            "storage_unavailable", "The object store cannot be reached. Try again shortly."
        ) from error
