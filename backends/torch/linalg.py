"""torch's linear algebra."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import torch

from compat._contract.kernels import Binary, Unary

inv: Unary = torch.linalg.inv
det: Unary = torch.linalg.det
cholesky: Unary = torch.linalg.cholesky
solve: Binary = torch.linalg.solve
eigh = torch.linalg.eigh
eig = torch.linalg.eig
qr = torch.linalg.qr
svd = torch.linalg.svd

_MOST_PRODUCTS_AT_ONCE = 2**24


def matmul(x1: torch.Tensor, x2: torch.Tensor, /) -> torch.Tensor:
    if x1.is_cpu or x1.is_floating_point() or x1.is_complex():
        return x1.matmul(x2)
    return integer_matmul(x1, x2)


def integer_matmul(x1: torch.Tensor, x2: torch.Tensor) -> torch.Tensor:
    """Accelerators have no product of integer matrices, so multiply and sum, in slices."""
    if x1.ndim == 1:
        return integer_matmul(x1[None], x2).squeeze(-min(2, x2.ndim))
    if x2.ndim == 1:
        return integer_matmul(x1, x2[:, None]).squeeze(-1)
    left, right = torch.broadcast_tensors(x1[..., None], x2[..., None, :, :])  # type: ignore[no-untyped-call]
    step = max(1, _MOST_PRODUCTS_AT_ONCE * left.shape[-2] // left.numel())
    total: torch.Tensor = left.new_zeros(())
    for a, b in zip(left.split(step, -2), right.split(step, -2), strict=True):
        total = total + (a * b).sum(-2, dtype=x1.dtype)
    return total


def solve_triangular(a: torch.Tensor, b: torch.Tensor, upper: bool, unit: bool, /) -> Any:
    return torch.linalg.solve_triangular(a, b, upper=upper, unitriangular=unit)


def lu(x: torch.Tensor, /) -> Sequence[torch.Tensor]:
    return tuple(torch.linalg.lu_factor_ex(x)[:2])
