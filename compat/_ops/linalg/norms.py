"""Norms. The gradient of each is 0 at the origin."""

from __future__ import annotations

import math

from compat._dtypes import COMPLEX
from compat._ops import reductions
from compat._ops.arithmetic import pow
from compat._ops.checks import one_of
from compat._ops.elementwise import abs, equal
from compat._ops.linalg.decompositions import svdvals
from compat._ops.promotion import FLOATING, category_of, promoted
from compat._ops.reductions.lines import reduce
from compat._ops.reductions.statistics import euclidean_norm
from compat._ops.selection import where
from compat._ops.shapes import expand_dims, require_matrices
from compat._registry.dispatch import adapter_of
from compat._typing import Axes, Tensor


def vector_norm(
    x: Tensor, /, *, axis: Axes = None, keepdims: bool = False, ord: float = 2
) -> Tensor:
    """Return the `ord`-norm over `axis`, by default over all elements."""
    adapter = adapter_of(x)
    if x.dtype not in adapter.FLOATS:
        _, (x,) = promoted("vector_norm", FLOATING, x)
        x = abs(x) if category_of(x) == COMPLEX else x
    if ord == 2:
        return euclidean_norm(x, axis, keepdims)
    if not isinstance(ord, (int, float)):
        raise ValueError(f"ord must be a number, not {ord!r}")
    if ord == 0:
        return reductions.sum(~equal(x, 0), axis=axis, dtype=x.dtype, keepdims=keepdims)
    if ord == math.inf:
        return reduce("max", adapter.reductions.max, 0, abs(x), axis, keepdims)
    if ord == -math.inf:
        return reductions.min(abs(x), axis=axis, keepdims=keepdims)
    if ord == 1:
        return reductions.sum(abs(x), axis=axis, keepdims=keepdims)
    return _power(reductions.sum(_power(abs(x), ord), axis=axis, keepdims=keepdims), 1 / ord)


def _power(x: Tensor, exponent: float) -> Tensor:
    """`pow`, with a gradient of 0 at 0."""
    zero = equal(x, 0)
    return where(zero, 0 if exponent > 0 else math.inf, pow(where(zero, 1, x), exponent))


def matrix_norm(x: Tensor, /, *, keepdims: bool = False, ord: float | str = "fro") -> Tensor:
    """Return a norm of the last two axes: "fro", "nuc", or ±1, ±2 or ±inf."""
    one_of("ord", ord, ("fro", "nuc", 1, -1, 2, -2, math.inf, -math.inf))
    _, (x,) = promoted("matrix_norm", FLOATING, x)
    require_matrices("matrix_norm", x)
    if ord == "fro":
        return vector_norm(x, axis=(-2, -1), keepdims=keepdims)
    sizes = (
        svdvals(x)
        if ord in ("nuc", 2, -2)
        else vector_norm(x, axis=-2 if ord in (1, -1) else -1, ord=1)
    )
    norm = vector_norm(sizes, axis=-1, ord=1 if isinstance(ord, str) else math.inf * ord)
    return expand_dims(norm, (-2, -1)) if keepdims else norm
