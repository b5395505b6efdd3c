"""torch's reductions."""

from __future__ import annotations

from typing import Any

import torch

from compat._contract.kernels import AlongAxis, Reduction
from compat._ops.composed_reductions import shifted
from compat._ops.sorting import flattened_last

sum: Reduction = torch.Tensor.sum
mean: Reduction = torch.Tensor.mean
max: Reduction = torch.Tensor.amax
min: Reduction = torch.Tensor.amin
argmax: Reduction = torch.Tensor.argmax
argmin: Reduction = torch.Tensor.argmin
all: Reduction = torch.Tensor.all
any: Reduction = torch.Tensor.any
_vector_norm = torch.linalg.vector_norm
cumsum: AlongAxis = torch.Tensor.cumsum
cumprod: AlongAxis = torch.Tensor.cumprod


def prod(x: torch.Tensor, axis: Any, keepdims: bool, /) -> torch.Tensor:
    if isinstance(axis, int):
        return torch.prod(x, axis, keepdims)
    lines, shape = flattened_last(x, axis, keepdims)  # torch takes one axis only
    return torch.prod(lines, -1).reshape(shape)


def logsumexp(x: torch.Tensor, axis: Any, keepdims: bool, /) -> torch.Tensor:
    return torch.logsumexp(x, tuple(range(x.ndim)) if axis is None else axis, keepdims)


def norm(x: torch.Tensor, axis: Any, keepdims: bool, /) -> Any:
    return _vector_norm(x, 2, axis, keepdims)


def var(x: torch.Tensor, axis: Any, keepdims: bool, correction: float, /) -> torch.Tensor:
    return torch.var(x, axis, correction=correction, keepdim=keepdims)


def std(x: torch.Tensor, axis: Any, keepdims: bool, correction: float, /) -> torch.Tensor:
    if x.requires_grad:
        x = shifted(x, axis)  # or rounding gives equal values a large gradient
    return torch.std(x, axis, correction=correction, keepdim=keepdims)
