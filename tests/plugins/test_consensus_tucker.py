"""The implicit tensor against the same tensor written out, with tensorly as the oracle."""

from copy import deepcopy

import numpy as np
import pytest
from scipy import sparse, special
from tensorly import tucker_to_tensor, unfold
from tensorly.decomposition import non_negative_tucker
from tensorly.tenalg import multi_mode_dot

from facetry.plugins.consensus import products
from facetry.plugins.consensus.products import CORE, BetaDivergence, SquaredError, Tucker
from facetry.plugins.consensus.sets import mine_sets
from facetry.plugins.consensus.tensor import SetTensor
from facetry.plugins.consensus.tucker import als_start, decompose

RANKS = (4, 5, 3)


def example(seed=0, n_documents=90):
    """Three subjects with their own words, and three noisy inputs."""
    random = np.random.default_rng(seed)
    subjects = np.arange(n_documents) % 3
    counts = random.poisson(np.where(np.arange(24) % 3 == subjects[:, None], 1.5, 0.1))
    noisy = [np.where(random.random(n_documents) < 0.2, subjects[::-1], subjects) for _ in range(3)]
    labels = sparse.csr_array(np.hstack([np.eye(3)[column] for column in noisy]))
    sets = mine_sets(labels, 2, 4, max_sets=1000, max_members=10**6)
    return sets, counts, SetTensor.weighted(sets, sparse.csr_array(counts, dtype=np.float32))


def written_out(tensor):
    parts = (tensor.members.toarray(), tensor.set_weights, tensor.terms.toarray())
    return np.einsum("cd,cw,dw->cwd", *parts, dtype=np.float64)


def random_model(shape, seed=0):
    random = np.random.default_rng(seed)
    factors = [random.uniform(0.1, 1, size).astype("f4") for size in zip(shape, RANKS, strict=True)]
    return Tucker(random.uniform(0.1, 1, RANKS).astype("f4"), factors)


def estimate(model):
    return tucker_to_tensor((model.core.astype(float), model.factors))


def contracted(cells, model, mode):
    if mode == CORE:
        return multi_mode_dot(cells, model.factors, transpose=True)
    rest = tucker_to_tensor((model.core, model.factors), skip_factor=mode)
    return unfold(cells, mode) @ unfold(rest, mode).T


def divergence(data, guess, beta):
    if beta == 1:
        return special.kl_div(data, guess).sum()
    cells = data**beta + (beta - 1) * guess**beta - beta * data * guess ** (beta - 1)
    return cells.sum() / (beta * (beta - 1))


def test_each_cell_has_the_published_weight():
    sets, counts, tensor = example()
    expected = np.zeros(tensor.shape)
    for c, inside in enumerate(sets.members.toarray() > 0):
        for d, w in np.argwhere(counts * inside[:, None]):
            expected[c, w, d] = (
                counts[d, w]
                * np.log(len(counts) / np.count_nonzero(counts[:, w]))
                * np.log(1 + inside.sum() / np.count_nonzero(counts[inside, w]))
                * np.exp(sets.supports[c] / sets.supports.max())
            )
    assert written_out(tensor) == pytest.approx(expected, rel=1e-5)


def test_unit_documents_have_slices_of_length_one():
    sets, _, tensor = example()
    lengths = np.sqrt((written_out(tensor.with_unit_documents()) ** 2).sum(axis=(0, 1)))
    assert lengths == pytest.approx(sets.covered.astype(float), abs=1e-5)


@pytest.mark.parametrize("mode", range(4))
@pytest.mark.parametrize("beta", [0.5, 1, 1.5, 2, 3, "squared error", "in blocks"])
def test_implicit_products_equal_dense_ones(beta, mode, monkeypatch):
    tensor = example(n_documents=300)[2]
    data, model = written_out(tensor), random_model(tensor.shape)
    if beta == "in blocks":
        monkeypatch.setattr(products, "_BLOCK_CELLS", 900)
        monkeypatch.setattr(products, "_KEPT_CELLS", 2000)
    if isinstance(beta, str):
        implicit, beta = SquaredError(tensor), 2
        implicit.halves(random_model(tensor.shape, seed=1), CORE)  # leaves stale sums behind
    else:
        implicit = BetaDivergence(tensor, beta)
    up, down = implicit.halves(model, mode)
    guess = estimate(model)
    assert up == pytest.approx(contracted(data * guess ** (beta - 2), model, mode), rel=1e-3)
    assert down == pytest.approx(contracted(guess ** (beta - 1), model, mode), rel=1e-3)
    if mode == CORE:
        assert implicit.loss(model, up, down) == pytest.approx(divergence(data, guess, beta), 1e-3)


@pytest.mark.parametrize("seed", range(3))
def test_updates_equal_tensorlys_from_the_same_start(seed):
    tensor = example(seed)[2]
    start = random_model(tensor.shape, seed)
    ours = decompose(tensor, deepcopy(start), max_iterations=15, tolerance=0).model
    init = (start.core.astype(float), [factor.astype(float) for factor in start.factors])
    theirs = non_negative_tucker(written_out(tensor), RANKS, n_iter_max=15, init=init, tol=0)
    assert estimate(ours) == pytest.approx(tucker_to_tensor(theirs), abs=1e-2)
    for factor in ours.factors:
        assert np.linalg.norm(factor, axis=0) == pytest.approx(1, rel=1e-5)


@pytest.mark.parametrize(("init", "slack"), [("random", 1), ("svd", 1.02)])
def test_the_fit_is_as_good_as_tensorlys(init, slack):
    """Its SVD start needs the dense tensor, and finds slightly better local optima."""
    ours, theirs = [], []
    for seed in range(4):
        tensor = example(seed)[2]
        data = written_out(tensor)
        model = decompose(tensor, als_start(tensor, RANKS, seed), max_iterations=100).model
        ours.append(np.linalg.norm(data - estimate(model)))
        oracle = non_negative_tucker(data, RANKS, n_iter_max=100, init=init, random_state=seed)
        theirs.append(np.linalg.norm(data - tucker_to_tensor(oracle)))
    assert np.mean(ours) <= slack * np.mean(theirs)


@pytest.mark.parametrize("beta", [0.1, 0.5, 1, 1.5, 2, 3, 4])
def test_the_loss_falls(beta):
    tensor = example()[2]
    result = decompose(tensor, als_start(tensor, RANKS, 0), beta, max_iterations=12, tolerance=0)
    assert np.all(np.diff(result.losses) <= 1e-5 * result.losses[0])
    assert result.losses[-1] < result.losses[0]
    assert not result.converged
    assert all((part >= 0).all() for part in (result.model.core, *result.model.factors))
