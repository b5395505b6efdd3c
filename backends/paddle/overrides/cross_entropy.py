"""The losses over class indices on Paddle."""

from __future__ import annotations

from typing import Any

import numpy as np
import paddle
from paddle import Tensor, _C_ops, float32, int64

from compat._ops import nn, reductions
from compat._ops.derivatives import with_rule

from ..creation import CPU
from ..dtypes import HAS_DEVICES
from . import overrides
from ._dtype_sets import HALVES
from ._fusing import SHORT_SUM, is_fusable, is_on_cpu, largest, matches, values_of
from .activations import is_narrow, is_quick_log_softmax

_CACHED = 2**18  # so many elements stay in the processor's cache from one step to the next
_REDUCTIONS = ("mean", "sum", "none")


def _on_cpu(array: Any) -> Any:
    return Tensor(value=array, place=CPU, zero_copy=True)


class _ByNumpy:
    """One cross entropy on the CPU, where Paddle's kernels are floored or quadratic.

    Rows are taken a few at a time, and only the last few are remembered, so the gradient is the
    only large tensor that is made.
    """

    def __init__(self, classes: Any, shares: Any, reduction: str, smoothing: float) -> None:
        self.places = np.arange(len(classes)), classes
        self.shares, self.reduction, self.smoothing = shares, reduction, smoothing

    @np.errstate(all="ignore")
    def loss(self, x: Any) -> Any:
        scores, shares = values_of(x), self.shares
        step = max(_CACHED // scores.shape[1], 1)
        self.blocks = [slice(start, start + step) for start in range(0, len(scores), step)]
        self.peaks, self.sums, means = np.zeros((3, len(scores), 1), scores.dtype)
        for block in self.blocks:
            part = scores[block]
            part = part - np.maximum.reduce(part, 1, out=self.peaks[block], keepdims=True)
            if self.smoothing:
                part.mean(1, out=means[block], keepdims=True)
            np.add.reduce(np.exp(part, part), 1, out=self.sums[block], keepdims=True)
        self.last_powers: Any = part
        losses = self.peaks[:, 0] - scores[self.places]
        if self.smoothing:
            losses = losses * (1 - self.smoothing) - means[:, 0] * self.smoothing
        losses = np.where(shares, (losses + np.log(self.sums[:, 0])) * shares, 0)
        if self.reduction == "none":
            return _on_cpu(losses)
        count = shares.sum() if self.reduction == "mean" else 1
        self.shares = np.where(shares, shares / count, 0)
        return _on_cpu(np.asarray(losses.sum() / count, scores.dtype))

    @np.errstate(all="ignore")
    def rule(self, gradient: Any, _: Any, x: Any) -> Any:
        if paddle.is_grad_enabled():
            return self._differentiable_rule(gradient, x)
        factors = np.where(self.shares, gradient.numpy() * self.shares, 0)
        scores = values_of(x)  # as it was saved, which a checkpoint may have made anew
        scales, last, self.last_powers = factors[:, None] / self.sums, self.last_powers, None
        is_all = last is not None and len(self.blocks) == 1
        found = last if is_all else np.empty(scores.shape, scores.dtype)
        for block in self.blocks:
            part, powers = found[block], last
            if last is None or block is not self.blocks[-1]:
                powers = np.exp(np.subtract(scores[block], self.peaks[block], part), part)
            np.multiply(powers, scales[block], part)
            if self.smoothing:
                part -= factors[block, None] * (self.smoothing / scores.shape[1])
        found[self.places] -= factors * (1 - self.smoothing)
        return _on_cpu(found)

    def _differentiable_rule(self, gradient: Any, x: Any) -> Any:
        width = x.shape[1]
        right = nn.one_hot(_on_cpu(self.places[1]), width).astype(x.dtype)
        right = right * (1 - self.smoothing) + self.smoothing / width
        return (nn.softmax(x, 1) - right) * (gradient * _on_cpu(self.shares)).unsqueeze(1)


def _has_class_indices(x: Any, target: Any, weight: Any) -> bool:
    if not is_fusable(x) or len(shape := x.shape) != 2 or not matches(target, x, shape[:1], int64):
        return False
    return weight is None or (matches(weight, x, shape[1:]) and weight.stop_gradient)


def _kept(classes: Any, count: int, ignored: int) -> Any:
    """Return which of an array of classes count: `True` for all, or `None` if one is no class."""
    # As an unsigned number, a negative one is huge.
    if not 0 <= ignored < count and largest(classes.view("uint64")) < count:
        return True
    kept = classes != ignored
    return kept if largest((classes * kept).view("uint64")) < count else None


def _picked(logs: Any, target: Any, ignored: int, reduction: str, kept: Any) -> Any:
    """The CPU's kernel writes a zero for each ignored row, even past the end of a reduced loss."""
    if kept is True or reduction == "none" or kept.all():
        return _C_ops.nll_loss(logs, target, None, ignored, reduction)[0]
    total = _C_ops.sum(_C_ops.nll_loss(logs, target, None, ignored, "none")[0], [], None, False)
    return total if reduction == "sum" else total / int(kept.sum())


def _on_device(x: Any, target: Any, ignored: int, reduction: str) -> Any:
    logs = _C_ops.log_softmax(x.astype(float32) if x.dtype in HALVES else x, 1)
    losses = _C_ops.nll_loss(logs, target, None, ignored, "none")[0]
    if reduction != "none":
        losses = reductions.sum(losses)
    if reduction == "mean":
        losses = losses / (target != ignored).sum().astype(losses.dtype)
    return losses.astype(x.dtype) if x.dtype in HALVES else losses


@overrides(nn.cross_entropy)
def cross_entropy(
    x: Any,
    target: Any,
    weight: Any,
    average: Any,
    ignored: int,
    reduce: Any,
    reduction: str,
    smoothing: float,
) -> Any:
    """Not Paddle's fused cross entropy, whose backward pass overwrites what a second one needs."""
    if average is not None or reduce is not None or reduction not in _REDUCTIONS:
        return NotImplemented
    if not _has_class_indices(x, target, weight):
        return NotImplemented
    is_plain = weight is None and not smoothing
    if HAS_DEVICES and not is_on_cpu(x):
        return _on_device(x, target, ignored, reduction) if is_plain else NotImplemented
    if smoothing and (weight is not None or type(smoothing) is not float or not 0 < smoothing < 1):
        return NotImplemented
    (rows, count), classes = x.shape, target.numpy()
    if (kept := _kept(classes, count, ignored)) is None:
        return NotImplemented
    is_native = is_plain and rows <= SHORT_SUM and (kept is True or kept.any())
    if is_native and is_quick_log_softmax(x, 1) and is_narrow(x):
        return _picked(_C_ops.log_softmax(x, 1), target, ignored, reduction, kept)
    classes = classes * kept
    dtype = "float32" if x.dtype is float32 else "float64"
    shares = (np.ones(rows, dtype) if weight is None else values_of(weight)[classes]) * kept
    call = _ByNumpy(classes, shares, reduction, smoothing)
    return with_rule(call.loss, call.rule)(x)


@overrides(nn.nll_loss)
def nll_loss(
    x: Any, target: Any, weight: Any, average: Any, ignored: int, reduce: Any, reduction: str
) -> Any:
    if weight is not None or average is not None or reduce is not None:
        return NotImplemented
    if reduction not in _REDUCTIONS or not _has_class_indices(x, target, None) or not is_on_cpu(x):
        return NotImplemented
    rows, count = x.shape
    kept = _kept(target.numpy(), count, ignored) if rows <= SHORT_SUM else None
    if kept is True or (kept is not None and kept.any()):  # the mean of none would be 0, not NaN
        return _picked(x, target, ignored, reduction, kept)
    return NotImplemented
