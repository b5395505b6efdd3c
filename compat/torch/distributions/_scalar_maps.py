"""Transforms of single numbers."""

from __future__ import annotations

import math
from typing import Any

from compat import torch
from compat._registry.dispatch import is_tensor
from compat._typing import Tensor
from compat.torch import Size, div, exp, log
from compat.torch.distributions import constraints
from compat.torch.distributions._base import Distribution, Number, Sizes, delegated
from compat.torch.distributions._math import softplus
from compat.torch.distributions.transforms import Transform, widened
from compat.torch.distributions.utils import (
    _sum_rightmost,
    broadcast_all,
)


class Fixed(Transform):
    """A transform with no parameters, so equal to any other of its class."""

    domain: Any = constraints.real

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self)


class _Rising(Fixed):
    bijective, sign = True, 1


def inside_unit(x: Tensor) -> Tensor:
    limits = torch.finfo(x.dtype)
    return torch.clamp(x, limits.tiny, 1 - limits.eps)


def log_tanh_slope(x: Tensor) -> Tensor:
    return math.log(4) - softplus(2 * x) - softplus(-2 * x)


class ExpTransform(_Rising):
    codomain = constraints.positive
    _call, _inverse = staticmethod(exp), staticmethod(log)

    def log_abs_det_jacobian(self, x: Tensor, y: Tensor) -> Tensor:
        return x


class SigmoidTransform(_Rising):
    codomain = constraints.unit_interval

    def _call(self, x: Tensor) -> Tensor:
        return inside_unit(torch.sigmoid(x))

    def _inverse(self, y: Tensor) -> Tensor:
        return torch.logit(inside_unit(y))

    def log_abs_det_jacobian(self, x: Tensor, y: Tensor) -> Tensor:
        return -(softplus(x) + softplus(-x))


class SoftplusTransform(_Rising):
    codomain = constraints.positive
    _call = staticmethod(softplus)

    def _inverse(self, y: Tensor) -> Tensor:
        return y + log(-torch.expm1(-y))

    def log_abs_det_jacobian(self, x: Tensor, y: Tensor) -> Tensor:
        return -softplus(-x)


class TanhTransform(_Rising):
    """Its results round to 1 and -1, which have no inverse, so give it `cache_size=1`."""

    codomain = constraints.interval(-1.0, 1.0)
    _call, _inverse = staticmethod(torch.tanh), staticmethod(torch.atanh)

    def log_abs_det_jacobian(self, x: Tensor, y: Tensor) -> Tensor:
        return log_tanh_slope(x)


class AbsTransform(Fixed):
    codomain = constraints.positive
    _call = staticmethod(torch.abs)

    def _inverse(self, y: Tensor) -> Tensor:
        return y


class _Parametric(Transform):
    """A map of single numbers, whose parameters broadcast with them."""

    bijective = True
    _settings: Any

    def forward_shape(self, shape: Sizes) -> Sizes:
        shapes = [x.shape for x in self._settings if is_tensor(x)]
        return Size(torch.broadcast_shapes(shape, *shapes))

    inverse_shape = forward_shape

    def __eq__(self, other: Any) -> bool:
        return type(other) is type(self) and all(
            torch.all(torch.eq(*broadcast_all(a, b)))
            for a, b in zip(self._settings, other._settings, strict=True)
        )


class PowerTransform(_Parametric):
    """`x ** exponent`."""

    domain = codomain = constraints.positive
    sign = property(lambda self: torch.sign(self.exponent))
    _settings = property(lambda self: (self.exponent,))

    def __init__(self, exponent: Number, cache_size: int = 0) -> None:
        super().__init__(cache_size)
        (self.exponent,) = broadcast_all(exponent)

    def _call(self, x: Tensor) -> Tensor:
        return torch.pow(x, self.exponent)

    def _inverse(self, y: Tensor) -> Tensor:
        return torch.pow(y, torch.reciprocal(self.exponent))

    def log_abs_det_jacobian(self, x: Tensor, y: Tensor) -> Tensor:
        return log(torch.abs(torch.mul(self.exponent, div(y, x))))


class AffineTransform(_Parametric):
    """`loc + scale * x`."""

    _settings = property(lambda self: (self.loc, self.scale))

    def __init__(self, loc: Number, scale: Number, event_dim: int = 0, cache_size: int = 0) -> None:
        super().__init__(cache_size)
        self.loc, self.scale = loc, scale
        self.domain = self.codomain = widened(constraints.real, event_dim)

    @property
    def sign(self) -> Any:
        if is_tensor(self.scale):
            return torch.sign(self.scale)
        return int(self.scale > 0) - int(self.scale < 0)

    def _call(self, x: Tensor) -> Tensor:
        return torch.add(torch.mul(x, self.scale), self.loc)

    def _inverse(self, y: Tensor) -> Tensor:
        return div(torch.sub(y, self.loc), self.scale)

    def log_abs_det_jacobian(self, x: Tensor, y: Tensor) -> Tensor:
        scale = self.scale if is_tensor(self.scale) else torch.full_like(x, self.scale)
        return _sum_rightmost(broadcast_all(log(torch.abs(scale)), x)[0], self.event_dim)


class CumulativeDistributionTransform(Transform):
    """The `cdf` of a distribution."""

    bijective, sign, codomain = True, 1, constraints.unit_interval
    domain = delegated("distribution", "support")
    _call, _inverse = delegated("distribution", "cdf"), delegated("distribution", "icdf")

    def __init__(self, distribution: Distribution, cache_size: int = 0) -> None:
        super().__init__(cache_size)
        self.distribution = distribution

    def log_abs_det_jacobian(self, x: Tensor, y: Tensor) -> Tensor:
        return self.distribution.log_prob(x)
