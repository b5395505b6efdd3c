"""Activations that act on each element by itself.

At a kink the gradient is torch's. A formula keeps the branch that it discards finite, since an
infinity there would still reach the gradient as NaN.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Literal

from compat._dtypes import FLOAT, INTEGER
from compat._grad.flags import detach, requires_grad
from compat._grad.higher_order import mode
from compat._ops import elementwise
from compat._ops.aliasing import before_write, write
from compat._ops.checks import as_axis, count_of, one_of
from compat._ops.elementwise import add, divide, erf, exp, expm1, log1p, multiply, subtract
from compat._ops.logic import logical_and
from compat._ops.nn.checks import misfit, rounded, widened
from compat._ops.promotion import category_of, constant
from compat._ops.selection import clip, where
from compat._ops.shapes import reshape, split
from compat._registry.overrides import overridable
from compat._typing import Tensor

SELU_ALPHA = 1.6732632423543772
SELU_SCALE = 1.0507009873554805


def activated(
    function: str, input: Tensor, formula: Callable[[Tensor], Tensor], inplace: bool = False
) -> Tensor:
    """Return `formula(input)`, computed in 32 bits or more, and written back if `inplace`."""
    dtype, (x,) = widened(function, before_write(input) if inplace else input)
    return _stored(input, rounded(formula(x), dtype), inplace)


def _stored(input: Tensor, result: Tensor, inplace: bool) -> Tensor:
    return write(input, result, fresh=True) if inplace else result


def _piecewise(x: Tensor) -> Tensor:
    """Return `x`, with a slope that depends on it: second derivatives are then 0, and not None."""
    if not (mode.on and requires_grad(x)):
        return x
    return x * where(constant(x, False, (), "bool"), x, 1)


@overridable
def relu(input: Tensor, inplace: bool = False) -> Tensor:
    """Return `max(input, 0)`. NaN stays NaN, and the gradient at 0 is 0.

    >>> compat.nn.functional.relu(compat.asarray([-1.0, 2.0])).tolist()
    [0.0, 2.0]
    """
    if category_of(input) < FLOAT:
        return _stored(input, elementwise.maximum(input, 0), inplace)
    return activated("relu", input, lambda x: where(x <= 0, 0, _piecewise(x)), inplace)


@overridable
def threshold(input: Tensor, threshold: float, value: float, inplace: bool = False) -> Tensor:
    """Return `input` where it exceeds `threshold`, and `value` elsewhere."""
    if category_of(input) == INTEGER:
        return _stored(input, where(input <= int(threshold), int(value), input), inplace)
    return activated(
        "threshold", input, lambda x: where(elementwise.less_equal(x, threshold), value, x), inplace
    )


def _limited(x: Tensor, low: float, high: float) -> Tensor:
    """`clip`, but with no gradient at the bounds."""
    inside = logical_and(elementwise.greater(x, low), elementwise.less(x, high))
    return where(inside, _piecewise(x), clip(detach(x), low, high))


@overridable
def hardtanh(
    input: Tensor, min_val: float = -1.0, max_val: float = 1.0, inplace: bool = False
) -> Tensor:
    """Return `input` limited to [`min_val`, `max_val`]."""
    if min_val > max_val:
        raise ValueError(f"min_val ({min_val}) cannot be greater than max_val ({max_val})")
    if category_of(input) == INTEGER:
        return _stored(input, clip(input, int(min_val), int(max_val)), inplace)
    return activated("hardtanh", input, lambda x: _limited(x, min_val, max_val), inplace)


@overridable
def relu6(input: Tensor, inplace: bool = False) -> Tensor:
    """Return `input` limited to [0, 6]."""
    return hardtanh(input, 0.0, 6.0, inplace)


@overridable
def hardsigmoid(input: Tensor, inplace: bool = False) -> Tensor:
    """Return `relu6(input + 3) / 6`."""
    return activated("hardsigmoid", input, lambda x: divide(_limited(x, -3, 3) + 3, 6), inplace)


@overridable
def hardswish(input: Tensor, inplace: bool = False) -> Tensor:
    """Return `input * hardsigmoid(input)`."""
    return activated("hardswish", input, lambda x: x * hardsigmoid(x), inplace)


@overridable
def leaky_relu(input: Tensor, negative_slope: float = 0.01, inplace: bool = False) -> Tensor:
    """Return `input` where it is positive, and `negative_slope * input` elsewhere."""
    slope = float(negative_slope)
    return activated(
        "leaky_relu", input, lambda x: where(x > 0, _piecewise(x), multiply(x, slope)), inplace
    )


@overridable
def prelu(input: Tensor, weight: Tensor) -> Tensor:
    """Like `leaky_relu`, with the slope in `weight`: one in all, or one for each channel."""
    dtype, (x, weight) = widened("prelu", input, weight)
    count, channels = count_of(weight.shape), x.shape[1] if x.ndim > 1 else 1
    if weight.ndim > 1 or count not in (1, channels):
        raise misfit(
            f"weight must hold 1 slope or {channels}, not the shape {tuple(weight.shape)}",
            x,
            weight,
        )
    slope = reshape(weight, (count, *[1] * (x.ndim - 2)) if count != 1 else ())
    return rounded(where(x > 0, x, multiply(x, slope)), dtype)


def _exponential(x: Tensor, alpha: float, width: float = 1.0) -> Tensor:
    is_low = x <= 0
    low = where(is_low, x, 0)
    return where(is_low, multiply(expm1(low if width == 1 else divide(low, width)), alpha), x)


@overridable
def elu(input: Tensor, alpha: float = 1.0, inplace: bool = False) -> Tensor:
    """Return `input` where it is positive, and `alpha * (exp(input) - 1)` elsewhere."""
    return activated("elu", input, lambda x: _exponential(x, float(alpha)), inplace)


@overridable
def celu(input: Tensor, alpha: float = 1.0, inplace: bool = False) -> Tensor:
    """Return `input` where it is positive, and `alpha * (exp(input / alpha) - 1)` elsewhere."""
    if alpha == 0:
        raise ValueError("alpha cannot be 0, since celu divides by it")
    return activated("celu", input, lambda x: _exponential(x, alpha, alpha), inplace)


@overridable
def selu(input: Tensor, inplace: bool = False) -> Tensor:
    """Return `elu`, with the constants that keep a mean of 0 and a variance of 1."""
    return activated("selu", input, lambda x: multiply(elu(x, SELU_ALPHA), SELU_SCALE), inplace)


def _gelu_by_erf(x: Tensor) -> Tensor:
    return x * 0.5 * (erf(multiply(x, math.sqrt(0.5))) + 1)


def _gelu_by_tanh(x: Tensor) -> Tensor:
    inner = multiply(x + multiply(x * x * x, 0.044715), math.sqrt(2 / math.pi))
    return x * 0.5 * (elementwise.tanh(inner) + 1)


@overridable
def gelu(input: Tensor, approximate: Literal["none", "tanh"] | str = "none") -> Tensor:
    """Return `input` times its normal probability: exactly, or with `approximate="tanh"`."""
    one_of("approximate", approximate, ("none", "tanh"))
    return activated("gelu", input, _gelu_by_tanh if approximate == "tanh" else _gelu_by_erf)


@overridable
def silu(input: Tensor, inplace: bool = False) -> Tensor:
    """Return `input * sigmoid(input)`."""
    return activated("silu", input, lambda x: x * elementwise.sigmoid(x), inplace)


@overridable
def softplus(input: Tensor, beta: float = 1.0, threshold: float = 20.0) -> Tensor:
    """Return `log(1 + exp(beta * input)) / beta`, or `input` once `beta * input > threshold`."""

    def formula(x: Tensor) -> Tensor:
        scaled = multiply(x, float(beta))
        above = scaled > float(threshold)
        return where(above, x, divide(log1p(exp(where(above, 0, scaled))), float(beta)))

    return activated("softplus", input, formula)


@overridable
def logsigmoid(input: Tensor) -> Tensor:
    """Return `log(sigmoid(input))`, without overflow."""

    def formula(x: Tensor) -> Tensor:
        below = x < 0
        return where(below, x, 0) - log1p(exp(where(below, x, -x)))

    return activated("logsigmoid", input, formula)


@overridable
def mish(input: Tensor, inplace: bool = False) -> Tensor:
    """Return `input * tanh(softplus(input))`."""

    def formula(x: Tensor) -> Tensor:
        # A vectorised exp(-inf) need not be quite 0, which would make the product -inf, not NaN.
        return x * where(x > -math.inf, elementwise.tanh(softplus(x)), 0)

    return activated("mish", input, formula, inplace)


def _shrunk(x: Tensor, bound: float, beyond: Tensor) -> Tensor:
    """Return `beyond` where `x` is further from 0 than `bound`, and else 0, or its NaN."""
    fixed = detach(x)
    return where(elementwise.greater(elementwise.abs(fixed), bound), beyond, clip(fixed, 0, 0))


@overridable
def hardshrink(input: Tensor, lambd: float = 0.5) -> Tensor:
    """Return 0 where `abs(input) <= lambd`, and `input` elsewhere."""
    return activated("hardshrink", input, lambda x: _shrunk(x, lambd, x))


@overridable
def softshrink(input: Tensor, lambd: float = 0.5) -> Tensor:
    """Return `input` moved towards 0 by `lambd`, but not past it."""
    if not lambd >= 0:
        raise ValueError(f"lambd cannot be negative, as {lambd} is")

    def formula(x: Tensor) -> Tensor:
        return _shrunk(x, lambd, where(x > 0, subtract(x, lambd), add(x, lambd)))

    return activated("softshrink", input, formula)


@overridable
def tanhshrink(input: Tensor) -> Tensor:
    """Return `input - tanh(input)`."""
    return subtract(input, elementwise.tanh(input))


@overridable
def softsign(input: Tensor) -> Tensor:
    """Return `input / (1 + abs(input))`."""
    return divide(input, add(elementwise.abs(input), 1))


def sigmoid(input: Tensor) -> Tensor:
    """Return `1 / (1 + exp(-input))`."""
    return elementwise.sigmoid(input)


def tanh(input: Tensor) -> Tensor:
    """Return the hyperbolic tangent."""
    return elementwise.tanh(input)


@overridable
def glu(input: Tensor, dim: int = -1) -> Tensor:
    """Return the first half of `input` along `dim`, times the sigmoid of the second half."""
    dtype, (x,) = widened("glu", input)
    values, gates = split(x, sections=2, axis=as_axis(dim, x.ndim))
    return rounded(values * elementwise.sigmoid(gates), dtype)
