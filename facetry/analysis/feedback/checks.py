"""Refuse a round of feedback that cannot hold. This needs no index, so the API answers at once."""

import re
from collections.abc import Hashable, Iterator
from typing import Any

import numpy as np

from facetry.analysis.organization import Organization
from facetry.errors import InvalidInput

Item = dict[str, Any]

DISSOLVING = ("remove", "set_aside")


def check_feedback(organization: Organization, items: list[Item], max_clusters: int = 1000) -> None:
    """Raise `InvalidInput`, naming the item, unless all the items can hold together."""
    _check_clusters_exist(organization, items)
    _check_fates(items)
    _check_claims(items, is_multi_label(organization))
    _check_cluster_count(organization, items, max_clusters)


def is_multi_label(organization: Organization) -> bool:
    return bool((np.diff(organization.assignments.positions) == 0).any())


def survivors(items: list[Item]) -> dict[str, str]:
    """For each cluster in a merge, the one that lives on. Merges that overlap join up."""
    groups: dict[str, list[str]] = {}
    for item in items:
        if item["type"] == "merge":
            parts = (groups.get(cluster, [cluster]) for cluster in item["clusters"])
            unique = {part[0]: part for part in parts}.values()
            group = [cluster for part in unique for cluster in part]
            groups |= dict.fromkeys(group, group)
    return {cluster: group[0] for cluster, group in groups.items()}


def _fault(code: str, index: int, detail: str) -> InvalidInput:
    return InvalidInput(code, f"feedback[{index}]: {detail}")


def _contradiction(first: int, second: int, detail: str) -> InvalidInput:
    earlier, later = sorted((first, second))
    return _fault("contradictory_feedback", later, f"contradicts feedback[{earlier}]: {detail}.")


def _mentions(items: list[Item]) -> Iterator[tuple[int, Item, str]]:
    for index, item in enumerate(items):
        for cluster in item.get("clusters") or ([item["cluster"]] if "cluster" in item else []):
            yield index, item, cluster


def _check_clusters_exist(organization: Organization, items: list[Item]) -> None:
    known = {cluster.id for cluster in organization.clusters}
    for index, item, cluster in _mentions(items):
        if cluster not in known:
            raise _fault("unknown_cluster", index, f"this organization has no cluster {cluster!r}.")
        if item.get("clusters", []).count(cluster) > 1:
            detail = f"cluster {cluster!r} cannot be merged with itself."
            raise _fault("contradictory_feedback", index, detail)


def _check_fates(items: list[Item]) -> None:
    """A cluster is merged, split, removed or set aside in one way, and gains nothing if it goes."""
    fates: dict[str, tuple[int, tuple[Any, ...]]] = {}
    for index, item, cluster in _mentions(items):
        if item["type"] in ("merge", "split", *DISSOLVING):
            fate = item["type"], item.get("into"), item.get("replace")
            first, known = fates.setdefault(cluster, (index, fate))
            if known != fate:
                detail = f"cluster {cluster!r} cannot take this `{fate[0]}` and that `{known[0]}`"
                raise _contradiction(first, index, detail)
    for index, item, cluster in _mentions(items):
        first, (kind, *_) = fates.get(cluster, (index, (None,)))
        if kind in DISSOLVING and item["type"] != kind and item.get("belongs", True):
            detail = f"`{kind}` ends cluster {cluster!r}, and the `{item['type']}` item needs it"
            raise _contradiction(first, index, detail)


def _claims(item: Item, cluster: str, multi_label: bool) -> Iterator[tuple[Hashable, Any, str]]:
    """What an item settles: the question, its answer, and what two answers would amount to."""
    kind, both = item["type"], f"cannot be both in and out of cluster {cluster!r}"
    if kind == "document":
        subject = f"document {item['document']!r}"
        yield (kind, cluster, item["position"]), item["belongs"], f"{subject} {both}"
        if item["belongs"] and not multi_label:
            yield (kind, item["position"]), cluster, f"{subject} cannot be in two clusters"
    elif kind in ("keyword", "person"):
        name = item["term" if kind == "keyword" else kind].strip().casefold()
        yield (kind, cluster, name), item["belongs"], f"{kind} {name!r} {both}"
    elif kind == "describe":
        for word in re.findall(r"\w+", item["text"].casefold()):
            yield ("keyword", cluster, word), True, f"keyword {word!r} {both}"
    elif kind == "rename":
        yield (kind, cluster), item["name"], f"cluster {cluster!r} cannot have two names"


def _check_claims(items: list[Item], multi_label: bool) -> None:
    merged = survivors(items)
    answers: dict[Hashable, tuple[int, Any]] = {}
    for index, item, cluster in _mentions(items):
        for question, answer, detail in _claims(item, merged.get(cluster, cluster), multi_label):
            first, known = answers.setdefault(question, (index, answer))
            if known != answer:
                raise _contradiction(first, index, detail)


def _check_cluster_count(organization: Organization, items: list[Item], most: int) -> None:
    ending = {item["cluster"]: i for i, item in enumerate(items) if item["type"] in DISSOLVING}
    adds = any(item["type"] == "add" for item in items)
    if ending and len(ending) == len(organization.clusters) and not adds:
        index = max(ending.values())
        detail = f"cluster {items[index]['cluster']!r} is the last one left, and must stay."
        raise _fault("last_cluster", index, detail)

    n_merged = sum(cluster != survivor for cluster, survivor in survivors(items).items())
    count = len(organization.clusters) - len(ending) - n_merged
    for index, item in enumerate(items):
        gain = item.get("into", 1) - 1 + (item["type"] == "add" or item.get("replace", False))
        count += gain
        if gain and count > most:
            detail = f"this would make {count} clusters, and the limit is {most}."
            raise _fault("too_many_clusters", index, detail)
