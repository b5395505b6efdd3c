"""The Gumbel-softmax: a smooth stand-in for a one-hot choice, which gradients pass through."""

from __future__ import annotations

import math

from compat import torch
from compat._ops.random import draws
from compat._typing import Tensor
from compat.torch._modules import complete
from compat.torch.distributions import constraints
from compat.torch.distributions._base import Number, Sizes, delegated
from compat.torch.distributions._categorical import Choice
from compat.torch.distributions._composite import TransformedDistribution
from compat.torch.distributions._math import blank
from compat.torch.distributions._scalar_maps import ExpTransform
from compat.torch.distributions.utils import broadcast_all, clamp_probs


class ExpRelaxedCategorical(Choice):
    """The logarithm of `RelaxedOneHotCategorical`."""

    support, has_rsample = constraints.real_vector, True
    _unbatched = ("temperature",)

    def __init__(
        self,
        temperature: Number,
        probs: Tensor = None,
        logits: Tensor = None,
        validate_args: bool | None = None,
    ) -> None:
        self.temperature = temperature
        self._set_weights(probs, logits, validate_args)

    def rsample(self, sample_shape: Sizes = ()) -> Tensor:
        u = clamp_probs(draws.uniform(blank(self._extended_shape(sample_shape), self._param)))
        noisy = self.logits - torch.log(-torch.log(u))
        return torch.log_softmax(torch.div(noisy, self.temperature), -1)

    def log_prob(self, value: Tensor) -> Tensor:
        x, temperature = broadcast_all(self._checked(value, self._param), self.temperature)
        count, shares = self._num_events, torch.log_softmax(self.logits - x * temperature, -1)
        log_temperature = torch.log(torch.select(temperature, -1, 0))
        return torch.sum(shares, -1) + (count - 1) * log_temperature + math.lgamma(count)


class RelaxedOneHotCategorical(TransformedDistribution):
    """Points of the simplex, which crowd at its corners as `temperature` falls."""

    arg_constraints, support, has_rsample = Choice.arg_constraints, constraints.simplex, True
    temperature = delegated("base_dist", "temperature")
    probs, logits = delegated("base_dist", "probs"), delegated("base_dist", "logits")

    def __init__(
        self,
        temperature: Number,
        probs: Tensor = None,
        logits: Tensor = None,
        validate_args: bool | None = None,
    ) -> None:
        base = ExpRelaxedCategorical(temperature, probs, logits, validate_args)
        super().__init__(base, ExpTransform(), validate_args)


__getattr__ = complete(__name__)
