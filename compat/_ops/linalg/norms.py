"""Norms. The gradient of each is 0 at the origin."""

from __future__ import annotations

import math
from typing import Literal

from compat._dtypes import COMPLEX
from compat._ops import reductions
from compat._ops.arithmetic import pow
from compat._ops.checks import one_of
from compat._ops.elementwise import abs, equal, not_equal
from compat._ops.linalg.singular import svdvals
from compat._ops.promotion import FLOATING, category_of, in_float32, promoted
from compat._ops.reductions.lines import reduce, tied_to
from compat._ops.reductions.statistics import euclidean_norm
from compat._ops.selection import where
from compat._ops.shapes import expand_dims, require_matrices
from compat._registry.dispatch import adapter_of
from compat._registry.overrides import overridable
from compat._typing import Axes, Tensor, TensorLike

MatrixOrder = float | Literal["fro", "nuc"]


@overridable
def vector_norm(
    x: TensorLike, /, *, axis: Axes = None, keepdims: bool = False, ord: float = 2
) -> Tensor:
    """Return the `ord`-norm over `axis`, by default over all elements.

    >>> compat.linalg.vector_norm(compat.asarray([[3.0, 4.0], [0.0, 1.0]]), axis=1).tolist()
    [5.0, 1.0]
    """
    _, (x,) = promoted("vector_norm", FLOATING, x)
    if not isinstance(ord, (int, float)):
        raise ValueError(f"ord must be a number, not {ord!r}")
    if ord == 2:
        return euclidean_norm(abs(x) if category_of(x) == COMPLEX else x, axis, keepdims)
    return in_float32(_norm, abs(x), axis, keepdims, ord)


def _norm(sizes: Tensor, axis: Axes, keepdims: bool, ord: float) -> Tensor:
    if ord == math.inf and 0 in sizes.shape:
        return reduce("vector_norm", adapter_of(sizes).reductions.max, 0, sizes, axis, keepdims)
    if ord in (math.inf, -math.inf):
        return (reductions.max if ord > 0 else reductions.min)(sizes, axis=axis, keepdims=keepdims)
    if ord == 0:
        counts = reductions.sum(
            not_equal(sizes, 0), axis=axis, dtype=sizes.dtype, keepdims=keepdims
        )
        return tied_to(counts, [sizes])
    if ord == 1:
        return reductions.sum(sizes, axis=axis, keepdims=keepdims)
    return _power(reductions.sum(_power(sizes, ord), axis=axis, keepdims=keepdims), 1 / ord)


def _power(x: Tensor, exponent: float) -> Tensor:
    """`pow`, with a gradient of 0 at 0."""
    zero = equal(x, 0)
    return where(zero, 0 if exponent > 0 else math.inf, pow(where(zero, 1, x), exponent))


def matrix_norm(x: TensorLike, /, *, keepdims: bool = False, ord: MatrixOrder = "fro") -> Tensor:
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
    if isinstance(ord, str):
        norm = reductions.sum(sizes, axis=-1)
    else:
        norm = _norm(sizes, -1, False, math.inf * ord)
    return expand_dims(norm, (-2, -1)) if keepdims else norm
