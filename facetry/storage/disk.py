"""Making local files durable, and saying so plainly when there is no room for them."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from facetry.errors import FacetryError

# Libraries word a failed write in their own ways, so with less room than this we blame the disk.
_NO_ROOM_BYTES = 1 << 16


class DiskFull(FacetryError):
    status = 507

    def __init__(self) -> None:
        super().__init__(
            "disk_full",
            "The service has run out of disk space. Nothing was changed. "
            "Delete a corpus or give it more room, then try again.",
        )


@contextmanager
def reporting_full_disk(directory: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        refused = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        if refused or shutil.disk_usage(directory).free < _NO_ROOM_BYTES:
            raise DiskFull from error
        raise


def sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def remove_tree(directory: Path) -> None:
    """Others may be removing it too, so only a directory that outlives the call is an error."""
    shutil.rmtree(directory, ignore_errors=True)
    if directory.exists():
        shutil.rmtree(directory)
