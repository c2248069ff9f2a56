"""Files, in folders that are written once and then only read or deleted."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from facetry.errors import Unavailable
from facetry.storage.disk import remove_tree, reporting_full_disk, sync


class ObjectStore(ABC):
    """Nobody reads a folder until a committed record names it, so none is ever seen half made."""

    def __init__(self, root: Path) -> None:
        self.root = root
        root.mkdir(parents=True, exist_ok=True, mode=0o700)

    @contextmanager
    def writing(self, folder: str) -> Iterator[Path]:
        """An empty local directory. Its files are stored durably when the block ends."""
        directory = self.root / folder
        try:
            with reporting_full_disk(self.root):
                directory.mkdir()
                yield directory
                self._persist(directory)
        except BaseException:
            remove_tree(directory)
            raise

    @abstractmethod
    def fetch(self, folder: str, *names: str) -> Path:
        """A local directory that holds the named files of a folder, or all if none is named."""

    @abstractmethod
    def delete(self, folder: str) -> None: ...

    @abstractmethod
    def folders(self) -> list[str]: ...

    @abstractmethod
    def check(self) -> None:
        """Raise Unavailable if the store cannot be reached."""

    @abstractmethod
    def _persist(self, directory: Path) -> None: ...


class FilesGone(Unavailable):
    """A reader found a folder's name just before a deletion replaced it."""

    def __init__(self, folder: str) -> None:
        super().__init__("files_gone", f"The stored folder {folder} is gone. Try again.")


class FolderStore(ObjectStore):
    """A local directory, or a volume that all machines share."""

    def fetch(self, folder: str, *names: str) -> Path:
        directory = self.root / folder
        if not directory.is_dir():
            raise FilesGone(folder)
        return directory

    def delete(self, folder: str) -> None:
        remove_tree(self.root / folder)

    def folders(self) -> list[str]:
        return [path.name for path in self.root.iterdir()]

    def check(self) -> None:
        if not self.root.is_dir():
            raise Unavailable("storage_unavailable", "The storage folder is missing.")

    def _persist(self, directory: Path) -> None:
        for path in [*directory.rglob("*"), directory, self.root]:
            sync(path)
