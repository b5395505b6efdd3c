"""Paddle's linear algebra."""

from __future__ import annotations

import operator
from collections.abc import Sequence

import paddle

from compat._tensors.einsum import contract
from compat._typing import Tensor

from .tracing import records

matmul = operator.matmul
einsum = contract  # Paddle's own takes neither integers nor every equation
inv = paddle.linalg.inv
solve = paddle.linalg.solve
det = paddle.linalg.det
cholesky = paddle.linalg.cholesky
eigh = paddle.linalg.eigh
eig = paddle.linalg.eig
svd = paddle.linalg.svd


def slogdet(x: Tensor, /) -> Sequence[Tensor]:
    sign, logarithm = paddle.unbind(paddle.linalg.slogdet(x))
    return sign, paddle.real(logarithm) if paddle.is_complex(x) else logarithm


def svdvals(x: Tensor, /) -> Tensor:
    return paddle.linalg.svd(x, False)[1]


def qr(x: Tensor, mode: str, /) -> Sequence[Tensor]:
    return joined(paddle.linalg.qr(x, mode))


def joined(results: Sequence[Tensor]) -> Sequence[Tensor]:
    """Make each result depend on all: backward segfaults if one of them gets no gradient."""
    if not records(results[0]):
        return results
    flat = paddle.concat([paddle.reshape(result, [-1]) for result in results])
    sizes = [paddle.reshape(result, [-1]).shape[0] for result in results]
    return [
        paddle.reshape(part, r.shape)
        for part, r in zip(paddle.split(flat, sizes), results, strict=True)
    ]
