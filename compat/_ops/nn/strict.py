"""The losses for which `compat.nn.functional` refuses two shapes, where torch only warns."""

from __future__ import annotations

from compat._ops.nn import losses
from compat._ops.nn.checks import require_shape
from compat._ops.nn.reducing import Reduction
from compat._registry.dispatch import require_tensor
from compat._typing import Tensor


def _require_one_shape(input: Tensor, target: Tensor) -> None:
    if getattr(input, "shape", None) != getattr(target, "shape", None):
        require_tensor(input)
        require_tensor(target)
        require_shape(input.shape, target=target)


def mse_loss(
    input: Tensor,
    target: Tensor,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: Reduction = "mean",
    weight: Tensor | None = None,
) -> Tensor:
    """Return the squared error between two tensors of one shape."""
    _require_one_shape(input, target)
    return losses.mse_loss(input, target, size_average, reduce, reduction, weight)


def l1_loss(
    input: Tensor,
    target: Tensor,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: Reduction = "mean",
    weight: Tensor | None = None,
) -> Tensor:
    """Return the absolute error between two tensors of one shape."""
    _require_one_shape(input, target)
    return losses.l1_loss(input, target, size_average, reduce, reduction, weight)
