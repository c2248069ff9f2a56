"""A user who knows the gold labels, and gives feedback as the workbench would let them."""

import re
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.optimize import linear_sum_assignment
from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks.harness import Uploaded
from facetry.client import Organization, feedback
from facetry.client.connection import Json

Meanings = dict[str, str]
"""The gold label that the user takes each cluster, by its id, to stand for."""

# A term belongs if this share of its documents have the cluster's meaning, and not if under that.
_BELONGS, _FOREIGN = 0.6, 0.3


class SimulatedUser:
    def __init__(self, uploaded: Uploaded, gold: str) -> None:
        self.uploaded, self.corpus = uploaded, uploaded.corpus
        self.gold = uploaded.gold(gold)
        self.classes = np.unique(self.gold)
        self._rows = {id: row for row, id in enumerate(uploaded.ids)}
        self._vectorizer = TfidfVectorizer(min_df=2, stop_words="english", sublinear_tf=True)

    @cached_property
    def _texts(self) -> list[str]:
        fields = self.uploaded.task.text
        return ["\n".join(row[name] or "" for name in fields) for row in self.uploaded.rows]

    @cached_property
    def tfidf(self) -> sparse.csr_matrix:
        return self._vectorizer.fit_transform(self._texts)

    def first_clustering(self, seed: int) -> Organization:
        return self.corpus.cluster(len(self.classes), seed=seed)

    def best_dimension(self, seed: int) -> Organization:
        found = self.corpus.discover(seed=seed)
        fitting = [own for own in found if len(own.clusters) == len(self.classes)]
        return max(fitting, key=lambda own: self.score(own, meanings=self.meanings(own)))

    def meanings(self, organization: Organization) -> Meanings:
        table = self._table(organization)
        pairs = zip(*linear_sum_assignment(-table), strict=True)
        return {organization.clusters[label].id: self.classes[gold] for label, gold in pairs}

    def score(
        self,
        organization: Organization,
        given: np.ndarray | None = None,
        meanings: Meanings | None = None,
    ) -> float:
        """Accuracy on the rows not `given`."""
        right = self.is_right(organization, meanings)
        return 100 * float(np.mean(right if given is None else np.delete(right, given)))

    def is_right(self, organization: Organization, meanings: Meanings | None) -> np.ndarray:
        """For each row. Without `meanings`, a cluster means its name."""
        meant = [meanings[own.id] if meanings else own.name for own in organization.clusters]
        return np.array([*meant, ""])[self.uploaded.labels(organization)] == self.gold

    def draw(self, n_each: int, seed: int) -> np.ndarray:
        random = np.random.default_rng(seed)
        members = (np.flatnonzero(self.gold == gold) for gold in self.classes)
        return np.concatenate([random.permutation(rows)[:n_each] for rows in members])

    def confirm(self, rows: np.ndarray, seed: int) -> Organization:
        labels = {self.uploaded.ids[row]: str(self.gold[row]) for row in rows}
        examples = self.corpus.organize(assignments=labels, name="examples")
        return self.corpus.cluster(confirmed=examples, seed=seed)

    def judge(self, rows: np.ndarray, meanings: Meanings) -> list[Json]:
        """Put each of those documents where it belongs."""
        clusters = {gold: cluster for cluster, gold in meanings.items()}
        return [feedback.document(clusters[self.gold[row]], self.uploaded.ids[row]) for row in rows]

    def suggested(self, organization: Organization) -> np.ndarray:
        return np.array([self._rows[asked["id"]] for asked in organization.review().documents])

    def removal(self, organization: Organization) -> list[Json]:
        table = self._table(organization)
        labels, golds = linear_sum_assignment(-table)
        purity = table[labels, golds] / np.maximum(table.sum(axis=1)[labels], 1)
        return [feedback.remove(organization.clusters[labels[purity.argmin()]], replace=True)]

    def documents(self, organization: Organization) -> list[Json]:
        """Only yes or no, as in the paper."""
        labels, meanings = self.uploaded.labels(organization), self.meanings(organization)
        return [
            feedback.document(
                cluster, self.uploaded.ids[row], bool(self.gold[row] == meanings[cluster.id])
            )
            for label, cluster in enumerate(organization.clusters)
            for row in np.flatnonzero(labels == label)[:3]
        ]

    def keywords(self, organization: Organization) -> list[Json]:
        meanings, items = self.meanings(organization), []
        for cluster in organization.clusters:
            for term in cluster.keywords[:10]:
                word = re.compile(rf"\b{re.escape(term)}\b", re.IGNORECASE)
                rows = [row for row, text in enumerate(self._texts) if word.search(text)]
                verdict = self._verdict(rows, meanings[cluster.id])
                items += [] if verdict is None else [feedback.keyword(cluster, term, verdict)]
        return items

    def people(self, organization: Organization) -> list[Json]:
        meanings, items = self.meanings(organization), []
        fields = self.uploaded.task.people
        written = [str([row.get(name) for name in fields]).lower() for row in self.uploaded.rows]
        for cluster in organization.clusters:
            for person in cluster.people:
                rows = [row for row, own in enumerate(written) if person.lower() in own]
                verdict = self._verdict(rows, meanings[cluster.id])
                items += [] if verdict is None else [feedback.person(cluster, person, verdict)]
        return items

    def descriptions(self, organization: Organization) -> list[Json]:
        """The five words that most set each cluster's meaning apart, as its owner might recall."""
        has, words = self.tfidf.sign(), self._vectorizer.get_feature_names_out()
        items = []
        for cluster, gold in self.meanings(organization).items():
            inside = np.ravel(has[self.gold == gold].sum(axis=0))
            merit = inside**2 / np.ravel(has.sum(axis=0))
            items.append(feedback.describe(cluster, " ".join(words[np.argsort(-merit)[:5]])))
        return items

    def _verdict(self, rows: list[int], meaning: str) -> bool | None:
        share = np.mean(self.gold[rows] == meaning) if rows else _FOREIGN
        return True if share >= _BELONGS else False if share < _FOREIGN else None

    def _table(self, organization: Organization) -> np.ndarray:
        labels = self.uploaded.labels(organization)
        table = np.zeros((len(organization.clusters) + 1, len(self.classes)))
        np.add.at(table, (labels, np.searchsorted(self.classes, self.gold)), 1)
        return table[:-1]
