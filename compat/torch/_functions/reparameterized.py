"""Gamma and Dirichlet draws, with gradients that hold each draw's quantile fixed.

Let z have the density q, and the score s = d log q / d alpha, whose mean is 0. At a fixed quantile,
dz / d alpha is the integral of s(t) q(t) / q(z) from z upwards, or minus that from z downwards
(Figurnov and others, 2018). We integrate away from the mode, where q only falls.
"""

from __future__ import annotations

import math
from collections.abc import Callable

from compat import torch
from compat._devices.placement import device_of
from compat._dtypes import dtype_name
from compat._ops import reductions
from compat._ops.conversion import asarray
from compat._ops.datatypes import astype, finfo
from compat._ops.derivatives import with_rule
from compat._ops.random import draws, samplers
from compat._ops.selection import clip
from compat._typing import Tensor
from compat.torch._checked_draws import Source, require_floating
from compat.torch._table import export

# The trapezoid rule over (0, infinity), with nodes that are even in the logarithm but crowd near 0.
_STEP = 0.15
_GRID = [_STEP * k for k in range(-40, 37)]
_NODES = [math.exp(u - math.exp(-u - 3)) for u in _GRID]
_WEIGHTS = [_STEP * t * (1 + math.exp(-u - 3)) for u, t in zip(_GRID, _NODES, strict=True)]
_FARTHEST = 80  # upwards, past which exp overflows float32


def _wide(x: Tensor) -> Tensor:
    is_double = draws.is_on_cpu(x) or dtype_name(x.dtype) == "float64"
    return astype(x, "float64" if is_double else "float32", copy=False)


def _integral(
    integrand: Callable[[Tensor], Tensor], slope: Tensor, curvature: Tensor, tail: Tensor
) -> Tensor:
    """Integrate over distances from z. Log q has this slope and curvature, and the slope `tail`."""
    nodes, weights = [
        asarray(numbers, dtype=slope.dtype, device=device_of(slope))
        for numbers in (_NODES, _WEIGHTS)
    ]
    reach = (1 / (torch.abs(slope) + torch.minimum(tail, torch.sqrt(curvature)))).detach()
    reach = torch.where(slope > 0, -reach, reach)
    return torch.sum(integrand(reach * nodes) * (reach * weights), -1)


@export()
def _standard_gamma_grad(input: Tensor, output: Tensor) -> Tensor:
    """Return the derivative of a gamma draw `output` by its shape. Here z is its logarithm."""
    alpha, x = [torch.unsqueeze(_wide(each), -1) for each in (input, output)]
    score = torch.log(x) - torch.digamma(alpha)

    def integrand(distance: Tensor) -> Tensor:
        log_ratio = alpha * distance - x * torch.expm1(clip(distance, max=_FARTHEST))
        return (score + distance) * torch.exp(clip(log_ratio, max=0))

    tail = torch.where(x < alpha, alpha, alpha + 1)
    return astype(_wide(output) * _integral(integrand, alpha - x, alpha, tail), output.dtype)


@export()
def _dirichlet_grad(x: Tensor, alpha: Tensor, total: Tensor) -> Tensor:
    """Return `x` times the derivative by `alpha` of z, the logit of this beta draw."""
    share, a, total = [torch.unsqueeze(_wide(each), -1) for each in (x, alpha, total)]
    logit = torch.log(share) - torch.log1p(-share)
    score = torch.log(share) - torch.digamma(a) + torch.digamma(total)

    def log_sigmoid(z: Tensor) -> Tensor:
        return -torch.logaddexp(-z, torch.zeros_like(z))

    def integrand(distance: Tensor) -> Tensor:
        rise = log_sigmoid(logit + distance) - log_sigmoid(logit)
        return (score + rise) * torch.exp(total * rise - (total - a) * distance)

    slope = a - total * share
    tail = torch.where(slope > 0, a, total - a)
    derivative = _integral(integrand, slope, a * (total - a) / total, tail)
    derivative = torch.where(torch.squeeze(total > a, -1), derivative, 0)  # a single category
    return astype(_wide(x) * derivative, x.dtype)


@export()
def _standard_gamma(input: Tensor, generator: Source = None) -> Tensor:
    require_floating("_standard_gamma", input)

    def rule(gradient: Tensor, x: Tensor, alpha: Tensor) -> Tensor:
        return gradient * _standard_gamma_grad(alpha, x)

    return with_rule(lambda alpha: samplers.gamma(alpha, generator), rule)(input)


@export()
def _sample_dirichlet(input: Tensor, generator: Source = None) -> Tensor:
    limits = finfo(require_floating("_sample_dirichlet", input))

    def draw(alpha: Tensor) -> Tensor:
        gammas = samplers.gamma(_wide(alpha), generator)  # small ones would underflow float32
        shares = astype(gammas / reductions.sum(gammas, axis=-1, keepdims=True), alpha.dtype)
        return clip(shares, limits.smallest_normal, 1 - limits.eps / 2)

    def rule(gradient: Tensor, x: Tensor, alpha: Tensor) -> Tensor:
        total = torch.sum(alpha, -1, keepdim=True)
        centred = gradient - torch.sum(x * gradient, -1, keepdim=True)
        return centred * _dirichlet_grad(x, alpha, total)

    return with_rule(draw, rule)(input)
