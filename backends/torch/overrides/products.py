"""Products that go straight to torch."""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor

from compat._ops import einsum as equations, products
from compat._ops.checks import REFUSALS

from . import overrides
from ._elementwise import FLOATING, INTEGERS

_matmul = torch.matmul
_kernels: Any = torch._VF  # past the wrappers of torch.functional


def _are_alike(x1: Any, x2: Any) -> bool:
    """Whether both have one dtype, whose products their device has."""
    if not isinstance(x1, Tensor) or not isinstance(x2, Tensor):
        return False
    dtype = x1.dtype
    return dtype is x2.dtype and (dtype in FLOATING or (dtype is torch.int64 and x1.is_cpu))


@overrides(products.matmul)
@overrides(products.matmul_if_alike)
def matmul(x1: Any, x2: Any) -> Any:
    if isinstance(x1, Tensor) and isinstance(x2, Tensor):
        dtype = x1.dtype
        if dtype is x2.dtype and (dtype in FLOATING or (dtype in INTEGERS and x1.is_cpu)):
            try:
                return _matmul(x1, x2)
            except REFUSALS:
                pass
    return NotImplemented


@overrides(products.vecdot)
def vecdot(x1: Any, x2: Any, axis: Any) -> Any:
    if _are_alike(x1, x2) and x1.shape == x2.shape and x1.ndim:
        try:
            if x1.dtype.itemsize == 2:  # torch rounds each product to 16 bits
                return (x1.float() * x2).sum(axis).to(dtype=x1.dtype)
            if x1.dtype is torch.int64:
                return (x1 * x2).sum(axis)
            return torch.linalg.vecdot(x1, x2, dim=axis)
        except REFUSALS:
            pass
    return NotImplemented


@overrides(equations.einsum)
def einsum(equation: Any, operands: tuple[Any, ...]) -> Any:
    if not isinstance(equation, str) or not operands:
        return NotImplemented
    for x in operands:
        if not _are_alike(operands[0], x) or not x.numel():  # torch fails on some empty ones
            return NotImplemented
    try:
        if len(operands) <= 2:  # no order of contraction to choose
            return _kernels.einsum(equation, operands)
        return torch.einsum(equation, *operands)
    except REFUSALS:
        return NotImplemented
