"""Activations and dropout. None works in place."""

from __future__ import annotations

from compat._dtypes import FLOAT
from compat._errors import warn_once
from compat._ops.checks import REFUSALS, as_axis, one_of
from compat._ops.copying import positive
from compat._ops.datatypes import astype
from compat._ops.elementwise import maximum, multiply
from compat._ops.nn.checks import activate, require_probability
from compat._ops.promotion import category_of
from compat._ops.shapes import reshape
from compat._registry import dispatch
from compat._registry.dispatch import adapter_of, require_tensor
from compat._typing import DType, Tensor


def relu(input: Tensor, inplace: bool = False) -> Tensor:
    """Return `max(input, 0)`. NaN stays NaN, and the gradient at 0 is 0."""
    if input.dtype not in adapter_of(input).FLOATS and category_of(input) < FLOAT and not inplace:
        return maximum(input, 0)
    return activate("relu", inplace, input)


def leaky_relu(input: Tensor, negative_slope: float = 0.01, inplace: bool = False) -> Tensor:
    """Return `input` where it is positive, and `negative_slope * input` elsewhere."""
    return activate("leaky_relu", inplace, input, float(negative_slope))


def elu(input: Tensor, alpha: float = 1.0, inplace: bool = False) -> Tensor:
    """Return `input` where it is positive, and `alpha * (exp(input) - 1)` elsewhere."""
    return activate("elu", inplace, input, float(alpha))


def gelu(input: Tensor, approximate: str = "none") -> Tensor:
    """Return `input` times its normal probability: exactly, or with `approximate="tanh"`."""
    one_of("approximate", approximate, ("none", "tanh"))
    return activate("gelu", False, input, approximate)


def silu(input: Tensor, inplace: bool = False) -> Tensor:
    """Return `input * sigmoid(input)`."""
    return activate("silu", inplace, input)


def softplus(input: Tensor, beta: float = 1.0, threshold: float = 20.0) -> Tensor:
    """Return `log(1 + exp(beta * input)) / beta`, or `input` once `beta * input > threshold`."""
    return activate("softplus", False, input, float(beta), float(threshold))


def softmax(input: Tensor, dim: int | None = None, *, dtype: DType = None) -> Tensor:
    """Return `exp(input)`, scaled to add up to 1 along `dim`."""
    adapter = dispatch.first
    if adapter.STRICT and dtype is None and dim is not None:
        try:
            return adapter.nn.softmax(input, dim)
        except REFUSALS:
            pass
    return _normalized("softmax", input, dim, dtype)


def log_softmax(input: Tensor, dim: int | None = None, *, dtype: DType = None) -> Tensor:
    """Return the logarithm of `softmax`, exactly however wide the logits are."""
    adapter = dispatch.first
    if adapter.STRICT and dtype is None and dim is not None:
        try:
            return adapter.nn.log_softmax(input, dim)
        except REFUSALS:
            pass
    return _normalized("log_softmax", input, dim, dtype)


def _normalized(name: str, x: Tensor, dim: int | None, dtype: DType) -> Tensor:
    adapter = adapter_of(x)
    if dtype is not None:
        x = astype(x, dtype, copy=False)
    shape = x.shape
    if dim is None:
        warn_once(
            f"{name} without dim= takes torch's default axis, which is not Paddle's. Give one."
        )
        dim = 0 if len(shape) in (0, 1, 3) else 1
    axis = as_axis(dim, len(shape) or 1)
    if 0 in shape:
        return positive(x)
    if not shape:
        return reshape(activate(name, False, reshape(x, (1,)), 0), ())
    if x.dtype in adapter.FLOATS:
        return getattr(adapter.nn, name)(x, axis)
    return activate(name, False, x, axis)


def dropout(input: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False) -> Tensor:
    """Zero each element with probability `p`, and scale the rest by `1 / (1 - p)`."""
    require_probability("p", p)
    require_tensor(input)
    if not training or p == 0 or 0 in input.shape:
        return input
    return multiply(input, 0) if p == 1 else activate("dropout", inplace, input, float(p))
