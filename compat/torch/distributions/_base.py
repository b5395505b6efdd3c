"""`Distribution`, and the bases that keep our own distributions short."""

from __future__ import annotations

from collections.abc import Sequence
from operator import attrgetter
from typing import Any, ClassVar, TypeAlias

from typing_extensions import Self

from compat import torch
from compat._grad.backprop import grad
from compat._grad.flags import requires_grad, set_requires_grad
from compat._grad.higher_order import HigherOrder
from compat._grad.modes import enable_grad, no_grad
from compat._ops.random.draws import is_on_cpu
from compat._registry.dispatch import is_tensor
from compat._typing import Tensor
from compat.torch import Size
from compat.torch.distributions import constraints
from compat.torch.distributions._math import cast_like
from compat.torch.distributions.utils import (
    _sum_rightmost,
    broadcast_all,
    lazy_property,
    logits_to_probs,
    probs_to_logits,
)

Sizes: TypeAlias = Sequence[int]
Number: TypeAlias = Any
"""A tensor, or a Python number."""


def _lacks(what: str) -> Any:
    def missing(self: Distribution, *args: Any, **kwargs: Any) -> Any:
        raise NotImplementedError(f"{type(self).__name__} does not define {what}")

    return missing


class Distribution:
    """A batch of probability distributions. A draw has the shape `sample + batch + event`.

    Parameters and values are checked on the CPU, unless `validate_args` is false.

    >>> import compat.torch as torch
    >>> coin = torch.distributions.Bernoulli(probs=0.25)
    >>> tuple(coin.sample((3,)).shape), float(coin.variance)
    ((3,), 0.1875)
    """

    has_rsample: Any = False
    has_enumerate_support: Any = False
    _validate_args = __debug__

    arg_constraints: ClassVar[Any] = {}
    support: Any = property(_lacks("support"))
    mean: Any = property(_lacks("mean"))
    mode: Any = property(_lacks("mode"))
    variance: Any = property(_lacks("variance"))
    expand: Any = _lacks("expand")
    rsample: Any = _lacks("rsample, a draw that gradients pass through")
    log_prob: Any = _lacks("log_prob")
    cdf: Any = _lacks("cdf")
    icdf: Any = _lacks("icdf")
    entropy: Any = _lacks("entropy")
    enumerate_support: Any = _lacks("enumerate_support")

    def __init__(
        self, batch_shape: Sizes = (), event_shape: Sizes = (), validate_args: bool | None = None
    ) -> None:
        self._batch_shape, self._event_shape = Size(batch_shape), Size(event_shape)
        if validate_args is not None:
            self._validate_args = validate_args
        if self._validate_args:
            for name, constraint in self.arg_constraints.items():
                is_derived = isinstance(getattr(type(self), name, None), lazy_property)
                if name in vars(self) or not is_derived:
                    self._require(f"the parameter {name}", getattr(self, name), constraint)

    @staticmethod
    def set_default_validate_args(value: bool) -> None:
        """Turn the checks on or off for every distribution that does not choose."""
        if value not in (True, False):
            raise ValueError(f"validate_args is True or False, not {value!r}")
        Distribution._validate_args = value

    @property
    def batch_shape(self) -> Size:
        return self._batch_shape

    @property
    def event_shape(self) -> Size:
        return self._event_shape

    @property
    def stddev(self) -> Tensor:
        return torch.sqrt(self.variance)

    def sample(self, sample_shape: Sizes = ()) -> Tensor:
        """Draw, with no gradient."""
        with no_grad():
            return self.rsample(sample_shape)

    def sample_n(self, n: int) -> Tensor:
        return self.sample((n,))

    def perplexity(self) -> Tensor:
        return torch.exp(self.entropy())

    def _extended_shape(self, sample_shape: Sizes = ()) -> Size:
        return Size((*sample_shape, *self._batch_shape, *self._event_shape))

    def _require(self, what: str, value: Any, constraint: constraints.Constraint) -> None:
        if not is_tensor(value) or constraints.is_dependent(constraint) or not is_on_cpu(value):
            return
        if not torch.all(constraint.check(value.detach())):
            raise ValueError(
                f"{what} of {type(self).__name__} must satisfy the constraint {constraint}, but "
                f"has invalid values:\n{value}"
            )

    def _validate_sample(self, value: Tensor) -> None:
        if not is_tensor(value):
            raise ValueError(f"a value must be a tensor, not a {type(value).__name__}")
        shape, expected = tuple(value.shape), self._extended_shape()
        pairs = zip(reversed(shape), reversed(expected), strict=False)
        has_event = shape[len(shape) - len(self._event_shape) :] == self._event_shape
        if not has_event or any(a != b and a > 1 and b > 1 for a, b in pairs):
            raise ValueError(
                f"a value of the shape {shape} does not fit the batch shape "
                f"{tuple(self._batch_shape)} and the event shape {tuple(self._event_shape)}"
            )
        try:
            support = self.support
        except NotImplementedError:
            return
        self._require("a value in the support", value, support)

    def _get_checked_instance(self, cls: type[Distribution], _instance: Any = None) -> Any:
        """Return the blank object that a subclass's `expand` fills in."""
        if _instance is None and type(self).__init__ is not cls.__init__:
            raise NotImplementedError(
                f"{type(self).__name__} has its own __init__, so it needs its own expand too"
            )
        return object.__new__(type(self)) if _instance is None else _instance

    def __repr__(self) -> str:
        given = {name: vars(self)[name] for name in self.arg_constraints if name in vars(self)}
        shown = [f"{name}: {_brief(value)}" for name, value in given.items()]
        return f"{type(self).__name__}({', '.join(shown)})"


