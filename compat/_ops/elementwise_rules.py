"""The derivatives of elementwise functions and reductions."""

from __future__ import annotations

import math
from collections.abc import Callable

from compat._grad.flags import detach
from compat._ops.arithmetic import floor_divide, pow
from compat._ops.complex_parts import conj
from compat._ops.creation import zeros_like
from compat._ops.derivatives import Rule
from compat._ops.elementwise import (
    copysign,
    cosh,
    divide,
    equal,
    exp,
    isinf,
    log,
    reciprocal,
    sigmoid,
    sign,
    sinh,
    sqrt,
)
from compat._ops.selection import where
from compat._typing import Tensor

# Each takes the argument and the result. Division goes through compat, since `/` has no repair.
_SLOPES: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    "square": lambda x, y: x * 2,
    "sqrt": lambda x, y: reciprocal(y) * 0.5,
    "rsqrt": lambda x, y: y * y * y * -0.5,
    "reciprocal": lambda x, y: -(y * y),
    "expm1": lambda x, y: exp(x),
    "log1p": lambda x, y: reciprocal(x + 1),
    "log2": lambda x, y: reciprocal(x * math.log(2)),
    "log10": lambda x, y: reciprocal(x * math.log(10)),
    "tan": lambda x, y: y * y + 1,
    "sinh": lambda x, y: cosh(x),
    "cosh": lambda x, y: sinh(x),
    "asin": lambda x, y: reciprocal(sqrt(1 - x * x)),
    "atan": lambda x, y: reciprocal(x * x + 1),
    "asinh": lambda x, y: reciprocal(sqrt(x * x + 1)),
    "acosh": lambda x, y: reciprocal(sqrt(x + 1) * sqrt(x - 1)),
    "atanh": lambda x, y: reciprocal(1 - x * x),
    "erf": lambda x, y: exp(-(x * x)) * (2 / math.sqrt(math.pi)),
    **dict.fromkeys(("ceil", "floor", "round", "trunc", "sign"), lambda x, y: zeros_like(x)),
}


def slope_rule(name: str) -> Rule:
    slope = _SLOPES[name]
    return lambda g, y, x: g * conj(slope(x, y))


def divide_rule(g: Tensor, y: Tensor, x1: Tensor, x2: Tensor) -> tuple[Tensor, Tensor]:
    share = divide(g, conj(x2))
    return share, -(share * conj(y))


def pow_rule(g: Tensor, y: Tensor, x1: Tensor, x2: Tensor) -> tuple[Tensor, Tensor]:
    # At a base or exponent of 0 the formulas give 0 * inf, where the derivative is 0.
    by_base = x2 * pow(where(equal(x2, 0), 1, x1), x2 - 1)
    by_exponent = y * log(where(equal(x1, 0), 1, x1))
    return g * conj(by_base), g * conj(by_exponent)


def atan2_rule(g: Tensor, y: Tensor, x1: Tensor, x2: Tensor) -> tuple[Tensor, Tensor]:
    squared = x1 * x1 + x2 * x2
    share = divide(g, where(squared > 0, squared, 1))
    return share * x2, -(share * x1)


def logaddexp_rule(g: Tensor, y: Tensor, x1: Tensor, x2: Tensor) -> tuple[Tensor, Tensor]:
    gap = where(isinf(x1) & equal(x1, x2), 0, x1 - x2)
    return g * sigmoid(gap), g * sigmoid(-gap)


def copysign_rule(g: Tensor, y: Tensor, x1: Tensor, x2: Tensor) -> Tensor:
    return g * (sign(detach(x1)) * copysign(1.0, detach(x2)))


def remainder_rule(g: Tensor, y: Tensor, x1: Tensor, x2: Tensor) -> tuple[Tensor, Tensor]:
    return g, -(g * floor_divide(x1, x2))


def clip(x: Tensor, low: float, high: float, /) -> Tensor:
    beyond = where(x < low, low, where(x > high, high, detach(x)))  # or NaN
    return where((x >= low) & (x <= high), x, beyond)
