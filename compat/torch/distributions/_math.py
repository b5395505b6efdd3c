"""Small formulas that several distributions use.

This package runs on native tensors, so it uses their operators only to add, subtract, multiply and
order. Paddle's own `==` is approximate, and its `/` and `**` are not right at every order.
"""

from __future__ import annotations

import math
from typing import Any

from compat import torch
from compat._devices.placement import device_of
from compat._typing import Tensor

LOG_TWO_PI = math.log(math.tau)


def blank(shape: Any, like: Tensor) -> Tensor:
    """Return a tensor for a draw to take its shape, dtype and device from."""
    return torch.empty(tuple(shape), dtype=like.dtype, device=device_of(like))


def count_to(count: int, like: Tensor) -> Tensor:
    return torch.arange(count, dtype=like.dtype, device=device_of(like))


def identity(size: int, like: Tensor) -> Tensor:
    return torch.eye(size, dtype=like.dtype, device=device_of(like))


def cast_like(x: Tensor, like: Tensor) -> Tensor:
    return torch.as_tensor(x, dtype=like.dtype)


def softplus(x: Tensor) -> Tensor:
    return torch.logaddexp(x, torch.zeros_like(x))


def log_beta(a: Tensor, b: Tensor) -> Tensor:
    return torch.lgamma(a) + torch.lgamma(b) - torch.lgamma(a + b)


def above_tiny(x: Tensor) -> Tensor:
    """Keep a draw from underflowing to 0, where it would have no density. Gradients still pass."""
    return x + (torch.clamp(x, min=torch.finfo(x.dtype).tiny) - x).detach()


def diagonal(matrix: Tensor) -> Tensor:
    return torch.diagonal(matrix, 0, -2, -1)


def transposed(matrix: Tensor) -> Tensor:
    return torch.transpose(matrix, -2, -1)


def gram(matrix: Tensor) -> Tensor:
    return torch.matmul(matrix, transposed(matrix))


def pad_last(x: Tensor, value: float, *, before: bool = False) -> Tensor:
    edge = torch.full((*x.shape[:-1], 1), value, dtype=x.dtype, device=device_of(x))
    return torch.cat([edge, x] if before else [x, edge], -1)
