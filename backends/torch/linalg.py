"""torch's linear algebra."""

from __future__ import annotations

from typing import Any

import torch

from compat._contract.kernels import Binary, Unary
from compat._ops.derivatives import with_rule
from compat._ops.linalg.rules import det_rule

from .dtypes import is_readable

matmul: Binary = torch.Tensor.matmul
solve: Binary = torch.linalg.solve
inv: Unary = torch.linalg.inv
slogdet = torch.linalg.slogdet
cholesky: Unary = torch.linalg.cholesky
eigh = torch.linalg.eigh
eigvalsh: Unary = torch.linalg.eigvalsh
eig = torch.linalg.eig
qr = torch.linalg.qr
svd = torch.linalg.svd
svdvals: Unary = torch.linalg.svdvals


def det(x: torch.Tensor, /) -> Any:
    result = torch.linalg.det(x)
    if result.requires_grad and is_readable(x) and not result.all():
        return with_rule(torch.linalg.det, det_rule)(
            x
        )  # torch's gradient is 0 where it is singular
    return result
