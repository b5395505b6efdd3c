"""Losses between scores for classes and the right classes."""

from __future__ import annotations

from compat._dtypes import FLOAT
from compat._ops import reductions
from compat._ops.checks import broadcast_shapes, known
from compat._ops.derivatives import with_rule
from compat._ops.elementwise import add, divide, log, log1p, multiply, not_equal
from compat._ops.indexing import as_indices, require_in_range, take, take_along_axis
from compat._ops.logic import logical_and, logical_not
from compat._ops.nn.activations import logsigmoid
from compat._ops.nn.checks import (
    dtype_name,
    misfit,
    require_probability,
    require_shape,
    rounded,
    widened,
)
from compat._ops.nn.normalization import scaled_channels
from compat._ops.nn.probabilities import log_softmax
from compat._ops.nn.reducing import Reduction, chosen, reduced
from compat._ops.promotion import category_of, holds_any
from compat._ops.selection import clip, where
from compat._ops.shapes import expand_dims, reshape, squeeze
from compat._registry.dispatch import adapter_of
from compat._registry.overrides import overridable
from compat._typing import Tensor


def _class_axis(x: Tensor, weight: Tensor | None) -> int:
    axis = min(x.ndim - 1, 1)
    if not x.ndim or x.shape[axis] == 0:
        raise ValueError(f"the scores need an axis of classes, which {tuple(x.shape)} lacks")
    require_shape((x.shape[axis],), weight=weight)
    return int(axis)


def _likelihood_loss(
    logs: Tensor,
    target: Tensor,
    weight: Tensor | None,
    ignore_index: int,
    reduction: str,
    smoothing: float,
    dtype: str,
) -> Tensor:
    """The loss of class indices. The mean is over the weights of those that are not ignored."""
    target, single = as_indices(adapter_of(logs), "a loss over classes", target), logs.ndim == 1
    if single:
        logs = expand_dims(logs, 0)
        target = target if target.ndim else expand_dims(target, 0)
    require_shape((logs.shape[0], *logs.shape[2:]), target=target)
    kept = not_equal(target, ignore_index)
    classes = where(kept, target, 0)
    require_in_range(classes, 0, known(logs.shape[1]))
    losses = -squeeze(take_along_axis(logs, expand_dims(classes, 1), axis=1), 1)
    shares = rounded(kept, dtype_name(logs))
    if weight is not None:
        shares = shares * take(weight, classes)
        losses = losses * shares
    if smoothing:
        uniform = -reductions.mean(scaled_channels(logs, weight), axis=1)
        losses = multiply(losses, 1 - smoothing) + multiply(uniform, smoothing)
    losses = where(kept, losses, 0)
    if reduction == "mean":
        return rounded(divide(reductions.sum(losses), reductions.sum(shares)), dtype)
    return reduced(reshape(losses, ()) if single else losses, reduction, dtype)


@overridable
def nll_loss(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    size_average: bool | None = None,
    ignore_index: int = -100,
    reduce: bool | None = None,
    reduction: Reduction = "mean",
) -> Tensor:
    """Like `cross_entropy` with class indices, for an `input` of log probabilities."""
    dtype, (logs, weight) = widened("nll_loss", input, weight)
    _class_axis(logs, weight)
    reduction = chosen(size_average, reduce, reduction)
    return _likelihood_loss(logs, target, weight, ignore_index, reduction, 0.0, dtype)


