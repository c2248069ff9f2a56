"""What the feedback down a line of parents still binds. A later verdict replaces an earlier one."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from facetry.analysis.organization import Assignments, Reason
from facetry.text.tokens import split_words

FORMAT_VERSION = 1


@dataclass
class Verdicts:
    """What people said of one cluster: true for "belongs", in the order that they said it."""

    documents: dict[int, bool] = field(default_factory=dict)
    keywords: dict[str, bool] = field(default_factory=dict)
    people: dict[str, bool] = field(default_factory=dict)

    def positions(self, belongs: bool) -> np.ndarray:
        return np.fromiter((p for p, said in self.documents.items() if said == belongs), np.int64)

    def names(self, kind: str) -> dict[str, bool]:
        return self.people if kind == "person" else self.keywords

    def cues(self) -> list[tuple[tuple[str, str], bool]]:
        kinds = "keyword", "person"
        return [((kind, name), said) for kind in kinds for name, said in self.names(kind).items()]

    def judge(self, kind: str, name: str, belongs: bool) -> None:
        # Two spellings may be one term of the index, so the latest must come last.
        self.names(kind).pop(name, None)
        self.names(kind)[name] = belongs

    def absorb(self, other: Verdicts) -> None:
        """What belonged to either cluster belongs to their union."""
        self.documents = _union(self.documents, other.documents)
        self.keywords = _union(self.keywords, other.keywords)
        self.people = _union(self.people, other.people)

    def rejections(self) -> Verdicts:
        """What does not belong to a cluster belongs to none of its parts."""
        return Verdicts(_rejected(self.documents), _rejected(self.keywords), _rejected(self.people))


def _union(first: dict[Any, bool], second: dict[Any, bool]) -> dict[Any, bool]:
    return {key: first.get(key, False) or second.get(key, False) for key in first | second}


def _rejected(verdicts: dict[Any, bool]) -> dict[Any, bool]:
    return {key: False for key, belongs in verdicts.items() if not belongs}


@dataclass
class Memory:
    """Verdicts by cluster id."""

    verdicts: dict[str, Verdicts] = field(default_factory=dict)
    last_number: int = 0
    """The highest number in any cluster id so far. An id that has gone is never issued again."""

    def of(self, cluster_id: str) -> Verdicts:
        return self.verdicts.setdefault(cluster_id, Verdicts())

    def reserve(self, cluster_ids: Iterable[str]) -> None:
        numbers = (int(id_[1:]) for id_ in cluster_ids if re.fullmatch(r"k[0-9]+", id_))
        self.last_number = max(self.last_number, *numbers, 0)

    def issue_id(self) -> str:
        self.last_number += 1
        return f"k{self.last_number}"

    def to_json(self) -> dict[str, Any]:
        # Lists of pairs, because a JSON store may reorder an object's keys.
        clusters = {
            cluster_id: {
                "confirmed": verdicts.positions(True).tolist(),
                "refused": verdicts.positions(False).tolist(),
                "keywords": [list(pair) for pair in verdicts.keywords.items()],
                "people": [list(pair) for pair in verdicts.people.items()],
            }
            for cluster_id, verdicts in self.verdicts.items()
            if verdicts != Verdicts()
        }
        return {"version": FORMAT_VERSION, "last_number": self.last_number, "clusters": clusters}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Memory:
        verdicts = {
            cluster_id: Verdicts(
                dict.fromkeys(kept["confirmed"], True) | dict.fromkeys(kept["refused"], False),
                dict(kept["keywords"]),
                dict(kept["people"]),
            )
            for cluster_id, kept in stored.get("clusters", {}).items()
        }
        return cls(verdicts, stored.get("last_number", 0))


def forget(
    memory: dict[str, Any], positions: Iterable[int], terms: Collection[str]
) -> dict[str, Any]:
    """The memory without erased documents, and without the words and people that only they had."""
    if not memory:
        return memory
    kept = Memory.from_json(memory)
    erased, gone = set(map(int, positions)), {term.casefold() for term in terms}
    for verdicts in kept.verdicts.values():
        for position in erased & verdicts.documents.keys():
            del verdicts.documents[position]
        for names in (verdicts.keywords, verdicts.people):
            for name in [
                name for name in names if not gone.isdisjoint([name.casefold(), *split_words(name)])
            ]:
                del names[name]
    return kept.to_json()


def bind(assignments: Assignments, cluster_ids: list[str], memory: dict[str, Any]) -> Assignments:
    """Give each confirmed document that is in scope exactly the clusters it was confirmed in."""
    if not memory:
        return assignments
    kept = Memory.from_json(memory)
    confirmed = [kept.of(cluster_id).positions(True) for cluster_id in cluster_ids]
    positions = np.concatenate(confirmed)
    labels = np.repeat(np.arange(len(confirmed)), list(map(len, confirmed)))
    inside = np.isin(positions, assignments.positions[assignments.reasons != Reason.OUT_OF_SCOPE])
    positions, labels = positions[inside], labels[inside]
    bound = Assignments.of(positions, labels, np.ones(len(labels)), np.zeros(len(labels)))
    others = assignments.select(~np.isin(assignments.positions, positions))
    return Assignments.joined([others, bound])
