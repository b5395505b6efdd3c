"""The Bessel functions J, Y and K of orders 0 and 1. As in torch, they have no gradient.

Each is an integral that few nodes give to the last digits, or else an asymptotic series.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial

from compat._grad.flags import detach
from compat._ops import algebra, exponentials, trigonometry
from compat._ops.comparisons import equal
from compat._ops.selection import clip, where
from compat._typing import Tensor
from compat.torch._promotion import computed
from compat.torch._table import spelled

_FAR = 18
"""From here the asymptotic series of J and Y is right in double precision."""
_EULER = 0.5772156649015329


def _asymptotic(x: Tensor, order: int) -> tuple[Tensor, Tensor]:
    """Return J and Y by Hankel's expansion."""
    term, sums = algebra.rsqrt(x * math.pi), [0.0, 0.0]
    for k in range(24):
        sums[k % 2] = term * (-1) ** (k // 2) + sums[k % 2]
        term = term * ((4 * order**2 - (2 * k + 1) ** 2) / (8 * k + 8)) / x
    # The shift of the phase is folded in here, since subtracting it from a large x would round.
    sine, cosine = trigonometry.sin(x), trigonometry.cos(x)
    c, s = (sine - cosine, -(sine + cosine)) if order else (sine + cosine, sine - cosine)
    return c * sums[0] - s * sums[1], s * sums[0] + c * sums[1]


def _by_recurrence(x: Tensor, order: int) -> tuple[Tensor, Tensor]:
    """Return J and Y from all orders of J, which Miller's backward recurrence gives."""
    ratios = [x * 0]  # of each order to the one before it
    for n in range(52, 0, -1):
        divisor = 2 * n - x * ratios[-1]
        ratios.append(x / where(equal(divisor, 0), 1e-15, divisor))
    j = [x * 0 + 1]
    for ratio in ratios[:0:-1]:
        j.append(j[-1] * ratio)
    scale = sum(j[2::2]) * 2 + 1
    # Neumann's series, and for order 1 its derivative.
    weights = {k: (-1) ** k / k for k in range(1, 26)}
    y = (exponentials.log(x * 0.5) + _EULER) * j[order]
    if order:
        y = y - 1 / x + sum([(j[2 * k - 1] - j[2 * k + 1]) * w for k, w in weights.items()])
    else:
        y = y - sum([j[2 * k] * (2 * w) for k, w in weights.items()])
    return j[order] / scale, y / scale * (2 / math.pi)


def _oscillating(x: Tensor, order: int, kind: int) -> Tensor:
    size = algebra.abs(x)
    near = _by_recurrence(clip(size, None, _FAR), order)[kind]
    result = where(size < _FAR, near, _asymptotic(clip(size, _FAR), order)[kind])
    if kind:
        return where(x < 0, math.nan, where(equal(x, 0), -math.inf, result))
    return where(x < 0, -result, result) if order else result


def _decaying(x: Tensor, order: int, scaled: bool) -> Tensor:
    """K is the integral of `exp(-x * cosh(t)) * cosh(order * t)`, here by the trapezoidal rule."""
    nodes = 128
    step = trigonometry.asinh(algebra.sqrt(20 / x)) * (2 / nodes)  # ends at a factor of exp(-40)
    total = step * 0.5
    for n in range(1, nodes + 1):
        rise = algebra.square(trigonometry.sinh(step * (n / 2))) * 2  # cosh(t) - 1
        term = exponentials.exp(-(x * rise)) * step
        total = total + (term * (rise + 1) if order else term)
    leading = 1 / algebra.abs(x) if order else -(exponentials.log(x * 0.5) + _EULER)
    result = where(x < 1e-9, leading * (x + 1), where(equal(x, math.inf), 0, total))
    return where(x < 0, math.nan, result if scaled else result * exponentials.exp(-x))


def _spherical(x: Tensor) -> Tensor:
    quotient = where(equal(x, 0), 1, trigonometry.sin(x) / x)
    return where(equal(algebra.abs(x), math.inf), 0, quotient)


def _public(name: str, function: Callable[[Tensor], Tensor]) -> Callable[..., Tensor]:
    def call(input: Tensor) -> Tensor:
        return computed(function, detach(input), floating=True)

    call.__name__ = call.__qualname__ = name
    return spelled(call)


j0, j1 = [_public(f"bessel_j{n}", partial(_oscillating, order=n, kind=0)) for n in (0, 1)]
y0, y1 = [_public(f"bessel_y{n}", partial(_oscillating, order=n, kind=1)) for n in (0, 1)]
k0, k1, scaled_k0, scaled_k1 = [
    _public(f"{prefix}modified_bessel_k{n}", partial(_decaying, order=n, scaled=bool(prefix)))
    for prefix in ("", "scaled_")
    for n in (0, 1)
]
spherical_j0 = _public("spherical_bessel_j0", _spherical)
