"""Complex `log1p` and `expm1` near 0, where a kernel that adds or subtracts 1 loses every digit.

Each takes `x`, and the kernel's own result to use farther out.
"""

from __future__ import annotations

from collections.abc import Callable

from compat._grad.flags import detach
from compat._ops.complex_parts import imag, real
from compat._ops.elementwise import abs, atan2, cos, exp, expm1, log1p, sin, square
from compat._ops.selection import where
from compat._registry.dispatch import adapter_of
from compat._typing import Tensor


def _mended(
    x: Tensor, far: Tensor, parts: Callable[[Tensor, Tensor], tuple[Tensor, Tensor]]
) -> Tensor:
    near = abs(detach(x)) < 0.5
    # Masked first, or a far value could put NaN into the gradient.
    across, up = parts(where(near, real(x), 0), where(near, imag(x), 0))
    join = adapter_of(x).elementwise.complex
    return join(where(near, across, real(far)), where(near, up, imag(far)))


def complex_log1p(x: Tensor, far: Tensor) -> Tensor:
    return _mended(x, far, lambda a, b: (log1p(a * (a + 2) + b * b) / 2, atan2(b, a + 1)))


def complex_expm1(x: Tensor, far: Tensor) -> Tensor:
    # Adding a difference from 0, unlike subtracting, takes -0 to the +0 that the standard wants.
    return _mended(
        x, far, lambda a, b: (expm1(a) * cos(b) + (0 - 2 * square(sin(b / 2))), exp(a) * sin(b))
    )