def _brief(x: Any) -> object:
    if not is_tensor(x):
        return x
    return x.item() if Size(x.shape).numel() == 1 else Size(x.shape)


class ExponentialFamily(Distribution):
    """Derives `entropy` from a subclass's natural parameters and log-normalizer."""

    _natural_params: Any = property(_lacks("_natural_params"))
    _log_normalizer: Any = _lacks("_log_normalizer")
    _mean_carrier_measure: Any = property(_lacks("_mean_carrier_measure, which entropy needs"))

    def _tangent_at(self, point: Sequence[Tensor]) -> Tensor:
        """Return the value at `point` of the log-normalizer's tangent at our parameters."""
        with enable_grad(), HigherOrder(True):
            # Copies, so that each slope is a partial one even if a parameter is made of another.
            own = [
                torch.clone(x if requires_grad(x) else set_requires_grad(x.detach()))
                for x in self._natural_params
            ]
            height = self._log_normalizer(*own)
            slopes = grad(torch.sum(height), own, create_graph=True)
        for start, end, slope in zip(own, point, slopes, strict=True):
            height = height + _sum_rightmost((end - start) * slope, len(self.event_shape))
        return height

    def entropy(self) -> Tensor:
        carrier = self._mean_carrier_measure
        return self._tangent_at([torch.zeros_like(x) for x in self._natural_params]) - carrier


class Builtin(Distribution):
    """What our distributions share: they broadcast their parameters, and `expand` them all."""

    _unbatched: tuple[str, ...] = ()
    """The public tensors that do not begin with the batch's axes."""

    def _set(self, validate_args: bool | None, event_dim: int = 0, **parameters: Number) -> None:
        """Store parameters of one shape, whose last `event_dim` axes are an event's."""
        shape = self._store(**parameters)
        if len(shape) < event_dim:
            raise ValueError(f"{type(self).__name__} needs a last axis, of categories")
        cut = len(shape) - event_dim
        Distribution.__init__(self, shape[:cut], shape[cut:], validate_args)

    def _store(self, **parameters: Number) -> Size:
        tensors = [
            x if torch.is_floating_point(x) else torch.as_tensor(x, dtype=torch.get_default_dtype())
            for x in broadcast_all(*parameters.values())
        ]
        vars(self).update(zip(parameters, tensors, strict=True))
        return Size(tensors[0].shape)

    def _checked(self, value: Number, like: Tensor) -> Tensor:
        """Return the argument of `log_prob` or `cdf`, as floats that combine with `like`."""
        if self._validate_args:
            self._validate_sample(value)
        return as_floats(value, like)

    def expand(self, batch_shape: Sizes, _instance: Any = None) -> Self:
        """Return this distribution with a larger batch shape, sharing its parameters."""
        builtin = next(c for c in type(self).__mro__ if c.__module__.startswith(__package__))
        new: Self = self._get_checked_instance(builtin, _instance)
        for name, value in vars(self).items():
            if name not in vars(new):
                vars(new)[name] = self._expanded(name, value, tuple(batch_shape))
        new._batch_shape = Size(batch_shape)
        return new

    def _expanded(self, name: str, value: Any, batch_shape: tuple[int, ...]) -> Any:
        old = len(self._batch_shape)
        if isinstance(value, Distribution):
            return value.expand((*batch_shape, *value.batch_shape[old:]))
        is_parameter = is_tensor(value) and name[0] != "_" and name not in self._unbatched
        if is_parameter and tuple(value.shape[:old]) == self._batch_shape:
            return torch.broadcast_to(value, (*batch_shape, *value.shape[old:]))
        return value

    def _spread(self, parameter: Tensor, sample_shape: Sizes) -> Tensor:
        """Return `parameter` with the shape of a draw."""
        return torch.broadcast_to(parameter, self._extended_shape(sample_shape))


def as_floats(value: Number, like: Tensor) -> Tensor:
    if not is_tensor(value):
        return broadcast_all(like, value)[1]
    return value if torch.is_floating_point(value) else cast_like(value, like)


class ProbsOrLogits(Builtin):
    """A distribution given by one of `probs` and `logits`. The other is derived when it is read."""

    _is_binary = True

    def _one_of(self, probs: Number | None, logits: Number | None) -> dict[str, Number]:
        if (probs is None) == (logits is None):
            raise ValueError(f"{type(self).__name__} takes either probs or logits, and not both")
        self._is_logits = probs is None
        return {"logits": logits} if probs is None else {"probs": probs}

    @lazy_property
    def logits(self) -> Tensor:
        return probs_to_logits(self.probs, self._is_binary)

    @lazy_property
    def probs(self) -> Tensor:
        return logits_to_probs(self.logits, self._is_binary)

    @property
    def _param(self) -> Tensor:
        return self.logits if self._is_logits else self.probs

    @property
    def param_shape(self) -> Size:
        return Size(self._param.shape)


def delegated(holder: str, name: str) -> Any:
    """Return a property that reads `name` from the attribute `holder`."""
    return property(attrgetter(f"{holder}.{name}"))
