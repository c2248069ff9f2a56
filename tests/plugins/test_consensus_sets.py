from itertools import combinations

import numpy as np
import pytest
from scipy import sparse

from facetry.plugins.consensus.sets import mine_sets

UNBOUNDED = {"max_sets": 10**6, "max_members": 10**9}


def as_dict(sets):
    members = [frozenset(np.flatnonzero(row)) for row in sets.members.toarray()]
    assert len(set(members)) == len(members)
    return dict(zip(members, sets.supports, strict=True))


def brute_force(labels, min_support, min_size):
    clusters = [frozenset(np.flatnonzero(column)) for column in labels.T]
    intersections = {
        frozenset.intersection(*chosen)
        for size in range(1, len(clusters) + 1)
        for chosen in combinations(clusters, size)
    }
    supports = {members: sum(members <= c for c in clusters) for members in intersections}
    return {
        members: support
        for members, support in supports.items()
        if support >= min_support and len(members) >= min_size
    }


@pytest.mark.parametrize("seed", range(60))
def test_the_miner_equals_brute_force(seed):
    random = np.random.default_rng(seed)
    labels = random.random((random.integers(1, 140), random.integers(1, 9))) < random.random()
    labels = labels[:, random.integers(labels.shape[1], size=9)] if seed % 3 == 0 else labels
    min_support, min_size = random.integers(1, 4), random.integers(1, 8)
    sets = mine_sets(sparse.csr_array(labels), min_support, min_size, **UNBOUNDED)
    assert sets.complete
    assert as_dict(sets) == brute_force(labels, min_support, min_size)


def noisy_inputs(n_inputs, n_documents=600, n_clusters=6):
    random = np.random.default_rng(0)
    truth = np.arange(n_documents) % n_clusters
    shape = (n_documents, n_inputs)
    filed = np.where(
        random.random(shape) < 0.1, random.integers(n_clusters, size=shape), truth[:, None]
    )
    return np.eye(n_clusters, dtype=bool)[filed].reshape(n_documents, -1)


@pytest.mark.parametrize("min_support", [2, 15])
def test_two_hundred_inputs_give_a_bounded_cover_of_true_closed_sets(min_support):
    labels = noisy_inputs(200)
    sets = mine_sets(sparse.csr_array(labels), min_support, 10, max_sets=300, max_members=10**6)
    assert not sets.complete
    assert len(sets) <= 300
    assert sets.covered.all()
    for members, support in as_dict(sets).items():
        holders = labels[list(members)].all(axis=0)
        assert holders.sum() == support >= min_support
        assert set(np.flatnonzero(labels[:, holders].all(axis=1))) == members
        assert len(members) >= 10


def test_the_sets_total_size_is_bounded_too():
    sets = mine_sets(sparse.csr_array(noisy_inputs(8)), 2, 10, max_sets=10**4, max_members=2000)
    assert not sets.complete
    assert 1000 < sets.members.nnz <= 2000
