"""The functions that draw at random. After `compat.torch.manual_seed` the draws are torch's."""

from __future__ import annotations

from compat._grad.flags import detach
from compat._grad.higher_order import mode
from compat._ops import reductions
from compat._ops.aliasing import before_write, write
from compat._ops.checks import as_axis, known
from compat._ops.creation import ones_like, positions
from compat._ops.elementwise import add, divide, equal, log, log1p, multiply, subtract
from compat._ops.indexing import take
from compat._ops.nn.activations import SELU_ALPHA, SELU_SCALE, activated, leaky_relu
from compat._ops.nn.checks import (
    alike,
    dtype_name,
    require_axes,
    require_probability,
    rounded,
    widened,
)
from compat._ops.nn.probabilities import softmax
from compat._ops.nn.windows import along
from compat._ops.promotion import constant
from compat._ops.random import bernoulli, is_native, uniform
from compat._ops.selection import where
from compat._ops.shapes import reshape
from compat._registry.dispatch import adapter_of, require_tensor
from compat._registry.overrides import overridable
from compat._typing import Tensor

_SATURATION = SELU_ALPHA * SELU_SCALE  # selu tends to the negative of this


def _dropped(
    function: str,
    input: Tensor,
    p: float,
    training: bool,
    inplace: bool,
    whole: int = 0,
    alpha: bool = False,
) -> Tensor:
    """The last `whole` axes are kept or dropped together."""
    require_probability("p", p)
    require_tensor(input)
    if not training or p == 0 or 0 in input.shape:
        return input
    x = before_write(input) if inplace else input
    if p == 1:
        result = multiply(x, 0)
    elif whole or alpha or not is_native(x):
        result = _masked(alike(function, x)[0], float(p), whole, alpha)
    else:
        result = _fused(alike(function, x)[0], float(p))
    return write(input, result, fresh=True) if inplace else result


def _fused(x: Tensor, p: float) -> Tensor:
    adapter = adapter_of(x)
    if not mode.on:
        return adapter.dtypes.widened(adapter.nn.dropout, x, p)
    return multiply(x, adapter.dtypes.widened(adapter.nn.dropout, ones_like(x), p))


def _masked(x: Tensor, p: float, whole: int, alpha: bool) -> Tensor:
    like = constant(x, 0, (*map(known, x.shape[:-whole]), *[1] * whole)) if whole else x
    kept = bernoulli(like, 1 - p)
    if not alpha:
        return multiply(x, divide(kept, 1 - p))
    scale = ((_SATURATION**2 * p + 1) * (1 - p)) ** -0.5
    shift = multiply(add(kept, p - 1), _SATURATION * scale)
    return add(multiply(x, multiply(kept, scale)), shift)


@overridable
def dropout(input: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False) -> Tensor:
    """Zero each element with probability `p`, and scale the rest by `1 / (1 - p)`."""
    return _dropped("dropout", input, p, training, inplace)


@overridable
def dropout1d(
    input: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False
) -> Tensor:
    """Like `dropout`, for whole channels of ([batch,] channels, length)."""
    require_axes("dropout1d", input, "([batch,] channels, length)", 2, 3)
    return _dropped("dropout1d", input, p, training, inplace, 1)


@overridable
def dropout2d(
    input: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False
) -> Tensor:
    """Like `dropout`, for whole channels of (batch, channels, ...)."""
    whole = _past_channels(input) if training else 0
    return _dropped("dropout2d", input, p, training, inplace, whole)


@overridable
def dropout3d(
    input: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False
) -> Tensor:
    """Like `dropout`, for whole channels of ([batch,] channels, depth, height, width)."""
    require_tensor(input)
    whole = 3 if input.ndim == 5 else max(input.ndim - 1, 0)
    return _dropped("dropout3d", input, p, training, inplace, whole)


def _past_channels(x: Tensor) -> int:
    require_tensor(x)
    if x.ndim < 2:
        raise ValueError(f"dropping channels needs (batch, channels, ...), not {tuple(x.shape)}")
    return int(x.ndim - 2)


@overridable
def alpha_dropout(
    input: Tensor, p: float = 0.5, training: bool = False, inplace: bool = False
) -> Tensor:
    """Dropout for `selu`, which keeps a mean of 0 and a variance of 1."""
    return _dropped("alpha_dropout", input, p, training, inplace, alpha=True)


@overridable
def feature_alpha_dropout(
    input: Tensor, p: float = 0.5, training: bool = False, inplace: bool = False
) -> Tensor:
    """Like `alpha_dropout`, for whole channels of (batch, channels, ...)."""
    whole = _past_channels(input) if training else 0
    return _dropped("feature_alpha_dropout", input, p, training, inplace, whole, alpha=True)


def _random_slopes(x: Tensor, lower: float, upper: float) -> Tensor:
    if is_native(x) or 0 in x.shape:
        return uniform(x, lower, upper)
    # torch's stream holds a float64 for each element that needs a slope, and no others.
    ranks = reductions.cumulative_sum(reshape(x <= 0, (-1,)))
    count = int(reductions.max(ranks))
    if not count:
        return constant(x, 1)
    drawn = rounded(uniform(constant(x, 0, (count,), "float64"), lower, upper), dtype_name(x))
    return reshape(take(drawn, ranks - 1), x.shape)


@overridable
def rrelu(
    input: Tensor,
    lower: float = 1 / 8,
    upper: float = 1 / 3,
    training: bool = False,
    inplace: bool = False,
) -> Tensor:
    """Like `leaky_relu`, with slopes drawn from [`lower`, `upper`) in training, else their mean."""
    if lower > upper:
        raise ValueError(f"lower ({lower}) cannot be greater than upper ({upper})")
    if not training:
        return leaky_relu(input, (lower + upper) / 2, inplace)
    return activated(
        "rrelu", input, lambda x: where(x <= 0, x * _random_slopes(x, lower, upper), x), inplace
    )


@overridable
def gumbel_softmax(
    logits: Tensor, tau: float = 1, hard: bool = False, eps: float = 1e-10, dim: int = -1
) -> Tensor:
    """Return a relaxed draw from `softmax(logits)`. `eps` is unused, as in torch.

    With `hard` the values are one-hot, and the gradient is still that of the relaxed draw.
    """
    dtype, (x,) = widened("gumbel_softmax", logits)
    waits = -log1p(-uniform(x if is_native(x) else constant(x, 0, x.shape, "float64")))
    noise = log(where(waits > 0, rounded(waits, dtype_name(x)), 1e-30))
    soft = softmax(divide(subtract(x, noise), tau), dim)
    if not hard or not x.ndim:
        return rounded(soft, dtype)
    axis = as_axis(dim, x.ndim)
    classes = along(positions(x, known(x.shape[axis])), axis, x.ndim)
    chosen = equal(reductions.argmax(detach(soft), axis=axis, keepdims=True), classes)
    return rounded(rounded(chosen, dtype_name(x)) - detach(soft) + soft, dtype)
