"""Complex arithmetic inside `higher_order`, as real arithmetic on the parts.

Paddle's second derivatives of complex products leave out a conjugate, that of a sum with a
constant fails, and `real`, `imag` and `complex` have none.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias

import paddle

from compat._grad.function import Function
from compat._grad.higher_order import mode
from compat._typing import Tensor

Binary: TypeAlias = Callable[[Tensor, Tensor], Tensor]
COMPLEX = (paddle.complex64, paddle.complex128)


class _Parts(Function):
    forward = staticmethod(lambda ctx, x: (paddle.real(x).clone(), paddle.imag(x).clone()))
    backward = staticmethod(lambda ctx, real, imag: _Whole.apply(real, imag))


class _Whole(Function):
    forward = staticmethod(lambda ctx, real, imag: paddle.complex(real, imag))
    backward = staticmethod(lambda ctx, gradient: _Parts.apply(gradient))


def parts(x: Tensor) -> Any:
    return _Parts.apply(x) if mode.on and not x.stop_gradient else (paddle.real(x), paddle.imag(x))


def whole(real: Tensor, imag: Tensor) -> Tensor:
    if mode.on and not (real.stop_gradient and imag.stop_gradient):
        return _Whole.apply(real, imag)
    return paddle.complex(real, imag)


def _needs_parts(x1: Tensor, x2: Tensor) -> bool:
    return mode.on and x1.dtype in COMPLEX and not (x1.stop_gradient and x2.stop_gradient)


def summing(kernel: Binary) -> Binary:
    """Return a sum or a difference that is right at every order."""

    def call(x1: Tensor, x2: Tensor, /) -> Tensor:
        if not _needs_parts(x1, x2):
            return kernel(x1, x2)
        return whole(*map(kernel, parts(x1), parts(x2)))

    return call


def multiplying(kernel: Binary) -> Binary:
    """Return a product, of elements or of matrices, that is right at every order."""

    def call(x1: Tensor, x2: Tensor, /) -> Tensor:
        if not _needs_parts(x1, x2):
            return kernel(x1, x2)
        (a, b), (c, d) = parts(x1), parts(x2)
        return whole(kernel(a, c) - kernel(b, d), kernel(a, d) + kernel(b, c))

    return call
