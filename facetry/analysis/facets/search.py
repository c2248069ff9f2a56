"""Which kind of dimension to look for next, and what to hold fixed meanwhile."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from facetry.analysis.facets.algebra import explained, one_hot, span, without
from facetry.analysis.facets.evidence import Evidence, features_of
from facetry.analysis.facets.factors import Factors
from facetry.analysis.facets.manner import Manner
from facetry.analysis.facets.subjects import split, split_jointly
from facetry.analysis.facets.voting import VectorVoter, Voters
from facetry.analysis.features import FeatureSpace

# A large cluster that k-means cut in two takes this long to grow together again.
_SUBJECT_ROUNDS = 20
# More rounds slowly trade a scale of manner for a topic.
_MANNER_ROUNDS = 2
# Embeddings hold a split in place, and need longer to correct a start from words.
_EMBEDDING_ROUNDS = 6
# Shares of a split's variance that earlier dimensions explain.
_UNRELATED = 0.03
_MOSTLY_KNOWN = 0.5
_REPEATED = 0.9
# "auto" gets factors for so many clusters. With more, k-means finds gaps that are not there.
_AUTO_CLUSTERS = 10
# Weight and ridge. Embeddings have too many axes to whiten; factors are few, and once whitened
# they favour a gap between clusters over mere spread.
_EMBEDDING_VOTE = (2.0, 15.0)
_FACTOR_VOTE = (0.3, 0.1)
# How far a manner's feature space plays down topical words. At 1, new documents are sorted worse.
_CALM_POWER = 0.25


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
    """The main subject comes first, then the tone, then further subjects and manners in turn."""

    def __init__(
        self, evidence: Evidence, known: list[np.ndarray], sizes: Sequence[int | str], seed: int
    ) -> None:
        self._evidence, self._known, self._sizes, self._seed = evidence, known, sizes, seed
        self._taken = list(known)
        self._subject_space = FeatureSpace.plain(evidence.sample)
        self._content = features_of(evidence.sample, self._subject_space, evidence.sample.counts)
        self._many_way = {
            slot: size for slot, size in enumerate(sizes) if isinstance(size, int) and size > 2
        }
        n_clusters = sum(self._many_way.values()) + _AUTO_CLUSTERS * ("auto" in sizes)
        self._factors = Factors.fit(self._content, known, n_clusters, seed)
        self._voters = Voters(evidence.features.terms)
        embeddings = evidence.features.dense
        self._embeddings = [VectorVoter(embeddings, *_EMBEDDING_VOTE)] if embeddings.size else []

    def facets(self) -> Iterator[tuple[int, Facet]]:
        """Each with its place in `sizes`. A place that nothing new can fill is left out."""
        if not self._factors.points.size:
            return
        for slot, chances, space in self._proposals():
            labels = chances.argmax(axis=1)
            members = one_hot(labels, chances.shape[1])
            if all(
                explained(members, [each]) < _REPEATED for each in [members[:, :0], *self._taken]
            ):
                self._taken.append(chances)
                yield slot, Facet(chances[:, np.unique(labels)], space)

    def _proposals(self) -> Iterator[tuple[int, np.ndarray, FeatureSpace]]:
        spare = [slot for slot in range(len(self._sizes)) if slot not in self._many_way]
        if self._many_way:
            rough = split_jointly(self._factors, list(self._many_way.values()), self._seed)
            found = self._redraw_subjects(rough)
            for slot, chances in zip(self._many_way, found, strict=True):
                yield slot, chances, self._subject_space

        has_subject = bool(self._many_way) or self._subject_is_known()
        for turn, slot in enumerate(spare, has_subject):
            if turn % 2 and (manner := self._next_manner()) is not None:
                yield slot, manner, self._manner_space
            else:
                (subject,) = self._redraw_subjects(
                    [split(self._rest(), self._sizes[slot], self._seed)]
                )
                yield slot, subject, self._subject_space

    def _redraw_subjects(self, rough: list[np.ndarray]) -> list[np.ndarray]:
        helpers = [VectorVoter(self._factors.points, *_FACTOR_VOTE), *self._embeddings]
        return self._voters.redraw(rough, self._taken, _SUBJECT_ROUNDS, helpers)

    def _subject_is_known(self) -> bool:
        if not self._known:
            return False
        strongest = Factors.fit(self._content, [], 2, self._seed).points[:, :1]
        return explained(strongest, self._known) > _MOSTLY_KNOWN

    def _rest(self) -> np.ndarray:
        """What the dimensions so far leave of the factors."""
        return without(self._factors.points, span(len(self._evidence), self._taken))

    def _next_manner(self) -> np.ndarray | None:
        """Of a few starts, the one that ends with the most calm words at both ends."""
        scales = [self._free_scale]
        if explained(self._free_scale[:, None], self._taken) > _UNRELATED:
            scales.append(self._manner.scale(self._taken, self._seed))
        if self._embeddings:
            scales.append(self._manner.scale_within(self._rest()))
        starts = [*(one_hot(scale > 0, 2) for scale in scales), split(self._rest(), 2, self._seed)]
        n_rounds = _EMBEDDING_ROUNDS if self._embeddings else _MANNER_ROUNDS
        ends = [
            self._voters.redraw([start], self._taken, n_rounds, self._embeddings)[0]
            for start in starts
            if self._is_new(start)
        ]
        return max(filter(self._is_new, ends), key=self._manner.merit, default=None)

    def _is_new(self, chances: np.ndarray) -> bool:
        return explained(one_hot(chances.argmax(axis=1), 2), self._taken) < _MOSTLY_KNOWN

    @cached_property
    def _free_scale(self) -> np.ndarray:
        """Found as if there were no subject, which may have taken along part of the tone."""
        return self._manner.scale(self._known, self._seed)

    @cached_property
    def _manner(self) -> Manner:
        return Manner(self._evidence, self._factors.points)

    @cached_property
    def _manner_space(self) -> FeatureSpace:
        space = self._evidence.space
        return replace(space, term_weights=space.term_weights * self._manner.calm**_CALM_POWER)
