"""Making torch tensors."""

from __future__ import annotations

from typing import Any

import torch

from compat._contract.kernels import Unary
from compat._errors import UnsupportedError
from compat._typing import Scalar, Shape

clone: Unary = torch.clone
contiguous: Unary = torch.Tensor.contiguous
empty_like: Unary = torch.empty_like
zeros_like: Unary = torch.zeros_like
ones_like: Unary = torch.ones_like
from_numpy = torch.from_numpy
data_ptr = torch.Tensor.data_ptr


# By keyword, the size takes torch a third less time to parse.
def empty(shape: Shape, dtype: torch.dtype, place: torch.device, /) -> torch.Tensor:
    return torch.empty(size=shape, dtype=dtype, device=place)


def zeros(shape: Shape, dtype: torch.dtype, place: torch.device, /) -> torch.Tensor:
    return torch.zeros(size=shape, dtype=dtype, device=place)


def ones(shape: Shape, dtype: torch.dtype, place: torch.device, /) -> torch.Tensor:
    return torch.ones(size=shape, dtype=dtype, device=place)


def full(shape: Shape, value: Scalar, dtype: torch.dtype, place: torch.device, /) -> torch.Tensor:
    try:
        return torch.full(shape, value, dtype=dtype, device=place)
    except RuntimeError:
        if not (isinstance(value, (float, complex)) and abs(value) > torch.finfo(dtype).max):
            raise
        # torch refuses a number past the dtype's range, which elsewhere rounds to infinity.
        return torch.tensor(value, dtype=dtype, device=place).expand(shape).clone()


def full_beside(
    x: torch.Tensor, shape: Shape, value: Scalar, dtype: torch.dtype, /
) -> torch.Tensor:
    return full(shape, value, dtype, x.device)


def arange(count: int, place: torch.device, /) -> torch.Tensor:
    return torch.arange(count, device=place)


def arange_beside(x: torch.Tensor, count: int, /) -> torch.Tensor:
    return torch.arange(count, device=x.device)


def with_memory(x: torch.Tensor) -> torch.Tensor:
    """A gradient of zeros may have none: it cannot be written, and torch 2.6 reads stray bytes."""
    return x.clone() if x._is_zerotensor() else x


def to_numpy(x: torch.Tensor, /) -> Any:
    array = with_memory(x).numpy(force=True)
    return array.copy() if x.is_cpu else array


def from_dlpack(source: Any, /) -> torch.Tensor:
    return torch.from_dlpack(source)  # type: ignore[attr-defined]


def dense(x: torch.Tensor, /) -> torch.Tensor:
    if x.layout != torch.strided or x.is_meta or x.is_nested:
        raise UnsupportedError("sparse, nested and meta tensors are not portable. Make it dense.")
    return with_memory(x).detach().resolve_conj().resolve_neg().contiguous()


def to_dlpack(x: torch.Tensor, /) -> Any:
    if not x.is_cpu:
        torch.accelerator.synchronize(x.device)  # a bare capsule names no stream to wait for
    return torch.utils.dlpack.to_dlpack(x)  # type: ignore[attr-defined]
