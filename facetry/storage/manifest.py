"""What a corpus consists of at one revision."""

from dataclasses import asdict, dataclass, field
from typing import Any, Self

import numpy as np

from facetry.storage.formats import FORMAT, check_format


@dataclass(frozen=True)
class ShardEntry:
    """A run of documents, by ascending position, and the folders that hold them."""

    documents: str
    first: int
    last: int
    size: int
    index: str = ""
    """Empty only while the shard is being made."""

    def spans_any(self, positions: np.ndarray) -> bool:
        return bool(((positions >= self.first) & (positions <= self.last)).any())


def folders_of(shards: list[ShardEntry]) -> set[str]:
    return {folder for shard in shards for folder in (shard.documents, shard.index)}


@dataclass(frozen=True)
class Manifest:
    layout: dict[str, Any]
    """Which columns the files had, and which of them hold the text, the id and the people."""
    profile: dict[str, Any]
    """How text is indexed. Appends reuse it."""
    shards: list[ShardEntry] = field(default_factory=list)
    next_position: int = 1
    hidden: list[int] = field(default_factory=list)
    """Positions of deleted documents that are still in the shards."""
    notices: list[str] = field(default_factory=list)

    @property
    def n_documents(self) -> int:
        return sum(shard.size for shard in self.shards) - len(self.hidden)

    @property
    def n_removed(self) -> int:
        return self.next_position - 1 - self.n_documents

    def to_json(self) -> dict[str, Any]:
        return {"format": FORMAT, **asdict(self)}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        members = dict(stored)
        check_format(members.pop("format"), "corpus")
        members["shards"] = [ShardEntry(**shard) for shard in stored["shards"]]
        return cls(**members)
