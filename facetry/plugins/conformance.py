"""What every algorithm must do, as pytest tests. Subclass this in a plugin's own test suite:

class TestBisecting(AlgorithmConformance):
    algorithm = Bisecting()
    params = {"n_clusters": 4}
"""

import csv
import json
from collections.abc import Sequence
from functools import cache
from typing import Any, ClassVar

import numpy as np
from marshmallow import ValidationError

from facetry.analysis.organization import NO_CLUSTER, Organization, Reason
from facetry.analysis.packing import pack, unpack
from facetry.errors import InvalidInput
from facetry.example import REVIEWS
from facetry.plugins.contract import Algorithm, Context
from facetry.plugins.host import run_algorithm
from facetry.text.corpus import Corpus


@cache
def example_texts() -> tuple[str, ...]:
    with REVIEWS.open(encoding="utf-8", newline="") as file:
        return tuple(row["text"] for row in csv.DictReader(file))


class AlgorithmConformance:
    algorithm: ClassVar[Algorithm]
    params: ClassVar[dict[str, Any]] = {}

    def organizations(self, texts: Sequence[str]) -> dict[str, Organization]:
        """Override to supply, by id, those that `params` names. Text i has position i + 1."""
        return {}

    def organize(
        self, texts: Sequence[str], context: Context | None = None, scope: np.ndarray | None = None
    ) -> list[Organization]:
        params = self.algorithm.Params().load(self.params)
        corpus, named = Corpus.from_texts(texts), self.organizations(texts)
        return run_algorithm(self.algorithm, corpus, context or Context(), params, named, scope)

    def test_it_is_described(self) -> None:
        assert type(self.algorithm).__doc__, "Users see the class's docstring."

    def test_an_unknown_parameter_is_refused(self) -> None:
        try:
            self.algorithm.Params().load({**self.params, "no_such_parameter": 1})
        except ValidationError:
            return
        raise AssertionError("Params accepted a parameter that it does not declare.")

    def test_it_makes_organizations_that_can_be_stored(self) -> None:
        context = Context()
        for organization in self.organize(example_texts(), context):
            assert len(organization.clusters) >= 2
            assert all(cluster.name and cluster.keywords for cluster in organization.clusters)
            facts, arrays = pack(organization)
            stored = unpack(json.loads(json.dumps(facts, allow_nan=False)), arrays)
            assert stored.clusters == organization.clusters
        json.dumps([context.notices, context.diagnostics], allow_nan=False)

    def test_the_order_of_rows_does_not_matter(self) -> None:
        texts = example_texts()
        for one, other in zip(self.organize(texts), self.organize(texts[::-1]), strict=True):
            assert np.array_equal(one.assignments.labels, other.assignments.labels[::-1])

    def test_progress_only_moves_forward(self) -> None:
        fractions: list[float] = []
        self.organize(example_texts(), Context(progress=lambda done, _: fractions.append(done)))
        assert [0, *fractions, 1] == sorted([0, *fractions, 1])

    def test_blanks_and_copies_move_nothing(self) -> None:
        texts = example_texts()
        plain, messy = self.organize(texts), self.organize([*texts, "", *[texts[0]] * 50])
        for one, other in zip(plain, messy, strict=True):
            before, after = one.assignments.labels, other.assignments.labels
            pairs = set(zip(before.tolist(), after.tolist(), strict=False))
            assert len(pairs) == len(set(before.tolist()))
            assert other.assignments.reasons[len(texts)] == Reason.EMPTY
            assert set(after[len(texts) + 1 :].tolist()) == {after[0]}

    def test_it_keeps_within_a_scope(self) -> None:
        scope = np.arange(1, len(example_texts()), 2)
        for organization in self.organize(example_texts(), scope=scope):
            assignments = organization.assignments
            assert np.isin(assignments.positions[assignments.labels != NO_CLUSTER], scope).all()

    def test_awkward_corpora_end_in_a_result_or_a_plain_message(self) -> None:
        for texts in (
            ["red apples", "fast cars"],
            ["the", "and", "of it", "to be"],
            ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"],
            [f"ticket {number}" for number in range(30)],
            example_texts()[:7],
        ):
            try:
                assert self.organize(texts)
            except InvalidInput as error:
                assert error.detail
