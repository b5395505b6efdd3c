"""Losses that ask for one thing to be ahead of another by a margin."""

from __future__ import annotations

from collections.abc import Callable

from compat._ops import reductions
from compat._ops.checks import known, one_of
from compat._ops.creation import positions
from compat._ops.elementwise import add, divide, equal, minimum, multiply, not_equal, sqrt, subtract
from compat._ops.indexing import as_indices, put_along_axis, require_in_range, take, take_along_axis
from compat._ops.logic import logical_and
from compat._ops.nn.checks import dtype_name, require_axes, require_shape, rounded, widened
from compat._ops.nn.distances import pairwise_distance
from compat._ops.nn.reducing import Reduction, chosen, reduced
from compat._ops.promotion import constant
from compat._ops.selection import clip, where
from compat._ops.shapes import expand_dims, narrow, reshape
from compat._registry.dispatch import adapter_of
from compat._registry.overrides import overridable
from compat._typing import Tensor


def _require_one_rank(function: str, *tensors: Tensor) -> None:
    if len({x.ndim for x in tensors}) > 1:
        shapes = [tuple(x.shape) for x in tensors]
        raise ValueError(f"{function} takes tensors with one number of axes, not {shapes}")


@overridable
def margin_ranking_loss(
    input1: Tensor,
    input2: Tensor,
    target: Tensor,
    margin: float = 0,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: Reduction = "mean",
) -> Tensor:
    """Return `max(0, margin - target * (input1 - input2))`, for targets of 1 and -1."""
    dtype, (x1, x2, target) = widened("margin_ranking_loss", input1, input2, target)
    _require_one_rank("margin_ranking_loss", x1, x2, target)
    losses = clip(subtract(margin, multiply(target, subtract(x1, x2))), 0)
    return reduced(losses, chosen(size_average, reduce, reduction), dtype)


@overridable
def hinge_embedding_loss(
    input: Tensor,
    target: Tensor,
    margin: float = 1.0,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: Reduction = "mean",
) -> Tensor:
    """Return `input` where `target` is 1, and `max(0, margin - input)` where it is -1."""
    dtype, (x,) = widened("hinge_embedding_loss", input)
    apart = where(not_equal(target, 1), clip(subtract(margin, x), 0), 0)
    losses = apart + where(not_equal(target, -1), x, 0)
    return reduced(losses, chosen(size_average, reduce, reduction), dtype)


@overridable
def cosine_embedding_loss(
    input1: Tensor,
    input2: Tensor,
    target: Tensor,
    margin: float = 0,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: Reduction = "mean",
) -> Tensor:
    """Return `1 - cosine` where `target` is 1, and `max(0, cosine - margin)` where it is -1."""
    dtype, (x1, x2) = widened("cosine_embedding_loss", input1, input2)
    require_axes("cosine_embedding_loss", target, "a target of shape (batch,) or ()", 0, 1)
    for x in (x1, x2):
        require_axes("cosine_embedding_loss", x, "one axis more than target", target.ndim + 1)
    squares = [add(reductions.sum(x * x, axis=-1), 1e-12) for x in (x1, x2)]
    cosines = divide(reductions.sum(multiply(x1, x2), axis=-1), sqrt(multiply(*squares)))
    apart = where(equal(target, -1), clip(subtract(cosines, margin), 0), 0)
    losses = where(equal(target, 1), 1 - cosines, apart)
    return reduced(losses, chosen(size_average, reduce, reduction), dtype)


def triplet_margin_with_distance_loss(
    anchor: Tensor,
    positive: Tensor,
    negative: Tensor,
    *,
    distance_function: Callable[[Tensor, Tensor], Tensor] | None = None,
    margin: float = 1.0,
    swap: bool = False,
    reduction: Reduction = "mean",
) -> Tensor:
    """Return by how much `negative` fails to be `margin` further from `anchor` than `positive`.

    With `swap`, its distance from `positive` counts if that is smaller.
    """
    if not margin > 0:
        raise ValueError(f"margin must be positive, not {margin}")
    _require_one_rank("a triplet loss", anchor, positive, negative)
    distance = distance_function or pairwise_distance
    near, far = distance(anchor, positive), distance(anchor, negative)
    if swap:
        far = minimum(far, distance(positive, negative))
    losses = clip(subtract(add(near, margin), far), 0)
    return reduced(losses, reduction, dtype_name(losses))


