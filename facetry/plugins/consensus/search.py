"""The default's search: fit the joint model from many starts, and keep the best."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from facetry.plugins.consensus.evidence import Evidence, Fit
from facetry.plugins.consensus.factoring import Factoring
from facetry.plugins.consensus.products import DOCUMENTS
from facetry.plugins.consensus.quality import quality
from facetry.plugins.consensus.reading import Texts
from facetry.plugins.consensus.starts import (
    centres_of,
    found_start,
    given_starts,
    joint_points,
    settle,
)
from facetry.plugins.consensus.votes import Votes

# It tries as many starts as make up this much work, in documents × (clusters + inputs).
_SEARCH_WORK = 1_200_000
_FEWEST_STARTS, _MOST_STARTS = 2, 24
_MOST_GIVEN_STARTS = 3
# Further rounds of EM changed little, and cost time that more starts use better.
_N_ROUNDS = 5
# Against F, NMI and cohesion. Any lower, and coarse inputs drag their merged groups in.
_LIKELIHOOD_WEIGHT = 1.3
# The text must win by this much to overrule labels that no other input contradicts.
_BENEFIT_OF_DOUBT = 0.05


@dataclass(frozen=True)
class Candidate:
    fit: Fit
    points: np.ndarray
    """The space that its start came from."""
    score: float


class Search:
    def __init__(self, votes: Votes, texts: Texts, n_clusters: int, seed: int) -> None:
        self._votes, self._terms = votes, texts.terms
        self._n_clusters, self._seed = n_clusters, seed
        self._evidence = Evidence(votes, texts)
        self._spaces = joint_points(votes, texts, seed)

    def best(self, progress: Callable[[float], None]) -> Candidate:
        return max(self._candidates(progress), key=lambda candidate: candidate.score)

    def through_tensor(self, guide: Candidate, factoring: Factoring, weight: float) -> Candidate:
        """Start again from k-means on labels, text and the tensor's view, all at once."""
        ranks = factoring.guided_ranks(self._n_clusters)
        labels = groups = guide.fit.labels
        if ranks[DOCUMENTS] != self._n_clusters:
            groups = found_start(guide.points, ranks[DOCUMENTS], self._seed)
        points, known = factoring.from_guide(ranks, groups)
        # A document in no set takes its cluster's mean, which pulls it nowhere new.
        means = centres_of(points, np.where(known, labels, -1), self._n_clusters)
        points[~known] = means[labels[~known]]
        return self._judge(settle(np.hstack([guide.points, weight * points]), labels), guide.points)

    def _candidates(self, progress: Callable[[float], None]) -> Iterator[Candidate]:
        work = len(self._votes) * (self._n_clusters + len(self._votes.inputs))
        n_starts = min(max(_SEARCH_WORK // work, _FEWEST_STARTS), _MOST_STARTS)
        points = self._spaces[-1]
        given = given_starts(self._votes, points, self._n_clusters)
        for start in islice(given, min(n_starts // 2, _MOST_GIVEN_STARTS)):
            yield self._judge(start, points)
            # Where no input contradicts another, there may be nothing to correct.
            if self._keeps_all_whole(start):
                yield self._judge(start, points, pinned=True)
        seeds = np.random.default_rng(self._seed).integers(2**31, size=n_starts)
        for turn, seed in enumerate(seeds):
            progress(turn / n_starts)
            points = self._spaces[turn % len(self._spaces)]
            yield self._judge(found_start(points, self._n_clusters, seed), points)

    def _keeps_all_whole(self, labels: np.ndarray) -> bool:
        tables = self._votes.tables(labels, self._n_clusters)
        return all(np.count_nonzero(table, axis=1).max() <= 1 for table in tables)

    def _judge(self, start: np.ndarray, points: np.ndarray, pinned: bool = False) -> Candidate:
        """Likelihood sees through careless inputs, F and NMI keep the inputs' clusters whole, and
        cohesion prefers clusters that read as one subject."""
        fit = self._evidence.fit(start, self._n_clusters, _N_ROUNDS, pinned)
        measures = quality(self._votes, self._terms, fit.labels)
        agreement = measures["F"] + measures["nmi"] + measures["cohesion"]
        score = _LIKELIHOOD_WEIGHT * fit.log_likelihood + agreement + _BENEFIT_OF_DOUBT * pinned
        return Candidate(fit, points, score)
