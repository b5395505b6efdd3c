"""Distributions that are a simpler one, transformed."""

from __future__ import annotations

import math
from typing import Any

from compat import torch
from compat._typing import Tensor
from compat.torch import digamma, div, exp, lgamma, log, reciprocal, square, where
from compat.torch.distributions import constraints
from compat.torch.distributions._base import Number, as_floats, delegated
from compat.torch.distributions._composite import TransformedDistribution
from compat.torch.distributions._gamma_family import Exponential, Gamma, all_positive
from compat.torch.distributions._location_scale import Cauchy, Normal, Uniform
from compat.torch.distributions._math import log_beta
from compat.torch.distributions._scalar_maps import (
    AbsTransform,
    AffineTransform,
    ExpTransform,
    PowerTransform,
)
from compat.torch.distributions._vector_maps import StickBreakingTransform
from compat.torch.distributions.utils import euler_constant


class LogNormal(TransformedDistribution):
    """`exp` of a normal value."""

    arg_constraints, support, has_rsample = Normal.arg_constraints, constraints.positive, True
    loc, scale = delegated("base_dist", "loc"), delegated("base_dist", "scale")

    mean = property(lambda self: exp(self.loc + 0.5 * square(self.scale)))
    mode = property(lambda self: exp(self.loc - square(self.scale)))
    variance = property(lambda self: torch.expm1(square(self.scale)) * square(self.mean))

    def __init__(self, loc: Number, scale: Number, validate_args: bool | None = None) -> None:
        super().__init__(Normal(loc, scale, False), ExpTransform(), validate_args)

    def entropy(self) -> Tensor:
        return self.base_dist.entropy() + self.loc


class LogisticNormal(TransformedDistribution):
    """A normal vector, taken to the simplex by stick breaking."""

    arg_constraints, support, has_rsample = Normal.arg_constraints, constraints.simplex, True
    loc, scale = delegated("base_dist", "base_dist.loc"), delegated("base_dist", "base_dist.scale")

    def __init__(self, loc: Number, scale: Number, validate_args: bool | None = None) -> None:
        normal = Normal(loc, scale, False)
        vector = normal.expand(normal.batch_shape or (1,))
        super().__init__(vector, StickBreakingTransform(), validate_args)


class _Folded(TransformedDistribution):
    """The absolute value of a distribution that is symmetric about 0."""

    arg_constraints, support, has_rsample = all_positive("scale"), constraints.nonnegative, True
    _unfolded: Any

    scale = delegated("base_dist", "scale")
    mode = property(lambda self: torch.zeros_like(self.scale))

    def __init__(self, scale: Number, validate_args: bool | None = None) -> None:
        super().__init__(self._unfolded(0, scale, False), AbsTransform(), validate_args)

    def log_prob(self, value: Tensor) -> Tensor:
        x = self._checked(value, self.scale)
        return where(x >= 0, self.base_dist.log_prob(x) + math.log(2), -math.inf)

    def cdf(self, value: Tensor) -> Tensor:
        return 2 * self.base_dist.cdf(self._checked(value, self.scale)) - 1

    def icdf(self, prob: Tensor) -> Tensor:
        return self.base_dist.icdf(0.5 * (as_floats(prob, self.scale) + 1))

    def entropy(self) -> Tensor:
        return self.base_dist.entropy() - math.log(2)


class HalfNormal(_Folded):
    """The absolute value of `Normal(0, scale)`."""

    _unfolded = Normal
    mean = property(lambda self: self.scale * math.sqrt(2 / math.pi))
    variance = property(lambda self: square(self.scale) * (1 - 2 / math.pi))


class HalfCauchy(_Folded):
    """The absolute value of `Cauchy(0, scale)`."""

    _unfolded = Cauchy
    mean = variance = delegated("base_dist", "variance")  # both are infinite


class Gumbel(TransformedDistribution):
    """The limit of the largest of many draws."""

    arg_constraints, support = Normal.arg_constraints, constraints.real
    loc: Tensor
    scale: Tensor

    mean = property(lambda self: self.loc + euler_constant * self.scale)
    mode = property(lambda self: self.loc)
    variance = property(lambda self: square(self.scale) * (math.pi**2 / 6))

    def __init__(self, loc: Number, scale: Number, validate_args: bool | None = None) -> None:
        self._store(loc=loc, scale=scale)
        limits, logarithm = torch.finfo(self.loc.dtype), ExpTransform().inv
        base = Uniform(torch.full_like(self.loc, limits.tiny), 1 - limits.eps, False)
        steps = [
            logarithm,
            AffineTransform(0, -1),
            logarithm,
            AffineTransform(self.loc, -self.scale),
        ]
        super().__init__(base, steps, validate_args)

    def log_prob(self, value: Tensor) -> Tensor:
        below = div(self.loc - self._checked(value, self.loc), self.scale)
        return below - exp(below) - log(self.scale)

    def cdf(self, value: Tensor) -> Tensor:
        return exp(-exp(div(self.loc - self._checked(value, self.loc), self.scale)))

    def entropy(self) -> Tensor:
        return log(self.scale) + (euler_constant + 1)


