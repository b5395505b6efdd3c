"""The losses between two tensors of one shape on Paddle."""

from __future__ import annotations

from collections.abc import Callable
from math import prod
from typing import Any

from paddle import _C_ops

from compat._ops import algebra, nn

from ..reductions import LONGEST_IN_FLOAT32
from . import overrides
from ._dtype_sets import FLOATS
from ._fusing import (
    is_finite,
    is_fusable,
    is_on_cpu,
    largest,
    least,
    matches,
    needs_gradient,
    values_of,
)

_REDUCTIONS = ("mean", "sum", "none")
_SMALL = 0.01


def _are_alike(x: Any, target: Any, average: Any, reduce: Any, reduction: Any) -> bool:
    if average is not None or reduce is not None or reduction not in _REDUCTIONS:
        return False
    return is_fusable(x) and x.dtype in FLOATS and matches(target, x, x.shape)


def _reduced(losses: Any, reduction: str) -> Any:
    if reduction == "none":
        return losses
    if reduction == "sum":
        return _C_ops.sum(losses, [], None, False)
    count = prod(losses.shape)
    if count <= LONGEST_IN_FLOAT32 or not is_on_cpu(losses):
        return _C_ops.mean(losses, [], False)
    return _C_ops.scale(_C_ops.sum(losses, [], None, False), 1 / count, 0.0, True)


def _of_errors(size: Callable[[Any], Any]) -> Callable[..., Any]:
    def loss(x: Any, target: Any, average: Any, reduce: Any, reduction: str, weight: Any) -> Any:
        if weight is None and _are_alike(x, target, average, reduce, reduction):
            return _reduced(size(_C_ops.subtract(x, target)), reduction)
        return NotImplemented

    return loss


overrides(nn.mse_loss)(_of_errors(_C_ops.square))
overrides(nn.l1_loss)(_of_errors(lambda x: _C_ops.abs(x) if x.stop_gradient else algebra.abs(x)))


def _unless_small(losses: Any, reduction: str) -> Any:
    """These kernels take `log(1 + y)`, in which a small loss keeps few digits."""
    result = _reduced(losses, reduction)
    count = prod(losses.shape) if reduction == "sum" else 1
    return result if least(values_of(result)) > _SMALL * count else NotImplemented


def _are_probabilities(x: Any) -> bool:
    values = values_of(x)
    return bool(least(values) >= 0 and largest(values) <= 1)


@overrides(nn.binary_cross_entropy)
def binary_cross_entropy(
    x: Any, target: Any, weight: Any, average: Any, reduce: Any, reduction: str
) -> Any:
    if weight is not None or not _are_alike(x, target, average, reduce, reduction):
        return NotImplemented
    if needs_gradient(target) or not is_on_cpu(x) or not _are_probabilities(target):
        return NotImplemented
    try:
        return _unless_small(_C_ops.bce_loss(x, target), reduction)
    except ValueError:  # the kernel has checked `x`
        return NotImplemented


@overrides(nn.binary_cross_entropy_with_logits)
def binary_cross_entropy_with_logits(
    x: Any, target: Any, weight: Any, average: Any, reduce: Any, reduction: str, pos_weight: Any
) -> Any:
    if weight is not None or pos_weight is not None:
        return NotImplemented
    if not _are_alike(x, target, average, reduce, reduction) or needs_gradient(target):
        return NotImplemented
    if not (is_on_cpu(x) and is_finite(x)):
        return NotImplemented
    if needs_gradient(x) and not values_of(x).all():  # at 0 the kernel's gradient is off by a half
        return NotImplemented
    # The kernel passes over a target that equals the last argument.
    losses = _C_ops.sigmoid_cross_entropy_with_logits(x, target, None, False, -(2**31) + 1)
    return _unless_small(losses, reduction)


@overrides(nn.soft_margin_loss)
def soft_margin_loss(x: Any, target: Any, average: Any, reduce: Any, reduction: str) -> Any:
    if not _are_alike(x, target, average, reduce, reduction) or not is_on_cpu(x):
        return NotImplemented
    return _reduced(nn.softplus(algebra.negative(_C_ops.multiply(x, target)), 1, 40), reduction)
