"""The distribution of excesses over a high threshold."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, ClassVar

from compat import torch
from compat._typing import Tensor
from compat.torch import div, where
from compat.torch._modules import complete
from compat.torch.distributions import constraints
from compat.torch.distributions._base import Builtin, Number, Sizes, as_floats
from compat.torch.distributions._math import blank

_EXPONENTIAL_WITHIN = 1e-8


class GeneralizedPareto(Builtin):
    """Its tail is heavy, exponential or cut off, as `concentration` is above, at or below 0."""

    arg_constraints: ClassVar[Any] = {
        "loc": constraints.real,
        "scale": constraints.positive,
        "concentration": constraints.real,
    }
    has_rsample = True
    loc: Tensor
    scale: Tensor
    concentration: Tensor

    mode = property(lambda self: self.loc)

    def __init__(
        self, loc: Number, scale: Number, concentration: Number, validate_args: bool | None = None
    ) -> None:
        self._set(validate_args, loc=loc, scale=scale, concentration=concentration)

    @constraints.dependent_property(is_discrete=False, event_dim=0)
    def support(self) -> Any:
        end = self.loc - div(self.scale, self.concentration)
        return constraints.interval(self.loc, where(self.concentration < 0, end, math.inf))

    def _one_less(self, multiple: int) -> Tensor:
        """Return `1 - multiple * concentration`, or NaN where that moment does not exist."""
        left = 1 - multiple * self.concentration
        return where(left > 0, left, math.nan)

    @property
    def mean(self) -> Tensor:
        return self.loc + div(self.scale, self._one_less(1))

    @property
    def variance(self) -> Tensor:
        return div(torch.square(div(self.scale, self._one_less(1))), self._one_less(2))

    def _is_flat(self) -> Tensor:
        return torch.abs(self.concentration) <= _EXPONENTIAL_WITHIN

    def _bent(self, function: Callable[[Tensor], Tensor], x: Tensor) -> Tensor:
        """Return `function(concentration * x) / concentration`, whose limit at 0 is `x`."""
        is_flat = self._is_flat()
        bend = where(is_flat, 1.0, self.concentration)
        return where(is_flat, x, div(function(bend * where(is_flat, 0.0, x)), bend))

    def log_survival_function(self, value: Tensor) -> Tensor:
        return -self._bent(torch.log1p, div(self._checked(value, self.loc) - self.loc, self.scale))

    def log_prob(self, value: Tensor) -> Tensor:
        power = 1 + where(self._is_flat(), 0.0, self.concentration)
        tail = self.log_survival_function(value)
        is_uniform_at_its_end = torch.logical_and(torch.eq(power, 0), torch.isinf(tail))
        return power * where(is_uniform_at_its_end, 0.0, tail) - torch.log(self.scale)

    def cdf(self, value: Tensor) -> Tensor:
        return -torch.expm1(self.log_survival_function(value))

    def log_cdf(self, value: Tensor) -> Tensor:
        return torch.log(self.cdf(value))

    def icdf(self, value: Tensor) -> Tensor:
        wait = -torch.log1p(-as_floats(value, self.loc))
        return self.loc + self.scale * self._bent(torch.expm1, wait)

    def rsample(self, sample_shape: Sizes = ()) -> Tensor:
        return self.icdf(torch.rand_like(blank(self._extended_shape(sample_shape), self.loc)))

    def entropy(self) -> Tensor:
        return torch.log(self.scale) + self.concentration + 1


__getattr__ = complete(__name__)
