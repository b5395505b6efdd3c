"""Losses. `size_average` and `reduce` are torch's older way to give `reduction`."""

from __future__ import annotations

from compat._dtypes import FLOAT
from compat._ops import reductions
from compat._ops.checks import absent, one_of
from compat._ops.elementwise import add, multiply, negative
from compat._ops.indexing import as_indices, require_in_range
from compat._ops.nn import composed
from compat._ops.nn.activations import log_softmax
from compat._ops.nn.checks import floating, require_probability, require_shape
from compat._ops.promotion import category_of, require_compatible
from compat._ops.selection import where
from compat._ops.shapes import broadcast_to, expand_dims, squeeze
from compat._typing import Tensor


def _chosen(size_average: bool | None, reduce: bool | None, reduction: str) -> str:
    if size_average is not None or reduce is not None:
        return "none" if reduce is False else "sum" if size_average is False else "mean"
    one_of("reduction", reduction, ("none", "mean", "sum"))
    return reduction


def _compared(
    name: str, reduction: str, input: Tensor, target: Tensor, *weights: Tensor | None
) -> Tensor:
    adapter, (x, target, *factors) = floating(name, input, target, *weights)
    shape = x.shape
    if target.shape != shape:  # torch only warns when they broadcast, which is nearly always a bug
        require_shape(shape, target=target)
    factors = [w if absent(w) else broadcast_to(w, shape) for w in factors]
    try:
        return adapter.dtypes.widened(getattr(adapter.nn, name), x, target, reduction, *factors)
    except Exception:
        require_compatible(x, target)
        raise


def mse_loss(
    input: Tensor,
    target: Tensor,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    """Return the squared error between two tensors of one shape."""
    return _compared("mse_loss", _chosen(size_average, reduce, reduction), input, target)


def l1_loss(
    input: Tensor,
    target: Tensor,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    """Return the absolute error between two tensors of one shape."""
    return _compared("l1_loss", _chosen(size_average, reduce, reduction), input, target)


def binary_cross_entropy_with_logits(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
    pos_weight: Tensor | None = None,
) -> Tensor:
    """Return the cross entropy between `sigmoid(input)` and the probabilities `target`."""
    return _compared(
        "binary_cross_entropy",
        _chosen(size_average, reduce, reduction),
        input,
        target,
        weight,
        pos_weight,
    )


def cross_entropy(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    size_average: bool | None = None,
    ignore_index: int = -100,
    reduce: bool | None = None,
    reduction: str = "mean",
    label_smoothing: float = 0.0,
) -> Tensor:
    """Return the cross entropy of logits of shape (batch, classes, ...) or (classes,).

    `target` holds class indices, or probabilities in the shape of `input`. The mean is over the
    targets that are not `ignore_index`, and is NaN if there are none.
    """
    reduction = _chosen(size_average, reduce, reduction)
    require_probability("label_smoothing", label_smoothing)
    adapter, (x, weight) = floating("cross_entropy", input, weight)
    shape = tuple(x.shape)
    if len(shape) == 1:
        row = cross_entropy(
            expand_dims(x, 0),
            expand_dims(target, 0),
            weight,
            None,
            ignore_index,
            None,
            reduction,
            label_smoothing,
        )
        return squeeze(row, 0) if reduction == "none" else row
    if not shape or shape[1] == 0:
        raise ValueError(f"the logits need an axis of classes, which the shape {shape} lacks")
    require_shape(shape[1:2], weight=weight)
    if category_of(target) == FLOAT:
        return composed.reduced(_soft_cross_entropy(x, target, weight, label_smoothing), reduction)
    target = as_indices(adapter, "cross_entropy", target)
    require_shape((shape[0], *shape[2:]), target=target)
    try:
        options = (target, ignore_index, reduction, float(label_smoothing))
        return adapter.dtypes.widened(adapter.nn.cross_entropy, x, weight, *options)
    except Exception:
        require_compatible(x, target)
        require_in_range(where(target == ignore_index, 0, target), 0, shape[1])
        raise


def _soft_cross_entropy(
    x: Tensor, target: Tensor, weight: Tensor | None, smoothing: float
) -> Tensor:
    _, (x, target) = floating("cross_entropy", x, target)
    require_shape(x.shape, target=target)
    if smoothing:
        target = add(multiply(target, 1 - smoothing), smoothing / x.shape[1])
    terms = composed.scaled_channels(multiply(log_softmax(x, 1), target), weight, None)
    return negative(reductions.sum(terms, axis=1))
