"""What an adapter provides for linear algebra and Fourier transforms."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Protocol

from compat._contract.kernels import (
    Binary,
    Transform,
    Unary,
)
from compat._typing import Tensor


class Linalg(Protocol):
    """No tensor is empty. But for `matmul`, these take 32- and 64-bit floating matrices with one
    batch shape, and but for `inv` need no derivative."""

    matmul: Binary
    solve: Binary
    inv: Unary
    det: Unary
    cholesky: Unary

    def solve_triangular(self, a: Tensor, b: Tensor, upper: bool, unit: bool, /) -> Tensor: ...
    def lu(self, x: Tensor, /) -> Sequence[Tensor]:
        """Return LAPACK's factors and pivots, for a singular matrix too."""

    def eigh(self, x: Tensor, /) -> Sequence[Tensor]: ...
    def eig(self, x: Tensor, /) -> Sequence[Tensor]: ...
    def qr(self, x: Tensor, mode: str, /) -> Sequence[Tensor]: ...
    def svd(self, x: Tensor, full_matrices: bool, /) -> Sequence[Tensor]: ...


class Fft(Protocol):
    fftn: Transform
    ifftn: Transform
    rfftn: Transform
    irfftn: Transform
