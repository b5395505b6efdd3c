"""Helpers that distributions share, third parties' too."""

from __future__ import annotations

from collections.abc import Callable
from functools import update_wrapper
from typing import Any

from compat import torch
from compat._devices.placement import device_of
from compat._grad.modes import enable_grad
from compat._registry.dispatch import is_tensor
from compat._typing import DeviceLike, DType, Tensor
from compat.torch._modules import complete

euler_constant = 0.5772156649015329


class lazy_property:
    """A property that is computed once, with gradients even if it is first read without them."""

    def __init__(self, wrapped: Callable[[Any], Any]) -> None:
        self.wrapped = wrapped
        update_wrapper(self, wrapped)  # type: ignore[arg-type]

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        if instance is None:
            return self
        with enable_grad():
            value = vars(instance)[self.wrapped.__name__] = self.wrapped(instance)
        return value


def broadcast_all(*values: Any) -> tuple[Tensor, ...]:
    """Broadcast tensors and numbers. A number gets the dtype and device of the first tensor."""
    like = next(filter(is_tensor, values), None)
    return tuple(torch.broadcast_tensors(*[_beside(like, value) for value in values]))


def _beside(like: Tensor | None, value: Any) -> Tensor:
    if is_tensor(value):
        return value
    if not hasattr(value, "__float__") or getattr(value, "shape", ()) != ():
        raise ValueError(f"a parameter is a tensor or a number, not a {type(value).__name__}")
    if like is None:
        return torch.full((), float(value))
    return torch.full((), float(value), dtype=like.dtype, device=device_of(like))


def clamp_probs(probs: Tensor) -> Tensor:
    """Keep probabilities one epsilon away from 0 and 1."""
    eps = torch.finfo(probs.dtype).eps
    return torch.clamp(probs, eps, 1 - eps)


def probs_to_logits(probs: Tensor, is_binary: bool = False) -> Tensor:
    """Return log-odds if `is_binary`, and otherwise log-probabilities."""
    probs = clamp_probs(probs)
    return torch.log(probs) - torch.log1p(-probs) if is_binary else torch.log(probs)


def logits_to_probs(logits: Tensor, is_binary: bool = False) -> Tensor:
    """The inverse of `probs_to_logits`."""
    return torch.sigmoid(logits) if is_binary else torch.softmax(logits, -1)


def _triangle(size: int, diag: int, like: Tensor) -> Tensor:
    """Return the flat positions of a square's elements up to the diagonal `diag`."""
    if not -size <= diag < size:
        raise ValueError(f"a matrix of size {size} has no diagonal {diag}")
    rows, columns = torch.unbind(torch.tril_indices(size, size, diag, device=device_of(like)))
    return rows * size + columns


def tril_matrix_to_vec(mat: Tensor, diag: int = 0) -> Tensor:
    """Return the lower triangle of each matrix, row by row."""
    return torch.index_select(torch.flatten(mat, -2), -1, _triangle(mat.shape[-1], diag, mat))


def vec_to_tril_matrix(vec: Tensor, diag: int = 0) -> Tensor:
    """The inverse of `tril_matrix_to_vec`."""
    *batch, count = vec.shape
    for size in range(max(-diag, diag + 1), count + abs(diag) + 2):
        length = sum(min(max(row + diag + 1, 0), size) for row in range(size))
        if length == count:
            flat = torch.zeros((*batch, size * size), dtype=vec.dtype, device=device_of(vec))
            flat = torch.index_add(flat, -1, _triangle(size, diag, vec), vec)
            return torch.unflatten(flat, -1, (size, size))
        if length > count:
            break
    raise ValueError(f"{count} elements fill no triangle up to the diagonal {diag}")


def _sum_rightmost(value: Any, dim: int) -> Any:
    return torch.sum(value, tuple(range(-dim, 0))) if dim else value


def _standard_normal(shape: Any, dtype: DType, device: DeviceLike) -> Tensor:
    return torch.randn(tuple(shape), dtype=dtype, device=device)


__getattr__ = complete(__name__)
