"""Losses between numbers and their targets."""

from __future__ import annotations

import math
from typing import Any

from compat._errors import warn_once
from compat._grad.flags import detach
from compat._ops import reductions
from compat._ops.checks import UNKNOWN, broadcast_shapes, known
from compat._ops.elementwise import abs, add, divide, equal, exp, log, multiply, subtract
from compat._ops.nn.checks import misfit, require_shape, rounded, widened
from compat._ops.nn.reducing import Reduction, chosen, reduced
from compat._ops.promotion import constant, holds_any
from compat._ops.selection import where
from compat._ops.shapes import expand_dims
from compat._registry.dispatch import adapter_of, is_tensor
from compat._registry.overrides import overridable
from compat._typing import Tensor


def _errors(
    function: str, input: Tensor, target: Tensor, weight: Tensor | None = None
) -> tuple[str, Tensor, Any]:
    dtype, (x, target, weight) = widened(function, input, target, weight)
    shapes = tuple(x.shape), tuple(target.shape)
    require_shape(shapes[0], weight=weight)
    if shapes[0] != shapes[1] and UNKNOWN not in shapes[0] + shapes[1]:
        broadcast_shapes(*shapes)
        warn_once(
            f"{function} broadcasts an input of shape {shapes[0]} with a target of shape "
            f"{shapes[1]}, which is nearly always a mistake. Give them one shape."
        )
    return dtype, subtract(x, target), weight


def _weighted(losses: Tensor, weight: Tensor | None, reduction: str, dtype: str) -> Tensor:
    """Here the mean is over the sum of the weights."""
    if weight is None:
        return reduced(losses, reduction, dtype)
    losses = multiply(losses, weight)
    if reduction != "mean":
        return reduced(losses, reduction, dtype)
    return rounded(divide(reductions.sum(losses), reductions.sum(weight)), dtype)


@overridable
def mse_loss(
    input: Tensor,
    target: Tensor,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: Reduction = "mean",
    weight: Tensor | None = None,
) -> Tensor:
    """Return the squared error."""
    dtype, errors, weight = _errors("mse_loss", input, target, weight)
    return _weighted(errors * errors, weight, chosen(size_average, reduce, reduction), dtype)


@overridable
def l1_loss(
    input: Tensor,
    target: Tensor,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: Reduction = "mean",
    weight: Tensor | None = None,
) -> Tensor:
    """Return the absolute error."""
    dtype, errors, weight = _errors("l1_loss", input, target, weight)
    return _weighted(abs(errors), weight, chosen(size_average, reduce, reduction), dtype)


def _huber(errors: Tensor, delta: float) -> Tensor:
    sizes = abs(errors)
    is_large = sizes >= delta  # a NaN is not, and so reaches the gradient
    small = where(is_large, 0, errors)
    return where(is_large, multiply(subtract(sizes, delta / 2), delta), small * small * 0.5)


@overridable
def huber_loss(
    input: Tensor,
    target: Tensor,
    reduction: Reduction = "mean",
    delta: float = 1.0,
    weight: Tensor | None = None,
) -> Tensor:
    """Return half the squared error up to an error of `delta`, and go on from there in a line."""
    if not delta > 0:
        raise ValueError(f"delta must be positive, not {delta}")
    dtype, errors, weight = _errors("huber_loss", input, target, weight)
    losses = _huber(errors, float(delta))
    return reduced(losses if weight is None else multiply(losses, weight), reduction, dtype)


@overridable
def smooth_l1_loss(
    input: Tensor,
    target: Tensor,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: Reduction = "mean",
    beta: float = 1.0,
) -> Tensor:
    """Return the absolute error, rounded off below an error of `beta`."""
    if not beta >= 0:
        raise ValueError(f"beta cannot be negative, as {beta} is")
    dtype, errors, _ = _errors("smooth_l1_loss", input, target)
    losses = divide(_huber(errors, float(beta)), beta) if beta else abs(errors)
    return reduced(losses, chosen(size_average, reduce, reduction), dtype)


@overridable
def kl_div(
    input: Tensor,
    target: Tensor,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: Reduction = "mean",
    log_target: bool = False,
) -> Tensor:
    """Return `target * (log(target) - input)`, where `input` holds log probabilities.

    Only the further reduction "batchmean", the sum over the batch size, is the divergence itself.
    """
    dtype, (x, target) = widened("kl_div", input, target)
    if log_target:
        losses = multiply(exp(target), subtract(target, x))
    else:
        losses = subtract(target * log(where(equal(target, 0), 1, target)), multiply(target, x))
    reduction = chosen(size_average, reduce, reduction)
    if reduction != "batchmean":
        return reduced(losses, reduction, dtype)
    return rounded(divide(reductions.sum(losses), known(x.shape[0]) if x.ndim else 1), dtype)


@overridable
def poisson_nll_loss(
    input: Tensor,
    target: Tensor,
    log_input: bool = True,
    full: bool = False,
    size_average: bool | None = None,
    eps: float = 1e-8,
    reduce: bool | None = None,
    reduction: Reduction = "mean",
) -> Tensor:
    """Return the negative log likelihood of the counts `target`. `full` adds `log(target!)`."""
    dtype, (x, target) = widened("poisson_nll_loss", input, target)
    rates, logs = (exp(x), x) if log_input else (x, log(add(x, eps)))
    losses = subtract(rates, multiply(target, logs))
    if full:
        is_small = target <= 1
        n = where(is_small, 1, target)
        stirling = add(n, 0.5) * log(n) - subtract(n, math.log(2 * math.pi) / 2)
        losses = add(losses, where(is_small, 0, stirling))
    return reduced(losses, chosen(size_average, reduce, reduction), dtype)


def gaussian_nll_loss(
    input: Tensor,
    target: Tensor,
    var: Tensor | float,
    full: bool = False,
    eps: float = 1e-6,
    reduction: Reduction = "mean",
) -> Tensor:
    """Return the negative log likelihood of `target`, given means, and variances above `eps`."""
    given: Any = var if is_tensor(var) else constant(input, var, (1,) * input.ndim)
    dtype, (x, target, variance) = widened("gaussian_nll_loss", input, target, given)
    shape, own = tuple(x.shape), tuple(variance.shape)
    if own == shape[:-1] != shape:
        variance = expand_dims(variance, -1)
    elif len(own) != len(shape) or broadcast_shapes(own, shape) != shape:
        raise misfit(f"var of shape {own} does not fit an input of shape {shape}", x, variance)
    if adapter_of(x).dtypes.is_readable(variance) and holds_any(variance < 0):
        raise ValueError("var cannot be negative")
    # As in torch, the floor does not stop the gradient.
    variance = where(variance < eps, add(variance - detach(variance), eps), variance)
    errors = subtract(x, target)
    losses = add(log(variance), divide(errors * errors, variance)) * 0.5
    return reduced(add(losses, math.log(2 * math.pi) / 2) if full else losses, reduction, dtype)
