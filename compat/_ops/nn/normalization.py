"""Normalisation layers."""

from __future__ import annotations

from compat._grad.flags import detach
from compat._ops.checks import absent, as_shape, count_of
from compat._ops.conversion import assign
from compat._ops.copying import positive
from compat._ops.elementwise import add, divide, multiply
from compat._ops.linalg.norms import vector_norm
from compat._ops.nn.checks import floating, require_shape
from compat._ops.selection import clip
from compat._typing import Axes, ShapeLike, Tensor


def normalize(input: Tensor, p: float = 2.0, dim: Axes = 1, eps: float = 1e-12) -> Tensor:
    """Return `input` divided by its `p`-norm along `dim`, or by `eps` if that is larger."""
    return divide(input, clip(vector_norm(input, axis=dim, keepdims=True, ord=p), eps))


def layer_norm(
    input: Tensor,
    normalized_shape: ShapeLike,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    eps: float = 1e-5,
) -> Tensor:
    """Normalise over the last axes, which have the shape `normalized_shape`."""
    adapter, (x, weight, bias) = floating("layer_norm", input, weight, bias)
    shape = tuple(as_shape(normalized_shape))
    if not shape or tuple(x.shape[-len(shape) :]) != shape:
        raise ValueError(f"the shape {tuple(x.shape)} does not end in {shape}")
    require_shape(shape, weight=weight, bias=bias)
    if 0 in x.shape:
        return positive(x)
    return adapter.dtypes.widened(adapter.nn.layer_norm, x, shape, weight, bias, float(eps))


def _channels(function: str, x: Tensor, **per_channel: Tensor | None) -> int:
    if x.ndim < 2:
        raise ValueError(f"{function} takes (batch, channels, ...), not the shape {tuple(x.shape)}")
    require_shape(x.shape[1:2], **per_channel)
    return int(x.shape[1])


def group_norm(
    input: Tensor,
    num_groups: int,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    eps: float = 1e-5,
) -> Tensor:
    """Normalise each sample over each of `num_groups` groups of channels."""
    adapter, (x, weight, bias) = floating("group_norm", input, weight, bias)
    channels = _channels("group_norm", x, weight=weight, bias=bias)
    if num_groups < 1 or channels % num_groups:
        raise ValueError(f"cannot cut {channels} channels into {num_groups} equal groups")
    if 0 in x.shape:
        return positive(x)
    return adapter.dtypes.widened(adapter.nn.group_norm, x, num_groups, weight, bias, float(eps))


def batch_norm(
    input: Tensor,
    running_mean: Tensor | None,
    running_var: Tensor | None,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    training: bool = False,
    momentum: float = 0.1,
    eps: float = 1e-5,
) -> Tensor:
    """Normalise each channel: by the batch in training, and by the running figures otherwise.

    Training moves the running figures, in place, by `momentum` towards the batch's mean and
    unbiased variance.
    """
    adapter, (x, weight, bias, mean, var) = floating(
        "batch_norm", input, weight, bias, running_mean, running_var
    )
    _channels("batch_norm", x, weight=weight, bias=bias, running_mean=mean, running_var=var)
    if absent(mean) != absent(var) or (absent(mean) and not training):
        raise ValueError("give both running_mean and running_var; only training can do without")
    if 0 in x.shape:
        return positive(x)
    if not training:
        figures = (detach(mean), detach(var), float(eps))
        return adapter.dtypes.widened(adapter.nn.batch_norm_with, x, weight, bias, *figures)
    if count_of(x.shape) == x.shape[1]:
        raise ValueError(f"training needs more than one value per channel, not {tuple(x.shape)}")
    result, *batch = adapter.dtypes.widened(adapter.nn.batch_norm, x, weight, bias, float(eps))
    for running, figure in zip((running_mean, running_var), batch):
        if not absent(running):
            assign(
                running, add(multiply(detach(running), 1 - momentum), multiply(figure, momentum))
            )
    return result
