"""The usual losses on Paddle."""

from __future__ import annotations

from typing import Any

import numpy as np
import paddle
from paddle import Tensor, _C_ops, float32, int64

from compat._ops import nn, reductions
from compat._ops.derivatives import with_rule
from compat._ops.selection import where

from . import overrides
from ._fusing import HALVES, SHORT_SUM, are_in_range, is_fusable, is_on_cpu, matches, values_of
from .activations import is_narrow, is_quick_log_softmax

_CACHED = 2**18  # so many elements stay in the processor's cache from one step to the next


def _picked(x: Any, target: Any, ignored: int, reduction: str = "none") -> Any:
    """Return the negative of each row's entry for its class, or 0 for an ignored row."""
    return _C_ops.nll_loss(x, target, None, ignored, reduction)[0]


def _by_numpy(x: Any, classes: Any, shares: Any) -> Any:
    """Return the cross entropy on the CPU, where Paddle's kernels are floored or quadratic.

    That is the sum of the rows' losses, each times its entry of the array `shares`, or without
    `shares` each row's own. Rows are taken a few at a time, and only the last few are remembered,
    so the gradient is the only large tensor that is made.
    """
    (rows, width), scores = x.shape, values_of(x)
    step, places = max(_CACHED // width, 1), (np.arange(rows), classes.numpy())
    blocks = [slice(start, start + step) for start in range(0, rows, step)]
    peaks = scores.max(1, keepdims=True)
    sums = np.empty_like(peaks)
    with np.errstate(all="ignore"):
        for block in blocks:
            powers = scores[block] - peaks[block]
            sums[block] = np.exp(powers, out=powers).sum(1, keepdims=True)
        losses = peaks[:, 0] - scores[places] + np.log(sums[:, 0])
        result = losses if shares is None else np.asarray((losses * shares).sum())

    def rule(gradient: Any, _: Any, x: Any) -> Any:
        if paddle.is_grad_enabled():  # it is to be differentiated in turn
            factors = gradient if shares is None else gradient * _on_cpu(shares)
            right = nn.one_hot(classes, width).astype(x.dtype)
            return (nn.softmax(x, 1) - right) * factors.unsqueeze(1)
        factors = gradient.numpy() * (1 if shares is None else shares)
        scores = values_of(x)  # as it was saved, which a checkpoint may have made anew
        found = np.empty(scores.shape, scores.dtype)
        with np.errstate(all="ignore"):
            scales = factors[:, None] / sums
            for block in blocks[:-1]:
                part = np.subtract(scores[block], peaks[block], out=found[block])
                np.multiply(np.exp(part, out=part), scales[block], out=part)
            np.multiply(powers, scales[blocks[-1]], out=found[blocks[-1]])
            found[places] -= factors
        return _on_cpu(found)

    return with_rule(lambda _: _on_cpu(result), rule)(x)


def _on_cpu(array: Any) -> Any:
    return Tensor(value=array, place=paddle.CPUPlace(), zero_copy=True)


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
    if weight is not None or smoothing or average is not None or reduce is not None:
        return NotImplemented
    if not (is_fusable(x) and x.ndim == 2 and reduction in ("mean", "sum", "none")):
        return NotImplemented
    rows, classes = x.shape
    if not matches(target, x, [rows], int64):
        return NotImplemented
    on_cpu, kept, valid = is_on_cpu(x), None, target
    if not on_cpu or 0 <= ignored < classes or not are_in_range(target, classes):
        kept = target != ignored
        if on_cpu and not are_in_range(valid := target * kept.astype(int64), classes):
            return NotImplemented
    if not on_cpu or (is_quick_log_softmax(x, 1) and is_narrow(x)):
        logs = _C_ops.log_softmax(x.astype(float32) if x.dtype in HALVES else x, 1)
        if kept is None and rows <= SHORT_SUM:
            return _picked(logs, target, ignored, reduction)
        losses = _picked(logs, target, ignored)
    elif kept is None and reduction != "none":
        share = 1 / rows if reduction == "mean" else 1
        return _by_numpy(x, target, np.full(rows, share, values_of(x).dtype))
    else:
        losses = _by_numpy(x, valid, None)
        losses = losses if kept is None else where(kept, losses, 0)
    if reduction != "none":
        losses = reductions.sum(losses)
    if reduction == "mean":
        losses = losses / (rows if kept is None else kept.sum().astype(losses.dtype))
    return losses.astype(x.dtype) if x.dtype in HALVES else losses


@overrides(nn.nll_loss)
def nll_loss(
    x: Any, target: Any, weight: Any, average: Any, ignored: int, reduce: Any, reduction: str
) -> Any:
    if weight is not None or average is not None or reduce is not None or not is_fusable(x):
        return NotImplemented
    if x.ndim != 2 or not is_on_cpu(x) or reduction not in ("mean", "sum", "none"):
        return NotImplemented
    rows, classes = x.shape
    if rows > SHORT_SUM or 0 <= ignored < classes or not matches(target, x, [rows], int64):
        return NotImplemented
    return (
        _picked(x, target, ignored, reduction) if are_in_range(target, classes) else NotImplemented
    )


@overrides(nn.mse_loss)
def mse_loss(x: Any, target: Any, average: Any, reduce: Any, reduction: str, weight: Any) -> Any:
    if weight is not None or average is not None or reduce is not None or reduction != "mean":
        return NotImplemented
    if not (is_fusable(x) and x.dtype not in HALVES and matches(target, x, x.shape)):
        return NotImplemented
    return reductions.mean(_C_ops.square(_C_ops.subtract(x, target)))
