"""Variances, covariances and `logsumexp`."""

from __future__ import annotations

import math
from typing import Any

from compat._dtypes import BOOL, COMPLEX, FLOAT, INTEGER
from compat._grad.flags import detach
from compat._ops import reductions
from compat._ops.algebra import root
from compat._ops.checks import count_of, known
from compat._ops.complex_parts import conj, from_parts, imag, real
from compat._ops.elementwise import (
    add,
    divide,
    exp,
    isfinite,
    log,
    maximum,
    multiply,
    sqrt,
    subtract,
)
from compat._ops.linalg.basics import diagonal
from compat._ops.products import matmul
from compat._ops.promotion import FLOATING, category_of, holds_any, promoted
from compat._ops.reductions.lines import count_along, reduced_axes, reduced_shape
from compat._ops.selection import clip, where
from compat._ops.shapes import expand_dims, matrix_transpose, reshape
from compat._registry.dispatch import adapter_of
from compat._typing import Axes, Tensor
from compat.torch._axes import axes_of
from compat.torch._operands import inexact
from compat.torch._table import export


def _options(dim: Any, unbiased: bool | None, correction: float | None) -> tuple[Axes, float]:
    """Return the axes and the correction. A bool in the place of `dim` is `unbiased`."""
    if isinstance(dim, bool):
        dim, unbiased = None, dim
    if unbiased is not None and correction is not None:
        raise TypeError("give either unbiased or correction, not both")
    if correction is None:
        correction = 1 if unbiased is None else int(unbiased)
    return axes_of(dim), correction


def _spread(x: Tensor, axis: Axes, correction: float, keepdims: bool, rooted: bool) -> Tensor:
    inexact("std" if rooted else "var", x)
    if correction > 0 and count_along(x, axis) <= correction:
        return multiply(_spread(x, axis, 0, keepdims, rooted), math.inf)
    if category_of(x) != COMPLEX:
        function = reductions.std if rooted else reductions.var
        return function(x, axis=axis, correction=correction, keepdims=keepdims)
    total = add(*[_spread(part(x), axis, correction, keepdims, False) for part in (real, imag)])
    return root(total) if rooted else total


@export()
def var(
    input: Tensor,
    dim: Axes = None,
    unbiased: bool | None = None,
    keepdim: bool = False,
    *,
    correction: float | None = None,
) -> Tensor:
    """Return the variance, divided by the count less `correction`, which is 1 by default."""
    return _spread(input, *_options(dim, unbiased, correction), keepdim, False)


@export()
def std(
    input: Tensor,
    dim: Axes = None,
    unbiased: bool | None = None,
    keepdim: bool = False,
    *,
    correction: float | None = None,
) -> Tensor:
    """Return the square root of `var`."""
    return _spread(input, *_options(dim, unbiased, correction), keepdim, True)


@export()
def var_mean(
    input: Tensor,
    dim: Axes = None,
    unbiased: bool | None = None,
    keepdim: bool = False,
    *,
    correction: float | None = None,
) -> tuple[Tensor, Tensor]:
    """Return `var` and `mean`."""
    axis, correction = _options(dim, unbiased, correction)
    spread = _spread(input, axis, correction, keepdim, False)
    return spread, reductions.mean(input, axis=axis, keepdims=keepdim)


@export()
def std_mean(
    input: Tensor,
    dim: Axes = None,
    unbiased: bool | None = None,
    keepdim: bool = False,
    *,
    correction: float | None = None,
) -> tuple[Tensor, Tensor]:
    """Return `std` and `mean`."""
    axis, correction = _options(dim, unbiased, correction)
    spread = _spread(input, axis, correction, keepdim, True)
    return spread, reductions.mean(input, axis=axis, keepdims=keepdim)


@export()
def logsumexp(input: Tensor, dim: Axes, keepdim: bool = False) -> Tensor:
    """Return `log(sum(exp(input)))`, without overflow."""
    axis = axes_of(dim)
    if category_of(input) != COMPLEX:
        return reductions.logsumexp(input, axis=axis, keepdims=keepdim)
    top = reductions.logsumexp(real(detach(input)), axis=axis, keepdims=True)
    top = where(isfinite(top), top, 0)
    total = add(log(reductions.sum(exp(subtract(input, top)), axis=axis, keepdims=True)), top)
    return reshape(total, reduced_shape(input, reduced_axes(input, axis), keepdim))


def _checked_weights(name: str, weights: Tensor, count: int, category: int) -> Tensor:
    if tuple(weights.shape) not in ((count,), () if count == 1 else None):
        raise ValueError(f"{name} needs the shape ({count},), not {tuple(weights.shape)}")
    if category_of(weights) != category:
        raise TypeError(f"{name} must be {'floating' if category == FLOAT else 'integers'}")
    if adapter_of(weights).dtypes.is_readable(weights) and holds_any(weights < 0):
        raise ValueError(f"{name} cannot be negative")
    return reshape(weights, (count,))


def _covariances(
    input: Tensor, correction: float, fweights: Tensor = None, aweights: Tensor = None
) -> Tensor:
    if input.ndim > 2:
        raise ValueError(f"a covariance takes at most 2 axes, not the shape {tuple(input.shape)}")
    if category_of(input) == BOOL:
        raise TypeError("a covariance takes numbers, not bools. Use .float().")
    _, (x,) = promoted("cov", FLOATING, input)
    x = x if x.ndim == 2 else reshape(x, (1, count_of(x.shape)))
    _, count = map(known, x.shape)
    given = [
        _checked_weights(name, weights, count, category)
        for name, weights, category in (
            ("fweights", fweights, INTEGER),
            ("aweights", aweights, FLOAT),
        )
        if weights is not None
    ]
    if not given:
        centred = subtract(x, reductions.mean(x, axis=1, keepdims=True))
        products = matmul(centred, conj(matrix_transpose(centred)))
        return divide(products, float(max(count - correction, 0)))
    weights = given[0] if len(given) == 1 else multiply(*given)
    total = reductions.sum(weights)
    if adapter_of(x).dtypes.is_readable(x) and total.item() == 0:
        raise ValueError("the weights of a covariance add up to zero")
    centred = subtract(
        x, divide(reductions.sum(multiply(x, weights), axis=1, keepdims=True), total)
    )
    lost = 1 if aweights is None else divide(reductions.sum(multiply(weights, given[-1])), total)
    freedom = maximum(subtract(total, lost * correction), 0)
    return divide(matmul(centred, conj(matrix_transpose(multiply(centred, weights)))), freedom)


def _scalar_if_single(matrix: Tensor) -> Tensor:
    return reshape(matrix, ()) if matrix.shape[0] == 1 else matrix


@export()
def cov(
    input: Tensor, *, correction: int = 1, fweights: Tensor = None, aweights: Tensor = None
) -> Tensor:
    """Return the covariance matrix of variables in rows, observed in columns."""
    return _scalar_if_single(_covariances(input, correction, fweights, aweights))


@export()
def corrcoef(input: Tensor) -> Tensor:
    """Return the correlation matrix of variables in rows, observed in columns."""
    matrix = _covariances(input, 1)
    if matrix.shape[0] == 1:
        return reshape(divide(matrix, matrix), ())
    scales = sqrt(real(diagonal(matrix)))
    matrix = divide(divide(matrix, expand_dims(scales, 1)), scales)
    if category_of(matrix) != COMPLEX:
        return clip(matrix, -1, 1)  # rounding may overshoot
    return from_parts(clip(real(matrix), -1, 1), clip(imag(matrix), -1, 1))
