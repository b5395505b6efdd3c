"""Normalisation layers. A 16-bit input with float32 parameters gives a 16-bit result."""

from __future__ import annotations

from typing import Any

from compat._dtypes import HALVES
from compat._grad.flags import detach
from compat._grad.higher_order import mode
from compat._ops import reductions
from compat._ops.aliasing import write
from compat._ops.arithmetic import pow
from compat._ops.checks import as_shape, count_of
from compat._ops.conversion import assign
from compat._ops.copying import positive
from compat._ops.datatypes import finfo
from compat._ops.elementwise import add, divide, multiply, rsqrt, subtract
from compat._ops.linalg.norms import vector_norm
from compat._ops.logic import logical_and
from compat._ops.nn.checks import (
    dtype_name,
    image_size,
    misfit,
    require_shape,
    rounded,
    widened,
)
from compat._ops.nn.windows import along, sliding_taps, window_sums
from compat._ops.selection import clip
from compat._ops.shapes import reshape
from compat._registry.overrides import overridable
from compat._typing import Axes, Shape, ShapeLike, Tensor


def _operands(function: str, input: Tensor, *others: Tensor | None) -> tuple[str, list[Any]]:
    dtype, tensors = widened(function, input, *others)
    own = dtype_name(input)
    return own if own in HALVES and dtype == "float32" else dtype, tensors


def _affine(x: Tensor, weight: Tensor | None, bias: Tensor | None) -> Tensor:
    x = x if weight is None else multiply(x, weight)
    return x if bias is None else add(x, bias)


@overridable
def scaled_channels(x: Tensor, weight: Tensor | None, bias: Tensor | None = None) -> Tensor:
    """Return `x * weight + bias`, with each of those along axis 1."""
    return _affine(x, *[None if t is None else along(t, 1, x.ndim) for t in (weight, bias)])


def _standardized(x: Tensor, axes: Shape, eps: float) -> Tensor:
    if 0 in x.shape:
        return positive(x)
    centred = subtract(x, reductions.mean(x, axis=axes, keepdims=True))
    variance = reductions.mean(centred * centred, axis=axes, keepdims=True)
    return multiply(centred, rsqrt(add(variance, eps)))


def _last_axes(x: Tensor, normalized_shape: ShapeLike, **parameters: Tensor | None) -> Shape:
    shape = tuple(as_shape(normalized_shape))
    if not shape or tuple(x.shape[-len(shape) :]) != shape:
        raise misfit(f"the shape {tuple(x.shape)} does not end in {shape}", x)
    require_shape(shape, **parameters)
    return tuple(range(-len(shape), 0))


def _require_channels(function: str, x: Tensor, **per_channel: Tensor | None) -> None:
    if x.ndim < 2:
        raise ValueError(f"{function} takes (batch, channels, ...), not the shape {tuple(x.shape)}")
    require_shape(x.shape[1:2], **per_channel)


def _require_statistics(mean: Tensor | None, var: Tensor | None, needed: bool) -> None:
    if (mean is None) != (var is None) or (mean is None and needed):
        raise ValueError("give both running_mean and running_var; only training can do without")


def _move(running: Tensor, statistic: Tensor, momentum: float) -> None:
    if vars(mode).get(
        "recomputing"
    ):  # a checkpoint's second pass, over a batch that is counted already
        return
    kept = multiply(rounded(detach(running), dtype_name(statistic)), 1 - momentum)
    assign(running, add(kept, multiply(statistic, momentum)))


def normalize(
    input: Tensor, p: float = 2.0, dim: Axes = 1, eps: float = 1e-12, out: Tensor | None = None
) -> Tensor:
    """Return `input` divided by its `p`-norm along `dim`, or by `eps` if that is larger."""
    norms = vector_norm(input, axis=dim if input.ndim else None, keepdims=True, ord=p)
    result = divide(input, clip(norms, eps))
    return result if out is None else write(out, result, fresh=True)


@overridable
def layer_norm(
    input: Tensor,
    normalized_shape: ShapeLike,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    eps: float = 1e-5,
) -> Tensor:
    """Normalise over the last axes, which have the shape `normalized_shape`.

    >>> compat.nn.functional.layer_norm(compat.asarray([0.0, 4.0]), (2,), eps=12).tolist()
    [-0.5, 0.5]
    """
    dtype, (x, weight, bias) = _operands("layer_norm", input, weight, bias)
    axes = _last_axes(x, normalized_shape, weight=weight, bias=bias)
    return rounded(_affine(_standardized(x, axes, eps), weight, bias), dtype)


