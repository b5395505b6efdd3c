"""Turning scores into probabilities."""

from __future__ import annotations

from collections.abc import Callable

from compat._errors import warn_once
from compat._grad.flags import detach
from compat._ops import reductions
from compat._ops.checks import as_axis
from compat._ops.copying import positive
from compat._ops.datatypes import astype
from compat._ops.elementwise import divide, exp, log, negative, subtract
from compat._ops.nn.checks import rounded, widened
from compat._registry.overrides import overridable
from compat._typing import DType, Tensor


def _normalized(
    function: str,
    input: Tensor,
    dim: int | None,
    dtype: DType,
    formula: Callable[[Tensor, int | None], Tensor],
) -> Tensor:
    """`formula` gets scores whose largest along the axis is 0, so that `exp` cannot overflow."""
    name, (x,) = widened(function, input if dtype is None else astype(input, dtype, copy=False))
    if dim is None:
        warn_once(
            f"{function} without dim= takes torch's default axis, which is not Paddle's. Give one."
        )
        dim = 0 if x.ndim in (0, 1, 3) else 1
    position = as_axis(dim, x.ndim or 1)
    if 0 in x.shape:
        return rounded(positive(x), name)
    axis = position if x.ndim else None
    shifted = subtract(x, reductions.max(detach(x), axis=axis, keepdims=True))
    return rounded(formula(shifted, axis), name)


def _softmax(x: Tensor, axis: int | None) -> Tensor:
    powers = exp(x)
    return divide(powers, reductions.sum(powers, axis=axis, keepdims=True))


def _log_softmax(x: Tensor, axis: int | None) -> Tensor:
    return subtract(x, log(reductions.sum(exp(x), axis=axis, keepdims=True)))


@overridable
def softmax(input: Tensor, dim: int | None = None, *, dtype: DType = None) -> Tensor:
    """Return `exp(input)`, scaled to add up to 1 along `dim`.

    >>> compat.nn.functional.softmax(compat.zeros(4), dim=0).tolist()
    [0.25, 0.25, 0.25, 0.25]
    """
    return _normalized("softmax", input, dim, dtype, _softmax)


@overridable
def log_softmax(input: Tensor, dim: int | None = None, *, dtype: DType = None) -> Tensor:
    """Return the logarithm of `softmax`, exactly however wide the logits are."""
    return _normalized("log_softmax", input, dim, dtype, _log_softmax)


def softmin(input: Tensor, dim: int | None = None, *, dtype: DType = None) -> Tensor:
    """Return `softmax(-input)`."""
    return softmax(negative(input), dim, dtype=dtype)
