"""Choices among the categories along the last axis of `probs` or `logits`."""

from __future__ import annotations

import math
from typing import Any, ClassVar

from compat import torch
from compat._devices.placement import device_of
from compat._typing import Tensor
from compat.torch import Size, lgamma
from compat.torch.distributions import constraints
from compat.torch.distributions._base import Distribution, ProbsOrLogits, Sizes
from compat.torch.distributions._counts import Binomial, across_batch
from compat.torch.distributions._math import identity


class Choice(ProbsOrLogits):
    """Normalizes the weights of the categories."""

    arg_constraints: ClassVar[Any] = {
        "probs": constraints.simplex,
        "logits": constraints.real_vector,
    }
    _is_binary = False
    _num_events = property(lambda self: self._param.shape[-1])

    def _set_weights(
        self, probs: Tensor, logits: Tensor, validate_args: bool | None, is_index: bool = False
    ) -> None:
        shape = self._store(**self._one_of(probs, logits))
        if not shape:
            raise ValueError(f"{type(self).__name__} needs a last axis, of categories")
        if self._is_logits:
            self.logits = self.logits - torch.logsumexp(self.logits, -1, keepdim=True)
        else:
            self.probs = torch.div(self.probs, torch.sum(self.probs, -1, keepdim=True))
        Distribution.__init__(self, shape[:-1], () if is_index else shape[-1:], validate_args)

    def _indices(self, sample_shape: Sizes) -> Tensor:
        rows = torch.reshape(self.probs, (-1, self._num_events))
        drawn = torch.multinomial(rows, Size(sample_shape).numel(), replacement=True)
        return torch.reshape(torch.t(drawn), (*sample_shape, *self.batch_shape))

    def _counted(self, indices: Tensor) -> Tensor:
        """Return how often each category occurs along the last axis of `indices`."""
        like: Any = {"dtype": self._param.dtype, "device": device_of(indices)}
        counts = torch.zeros((*indices.shape[:-1], self._num_events), **like)
        return torch.scatter_add(counts, -1, indices, torch.ones_like(indices, **like))

    def _logit_at(self, indices: Tensor) -> Tensor:
        shape = torch.broadcast_shapes(indices.shape, self.batch_shape)
        rows = torch.arange(self.batch_shape.numel(), device=device_of(self.logits))
        # Flat, since a table broadcast to the draws would get a gradient of that size.
        flat = torch.reshape(rows * self._num_events, self.batch_shape) + indices
        found = torch.index_select(torch.flatten(self.logits), 0, torch.flatten(flat))
        return torch.reshape(found, shape)

    def _entropy(self) -> Tensor:
        finite = torch.clamp(self.logits, min=torch.finfo(self.logits.dtype).min)
        return -torch.sum(self.probs * finite, -1)


class Categorical(Choice):
    """The index of one category."""

    has_enumerate_support = True
    mode = property(lambda self: torch.argmax(self.probs, -1))

    def __init__(
        self, probs: Tensor = None, logits: Tensor = None, validate_args: bool | None = None
    ) -> None:
        self._set_weights(probs, logits, validate_args, is_index=True)

    @property
    def mean(self) -> Tensor:
        return torch.full_like(torch.select(self._param, -1, 0), math.nan)

    variance = mean

    @constraints.dependent_property(is_discrete=True, event_dim=0)
    def support(self) -> Any:
        return constraints.integer_interval(0, self._num_events - 1)

    def sample(self, sample_shape: Sizes = ()) -> Tensor:
        return self._indices(sample_shape)

    def log_prob(self, value: Tensor) -> Tensor:
        if self._validate_args:
            self._validate_sample(value)
        else:  # an index past its row would read the next row
            self._require("a value", torch.as_tensor(value, dtype=torch.int64), self.support)
        return self._logit_at(torch.as_tensor(value, dtype=torch.int64))

    def entropy(self) -> Tensor:
        return self._entropy()

    def enumerate_support(self, expand: bool = True) -> Tensor:
        indices = torch.arange(self._num_events, device=device_of(self._param))
        return across_batch(indices, self.batch_shape, expand)


class OneHotCategorical(Choice):
    """A vector with a 1 at one category."""

    support, has_enumerate_support = constraints.one_hot, True

    mean = property(lambda self: self.probs)
    variance = property(lambda self: self.probs * (1 - self.probs))
    mode = property(lambda self: self._counted(torch.argmax(self.probs, -1, keepdim=True)))

    def __init__(
        self, probs: Tensor = None, logits: Tensor = None, validate_args: bool | None = None
    ) -> None:
        self._set_weights(probs, logits, validate_args)

    def sample(self, sample_shape: Sizes = ()) -> Tensor:
        return self._counted(torch.unsqueeze(self._indices(sample_shape), -1))

    def log_prob(self, value: Tensor) -> Tensor:
        return self._logit_at(torch.argmax(self._checked(value, self._param), -1))

    def entropy(self) -> Tensor:
        return self._entropy()

    def enumerate_support(self, expand: bool = True) -> Tensor:
        return across_batch(identity(self._num_events, self._param), self.batch_shape, expand)


class OneHotCategoricalStraightThrough(OneHotCategorical):
    """Its `rsample` is one-hot, and has the gradient of `probs`."""

    has_rsample = True

    def rsample(self, sample_shape: Sizes = ()) -> Tensor:
        return self.sample(sample_shape) + (self.probs - self.probs.detach())


class Multinomial(Choice):
    """How often each category occurs in `total_count` draws."""

    mean = property(lambda self: self.probs * self.total_count)
    variance = property(lambda self: self.mean * (1 - self.probs))

    def __init__(
        self,
        total_count: int = 1,
        probs: Tensor = None,
        logits: Tensor = None,
        validate_args: bool | None = None,
    ) -> None:
        if not isinstance(total_count, int):
            raise NotImplementedError("total_count must be one integer for the whole batch")
        self.total_count = total_count
        self._set_weights(probs, logits, validate_args)

    @constraints.dependent_property(is_discrete=True, event_dim=1)
    def support(self) -> Any:
        return constraints.multinomial(self.total_count)

    def sample(self, sample_shape: Sizes = ()) -> Tensor:
        return self._counted(torch.movedim(self._indices((self.total_count, *sample_shape)), 0, -1))

    def log_prob(self, value: Tensor) -> Tensor:
        counts = self._checked(value, self._param)
        terms = counts * torch.where(torch.eq(counts, 0), 0, self.logits) - lgamma(counts + 1)
        return lgamma(torch.sum(counts, -1) + 1) + torch.sum(terms, -1)

    def entropy(self) -> Tensor:
        marginals = Binomial(self.total_count, self.probs, validate_args=False)
        counts = marginals.enumerate_support(expand=False)
        repeats = torch.sum(torch.exp(marginals.log_prob(counts)) * lgamma(counts + 1), (0, -1))
        return self.total_count * self._entropy() - math.lgamma(self.total_count + 1) + repeats
