"""Linear algebra and Fourier transforms that go straight to torch, with its own derivatives."""

from __future__ import annotations

import cmath
import math
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from compat._ops import fourier
from compat._ops.checks import REFUSALS
from compat._ops.linalg import (
    basics,
    decompositions,
    determinants,
    eigen,
    norms,
    singular,
    solving,
    triangular,
)
from compat._ops.linalg.checks import require_finite

from ..dtypes import is_readable
from . import overrides
from ._elementwise import FLOATS, INTEGERS
from .reductions import names_axes

_REAL = (torch.float32, torch.float64)
_FULL = (*_REAL, torch.complex64, torch.complex128)
_vector_norm = torch.linalg.vector_norm


def _is_plain(x: Any) -> bool:
    return isinstance(x, Tensor) and x.dtype in _FULL and x.numel() > 0


def _tried(kernel: Callable[..., Any], x: Any, *options: Any) -> Any:
    """Whatever torch refuses of a plain tensor is a mistake, which the definition names."""
    if _is_plain(x):
        try:
            return kernel(x, *options)
        except REFUSALS:
            pass
    return NotImplemented


def _iterated(function: str, kernel: Callable[..., Any], x: Any, *options: Any) -> Any:
    # A finite sum is the quickest proof that all values are finite.
    if _is_plain(x) and x.ndim > 1 and is_readable(x) and not cmath.isfinite(x.sum().item()):
        require_finite(function, x.tril() if function == "eigh" else x)
    return _tried(kernel, x, *options)


def _has_ties(values: Tensor) -> bool:
    """torch's gradient is NaN at equal values, even those whose vectors are not used."""
    return values.requires_grad and is_readable(values) and not values.diff().all()


@overrides(solving.inv)
def inv(x: Any) -> Any:
    return _tried(torch.linalg.inv, x)


@overrides(solving.solve)
def solve(x1: Any, x2: Any) -> Any:
    # With one axis fewer, torch may take a batch of matrices for one of vectors.
    if _is_plain(x1) and _is_plain(x2) and x1.dtype is x2.dtype and x2.ndim in (1, x1.ndim):
        return _tried(torch.linalg.solve, x1, x2)
    return NotImplemented


@overrides(solving.matrix_power)
def matrix_power(x: Any, n: Any) -> Any:
    return _tried(torch.linalg.matrix_power, x, n) if type(n) is int and n else NotImplemented


@overrides(solving.matrix_exp)
def matrix_exp(x: Any) -> Any:
    return _tried(torch.linalg.matrix_exp, x)


@overrides(triangular.cholesky)
def cholesky(x: Any, upper: bool) -> Any:
    lower = _tried(torch.linalg.cholesky, x)
    return lower.mH.resolve_conj() if upper and lower is not NotImplemented else lower


@overrides(determinants.det)
def det(x: Any) -> Any:
    result = _tried(torch.linalg.det, x)
    if (
        result is not NotImplemented
        and result.requires_grad
        and is_readable(x)
        and not result.all()
    ):
        return NotImplemented  # torch's gradient is 0 at a singular matrix
    return result


@overrides(determinants.slogdet)
def slogdet(x: Any) -> Any:
    found = _tried(torch.linalg.slogdet, x)
    return found if found is NotImplemented else determinants.SignAndLog(*found)


@overrides(decompositions.qr)
def qr(x: Any, mode: str) -> Any:
    found = _tried(torch.linalg.qr, x, mode) if mode in ("reduced", "complete") else NotImplemented
    return found if found is NotImplemented else decompositions.QR(*found)


@overrides(eigen.eigh_as_found)
def eigh(x: Any) -> Any:
    found = _iterated("eigh", torch.linalg.eigh, x)
    return NotImplemented if found is NotImplemented or _has_ties(found[0]) else found


@overrides(eigen.eigvalsh)
def eigvalsh(x: Any) -> Any:
    return _iterated("eigh", torch.linalg.eigvalsh, x)


@overrides(singular.svd_as_found)
def svd(x: Any, full_matrices: bool) -> Any:
    found = _iterated("svd", torch.linalg.svd, x, full_matrices)
    if found is NotImplemented or _has_ties(torch.nn.functional.pad(found[1], (0, 1))):
        return NotImplemented
    return found


@overrides(singular.svdvals)
def svdvals(x: Any) -> Any:
    return _iterated("svd", torch.linalg.svdvals, x)


@overrides(singular.pseudo_inverse)
def pinv(x: Any, atol: Any, rtol: Any, hermitian: bool) -> Any:
    if atol is None and not hermitian and (rtol is None or type(rtol) is float):
        return _iterated("svd", lambda x: torch.linalg.pinv(x, rtol=rtol), x)
    return NotImplemented


def _is_constant(x: Tensor) -> bool:
    return x.dtype in _REAL and not x.requires_grad and is_readable(x)


@overrides(norms.vector_norm)
def vector_norm(x: Any, axis: Any, keepdims: bool, ord: Any) -> Any:
    if isinstance(x, Tensor) and x.dtype in FLOATS and (type(axis) is int or names_axes(x, axis)):
        try:
            if ord == 2 or (x.numel() and (ord in (1, math.inf) or _is_constant(x))):
                return _vector_norm(x, ord, axis, keepdims)
        except REFUSALS:
            pass
    return NotImplemented


@overrides(basics.outer)
def outer(x1: Any, x2: Any) -> Any:
    if _is_plain(x1) and _is_plain(x2) and x1.dtype is x2.dtype:
        return _tried(torch.outer, x1, x2)
    return NotImplemented


@overrides(basics.cross)
def cross(x1: Any, x2: Any, axis: Any) -> Any:
    if isinstance(x1, Tensor) and isinstance(x2, Tensor) and x1.shape == x2.shape and x1.numel():
        dtype = x1.dtype
        try:
            if dtype is x2.dtype and (dtype in _FULL or dtype in INTEGERS):
                return torch.linalg.cross(x1, x2, dim=axis)
            if dtype is x2.dtype and dtype in FLOATS:  # torch rounds each product to 16 bits
                return torch.linalg.cross(x1.float(), x2.float(), dim=axis).to(dtype=dtype)
        except REFUSALS:
            pass
    return NotImplemented


def _transform(kernel: Callable[..., Any], dtypes: tuple[torch.dtype, ...]) -> Any:
    def transform(x: Any, sizes: Any, axes: Any, norm: Any) -> Any:
        # torch takes no norm for the default, no axes for no transform, and fails on empty input.
        if isinstance(x, Tensor) and x.dtype in dtypes and norm and x.ndim and axes not in ((), []):
            return _tried(kernel, x, sizes, axes, norm) if sizes not in ((), []) else NotImplemented
        return NotImplemented

    return transform


_COMPLEX = _FULL[2:]  # of real input torch's complex transforms may give a lazy conjugate
overrides(fourier.fft)(_transform(torch.fft.fft, _FULL))
overrides(fourier.ifft)(_transform(lambda *given: torch.fft.ifft(*given).resolve_conj(), _FULL))
overrides(fourier.rfft)(_transform(torch.fft.rfft, _REAL))
overrides(fourier.irfft)(_transform(torch.fft.irfft, _FULL))
overrides(fourier.fftn)(_transform(torch.fft.fftn, _COMPLEX))
overrides(fourier.ifftn)(_transform(torch.fft.ifftn, _COMPLEX))
overrides(fourier.rfftn)(_transform(torch.fft.rfftn, _REAL))
overrides(fourier.irfftn)(_transform(torch.fft.irfftn, _COMPLEX))
