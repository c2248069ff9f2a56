"""Take deleted documents out of an organization, with the terms that only they had."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from facetry.analysis.describe import redescribe
from facetry.analysis.feedback import apply_to_lists, forget
from facetry.analysis.importing import IMPORTED
from facetry.analysis.naming import cluster_name, organization_name
from facetry.analysis.organization import NO_CLUSTER, Cluster, Organization, Term
from facetry.analysis.scorer import Scorer
from facetry.text.corpus import Corpus
from facetry.text.tokens import split_words


class Erasure:
    """`erased` holds the deleted documents, and `remaining` the rest of their corpus."""

    def __init__(self, erased: Corpus, remaining: Corpus) -> None:
        self._erased = erased
        self._remaining = remaining

    @cached_property
    def terms(self) -> set[str]:
        """The words and people, as written, that no other document has."""
        words = self._erased.every_word(stem=False)
        people = self._erased.people_vocabulary(min_documents=1)
        still_named = self._remaining.count_people(people).sum(axis=0) > 0
        return {
            *words.select(self._remaining.frequencies(words) == 0).terms,
            *people.select(~still_named).terms,
        }

    def apply(self, organization: Organization) -> Organization:
        """An organization of the same corpus."""
        rows = np.isin(organization.assignments.positions, self._erased.positions)
        lost = set(organization.assignments.labels[rows].tolist())
        untouched = [c.id for label, c in enumerate(organization.clusters) if label not in lost]
        clean = self.without_terms(organization)
        clean = replace(
            clean,
            assignments=organization.assignments.select(~rows),
            memory=forget(clean.memory, self._erased.positions, ()),
            explanation=self._without_documents(clean.explanation),
        )
        clean = redescribe(_without_emptied(clean, lost), self._remaining, keep=untouched)
        return _renamed(apply_to_lists(clean, self._remaining), organization)

    def without_terms(self, organization: Organization) -> Organization:
        """Enough for an organization that was extended from this corpus onto another."""
        clean = replace(
            organization,
            clusters=[self._clean_cluster(cluster) for cluster in organization.clusters],
            scorer=organization.scorer and self._clean_scorer(organization.scorer),
            memory=forget(organization.memory, (), self.terms),
        )
        return _renamed(clean, organization)

    def mentions(self, text: str) -> bool:
        return text in self.terms or not self.terms.isdisjoint(split_words(text))

    def _clean_cluster(self, cluster: Cluster) -> Cluster:
        def clean(terms: list[Term]) -> list[Term]:
            return [term for term in terms if not self.mentions(term[0])]

        keywords = clean(cluster.keywords)
        name = cluster.name if cluster.named else cluster_name(keywords)
        return replace(cluster, name=name, keywords=keywords, people=clean(cluster.people))

    def _clean_scorer(self, scorer: Scorer) -> Scorer:
        words, people = scorer.space.vocabulary, scorer.space.people
        used = self._erased.frequencies(words) > 0
        kept = ~used | (self._remaining.frequencies(words) > 0)

        # A stem can outlive the spelling that stood for it.
        spellings = list(words.terms)
        for column, term in enumerate(words.terms):
            if kept[column] and not self.terms.isdisjoint(term.split()):
                others = self._remaining.every_word(stem=bool(words.language))
                other = others.columns_of(words.keys[column : column + 1])[0]
                kept[column] = other >= 0
                spellings[column] = others.terms[other] if other >= 0 else ""
        words = replace(words, spellings=pa.array(spellings, words.spellings.type))
        scorer = replace(scorer, space=replace(scorer.space, vocabulary=words))
        return scorer.keep_terms(kept, np.array([n not in self.terms for n in people.terms], bool))

    def _without_documents(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self._without_documents(item) for key, item in value.items()}
        if not isinstance(value, list):
            return value
        return [
            self._without_documents(item)
            for item in value
            if not (isinstance(item, dict) and item.get("position", 0) in self._erased.positions)
        ]


def _without_emptied(organization: Organization, lost: set[int]) -> Organization:
    """A cluster goes with its last document, as its name came from it, unless a user named it."""
    sizes = organization.assignments.sizes(len(organization.clusters))
    kept = [
        label
        for label, cluster in enumerate(organization.clusters)
        if sizes[label] or label not in lost or (cluster.named and organization.origin != IMPORTED)
    ]
    numbering = np.full(len(sizes) + 1, NO_CLUSTER, np.int32)
    numbering[kept] = np.arange(len(kept))
    assignments = organization.assignments
    return replace(
        organization,
        clusters=[organization.clusters[label] for label in kept],
        assignments=replace(assignments, labels=numbering[assignments.labels]),
        scorer=organization.scorer.select(kept) if organization.scorer and kept else None,
    )


def _renamed(organization: Organization, before: Organization) -> Organization:
    if before.name != organization_name(before.clusters):
        return organization
    return replace(organization, name=organization_name(organization.clusters))