@overridable
def rms_norm(
    input: Tensor,
    normalized_shape: ShapeLike,
    weight: Tensor | None = None,
    eps: float | None = None,
) -> Tensor:
    """Divide by the root mean square over the last axes, which have `normalized_shape`."""
    dtype, (x, weight) = _operands("rms_norm", input, weight)
    axes = _last_axes(x, normalized_shape, weight=weight)
    power = reductions.mean(x * x, axis=axes, keepdims=True)
    scale = rsqrt(add(power, finfo(x).eps if eps is None else eps))
    return rounded(_affine(multiply(x, scale), weight, None), dtype)


@overridable
def group_norm(
    input: Tensor,
    num_groups: int,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    eps: float = 1e-5,
) -> Tensor:
    """Normalise each sample over each of `num_groups` groups of channels."""
    dtype, (x, weight, bias) = _operands("group_norm", input, weight, bias)
    _require_channels("group_norm", x, weight=weight, bias=bias)
    sample = image_size(x, x.ndim - 1)
    if num_groups < 1 or sample[0] % num_groups:
        raise ValueError(f"cannot cut {sample[0]} channels into {num_groups} equal groups")
    width = count_of(sample) // num_groups
    groups = layer_norm(reshape(x, (x.shape[0], num_groups, width)), (width,), None, None, eps)
    return rounded(scaled_channels(reshape(groups, x.shape), weight, bias), dtype)


@overridable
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
    """Normalise each channel: by the batch in training, and by the running statistics otherwise.

    Training moves the running statistics, in place, by `momentum` towards the batch's mean and
    unbiased variance.
    """
    dtype, (x, weight, bias, mean, var) = _operands(
        "batch_norm", input, weight, bias, running_mean, running_var
    )
    _require_channels("batch_norm", x, weight=weight, bias=bias, running_mean=mean, running_var=var)
    _require_statistics(mean, var, needed=not training)
    if eps < 0 or (training and eps == 0):
        raise ValueError(f"eps must be positive, not {eps}")
    if not training:
        scale = _affine(rsqrt(add(detach(var), eps)), weight, None)
        return rounded(scaled_channels(scaled_channels(x, None, -detach(mean)), scale, bias), dtype)
    if (x.shape[0], *x.shape[2:]) == (1,) * (x.ndim - 1):
        raise ValueError(f"training needs more than one value per channel, not {tuple(x.shape)}")
    axes = (0, *range(2, x.ndim))
    if running_mean is not None and 0 not in x.shape:
        _move(running_mean, reductions.mean(detach(x), axis=axes), momentum)
        _move(running_var, reductions.var(detach(x), axis=axes, correction=1), momentum)
    return rounded(scaled_channels(_standardized(x, axes, eps), weight, bias), dtype)


@overridable
def instance_norm(
    input: Tensor,
    running_mean: Tensor | None = None,
    running_var: Tensor | None = None,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    use_input_stats: bool = True,
    momentum: float = 0.1,
    eps: float = 1e-5,
) -> Tensor:
    """Normalise each channel of each sample. Running statistics are kept as by `batch_norm`."""
    if not use_input_stats:
        return batch_norm(input, running_mean, running_var, weight, bias, False, momentum, eps)
    _, (x, mean, var) = _operands("instance_norm", input, running_mean, running_var)
    _require_channels("instance_norm", x, running_mean=mean, running_var=var)
    _require_statistics(mean, var, needed=False)
    if count_of(image_size(x, x.ndim - 2)) == 1:
        raise ValueError(f"a sample needs more than one value per channel, not {tuple(x.shape)}")
    result = group_norm(input, x.shape[1] or 1, weight, bias, eps)
    if running_mean is not None and 0 not in x.shape:
        values, axes = detach(x), tuple(range(2, x.ndim))
        variances = reductions.var(values, axis=axes, correction=1)
        _move(running_mean, reductions.mean(values, axis=(0, *axes)), momentum)
        _move(running_var, reductions.mean(variances, axis=0), momentum)
    return result


@overridable
def local_response_norm(
    input: Tensor, size: int, alpha: float = 1e-4, beta: float = 0.75, k: float = 1.0
) -> Tensor:
    """Divide by `(k + alpha * m) ** beta`, where m is the mean square of `size` near channels."""
    dtype, (x,) = widened("local_response_norm", input)
    if x.ndim < 3 or size < 1:
        raise ValueError(
            "local_response_norm takes (batch, channels, and more axes) and a positive size, not "
            f"the shape {tuple(x.shape)} and {size}"
        )
    channels = image_size(x, x.ndim - 1)[0]
    taps = sliding_taps(x, channels, size, 1, 1) - size // 2
    power = window_sums(x * x, 1, taps, logical_and(taps >= 0, taps < channels))
    return rounded(divide(x, pow(add(multiply(power, alpha / size), k), beta)), dtype)
