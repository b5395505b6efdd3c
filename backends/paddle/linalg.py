"""Paddle's linear algebra.

Paddle differentiates only `matmul` and `inv`: its `det` gives 0 for a small determinant, the
gradients of `eigh`, `eig` and complex `svd` are wrong, and `qr` segfaults when only R is used.
"""

from __future__ import annotations

import operator
from collections.abc import Sequence

import paddle

from compat._typing import Tensor

from .complex_parts import multiplying
from .dtypes import COMPLEX, by_parts, is_on_host, require_one_device

inv = paddle.linalg.inv
det = paddle.linalg.det
lu = paddle.linalg.lu
eigh = paddle.linalg.eigh
eig = paddle.linalg.eig
svd = paddle.linalg.svd


@multiplying
def matmul(x1: Tensor, x2: Tensor, /) -> Tensor:
    """Paddle's gradient fails on batches of different ranks, and crashes on a vector by a batch."""
    require_one_device(x1, x2)
    left, right = x1.ndim, x2.ndim
    if left == right or 2 in (left, right) or (x1.stop_gradient and x2.stop_gradient):
        return x1 @ x2
    if right == 1:
        return paddle.squeeze(x1 @ paddle.unsqueeze(x2, 1), -1)
    if left == 1:
        return paddle.squeeze(paddle.unsqueeze(x1, 0) @ x2, -2)
    extra = list(range(abs(left - right)))
    return paddle.unsqueeze(x1, extra) @ x2 if left < right else x1 @ paddle.unsqueeze(x2, extra)


def solve_triangular(a: Tensor, b: Tensor, upper: bool, unit: bool, /) -> Tensor:
    return paddle.linalg.triangular_solve(a, b, upper, False, unit)


def qr(x: Tensor, mode: str, /) -> Sequence[Tensor]:
    """Paddle's CPU kernel squares the entries: large ones give NaN, and small ones count as 0."""
    if not is_on_host(x):
        return tuple(paddle.linalg.qr(x, mode))
    wide = paddle.cast(x, paddle.complex128 if x.dtype in COMPLEX else paddle.float64)
    # Scaling a column leaves Q as it is, and by a power of two it rounds nothing.
    exponent = paddle.floor(paddle.log2(paddle.max(paddle.abs(wide), -2, True)))
    scale = paddle.pow(paddle.full_like(exponent, 2), paddle.clip(exponent, -1000, 1000))
    q, r = paddle.linalg.qr(by_parts(operator.truediv)(wide, scale), mode)
    return paddle.cast(q, x.dtype), paddle.cast(by_parts(operator.mul)(r, scale), x.dtype)


def solve(a: Tensor, b: Tensor, /) -> Tensor:
    # Paddle has no complex kernel.
    return paddle.linalg.inv(a) @ b if a.dtype in COMPLEX else paddle.linalg.solve(a, b)


def cholesky(x: Tensor, /) -> Tensor:
    if x.dtype not in COMPLEX:
        return paddle.linalg.cholesky(x)
    # Paddle has no complex kernel. With each number as a 2 x 2 real block, the factor is the same.
    *batch, size, _ = x.shape
    x = paddle.tril(x, -1) + paddle.conj(paddle.tril(x)).transpose([*range(len(batch)), -1, -2])
    re, im = paddle.real(x), paddle.imag(x)
    rows = paddle.stack([re, -im], -1), paddle.stack([im, re], -1)
    blocks = paddle.stack(rows, -3).reshape([*batch, 2 * size, 2 * size])
    factor = paddle.linalg.cholesky(blocks).reshape([*batch, size, 2, size, 2])
    return paddle.complex(factor[..., 0, :, 0], factor[..., 1, :, 0])
