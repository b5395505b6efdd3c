"""Distributions of counts."""

from __future__ import annotations

import math
from typing import Any, ClassVar

from compat import torch
from compat._ops.random import draws
from compat._registry.dispatch import is_tensor
from compat._typing import Tensor
from compat.torch import div, lgamma, reciprocal, where
from compat.torch.distributions import constraints
from compat.torch.distributions._base import (
    Builtin,
    ExponentialFamily,
    Number,
    ProbsOrLogits,
    Sizes,
)
from compat.torch.distributions._gamma_family import Gamma
from compat.torch.distributions._math import blank, cast_like, count_to, softplus

CHANCE: Any = {"probs": constraints.unit_interval, "logits": constraints.real}


def log_chance(logits: Tensor, successes: Number, failures: Number) -> Tensor:
    """Return the log-probability of one sequence of trials with these outcomes."""
    return -(softplus(-logits) * successes + softplus(logits) * failures)


def across_batch(values: Tensor, batch_shape: Sizes, expand: bool) -> Tensor:
    """Put a batch's axes after the first axis of `values`."""
    count, *event = values.shape
    values = torch.reshape(values, (count, *[1] * len(batch_shape), *event))
    return torch.broadcast_to(values, (count, *batch_shape, *event)) if expand else values


class Bernoulli(ProbsOrLogits, ExponentialFamily):
    """1 with the probability `probs`, and otherwise 0."""

    arg_constraints, support, has_enumerate_support = CHANCE, constraints.boolean, True

    mean = property(lambda self: self.probs)
    variance = property(lambda self: self.probs * (1 - self.probs))

    def __init__(
        self, probs: Number = None, logits: Number = None, validate_args: bool | None = None
    ) -> None:
        self._set(validate_args, **self._one_of(probs, logits))

    @property
    def mode(self) -> Tensor:
        return where(torch.eq(self.probs, 0.5), math.nan, cast_like(self.probs > 0.5, self.probs))

    def sample(self, sample_shape: Sizes = ()) -> Tensor:
        return torch.bernoulli(self._spread(self.probs.detach(), sample_shape))

    def log_prob(self, value: Tensor) -> Tensor:
        x = self._checked(value, self._param)
        return log_chance(self.logits, x, 1 - x)

    def entropy(self) -> Tensor:
        return -log_chance(self.logits, self.probs, 1 - self.probs)

    def enumerate_support(self, expand: bool = True) -> Tensor:
        return across_batch(count_to(2, self._param), self.batch_shape, expand)


class _Trials(ProbsOrLogits):
    total_count: Tensor

    def _set_trials(
        self, count: Number, probs: Number, logits: Number, validate_args: bool | None
    ) -> None:
        chance = self._one_of(probs, logits)
        self._store(**chance)
        count = cast_like(count, self._param) if is_tensor(count) else count
        self._set(validate_args, total_count=count, **chance)


class Binomial(_Trials):
    """The successes in `total_count` trials."""

    arg_constraints: ClassVar[Any] = {"total_count": constraints.nonnegative_integer, **CHANCE}
    has_enumerate_support = True

    mean = property(lambda self: self.total_count * self.probs)
    variance = property(lambda self: self.mean * (1 - self.probs))
    mode = property(lambda s: torch.minimum(torch.floor(s.mean + s.probs), s.total_count))

    def __init__(
        self,
        total_count: Number = 1,
        probs: Number = None,
        logits: Number = None,
        validate_args: bool | None = None,
    ) -> None:
        self._set_trials(total_count, probs, logits, validate_args)

    @constraints.dependent_property(is_discrete=True, event_dim=0)
    def support(self) -> Any:
        return constraints.integer_interval(0, self.total_count)

    def sample(self, sample_shape: Sizes = ()) -> Tensor:
        return torch.binomial(self._spread(self.total_count, sample_shape), self.probs)

    def log_prob(self, value: Tensor) -> Tensor:
        n, k = self.total_count, self._checked(value, self._param)
        return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1) + log_chance(self.logits, k, n - k)

    def entropy(self) -> Tensor:
        log_probs = self.log_prob(self.enumerate_support(expand=False))
        return -torch.sum(torch.exp(log_probs) * log_probs, 0)

    def enumerate_support(self, expand: bool = True) -> Tensor:
        least, most = map(int, torch.aminmax(self.total_count))
        if least != most:
            raise NotImplementedError("this needs the same total_count throughout the batch")
        return across_batch(count_to(most + 1, self._param), self.batch_shape, expand)


