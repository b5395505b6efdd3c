"""torch's linear algebra."""

from __future__ import annotations

from collections.abc import Sequence

import torch

matmul = torch.matmul
inv = torch.linalg.inv
det = torch.linalg.det
slogdet = torch.linalg.slogdet
cholesky = torch.linalg.cholesky
eigh = torch.linalg.eigh
eig = torch.linalg.eig
qr = torch.linalg.qr
svd = torch.linalg.svd
svdvals = torch.linalg.svdvals


def solve(x1: torch.Tensor, x2: torch.Tensor, /) -> torch.Tensor:
    return torch.linalg.solve(x1, x2)  # type: ignore[no-any-return]


def einsum(x: torch.Tensor, rest: Sequence[torch.Tensor], equation: str, /) -> torch.Tensor:
    return torch.einsum(equation, x, *rest)
