"""Drawing from a normal distribution between two bounds."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

from compat._ops import random, reductions
from compat._ops.elementwise import divide, greater, less, log, multiply, square, subtract
from compat._ops.logic import logical_and, logical_or
from compat._ops.promotion import constant
from compat._ops.selection import where
from compat._typing import Shape, Tensor

if TYPE_CHECKING:
    import numpy as np


def _mass_between(mean: float, std: float, a: float, b: float) -> float:
    return (
        math.erf((b - mean) / std / math.sqrt(2)) - math.erf((a - mean) / std / math.sqrt(2))
    ) / 2


def by_rejection(
    like: Tensor, mean: float, std: float, a: float, b: float, generator: Any
) -> Tensor:
    """Draw whole tensors until each element has had one that is accepted, as torch does."""

    def from_normal() -> tuple[Tensor, Tensor]:
        x = random.normal(like, mean, std, generator)
        return x, logical_or(less(x, constant(x, a)), greater(x, constant(x, b)))

    def from_uniform() -> tuple[Tensor, Tensor]:
        x = random.uniform(like, a, b, generator)
        peak = -0.5 * ((min(max(mean, a), b) - mean) / std) ** 2
        density = subtract(multiply(square(divide(subtract(x, mean), std)), -0.5), peak)
        return x, greater(log(random.uniform(like, 0.0, 1.0, generator)), density)

    is_wide = _mass_between(mean, std, a, b) > 0.3
    if not is_wide and math.isinf(b - a):
        raise ValueError(f"{a} to {b} is too far from the mean {mean} to draw from")
    propose = from_normal if is_wide else from_uniform
    values, pending = propose()
    while reductions.any(pending):
        proposed, rejected = propose()
        values, pending = where(pending, proposed, values), logical_and(pending, rejected)
    return values


def on_host(
    rng: np.random.Generator, shape: Shape, mean: float, std: float, a: float, b: float
) -> Any:
    """Return the array that a `compat.Generator` gives."""
    from statistics import NormalDist

    import numpy as np

    normal, count = NormalDist(mean, std), math.prod(shape)
    low, high = normal.cdf(a), normal.cdf(b)
    if low == high:
        raise ValueError(f"{a} to {b} is too far from the mean {mean} to draw from")
    values, missing = np.empty(count), np.arange(count)
    while missing.size and high - low > 0.1:  # quick, unless most draws are thrown away
        values[missing] = drawn = rng.normal(mean, std, missing.size)
        missing = missing[(drawn < a) | (drawn > b)]
    quantiles = rng.uniform(low, high, missing.size).clip(1e-300, 1 - 2**-53)
    values[missing] = [normal.inv_cdf(quantile) for quantile in quantiles]
    return values.clip(a, b).reshape(shape)
