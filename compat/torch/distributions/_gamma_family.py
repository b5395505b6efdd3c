"""The gamma distribution, and those that are made of gamma draws."""

from __future__ import annotations

import math
from typing import Any, ClassVar

from compat import torch
from compat._ops.random import samplers
from compat._registry.dispatch import is_tensor
from compat._typing import Tensor
from compat.torch import digamma, div, lgamma, log, reciprocal, square, where, xlogy
from compat.torch.distributions import constraints
from compat.torch.distributions._base import Builtin, ExponentialFamily, Number, Sizes, as_floats
from compat.torch.distributions._math import above_tiny, blank, cast_like, count_to, log_beta


def all_positive(*names: str) -> Any:
    return dict.fromkeys(names, constraints.positive)


class Exponential(Builtin, ExponentialFamily):
    """The wait for an event that happens at `rate`."""

    arg_constraints = all_positive("rate")
    support, has_rsample = constraints.nonnegative, True
    rate: Tensor

    mean = stddev = property(lambda self: reciprocal(self.rate))
    mode = property(lambda self: torch.zeros_like(self.rate))
    variance = property(lambda self: square(self.mean))

    def __init__(self, rate: Number, validate_args: bool | None = None) -> None:
        self._set(validate_args, rate=rate)

    def rsample(self, sample_shape: Sizes = ()) -> Tensor:
        like = blank(self._extended_shape(sample_shape), self.rate)
        return div(samplers.exponential(like, 1, None), self.rate)

    def log_prob(self, value: Tensor) -> Tensor:
        return log(self.rate) - self.rate * self._checked(value, self.rate)

    def cdf(self, value: Tensor) -> Tensor:
        return -torch.expm1(-self.rate * self._checked(value, self.rate))

    def icdf(self, value: Tensor) -> Tensor:
        return div(torch.log1p(-as_floats(value, self.rate)), -self.rate)

    def entropy(self) -> Tensor:
        return 1 - log(self.rate)


class Gamma(Builtin, ExponentialFamily):
    """A density proportional to `x ** (concentration - 1) * exp(-rate * x)`."""

    arg_constraints = all_positive("concentration", "rate")
    support, has_rsample = constraints.nonnegative, True
    concentration: Tensor
    rate: Tensor

    mean = property(lambda self: div(self.concentration, self.rate))
    mode = property(lambda self: torch.clamp(div(self.concentration - 1, self.rate), min=0))
    variance = property(lambda self: div(self.mean, self.rate))

    def __init__(
        self, concentration: Number, rate: Number, validate_args: bool | None = None
    ) -> None:
        self._set(validate_args, concentration=concentration, rate=rate)

    def rsample(self, sample_shape: Sizes = ()) -> Tensor:
        standard = torch._standard_gamma(self._spread(self.concentration, sample_shape))
        return above_tiny(div(standard, self.rate))

    def log_prob(self, value: Tensor) -> Tensor:
        x, alpha = self._checked(as_floats(value, self.rate), self.rate), self.concentration
        return xlogy(alpha - 1, x) - self.rate * x + xlogy(alpha, self.rate) - lgamma(alpha)

    def cdf(self, value: Tensor) -> Tensor:
        return torch.igamma(self.concentration, self.rate * self._checked(value, self.rate))

    def entropy(self) -> Tensor:
        alpha = self.concentration
        return lgamma(alpha) - (alpha - 1) * digamma(alpha) + alpha - log(self.rate)


class Chi2(Gamma):
    """The sum of the squares of `df` standard normal values."""

    arg_constraints = all_positive("df")
    df = property(lambda self: 2 * self.concentration)

    def __init__(self, df: Number, validate_args: bool | None = None) -> None:
        super().__init__(torch.mul(df, 0.5) if is_tensor(df) else df / 2, 0.5, validate_args)