@overridable
def cross_entropy(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    size_average: bool | None = None,
    ignore_index: int = -100,
    reduce: bool | None = None,
    reduction: Reduction = "mean",
    label_smoothing: float = 0.0,
) -> Tensor:
    """Return the cross entropy of logits of shape (batch, classes, ...) or (classes,).

    `target` holds class indices, or probabilities in the shape of `input`. The mean is over the
    targets that are not `ignore_index`, and is NaN if there are none.

    >>> logits = compat.asarray([[0.0, -200.0]])
    >>> compat.nn.functional.cross_entropy(logits, compat.asarray([1])).item()
    200.0
    """
    reduction, smoothing = chosen(size_average, reduce, reduction), float(label_smoothing)
    require_probability("label_smoothing", smoothing)
    soft = target if category_of(target) == FLOAT else None
    dtype, (x, weight, soft) = widened("cross_entropy", input, weight, soft)
    axis = _class_axis(x, weight)
    logs = log_softmax(x, axis)
    if soft is None:
        return _likelihood_loss(logs, target, weight, ignore_index, reduction, smoothing, dtype)
    require_shape(x.shape, target=soft)
    if smoothing:
        soft = add(multiply(soft, 1 - smoothing), smoothing / known(x.shape[axis]))
    terms = logs * soft
    if weight is not None:
        terms = scaled_channels(terms, weight) if axis else terms * weight
    return reduced(-reductions.sum(terms, axis=axis), reduction, dtype)


def _weighted(losses: Tensor, weight: Tensor | None) -> Tensor:
    if weight is None:
        return losses
    shape = tuple(losses.shape)
    if broadcast_shapes(weight.shape, shape) != shape:
        raise misfit(
            f"the shape {tuple(weight.shape)} does not broadcast to {shape}", losses, weight
        )
    return multiply(losses, weight)


def _floored_entropy(p: Tensor, target: Tensor) -> Tensor:
    return (target - 1) * clip(log1p(-p), -100) - target * clip(log(p), -100)


def _floored_entropy_rule(
    gradient: Tensor, _: Tensor, p: Tensor, target: Tensor
) -> tuple[Tensor, Tensor]:
    """As in torch, a probability of 0 or 1 has a large gradient, although the loss is floored."""
    slope = divide(p - target, clip((1 - p) * p, 1e-12))
    return gradient * slope, gradient * (log1p(-p) - log(p))


@overridable
def binary_cross_entropy(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: Reduction = "mean",
) -> Tensor:
    """Return the cross entropy between probabilities. A logarithm counts as -100 at least."""
    dtype, (p, target, weight) = widened("binary_cross_entropy", input, target, weight)
    require_shape(p.shape, target=target)
    for name, x in (("input", p), ("target", target)):
        is_readable = adapter_of(x).dtypes.is_readable(x)
        if is_readable and holds_any(logical_not(logical_and(x >= 0, x <= 1))):
            raise ValueError(f"every value of {name} must be from 0 to 1")
    losses = with_rule(_floored_entropy, _floored_entropy_rule)(p, target)
    return reduced(_weighted(losses, weight), chosen(size_average, reduce, reduction), dtype)


@overridable
def binary_cross_entropy_with_logits(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: Reduction = "mean",
    pos_weight: Tensor | None = None,
) -> Tensor:
    """Return the cross entropy between `sigmoid(input)` and the probabilities `target`."""
    dtype, (x, target, weight, pos_weight) = widened(
        "binary_cross_entropy_with_logits", input, target, weight, pos_weight
    )
    require_shape(x.shape, target=target)
    logs = logsigmoid(x)
    if pos_weight is not None:
        logs = logs * (_weighted(target, pos_weight - 1) + 1)
    losses = _weighted((1 - target) * x - logs, weight)
    return reduced(losses, chosen(size_average, reduce, reduction), dtype)


@overridable
def soft_margin_loss(
    input: Tensor,
    target: Tensor,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: Reduction = "mean",
) -> Tensor:
    """Return `log(1 + exp(-input * target))`, for targets of 1 and -1."""
    dtype, (x, target) = widened("soft_margin_loss", input, target)
    losses = -logsigmoid(_weighted(x, target))
    return reduced(losses, chosen(size_average, reduce, reduction), dtype)


@overridable
def multilabel_soft_margin_loss(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: Reduction = "mean",
) -> Tensor:
    """Return `binary_cross_entropy_with_logits`, as a mean over the last axis, the classes."""
    dtype, (x, target, weight) = widened("multilabel_soft_margin_loss", input, target, weight)
    terms = multiply(target - 1, logsigmoid(-x)) - multiply(target, logsigmoid(x))
    losses = reductions.mean(terms if weight is None else multiply(terms, weight), axis=-1)
    return reduced(losses, chosen(size_average, reduce, reduction), dtype)