@overridable
def triplet_margin_loss(
    anchor: Tensor,
    positive: Tensor,
    negative: Tensor,
    margin: float = 1.0,
    p: float = 2,
    eps: float = 1e-6,
    swap: bool = False,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: Reduction = "mean",
) -> Tensor:
    """Return `triplet_margin_with_distance_loss`, with the `p`-norm as the distance."""
    dtype, vectors = widened("triplet_margin_loss", anchor, positive, negative)
    loss = triplet_margin_with_distance_loss(
        *vectors,
        distance_function=lambda x1, x2: pairwise_distance(x1, x2, p, eps),
        margin=margin,
        swap=swap,
        reduction=chosen(size_average, reduce, reduction),
    )
    return rounded(loss, dtype)


def _as_rows(function: str, x: Tensor) -> Tensor:
    if x.ndim > 2 or (x.ndim and not x.shape[-1]):
        raise ValueError(f"{function} takes ([batch,] classes), not the shape {tuple(x.shape)}")
    return x if x.ndim == 2 else reshape(x, (1, -1))


@overridable
def multi_margin_loss(
    input: Tensor,
    target: Tensor,
    p: int = 1,
    margin: float = 1.0,
    weight: Tensor | None = None,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: Reduction = "mean",
) -> Tensor:
    """Return `max(0, margin - right score + score) ** p`, summed over the others, per class."""
    one_of("p", p, (1, 2))
    dtype, (x, weight) = widened("multi_margin_loss", input, weight)
    rows = _as_rows("multi_margin_loss", x)
    count = known(rows.shape[1])
    target = as_indices(adapter_of(x), "multi_margin_loss", target)
    classes = target if target.ndim else expand_dims(target, 0)
    require_shape(rows.shape[:1], target=classes)
    require_shape((count,), weight=weight)
    require_in_range(classes, 0, count)
    column = expand_dims(classes, 1)
    misses = subtract(add(rows, margin), take_along_axis(rows, column))
    misses = where(logical_and(misses > 0, not_equal(positions(x, count), column)), misses, 0)
    losses = reductions.mean(misses if p == 1 else misses * misses, axis=1)
    losses = losses if weight is None else losses * take(weight, classes)
    return reduced(reshape(losses, target.shape), chosen(size_average, reduce, reduction), dtype)


@overridable
def multilabel_margin_loss(
    input: Tensor,
    target: Tensor,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: Reduction = "mean",
) -> Tensor:
    """Like `multi_margin_loss`, for the several classes that `target` lists before its first -1."""
    dtype, (x,) = widened("multilabel_margin_loss", input)
    rows = _as_rows("multilabel_margin_loss", x)
    count = known(rows.shape[1])
    target = as_indices(adapter_of(x), "multilabel_margin_loss", target)
    labels = _as_rows("multilabel_margin_loss", target)
    require_shape(rows.shape, target=labels)
    require_in_range(labels, -1, count)
    listed = equal(reductions.cumulative_sum(labels < 0, axis=1), 0)
    marks = constant(
        labels, 0, (known(rows.shape[0]), count + 1)
    )  # a spare column takes the unlisted
    is_wrong = equal(narrow(put_along_axis(marks, where(listed, labels, count), 1), 1, 0, count), 0)
    right = take_along_axis(rows, where(listed, labels, 0))
    misses = subtract(expand_dims(rows + 1, 1), expand_dims(right, 2))
    counted = logical_and(logical_and(expand_dims(listed, 2), expand_dims(is_wrong, 1)), misses > 0)
    losses = divide(reductions.sum(where(counted, misses, 0), axis=(1, 2)), count)
    return reduced(reshape(losses, x.shape[:-1]), chosen(size_average, reduce, reduction), dtype)