class Pareto(TransformedDistribution):
    """A power law from `scale` upwards."""

    arg_constraints = all_positive("alpha", "scale")
    alpha: Tensor
    scale: Tensor

    mean = property(lambda s: div(s.scale * s.alpha, torch.clamp(s.alpha - 1, min=0)))
    mode = property(lambda self: self.scale)

    def __init__(self, scale: Number, alpha: Number, validate_args: bool | None = None) -> None:
        self._store(scale=scale, alpha=alpha)
        steps = [ExpTransform(), AffineTransform(0, self.scale)]
        super().__init__(Exponential(self.alpha, False), steps, validate_args)

    @constraints.dependent_property(is_discrete=False, event_dim=0)
    def support(self) -> Any:
        return constraints.greater_than_eq(self.scale)

    @property
    def variance(self) -> Tensor:
        return div(square(self.mean), self.alpha * torch.clamp(self.alpha - 2, min=0))

    def entropy(self) -> Tensor:
        return log(self.scale) - log(self.alpha) + reciprocal(self.alpha) + 1


class Weibull(TransformedDistribution):
    """`scale` times an exponential value to the power `1 / concentration`."""

    arg_constraints, support = all_positive("scale", "concentration"), constraints.positive
    scale: Tensor
    concentration: Tensor

    concentration_reciprocal = property(lambda self: reciprocal(self.concentration))
    mean = property(lambda self: self._moment(1))
    variance = property(lambda self: self._moment(2) - square(self.mean))

    def __init__(
        self, scale: Number, concentration: Number, validate_args: bool | None = None
    ) -> None:
        self._store(scale=scale, concentration=concentration)
        steps = [PowerTransform(self.concentration_reciprocal), AffineTransform(0, self.scale)]
        super().__init__(Exponential(torch.ones_like(self.scale), False), steps, validate_args)

    def _moment(self, order: int) -> Tensor:
        return exp(order * log(self.scale) + lgamma(order * self.concentration_reciprocal + 1))

    @property
    def mode(self) -> Tensor:
        power = self.concentration_reciprocal
        return self.scale * torch.pow(1 - power, power)

    def entropy(self) -> Tensor:
        power = self.concentration_reciprocal
        return log(self.scale * power) + euler_constant * (1 - power) + 1


class InverseGamma(TransformedDistribution):
    """The reciprocal of a gamma value."""

    arg_constraints, support, has_rsample = Gamma.arg_constraints, constraints.positive, True
    concentration, rate = delegated("base_dist", "concentration"), delegated("base_dist", "rate")

    mode = property(lambda self: div(self.rate, self.concentration + 1))
    mean = property(lambda self: div(self.rate, torch.clamp(self.concentration - 1, min=0)))
    variance = property(lambda s: div(square(s.mean), torch.clamp(s.concentration - 2, min=0)))

    def __init__(
        self, concentration: Number, rate: Number, validate_args: bool | None = None
    ) -> None:
        base = Gamma(concentration, rate, False)
        super().__init__(base, PowerTransform(torch.full_like(base.rate, -1)), validate_args)

    def entropy(self) -> Tensor:
        return self.base_dist.entropy() + 2 * (log(self.rate) - digamma(self.concentration))


class Kumaraswamy(TransformedDistribution):
    """Like `Beta`, with the cdf `1 - (1 - x ** concentration1) ** concentration0`."""

    arg_constraints = all_positive("concentration1", "concentration0")
    support, has_rsample = constraints.unit_interval, True
    concentration1: Tensor
    concentration0: Tensor

    mean = property(lambda self: self._moment(1))
    variance = property(lambda self: self._moment(2) - square(self.mean))

    def __init__(
        self, concentration1: Number, concentration0: Number, validate_args: bool | None = None
    ) -> None:
        self._store(concentration1=concentration1, concentration0=concentration0)
        a, b = self.concentration1, self.concentration0
        steps = [
            PowerTransform(reciprocal(b)),
            AffineTransform(1, -1),
            PowerTransform(reciprocal(a)),
        ]
        super().__init__(Uniform(torch.zeros_like(a), 1, False), steps, validate_args)

    def _moment(self, order: int) -> Tensor:
        a, b = self.concentration1, self.concentration0
        return b * exp(log_beta(order * reciprocal(a) + 1, b))

    @property
    def mode(self) -> Tensor:
        a, b = self.concentration1, self.concentration0
        peak = torch.pow(div(a - 1, a * b - 1), reciprocal(a))
        return where(torch.minimum(a, b) >= 1, peak, math.nan)

    def entropy(self) -> Tensor:
        a, b = self.concentration1, self.concentration0
        harmonic = digamma(b + 1) + euler_constant
        return (1 - reciprocal(a)) * harmonic + 1 - reciprocal(b) - log(a * b)
