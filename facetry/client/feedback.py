"""Feedback items for `Organization.refine`. A cluster is given as itself or by its id."""

from facetry.client.connection import Json
from facetry.client.records import Cluster


def document(cluster: Cluster | str, document: str | int, belongs: bool = True) -> Json:
    """This document does, or does not, belong in the cluster. It binds."""
    return _item("document", cluster, document=str(document), belongs=belongs)


def keyword(cluster: Cluster | str, term: str, belongs: bool = True) -> Json:
    return _item("keyword", cluster, term=term, belongs=belongs)


def person(cluster: Cluster | str, person: str, belongs: bool = True) -> Json:
    return _item("person", cluster, person=person, belongs=belongs)


def describe(cluster: Cluster | str, text: str) -> Json:
    """Each word of the text becomes a confirmed keyword."""
    return _item("describe", cluster, text=text)


def remove(cluster: Cluster | str, replace: bool = False) -> Json:
    """Its documents go elsewhere. With `replace`, a new cluster is sought in its place."""
    return _item("remove", cluster, replace=replace)


def set_aside(cluster: Cluster | str) -> Json:
    """Its documents leave the organization."""
    return _item("set_aside", cluster)


def split(cluster: Cluster | str, into: int = 2) -> Json:
    return _item("split", cluster, into=into)


def rename(cluster: Cluster | str, name: str) -> Json:
    return _item("rename", cluster, name=name)


def merge(*clusters: Cluster | str) -> Json:
    """The first one's id lives on."""
    return {"type": "merge", "clusters": [cluster_id(cluster) for cluster in clusters]}


def add(name: str, text: str | None = None) -> Json:
    """A new cluster, described by the text or else by its name."""
    return {"type": "add", "name": name, "text": text or name}


def cluster_id(cluster: Cluster | str) -> str:
    return cluster if isinstance(cluster, str) else cluster.id


def _item(kind: str, cluster: Cluster | str, **rest: object) -> Json:
    return {"type": kind, "cluster": cluster_id(cluster), **rest}
