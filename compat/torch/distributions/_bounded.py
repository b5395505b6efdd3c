"""Exponential tilts of an interval and of a circle."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, ClassVar

from compat import torch
from compat._grad.modes import no_grad
from compat._ops.random import draws
from compat._typing import Tensor
from compat.torch import div, expm1, log, reciprocal, square, where
from compat.torch.distributions import constraints
from compat.torch.distributions._base import (
    Builtin,
    ExponentialFamily,
    Number,
    ProbsOrLogits,
    Sizes,
    as_floats,
)
from compat.torch.distributions._counts import CHANCE
from compat.torch.distributions._math import LOG_TWO_PI, blank, cast_like
from compat.torch.distributions.utils import probs_to_logits

_NEARLY_FLAT = 0.05  # a logit below which the closed forms cancel, and their series take over


class ContinuousBernoulli(ProbsOrLogits, ExponentialFamily):
    """A density on [0, 1] that is proportional to `exp(logits * x)`."""

    arg_constraints, support, has_rsample = CHANCE, constraints.unit_interval, True

    def __init__(
        self,
        probs: Number = None,
        logits: Number = None,
        lims: tuple[float, float] = (0.499, 0.501),
        validate_args: bool | None = None,
    ) -> None:
        """`lims` is not needed: the formulas are accurate around a half."""
        self._set(validate_args, **self._one_of(probs, logits))

    def _either(
        self, series: Callable[[Tensor], Tensor], exact: Callable[[Tensor], Tensor]
    ) -> Tensor:
        is_flat = torch.abs(self.logits) < _NEARLY_FLAT
        return where(is_flat, series(self.logits), exact(where(is_flat, 1, self.logits)))

    def _log_area(self) -> Tensor:
        return self._either(
            lambda t: t * (0.5 + t * (1 / 24 - square(t) * (1 / 2880))),
            lambda t: torch.clamp(t, min=0) + log(div(-expm1(-torch.abs(t)), torch.abs(t))),
        )

    @property
    def mean(self) -> Tensor:
        return self._either(
            lambda t: 0.5 + t * (1 / 12 - square(t) * (1 / 720)),
            lambda t: 0.5 + 0.5 * reciprocal(torch.tanh(0.5 * t)) - reciprocal(t),
        )

    @property
    def variance(self) -> Tensor:
        return self._either(
            lambda t: 1 / 12 - square(t) * (1 / 240 - square(t) * (1 / 6048)),
            lambda t: square(reciprocal(t)) + 0.25 * (1 - square(reciprocal(torch.tanh(0.5 * t)))),
        )

    def _slope(self) -> Tensor:
        """Return the logits, kept from overflowing `exp`, and from 0, where ratios are 0 / 0."""
        slope = probs_to_logits(self.probs, is_binary=True)
        least = math.sqrt(torch.finfo(slope.dtype).eps)
        return where(torch.abs(slope) < least, slope + 2 * least, slope)

    def rsample(self, sample_shape: Sizes = ()) -> Tensor:
        return self.icdf(draws.uniform(blank(self._extended_shape(sample_shape), self._param)))

    def log_prob(self, value: Tensor) -> Tensor:
        return self.logits * self._checked(value, self._param) - self._log_area()

    def cdf(self, value: Tensor) -> Tensor:
        x, slope = torch.clamp(self._checked(value, self._param), 0, 1), self._slope()
        return div(expm1(slope * x), expm1(slope))

    def icdf(self, value: Tensor) -> Tensor:
        slope = self._slope()
        return div(torch.log1p(as_floats(value, slope) * expm1(slope)), slope)

    def entropy(self) -> Tensor:
        return self._log_area() - self.logits * self.mean


class VonMises(Builtin):
    """Angles around `loc`. Its `variance` is the circular one."""

    arg_constraints: ClassVar[Any] = {
        "loc": constraints.real,
        "concentration": constraints.positive,
    }
    support = constraints.real
    loc: Tensor
    concentration: Tensor

    mean = mode = property(lambda self: self.loc)

    def __init__(
        self, loc: Number, concentration: Number, validate_args: bool | None = None
    ) -> None:
        self._set(validate_args, loc=loc, concentration=concentration)

    @property
    def variance(self) -> Tensor:
        return 1 - div(torch.special.i1e(self.concentration), torch.special.i0e(self.concentration))

    def log_prob(self, value: Tensor) -> Tensor:
        fall = torch.cos(self._checked(value, self.loc) - self.loc) - 1
        return self.concentration * fall - log(torch.special.i0e(self.concentration)) - LOG_TWO_PI

    def sample(self, sample_shape: Sizes = ()) -> Tensor:
        """Reject from a wrapped Cauchy distribution (Best and Fisher, 1979), in float64."""
        with no_grad():
            kappa = torch.as_tensor(self._spread(self.concentration, sample_shape), torch.float64)
            half_inverse = 0.5 * reciprocal(kappa)
            r = half_inverse + torch.sqrt(1 + square(half_inverse))
            angle, is_waiting = torch.full_like(kappa, math.nan), torch.isfinite(kappa * r)
            while torch.any(is_waiting):
                turn, level, side = torch.unbind(draws.uniform(blank((3, *kappa.shape), kappa)))
                z = torch.cos(math.pi * turn)
                cosine = torch.clamp(div(1 + r * z, r + z), -1, 1)
                c = kappa * div(square(r) - 1, r + z)
                is_accepted = c * torch.exp(1 - c) >= level
                angle = where(is_accepted, torch.sign(side - 0.5) * torch.acos(cosine), angle)
                is_waiting = torch.logical_and(is_waiting, torch.logical_not(is_accepted))
            shifted = angle + cast_like(self.loc, angle) + math.pi
            return cast_like(torch.remainder(shifted, math.tau) - math.pi, self.loc)
