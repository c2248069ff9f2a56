"""What each item of feedback does to the named documents and clusters, and to the memory."""

from dataclasses import dataclass, field
from itertools import groupby

import numpy as np

from facetry.analysis.feedback.checks import Item, survivors
from facetry.analysis.feedback.cues import Cue, Finder, content_words, present
from facetry.analysis.feedback.draft import Draft
from facetry.analysis.organization import Reason
from facetry.analysis.partition import cluster
from facetry.text.readers.people import person

# Items take effect in this order, so that a request means the same however it is arranged.
_ORDER = ("merge", "refuse", "set_aside", "remove", "split")
_MOST_WORDS_SHOWN = 10


@dataclass
class Effect:
    applied: bool = True
    reason: str | None = None
    clusters: list[str] = field(default_factory=list)


class Editor:
    """Has one method for each type of item."""

    def __init__(self, draft: Draft, items: list[Item], multi_label: bool, seed: int) -> None:
        self.draft, self.items, self.multi_label, self.seed = draft, items, multi_label, seed
        self.replacements: dict[str, Effect] = {}
        """Clusters opened in the place of removed ones, which the model has yet to fill."""
        self._survivors = survivors(items)
        self._cues = {id(item): self._cues_of(item) for item in items}
        self._present = present(draft.corpus, [cue for own in self._cues.values() for cue in own])
        self._reshaped: set[str] = set()
        self._confirmed: dict[int, set[str]] = {}

    def apply(self) -> list[Effect]:
        """Everything but moving the confirmed documents, which `confirm` does."""
        effects = [Effect() for _ in self.items]
        in_order = sorted(range(len(self.items)), key=lambda index: _turn(self.items[index]))
        for turn, indices in groupby(in_order, lambda index: _turn(self.items[index])):
            for index in indices:
                effects[index] = self._apply(self.items[index])
            if turn == _ORDER.index("refuse"):
                self.draft.enforce_refusals()
        return effects

    def _apply(self, item: Item) -> Effect:
        if item["type"] in ("set_aside", "remove", "split"):
            if item["cluster"] in self._reshaped:
                return Effect(False, "It repeats an earlier item.")
            self._reshaped.add(item["cluster"])
        if "cluster" in item and self._target(item) not in self.draft.cluster_ids:
            return Effect(False, "Its cluster ends in this round.")
        return getattr(self, item["type"])(item) or Effect()

    def confirm(self) -> None:
        draft = self.draft
        labels = {cluster_id: label for label, cluster_id in enumerate(draft.cluster_ids)}
        pairs = [(row, labels[id_]) for row, own in self._confirmed.items() for id_ in sorted(own)]
        rows, chosen = np.array(pairs, np.int64).reshape(-1, 2).T
        (draft.give if self.multi_label else draft.move)(rows, chosen, 1.0)

    def report_replacements(self) -> None:
        for cluster_id, effect in self.replacements.items():
            if cluster_id in self.draft.cluster_ids:
                effect.clusters.append(cluster_id)
            else:
                effect.reason = "No group of documents was distinct enough to take its place."

    def document(self, item: Item) -> Effect | None:
        draft, position, label = self.draft, item["position"], self._label(item)
        rows = draft.corpus.rows_of([position])
        if rows[0] < 0:
            return Effect(False, "The document has been deleted.")
        if item["belongs"]:
            self._confirmed.setdefault(rows[0], set()).add(self._target(item))
            for verdicts in [] if self.multi_label else draft.memory.verdicts.values():
                if verdicts.documents.get(position):
                    del verdicts.documents[position]
        draft.verdicts(label).documents[position] = item["belongs"]
        return None

    def keyword(self, item: Item) -> Effect:
        return self._judge(item, self._label(item))

    person = describe = keyword

    def rename(self, item: Item) -> None:
        self.draft.rename(self._label(item), item["name"])

    def add(self, item: Item) -> Effect:
        label = self.draft.open_cluster(item["name"])
        return Effect(True, self._judge(item, label).reason, [self.draft.cluster_ids[label]])

    def merge(self, item: Item) -> None:
        draft = self.draft
        for cluster_id in item["clusters"]:
            survivor = self._survivors[cluster_id]
            if cluster_id != survivor and cluster_id in draft.cluster_ids:
                self._absorb(draft.label_of(survivor), draft.label_of(cluster_id))

    def remove(self, item: Item) -> Effect:
        self.draft.close_cluster(self._label(item))
        effect = Effect()
        if item.get("replace"):
            self.replacements[self.draft.clusters[self.draft.open_cluster()].id] = effect
        return effect

    def set_aside(self, item: Item) -> None:
        members = self.draft.members(self._label(item))
        self.draft.close_cluster(self._label(item))
        self.draft.leave_out(members[self.draft.homeless[members]], Reason.SET_ASIDE)

    def split(self, item: Item) -> Effect:
        draft, label, into = self.draft, self._label(item), item.get("into", 2)
        members = draft.members(label)
        texts, places = draft.corpus.select(members).distinct()
        if len(texts) < 2:
            return Effect(False, "The cluster has fewer than two different texts.")
        found = cluster(texts, min(into, len(texts)), self.seed).labels
        # Empty documents stay with the largest part.
        members, parts = members[places >= 0], found[places[places >= 0]]
        sizes = np.bincount(parts)
        smaller = np.argsort(-sizes, kind="stable")[1 : np.count_nonzero(sizes)]
        made = [self._split_off(label, members[parts == part]) for part in smaller]
        self._share_cues(label, made)
        short = f"Its texts fall into only {len(made) + 1} of the {into} parts."
        ids = [draft.cluster_ids[part] for part in made]
        return Effect(bool(made), short if len(made) + 1 < into else None, ids)

    def _target(self, item: Item) -> str:
        return self._survivors.get(item["cluster"]) or item["cluster"]

    def _label(self, item: Item) -> int:
        return self.draft.label_of(self._target(item))

    def _cues_of(self, item: Item) -> list[Cue]:
        kind = item["type"]
        if kind in ("keyword", "person"):
            return [(kind, item["term"].strip() if kind == "keyword" else person(item["person"]))]
        if kind in ("describe", "add"):
            words = content_words(item.get("text") or item["name"], self.draft.corpus)
            return [("keyword", word) for word in words]
        return []

    def _judge(self, item: Item, label: int) -> Effect:
        cues = self._cues[id(item)]
        for kind, name in filter(self._present.__contains__, cues):
            self.draft.verdicts(label).judge(kind, name, item.get("belongs", True))
        lacking = [repr(cue[1]) for cue in cues if cue not in self._present]
        if not cues:
            return Effect(False, "The text has only stop words.")
        reason = f"No document has {', '.join(lacking[:_MOST_WORDS_SHOWN])}." if lacking else None
        return Effect(len(lacking) < len(cues), reason)

    def _absorb(self, label: int, other: int) -> None:
        draft, verdicts = self.draft, self.draft.verdicts(label)
        joining = (draft.labels == other) & ~draft.mask(draft.members(label))[draft.rows]
        draft.labels = np.where(joining, label, draft.labels)
        verdicts.absorb(draft.verdicts(other))
        # A document that was refused for one part may well be in the other.
        inside = draft.corpus.positions[draft.members(label)]
        for position in np.intersect1d(verdicts.positions(False), inside).tolist():
            del verdicts.documents[position]
        if draft.clusters[other].named and not draft.clusters[label].named:
            draft.rename(label, draft.clusters[other].name)
        draft.close_cluster(other)
        draft.has_merged = True

    def _split_off(self, label: int, rows: np.ndarray) -> int:
        draft, whole = self.draft, self.draft.verdicts(label)
        part = draft.open_cluster()
        draft.labels = np.where(
            (draft.labels == label) & draft.mask(rows)[draft.rows], part, draft.labels
        )
        own = draft.memory.verdicts[draft.cluster_ids[part]] = whole.rejections()
        leaving = np.intersect1d(whole.positions(True), draft.corpus.positions[rows])
        for position in leaving.tolist():
            own.documents[position] = whole.documents.pop(position)
        return part

    def _share_cues(self, label: int, made: list[int]) -> None:
        """A confirmed word or person goes with the part that has it most often."""
        draft, whole, parts = self.draft, self.draft.verdicts(label), [label, *made]
        cues = [cue for cue, belongs in whole.cues() if belongs]
        membership = draft.membership()[:, parts]
        counts = (Finder(draft.corpus, cues).count(draft.corpus).sign().T @ membership).toarray()
        owners = (counts / membership.sum(axis=0)).argmax(axis=1)
        for (kind, name), part in zip(cues, owners, strict=True):
            del whole.names(kind)[name]
            draft.verdicts(parts[part]).judge(kind, name, True)


def _turn(item: Item) -> int:
    kind = "refuse" if item["type"] == "document" and not item["belongs"] else item["type"]
    return _ORDER.index(kind) if kind in _ORDER else len(_ORDER)