class FisherSnedecor(Builtin):
    """The F distribution: the ratio of two chi-squared values, each over its degrees of freedom."""

    arg_constraints = all_positive("df1", "df2")
    support, has_rsample = constraints.positive, True
    df1: Tensor
    df2: Tensor

    def __init__(self, df1: Number, df2: Number, validate_args: bool | None = None) -> None:
        self._set(validate_args, df1=df1, df2=df2)

    @property
    def mean(self) -> Tensor:
        return div(self.df2, where(self.df2 > 2, self.df2 - 2, math.nan))

    @property
    def mode(self) -> Tensor:
        m, n = self.df1, self.df2
        return where(m > 2, div((m - 2) * n, m * (n + 2)), math.nan)

    @property
    def variance(self) -> Tensor:
        m, n = self.df1, self.df2
        return 2 * square(self.mean) * div(m + n - 2, m * where(n > 4, n - 4, math.nan))

    def rsample(self, sample_shape: Sizes = ()) -> Tensor:
        top, bottom = [
            Gamma(0.5 * df, df, False).rsample(sample_shape) for df in (self.df1, self.df2)
        ]
        return above_tiny(div(top, bottom))

    def log_prob(self, value: Tensor) -> Tensor:
        x, a, b = self._checked(value, self.df1), 0.5 * self.df1, 0.5 * self.df2
        odds = div(a, b) * x
        return a * log(odds) - (a + b) * torch.log1p(odds) - log(x) - log_beta(a, b)


class Dirichlet(Builtin, ExponentialFamily):
    """Shares that add up to 1 along the last axis."""

    arg_constraints: ClassVar[Any] = {
        "concentration": constraints.independent(constraints.positive, 1)
    }
    support, has_rsample = constraints.simplex, True
    concentration: Tensor

    _total = property(lambda self: torch.sum(self.concentration, -1, keepdim=True))
    mean = property(lambda self: div(self.concentration, self._total))

    def __init__(self, concentration: Tensor, validate_args: bool | None = None) -> None:
        self._set(validate_args, 1, concentration=concentration)

    @property
    def mode(self) -> Tensor:
        excess = torch.clamp(self.concentration - 1, min=0)
        is_first = torch.eq(count_to(self.event_shape[0], excess), 0)
        is_in_corners = torch.all(self.concentration < 1, -1, keepdim=True)
        weights = where(is_in_corners, cast_like(is_first, excess), excess)
        return div(weights, torch.sum(weights, -1, keepdim=True))

    @property
    def variance(self) -> Tensor:
        rest = div(self._total - self.concentration, self._total)
        return div(self.mean * rest, self._total + 1)

    def _log_area(self) -> Tensor:
        return torch.sum(lgamma(self.concentration), -1) - lgamma(torch.squeeze(self._total, -1))

    def _mean_log(self) -> Tensor:
        return digamma(self.concentration) - digamma(self._total)

    def rsample(self, sample_shape: Sizes = ()) -> Tensor:
        return torch._sample_dirichlet(self._spread(self.concentration, sample_shape))

    def log_prob(self, value: Tensor) -> Tensor:
        x = self._checked(value, self.concentration)
        return torch.sum(xlogy(self.concentration - 1, x), -1) - self._log_area()

    def entropy(self) -> Tensor:
        return self._log_area() - torch.sum((self.concentration - 1) * self._mean_log(), -1)


class Beta(Builtin, ExponentialFamily):
    """A density proportional to `x ** (concentration1 - 1) * (1 - x) ** (concentration0 - 1)`."""

    arg_constraints = all_positive("concentration1", "concentration0")
    support, has_rsample = constraints.unit_interval, True
    concentration1: Tensor
    concentration0: Tensor

    mean = property(lambda self: torch.select(self._dirichlet.mean, -1, 0))
    mode = property(lambda self: torch.select(self._dirichlet.mode, -1, 0))
    variance = property(lambda self: torch.select(self._dirichlet.variance, -1, 0))

    def __init__(
        self, concentration1: Number, concentration0: Number, validate_args: bool | None = None
    ) -> None:
        self._set(validate_args, concentration1=concentration1, concentration0=concentration0)

    @property
    def _dirichlet(self) -> Dirichlet:
        return Dirichlet(torch.stack([self.concentration1, self.concentration0], -1), False)

    def rsample(self, sample_shape: Sizes = ()) -> Tensor:
        return torch.select(self._dirichlet.rsample(sample_shape), -1, 0)

    def log_prob(self, value: Tensor) -> Tensor:
        a, b = self.concentration1, self.concentration0
        x = self._checked(value, a)
        return xlogy(a - 1, x) + xlogy(b - 1, 1 - x) - log_beta(a, b)

    def entropy(self) -> Tensor:
        return self._dirichlet.entropy()
