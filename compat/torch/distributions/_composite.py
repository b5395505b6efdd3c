"""Distributions that are made of others."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Generic, TypeVar

from compat import torch
from compat._grad.modes import no_grad
from compat._typing import Tensor
from compat.torch.distributions import constraints
from compat.torch.distributions._base import Builtin, Distribution, Sizes, delegated
from compat.torch.distributions._categorical import Categorical
from compat.torch.distributions.transforms import ComposeTransform, Transform, widened
from compat.torch.distributions.utils import _sum_rightmost

Base = TypeVar("Base", bound=Distribution)


class Independent(Builtin, Generic[Base]):
    """`base_distribution`, with the last axes of its batch taken as part of one event."""

    has_rsample = delegated("base_dist", "has_rsample")
    mean, mode = delegated("base_dist", "mean"), delegated("base_dist", "mode")
    variance = delegated("base_dist", "variance")

    def __init__(
        self,
        base_distribution: Base,
        reinterpreted_batch_ndims: int,
        validate_args: bool | None = None,
    ) -> None:
        batch_shape = base_distribution.batch_shape
        if not 0 <= reinterpreted_batch_ndims <= len(batch_shape):
            raise ValueError(
                f"cannot take {reinterpreted_batch_ndims} axes of the batch {tuple(batch_shape)}"
            )
        self.base_dist = base_distribution
        self.reinterpreted_batch_ndims = reinterpreted_batch_ndims
        shape, cut = (
            base_distribution._extended_shape(),
            len(batch_shape) - reinterpreted_batch_ndims,
        )
        super().__init__(shape[:cut], shape[cut:], validate_args)

    @property
    def has_enumerate_support(self) -> bool:
        return not self.reinterpreted_batch_ndims and self.base_dist.has_enumerate_support

    @constraints.dependent_property
    def support(self) -> Any:
        support = self.base_dist.support
        return widened(support, support.event_dim + self.reinterpreted_batch_ndims)

    def sample(self, sample_shape: Sizes = ()) -> Tensor:
        return self.base_dist.sample(sample_shape)

    def rsample(self, sample_shape: Sizes = ()) -> Tensor:
        return self.base_dist.rsample(sample_shape)

    def log_prob(self, value: Tensor) -> Tensor:
        return _sum_rightmost(self.base_dist.log_prob(value), self.reinterpreted_batch_ndims)

    def entropy(self) -> Tensor:
        return _sum_rightmost(self.base_dist.entropy(), self.reinterpreted_batch_ndims)

    def enumerate_support(self, expand: bool = True) -> Tensor:
        if self.reinterpreted_batch_ndims:
            raise NotImplementedError("Independent does not enumerate products of supports")
        return self.base_dist.enumerate_support(expand)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.base_dist}, {self.reinterpreted_batch_ndims})"


class MixtureSameFamily(Builtin):
    """A categorical choice among the distributions along the last axis of a batch."""

    def __init__(
        self,
        mixture_distribution: Categorical,
        component_distribution: Distribution,
        validate_args: bool | None = None,
    ) -> None:
        weights, components = mixture_distribution, component_distribution
        if not (isinstance(weights, Categorical) and isinstance(components, Distribution)):
            raise ValueError("a mixture takes a Categorical, and then a batch of components")
        if components.batch_shape[-1:] != weights.param_shape[-1:]:
            raise ValueError(
                f"the components' batch shape {tuple(components.batch_shape)} must end in the "
                f"number of weights, {weights.param_shape[-1]}"
            )
        torch.broadcast_shapes(weights.param_shape, components.batch_shape)
        self.mixture_distribution, self.component_distribution = weights, components
        self._axis = -1 - len(components.event_shape)
        super().__init__(components.batch_shape[:-1], components.event_shape, validate_args)

    @constraints.dependent_property
    def support(self) -> Any:
        return constraints.MixtureSameFamilyConstraint(self.component_distribution.support)

    def _expanded(self, name: str, value: Any, batch_shape: tuple[int, ...]) -> Any:
        if name == "mixture_distribution":
            return value.expand(batch_shape)
        return super()._expanded(name, value, batch_shape)

    def _over_events(self, x: Tensor) -> Tensor:
        return torch.reshape(x, (*x.shape, *[1] * len(self.event_shape)))

    def _average(self, x: Tensor) -> Tensor:
        return torch.sum(self._over_events(self.mixture_distribution.probs) * x, self._axis)

    @property
    def mean(self) -> Tensor:
        return self._average(self.component_distribution.mean)

    @property
    def variance(self) -> Tensor:
        offsets = self.component_distribution.mean - torch.unsqueeze(self.mean, self._axis)
        return self._average(self.component_distribution.variance + torch.square(offsets))

    def sample(self, sample_shape: Sizes = ()) -> Tensor:
        chosen = self.mixture_distribution.expand(self.batch_shape).sample(sample_shape)
        candidates = self.component_distribution.sample(sample_shape)
        index = self._over_events(torch.unsqueeze(chosen, -1))
        return torch.squeeze(torch.take_along_dim(candidates, index, self._axis), self._axis)

    def log_prob(self, x: Tensor) -> Tensor:
        if self._validate_args:
            self._validate_sample(x)
        each = self.component_distribution.log_prob(torch.unsqueeze(x, self._axis))
        return torch.logsumexp(each + torch.log_softmax(self.mixture_distribution.logits, -1), -1)

    def cdf(self, x: Tensor) -> Tensor:
        each = self.component_distribution.cdf(torch.unsqueeze(x, self._axis))
        return torch.sum(each * self.mixture_distribution.probs, -1)

    def __repr__(self) -> str:
        return f"MixtureSameFamily({self.mixture_distribution}, {self.component_distribution})"


class TransformedDistribution(Builtin):
    """The distribution of `base_distribution`'s draws after `transforms`."""

    has_rsample = delegated("base_dist", "has_rsample")

    def __init__(
        self,
        base_distribution: Distribution,
        transforms: Transform | Sequence[Transform],
        validate_args: bool | None = None,
    ) -> None:
        parts: Any = transforms if isinstance(transforms, (list, tuple)) else [transforms]
        if not all(isinstance(part, Transform) for part in parts):
            raise ValueError(f"transforms must be a Transform or a list of them, not {transforms}")
        self.transforms: list[Transform] = list(parts)
        base, whole = base_distribution, ComposeTransform(self.transforms)
        base_shape, base_event, needed = base._extended_shape(), base.event_shape, whole.domain
        if len(base_shape) < needed.event_dim:
            raise ValueError(
                f"the transforms need {needed.event_dim} axes, and draws have {tuple(base_shape)}"
            )
        shape = whole.forward_shape(base_shape)
        grown = whole.inverse_shape(shape)  # by the transforms' own parameters
        if tuple(grown) != base_shape:
            base = base.expand(grown[: len(grown) - len(base_event)])
        if needed.event_dim > len(base_event):
            base = Independent(base, needed.event_dim - len(base_event))
        self.base_dist, cut = base, len(base.batch_shape)
        super().__init__(shape[:cut], shape[cut:], validate_args)

    @constraints.dependent_property(is_discrete=False)
    def support(self) -> Any:
        if not self.transforms:
            return self.base_dist.support
        return widened(self.transforms[-1].codomain, len(self.event_shape))

    def _forward(self, x: Tensor) -> Tensor:
        for transform in self.transforms:
            x = transform(x)
        return x

    def sample(self, sample_shape: Sizes = ()) -> Tensor:
        with no_grad():
            return self._forward(self.base_dist.sample(sample_shape))

    def rsample(self, sample_shape: Sizes = ()) -> Tensor:
        return self._forward(self.base_dist.rsample(sample_shape))

    def log_prob(self, value: Tensor) -> Tensor:
        if self._validate_args:
            self._validate_sample(value)
        stretch, event_dim = 0, len(self.event_shape)
        for transform in reversed(self.transforms):
            x, spare = transform.inv(value), event_dim - transform.codomain.event_dim
            stretch = _sum_rightmost(transform.log_abs_det_jacobian(x, value), spare) + stretch
            value, event_dim = x, spare + transform.domain.event_dim
        return self.base_dist.log_prob(value) - stretch

    def _oriented(self, share: Tensor) -> Tensor:
        """Turn a share of the mass round where the transforms fall."""
        sign = ComposeTransform(self.transforms).sign
        return share if isinstance(sign, int) and sign == 1 else sign * (share - 0.5) + 0.5

    def cdf(self, value: Tensor) -> Tensor:
        return self._oriented(self.base_dist.cdf(ComposeTransform(self.transforms).inv(value)))

    def icdf(self, value: Tensor) -> Tensor:
        return self._forward(self.base_dist.icdf(self._oriented(value)))
