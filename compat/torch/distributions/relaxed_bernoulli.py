"""A smooth stand-in for a coin, which gradients pass through."""

from __future__ import annotations

from compat import torch
from compat._ops.random import draws
from compat._typing import Tensor
from compat.torch._modules import complete
from compat.torch.distributions import constraints
from compat.torch.distributions._base import Number, ProbsOrLogits, Sizes, delegated
from compat.torch.distributions._composite import TransformedDistribution
from compat.torch.distributions._counts import CHANCE
from compat.torch.distributions._math import blank, softplus
from compat.torch.distributions._scalar_maps import SigmoidTransform
from compat.torch.distributions.utils import broadcast_all, probs_to_logits


class LogitRelaxedBernoulli(ProbsOrLogits):
    """The logit of `RelaxedBernoulli`: logistic noise around `logits`, over `temperature`."""

    arg_constraints, support, has_rsample = CHANCE, constraints.real, True
    _unbatched = ("temperature",)

    def __init__(
        self,
        temperature: Number,
        probs: Number = None,
        logits: Number = None,
        validate_args: bool | None = None,
    ) -> None:
        self.temperature = temperature
        self._set(validate_args, **self._one_of(probs, logits))

    def rsample(self, sample_shape: Sizes = ()) -> Tensor:
        u = draws.uniform(blank(self._extended_shape(sample_shape), self._param))
        logits = probs_to_logits(u, is_binary=True) + probs_to_logits(self.probs, is_binary=True)
        return torch.div(logits, self.temperature)

    def log_prob(self, value: Tensor) -> Tensor:
        x, temperature = broadcast_all(self._checked(value, self._param), self.temperature)
        noise = x * temperature - self.logits
        return torch.log(temperature) - softplus(noise) - softplus(-noise)


class RelaxedBernoulli(TransformedDistribution):
    """Values in (0, 1), which crowd at the ends as `temperature` falls."""

    arg_constraints, support, has_rsample = CHANCE, constraints.unit_interval, True
    temperature = delegated("base_dist", "temperature")
    probs, logits = delegated("base_dist", "probs"), delegated("base_dist", "logits")

    def __init__(
        self,
        temperature: Number,
        probs: Number = None,
        logits: Number = None,
        validate_args: bool | None = None,
    ) -> None:
        base = LogitRelaxedBernoulli(temperature, probs, logits, validate_args)
        super().__init__(base, SigmoidTransform(), validate_args)


__getattr__ = complete(__name__)
