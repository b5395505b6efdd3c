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
    """But for the two products, these take non-empty 32- and 64-bit floating matrices."""

    matmul: Binary
    solve: Binary
    inv: Unary
    det: Unary
    cholesky: Unary
    svdvals: Unary
    eigvalsh: Unary

    def slogdet(self, x: Tensor, /) -> Sequence[Tensor]: ...
    def eigh(self, x: Tensor, /) -> Sequence[Tensor]: ...
    def eig(self, x: Tensor, /) -> Sequence[Tensor]: ...
    def qr(self, x: Tensor, mode: str, /) -> Sequence[Tensor]: ...
    def svd(self, x: Tensor, full_matrices: bool, /) -> Sequence[Tensor]: ...


class Fft(Protocol):
    fftn: Transform
    ifftn: Transform
    rfftn: Transform
    irfftn: Transform
