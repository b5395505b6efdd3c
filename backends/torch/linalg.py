"""torch's linear algebra."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import torch

from compat._repairs.linalg import det_rule
from compat._repairs.rules import with_rule

from .dtypes import is_readable

matmul = torch.Tensor.matmul
solve = torch.linalg.solve
inv = torch.linalg.inv
slogdet = torch.linalg.slogdet
cholesky = torch.linalg.cholesky
eigh = torch.linalg.eigh
eigvalsh = torch.linalg.eigvalsh
eig = torch.linalg.eig
qr = torch.linalg.qr
svd = torch.linalg.svd
svdvals = torch.linalg.svdvals


def det(x: torch.Tensor, /) -> Any:
    result = torch.linalg.det(x)
    if result.requires_grad and is_readable(x) and not result.all():
        return with_rule(torch.linalg.det, det_rule)(
            x
        )  # torch's gradient is 0 where it is singular
    return result


def einsum(x: torch.Tensor, rest: Sequence[torch.Tensor], equation: str, /) -> torch.Tensor:
    return torch.einsum(equation, x, *rest)
