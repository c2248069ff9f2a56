"""Which kind of dimension to look for next, and what to hold fixed meanwhile."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from facetry.analysis.facets.algebra import explained, hardened, largest_clusters, one_hot
from facetry.analysis.facets.evidence import Evidence
from facetry.analysis.facets.factors import Factors
from facetry.analysis.facets.manner import Manner, Scale
from facetry.analysis.facets.subjects import natural_size, rough_split, split, split_jointly
from facetry.analysis.facets.voting import VectorVoter, Voters
from facetry.analysis.features import FeatureSpace

# A large cluster that k-means cut in two takes this long to grow together again.
_MAIN_SUBJECT_ROUNDS = 20
_SUBJECT_ROUNDS = 4
# More rounds slowly trade a scale of manner for a topic.
_MANNER_ROUNDS = 3
# Embeddings hold a split in place, and need longer to correct a start from words.
_EMBEDDING_ROUNDS = 6
# Weight and ridge. Embeddings have too many axes to whiten. Factors are few, and once whitened
# they favour a gap between clusters over mere spread.
_EMBEDDING_VOTE = (2.0, 15.0)
_FACTOR_VOTE = (0.3, 0.1)
_MANNER_VOTE = (0.5, 0.01)
# Shares of a split's variance that earlier dimensions explain.
_UNRELATED = 0.03
_MOSTLY_KNOWN = 0.5
_REPEATED = 0.9
# A manner has two ends, and would cut up a many-way subject that is less blunt than this.
_URGENT = 0.2
# Such a subject shows already when it is cut in two.
_PROMISING = 0.3
# "auto" gets factors for so many clusters. With more, k-means finds gaps that are not there.
_AUTO_CLUSTERS = 10
# How far a manner plays down topical words, in its votes and its feature space.
_CALM_POWER = 0.4


@dataclass(frozen=True)
class Facet:
    chances: np.ndarray
    """The sample's documents by clusters."""
    space: FeatureSpace

    @property
    def labels(self) -> np.ndarray:
        return self.chances.argmax(axis=1)

    @property
    def n_clusters(self) -> int:
        return int(self.chances.shape[1])


class Search:
    """The main subjects come first, then the tone, then further subjects and manners in turn."""

    def __init__(
        self, evidence: Evidence, known: list[np.ndarray], sizes: Sequence[int | str], seed: int
    ) -> None:
        self._evidence, self._known, self._sizes, self._seed = evidence, known, sizes, seed
        many_way = [(at, k) for at, k in enumerate(sizes) if isinstance(k, int) and k > 2]
        self._main = dict(many_way[:2])
        n_clusters = sum(self._main.values()) + _AUTO_CLUSTERS * ("auto" in sizes)
        self._factors = Factors.fit(evidence.content, known, n_clusters, seed)
        self._voters = Voters(evidence.features.terms)
        embeddings = evidence.features.dense
        self._embeddings = [VectorVoter(embeddings, *_EMBEDDING_VOTE)] if embeddings.size else []
        for membership in known:
            self._voters.hold(membership)

    def facets(self) -> Iterator[tuple[int, Facet]]:
        """Each with its place in `sizes`. A place that nothing new can fill is left out."""
        if not self._factors.points.size:
            return
        for slot, chances, space in self._proposals():
            used, members = np.unique(chances.argmax(axis=1)), hardened(chances)
            if len(used) > 1 and all(explained(members, [old]) < _REPEATED for old in self._taken):
                self._voters.hold(chances[:, largest_clusters(chances)])
                yield slot, Facet(chances[:, used], space)

    @property
    def _taken(self) -> list[np.ndarray]:
        return self._voters.held

    def _proposals(self) -> Iterator[tuple[int, np.ndarray, FeatureSpace]]:
        if self._main:
            rough = split_jointly(self._factors, list(self._main.values()), self._seed)
            found = self._redraw_subjects(rough, _MAIN_SUBJECT_ROUNDS)
            for slot, chances in zip(self._main, found, strict=True):
                yield slot, chances, self._evidence.content_space

        manner_is_due = bool(self._main) or self._subject_is_known()
        for slot, size in enumerate(self._sizes):
            if slot in self._main:
                continue
            rest = self._factors.without(self._taken)
            manner = self._next_manner(rest) if manner_is_due and self._fits(rest, size) else None
            if manner is not None:
                yield slot, manner, self._manner_space
            else:
                n_clusters = size if isinstance(size, int) else natural_size(rest, self._seed)[0]
                rough = [split(rest, n_clusters, self._seed)]
                n_rounds = _SUBJECT_ROUNDS if self._taken else _MAIN_SUBJECT_ROUNDS
                yield slot, self._redraw_subjects(rough, n_rounds)[0], self._evidence.content_space
            manner_is_due = manner is None

    def _redraw_subjects(self, rough: list[np.ndarray], n_rounds: int) -> list[np.ndarray]:
        helpers = [VectorVoter(self._factors.points, *_FACTOR_VOTE), *self._embeddings]
        return self._voters.redraw(rough, n_rounds, helpers)

    def _subject_is_known(self) -> bool:
        if not self._known:
            return False
        strongest = Factors.fit(self._evidence.content, [], 2, self._seed).points[:, :1]
        return explained(strongest, self._known) > _MOSTLY_KNOWN

    def _fits(self, rest: Factors, size: int | str) -> bool:
        """Whether a manner may take a place of that size."""
        if isinstance(size, int):
            return size == 2
        if rest.bluntness(rough_split(rest.points, 2, self._seed)) > _PROMISING:
            return True
        size, bluntness = natural_size(rest, self._seed)
        return size == 2 or bluntness > _URGENT

    def _next_manner(self, rest: Factors) -> np.ndarray | None:
        """Of a few starts, the one that ends with the most calm words on both sides."""
        scales = [self._free_scale]
        if explained(self._free_scale.places[:, None], self._taken) > _UNRELATED:
            scales.append(self._manner.scale(self._taken, self._seed))
        helpers, n_rounds = [VectorVoter(scales[-1].points, *_MANNER_VOTE)], _MANNER_ROUNDS
        if self._embeddings:
            scales.append(self._manner.scale_within(rest.points))
            helpers, n_rounds = self._embeddings, _EMBEDDING_ROUNDS
        starts = [one_hot(scale.places > 0, 2) for scale in scales]
        starts.append(rough_split(rest.points, 2, self._seed))
        ends = [
            self._voters.redraw([start], n_rounds, helpers, self._say)[0]
            for start in filter(self._is_new, starts)
        ]
        return max(filter(self._is_new, ends), key=self._manner.merit, default=None)

    def _is_new(self, chances: np.ndarray) -> bool:
        return explained(hardened(chances), self._taken) < _MOSTLY_KNOWN

    @cached_property
    def _free_scale(self) -> Scale:
        """Found as if there were no subject, which may have taken along part of the tone."""
        return self._manner.scale(self._known, self._seed)

    @cached_property
    def _manner(self) -> Manner:
        return Manner(self._evidence, self._factors.points)

    @cached_property
    def _say(self) -> np.ndarray:
        return self._manner.calm**_CALM_POWER

    @cached_property
    def _manner_space(self) -> FeatureSpace:
        space = self._evidence.space
        weights = space.term_weights * self._say
        # Pairs help to find a manner. In sorting new documents they mostly double the time.
        kept = ~space.vocabulary.is_pair
        return replace(space, vocabulary=space.vocabulary.select(kept), term_weights=weights[kept])
