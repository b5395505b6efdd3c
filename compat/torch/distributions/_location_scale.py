"""Distributions that shift and stretch one standard shape."""

from __future__ import annotations

import math
from typing import Any, ClassVar

from compat import torch
from compat._ops.random import draws, samplers
from compat._typing import Tensor
from compat.torch import div, log, square, where
from compat.torch.distributions import constraints
from compat.torch.distributions._base import Builtin, ExponentialFamily, Number, Sizes, as_floats
from compat.torch.distributions._math import LOG_TWO_PI, above_tiny, blank, log_beta

_ROOT_TWO = math.sqrt(2)


class _LocationScale(Builtin):
    arg_constraints: ClassVar[Any] = {"loc": constraints.real, "scale": constraints.positive}
    support, has_rsample = constraints.real, True
    loc: Tensor
    scale: Tensor

    mean = mode = property(lambda self: self.loc)

    def __init__(self, loc: Number, scale: Number, validate_args: bool | None = None) -> None:
        self._set(validate_args, loc=loc, scale=scale)

    def _standardized(self, value: Number) -> Tensor:
        return div(self._checked(value, self.loc) - self.loc, self.scale)

    def _blank(self, sample_shape: Sizes) -> Tensor:
        return blank(self._extended_shape(sample_shape), self.loc)


class Normal(_LocationScale, ExponentialFamily):
    """The Gaussian with the mean `loc` and the standard deviation `scale`."""

    stddev = property(lambda self: self.scale)
    variance = property(lambda self: square(self.scale))

    def rsample(self, sample_shape: Sizes = ()) -> Tensor:
        return self.loc + self.scale * draws.normal(self._blank(sample_shape))

    def log_prob(self, value: Tensor) -> Tensor:
        return -0.5 * (square(self._standardized(value)) + LOG_TWO_PI) - log(self.scale)

    def cdf(self, value: Tensor) -> Tensor:
        return 0.5 * torch.erfc(self._standardized(value) * (-1 / _ROOT_TWO))

    def icdf(self, value: Tensor) -> Tensor:
        return self.loc + self.scale * _ROOT_TWO * torch.erfinv(2 * as_floats(value, self.loc) - 1)

    def entropy(self) -> Tensor:
        return log(self.scale) + (1 + LOG_TWO_PI) / 2


class Laplace(_LocationScale):
    """A density that falls as `exp(-abs(x - loc) / scale)`."""

    stddev = property(lambda self: _ROOT_TWO * self.scale)
    variance = property(lambda self: 2 * square(self.scale))

    def _from_signed(self, u: Tensor) -> Tensor:
        return self.loc - self.scale * torch.sign(u) * torch.log1p(-torch.abs(u))

    def rsample(self, sample_shape: Sizes = ()) -> Tensor:
        low = torch.finfo(self.loc.dtype).eps - 1
        return self._from_signed(draws.uniform(self._blank(sample_shape), low, 1))

    def log_prob(self, value: Tensor) -> Tensor:
        return -torch.abs(self._standardized(value)) - log(2 * self.scale)

    def cdf(self, value: Tensor) -> Tensor:
        z = self._standardized(value)
        return 0.5 - 0.5 * torch.sign(z) * torch.expm1(-torch.abs(z))

    def icdf(self, value: Tensor) -> Tensor:
        return self._from_signed(2 * as_floats(value, self.loc) - 1)

    def entropy(self) -> Tensor:
        return log(2 * self.scale) + 1


class Cauchy(_LocationScale):
    """The ratio of two normal values, centred on `loc`. It has no mean."""

    mean = property(lambda self: torch.full_like(self.loc, math.nan))
    variance = property(lambda self: torch.full_like(self.loc, math.inf))

    def rsample(self, sample_shape: Sizes = ()) -> Tensor:
        return self.loc + self.scale * samplers.cauchy(self._blank(sample_shape), 0, 1, None)

    def log_prob(self, value: Tensor) -> Tensor:
        return -torch.log1p(square(self._standardized(value))) - log(math.pi * self.scale)

    def cdf(self, value: Tensor) -> Tensor:
        return 0.5 + torch.atan(self._standardized(value)) * (1 / math.pi)

    def icdf(self, value: Tensor) -> Tensor:
        return self.loc + self.scale * torch.tan(math.pi * (as_floats(value, self.loc) - 0.5))

    def entropy(self) -> Tensor:
        return log(4 * math.pi * self.scale)


class StudentT(_LocationScale):
    """Student's t with `df` degrees of freedom."""

    arg_constraints: ClassVar[Any] = {"df": constraints.positive, **Normal.arg_constraints}
    df: Tensor

    mean = property(lambda self: where(self.df > 1, self.loc, math.nan))

    def __init__(
        self, df: Number, loc: Number = 0.0, scale: Number = 1.0, validate_args: bool | None = None
    ) -> None:
        self._set(validate_args, df=df, loc=loc, scale=scale)

    @property
    def variance(self) -> Tensor:
        finite = square(self.scale) * div(self.df, where(self.df > 2, self.df - 2, 1))
        return where(self.df > 1, where(self.df > 2, finite, math.inf), math.nan)

    def rsample(self, sample_shape: Sizes = ()) -> Tensor:
        z, half = draws.normal(self._blank(sample_shape)), self._spread(0.5 * self.df, sample_shape)
        precision = div(above_tiny(torch._standard_gamma(half)), half)
        return self.loc + self.scale * z * torch.rsqrt(precision)

    def _log_area(self) -> Tensor:
        shape = log_beta(0.5 * self.df, torch.full_like(self.df, 0.5))
        return log(self.scale) + 0.5 * log(self.df) + shape

    def log_prob(self, value: Tensor) -> Tensor:
        fall = torch.log1p(div(square(self._standardized(value)), self.df))
        return -0.5 * (self.df + 1) * fall - self._log_area()

    def entropy(self) -> Tensor:
        power = 0.5 * (self.df + 1)
        return power * (torch.digamma(power) - torch.digamma(0.5 * self.df)) + self._log_area()


class Uniform(Builtin):
    """Even from `low` up to `high`."""

    has_rsample = True
    low: Tensor
    high: Tensor

    mean = property(lambda self: 0.5 * (self.low + self.high))
    mode = property(lambda self: math.nan * self.low)
    variance = property(lambda self: square(self.high - self.low) * (1 / 12))

    def __init__(self, low: Number, high: Number, validate_args: bool | None = None) -> None:
        self._set(validate_args, low=low, high=high)

    @property
    def arg_constraints(self) -> Any:  # type: ignore[override,unused-ignore]
        return {"low": constraints.less_than(self.high), "high": constraints.greater_than(self.low)}

    @constraints.dependent_property(is_discrete=False, event_dim=0)
    def support(self) -> Any:
        return constraints.interval(self.low, self.high)

    def rsample(self, sample_shape: Sizes = ()) -> Tensor:
        return self.icdf(draws.uniform(blank(self._extended_shape(sample_shape), self.low)))

    def log_prob(self, value: Tensor) -> Tensor:
        inside = constraints.half_open_interval(self.low, self.high)
        return where(inside.check(self._checked(value, self.low)), -self.entropy(), -math.inf)

    def cdf(self, value: Tensor) -> Tensor:
        share = div(self._checked(value, self.low) - self.low, self.high - self.low)
        return torch.clamp(share, 0, 1)

    def icdf(self, value: Tensor) -> Tensor:
        return self.low + as_floats(value, self.low) * (self.high - self.low)

    def entropy(self) -> Tensor:
        return log(self.high - self.low)