class NegativeBinomial(_Trials):
    """The successes before `total_count` failures."""

    arg_constraints: ClassVar[Any] = {
        "total_count": constraints.nonnegative,
        "probs": constraints.half_open_interval(0.0, 1.0),
        "logits": constraints.real,
    }
    support = constraints.nonnegative_integer

    mean = property(lambda self: self.total_count * torch.exp(self.logits))
    variance = property(lambda self: div(self.mean, torch.sigmoid(-self.logits)))

    def __init__(
        self,
        total_count: Number,
        probs: Number = None,
        logits: Number = None,
        validate_args: bool | None = None,
    ) -> None:
        self._set_trials(total_count, probs, logits, validate_args)

    @property
    def mode(self) -> Tensor:
        return torch.clamp(torch.floor((self.total_count - 1) * torch.exp(self.logits)), min=0)

    def sample(self, sample_shape: Sizes = ()) -> Tensor:
        rates = Gamma(self.total_count, torch.exp(-self.logits), validate_args=False)
        return torch.poisson(rates.sample(sample_shape))

    def log_prob(self, value: Tensor) -> Tensor:
        n, k = self.total_count, self._checked(value, self._param)
        log_orders = where(torch.eq(n + k, 0), 0, lgamma(n + k) - lgamma(n) - lgamma(k + 1))
        return log_orders + log_chance(self.logits, k, n)


class Geometric(ProbsOrLogits):
    """The failures before the first success."""

    arg_constraints, support = CHANCE, constraints.nonnegative_integer

    mean = property(lambda self: reciprocal(self.probs) - 1)
    mode = property(lambda self: torch.zeros_like(self.probs))
    variance = property(lambda self: div(self.mean, self.probs))

    def __init__(
        self, probs: Number = None, logits: Number = None, validate_args: bool | None = None
    ) -> None:
        self._set(validate_args, **self._one_of(probs, logits))
        if self._validate_args and not self._is_logits:
            self._require("the parameter probs", self.probs, constraints.positive)

    def sample(self, sample_shape: Sizes = ()) -> Tensor:
        p = self.probs.detach()
        u = draws.uniform(blank(self._extended_shape(sample_shape), p), torch.finfo(p.dtype).tiny)
        return torch.floor(div(torch.log(u), torch.log1p(-p)))

    def log_prob(self, value: Tensor) -> Tensor:
        k = self._checked(value, self._param)
        return torch.log(self.probs) + k * torch.log1p(-where(torch.eq(k, 0), 0, self.probs))

    def entropy(self) -> Tensor:
        return div(-log_chance(self.logits, self.probs, 1 - self.probs), self.probs)


class Poisson(Builtin, ExponentialFamily):
    """The count of events that happen independently, `rate` of them on average."""

    arg_constraints: ClassVar[Any] = {"rate": constraints.nonnegative}
    support = constraints.nonnegative_integer
    rate: Tensor

    mean = variance = property(lambda self: self.rate)
    mode = property(lambda self: torch.floor(self.rate))

    def __init__(self, rate: Number, validate_args: bool | None = None) -> None:
        self._set(validate_args, rate=rate)

    def sample(self, sample_shape: Sizes = ()) -> Tensor:
        return torch.poisson(self._spread(self.rate.detach(), sample_shape))

    def log_prob(self, value: Tensor) -> Tensor:
        k = self._checked(value, self.rate)
        return torch.xlogy(k, self.rate) - self.rate - lgamma(k + 1)
