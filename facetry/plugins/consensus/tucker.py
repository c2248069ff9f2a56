"""Non-negative Tucker decomposition by multiplicative updates (the paper's figure 2)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from tensorly.tenalg import multi_mode_dot

from facetry.plugins.consensus.products import (
    CORE,
    DOCUMENTS,
    SETS,
    TINY,
    WORDS,
    BetaDivergence,
    SquaredError,
    Tucker,
)
from facetry.plugins.consensus.tensor import SetTensor

# Updates multiply, so a start of zero would stay zero. Its floor is this share of the mean.
_FLOOR = 0.1
_ALS_ROUNDS = 3
# An iteration that lowers the loss by less than this share of it is the last.
TOLERANCE = 1e-5


@dataclass(frozen=True)
class Decomposition:
    model: Tucker
    losses: list[float]
    """One for each iteration, taken before its last step."""
    converged: bool


def decompose(
    tensor: SetTensor,
    model: Tucker,
    beta: float = 2.0,
    max_iterations: int = 100,
    progress: Callable[[float], None] = lambda fraction: None,
    tolerance: float = TOLERANCE,
) -> Decomposition:
    """Improve `model`, in place."""
    divergence = SquaredError(tensor) if beta == 2 else BetaDivergence(tensor, beta)
    losses: list[float] = []
    for iteration in range(max_iterations):
        progress(iteration / max_iterations)
        losses.append(iterate(model, divergence))
        if iteration and abs(losses[-2] - losses[-1]) <= tolerance * losses[-1]:
            return Decomposition(model, losses, converged=True)
    return Decomposition(model, losses, converged=False)


def iterate(model: Tucker, divergence: SquaredError | BetaDivergence) -> float:
    """Update each factor, then the core. Returns the loss as it stood before the core's update."""
    for mode in (SETS, WORDS, DOCUMENTS):
        _step(model.factors[mode], *divergence.halves(model, mode), divergence.exponent)
        _normalise(model, mode)
    up, down = divergence.halves(model, CORE)
    loss = divergence.loss(model, up, down)
    _step(model.core, up, down, divergence.exponent)
    return loss


def als_start(tensor: SetTensor, ranks: Sequence[int], seed: int) -> Tucker:
    """The published start: least squares for one part at a time, with negative entries cut off."""
    random = np.random.default_rng(seed)
    factors = [
        random.exponential(size=shape).astype(np.float32) ** 3
        for shape in zip(tensor.shape, ranks, strict=True)
    ]
    model = Tucker(random.exponential(size=ranks).astype(np.float32) ** 3, factors)
    products = SquaredError(tensor)
    for _ in range(_ALS_ROUNDS):
        for mode in (SETS, WORDS, DOCUMENTS):
            solved = products.data_half(model, mode) @ _inverse(model.gram(mode))
            factors[mode] = _floored(solved)
            _normalise(model, mode)
        inverses = [_inverse(factor.T @ factor) for factor in factors]
        model.core = _floored(multi_mode_dot(products.data_half(model, CORE), inverses))
    return model


def guided_start(tensor: SetTensor, ranks: Sequence[int], guide: np.ndarray, seed: int) -> Tucker:
    """A start whose document factor is `guide`. Its groups' sets and words begin the other two."""
    random = np.random.default_rng(seed)
    factors = []
    for profile, rank in zip((tensor.members, tensor.terms.T), ranks, strict=False):
        columns = (profile @ guide)[:, np.arange(rank) % guide.shape[1]]
        factors.append(_floored(columns) * random.uniform(0.5, 1.5, columns.shape).astype("f4"))
    model = Tucker(np.ones(ranks, np.float32), [*factors, _floored(guide)])
    for mode in (SETS, WORDS, DOCUMENTS):
        _normalise(model, mode)
    model.core = _floored(SquaredError(tensor).data_half(model, CORE))
    return model


def _step(part: np.ndarray, up: np.ndarray, down: np.ndarray, exponent: float) -> None:
    part *= (up / np.maximum(down, TINY**2)) ** exponent
    # Denormal numbers would slow every product down.
    np.maximum(part, TINY, out=part)


def _normalise(model: Tucker, mode: int) -> None:
    """Give a factor's columns length 1. The core takes up their scale, so the estimate stays."""
    lengths = np.linalg.norm(model.factors[mode], axis=0)
    model.factors[mode] /= lengths
    model.core *= np.expand_dims(lengths, [axis for axis in range(3) if axis != mode])


def _floored(values: np.ndarray) -> np.ndarray:
    floor = max(TINY, _FLOOR * float(np.abs(values).mean()))
    return np.ascontiguousarray(np.maximum(values, floor), np.float32)


def _inverse(gram: np.ndarray) -> np.ndarray:
    return np.linalg.pinv(gram.astype(np.float64), 1e-6, hermitian=True).astype(np.float32)
