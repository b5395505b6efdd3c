"""The sets that parameters and samples lie in."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any, ClassVar

from compat import torch
from compat._typing import Tensor
from compat.torch._modules import complete
from compat.torch.distributions._math import diagonal, transposed

_TOLERANCE = 1e-6


def _all_rightmost(mask: Tensor, count: int) -> Tensor:
    return torch.all(mask, tuple(range(-count, 0))) if count else mask


class Constraint:
    """A set of values. One value takes up the last `event_dim` axes of a tensor."""

    is_discrete: Any = False
    event_dim: Any = 0

    def check(self, value: Tensor) -> Tensor:
        """Return whether each value is in the set."""
        raise NotImplementedError(f"{type(self).__name__} must define check")

    def __repr__(self) -> str:
        settings = ", ".join(f"{name}={value}" for name, value in vars(self).items())
        return f"{type(self).__name__.lstrip('_')}({settings})"


class _Dependent(Constraint):
    """Stands for a set that depends on an instance's parameters."""

    def __init__(self, *, is_discrete: Any = NotImplemented, event_dim: Any = NotImplemented):
        self._is_discrete, self._event_dim = is_discrete, event_dim

    @property
    def is_discrete(self) -> Any:
        return _known("is_discrete", self._is_discrete)

    @property
    def event_dim(self) -> Any:
        return _known("event_dim", self._event_dim)

    def _with(self, known: dict[str, Any]) -> dict[str, Any]:
        return {"is_discrete": self._is_discrete, "event_dim": self._event_dim, **known}

    def __call__(self, **known: Any) -> Any:
        return _Dependent(**self._with(known))

    def check(self, value: Tensor) -> Tensor:
        raise ValueError("this constraint depends on parameters. Take it from an instance.")


def _known(name: str, value: Any) -> Any:
    if value is NotImplemented:
        raise NotImplementedError(f"{name} depends on parameters. Take it from an instance.")
    return value


class _DependentProperty(property, _Dependent):
    """A property that, read from the class, is a dependent constraint."""

    def __init__(self, fn: Callable[[Any], Any] | None = None, **known: Any) -> None:
        property.__init__(self, fn)
        _Dependent.__init__(self, **known)

    def __call__(self, fn: Callable[[Any], Any]) -> Any:  # type: ignore[override]
        return _DependentProperty(fn, **self._with({}))


def is_dependent(constraint: object) -> bool:
    return isinstance(constraint, _Dependent)


class _Real(Constraint):
    def check(self, value: Tensor) -> Tensor:
        return torch.eq(value, value)


class _Boolean(Constraint):
    is_discrete = True

    def check(self, value: Tensor) -> Tensor:
        return torch.logical_or(torch.eq(value, 0), torch.eq(value, 1))


class _Range(Constraint):
    """Numbers within bounds. `_tests` names each bound, and how a value compares to it."""

    _tests: ClassVar[dict[str, str]]
    lower_bound: Any
    upper_bound: Any

    def __init__(self, *bounds: Any, **named: Any) -> None:
        given = {**dict(zip(self._tests, bounds, strict=False)), **named}
        if given.keys() != self._tests.keys() or len(bounds) + len(named) != len(given):
            raise TypeError(f"this constraint takes {' and '.join(self._tests)}")
        vars(self).update(given)

    def check(self, value: Tensor) -> Tensor:
        tests = [
            getattr(torch, test)(value, vars(self)[name]) for name, test in self._tests.items()
        ]
        if self.is_discrete and torch.is_floating_point(value):
            tests.append(torch.eq(torch.frac(value), 0))
        return reduce(torch.logical_and, tests)


class _GreaterThan(_Range):
    _tests: ClassVar = {"lower_bound": "gt"}


class _GreaterThanEq(_Range):
    _tests: ClassVar = {"lower_bound": "ge"}


class _LessThan(_Range):
    _tests: ClassVar = {"upper_bound": "lt"}


class _Interval(_Range):
    _tests: ClassVar = {"lower_bound": "ge", "upper_bound": "le"}


class _HalfOpenInterval(_Range):
    _tests: ClassVar = {"lower_bound": "ge", "upper_bound": "lt"}


class _IntegerInterval(_Range):
    _tests, is_discrete = _Interval._tests, True


class _IntegerGreaterThan(_Range):
    _tests, is_discrete = _GreaterThanEq._tests, True


class _IntegerLessThan(_Range):
    _tests, is_discrete = {"upper_bound": "le"}, True


class _IndependentConstraint(Constraint):
    """Takes more of the last axes as one value."""

    def __init__(self, base_constraint: Constraint, reinterpreted_batch_ndims: int) -> None:
        self.base_constraint = base_constraint
        self.reinterpreted_batch_ndims = reinterpreted_batch_ndims

    is_discrete = property(lambda self: self.base_constraint.is_discrete)
    event_dim = property(lambda s: s.base_constraint.event_dim + s.reinterpreted_batch_ndims)

    def check(self, value: Tensor) -> Tensor:
        if value.ndim < self.event_dim:
            raise ValueError(f"a value here has {self.event_dim} axes, not {value.ndim}")
        return _all_rightmost(self.base_constraint.check(value), self.reinterpreted_batch_ndims)


class MixtureSameFamilyConstraint(Constraint):
    """The values that every component of a mixture allows."""

    def __init__(self, base_constraint: Constraint) -> None:
        self.base_constraint = base_constraint

    is_discrete = property(lambda self: self.base_constraint.is_discrete)
    event_dim = property(lambda self: self.base_constraint.event_dim)

    def check(self, value: Tensor) -> Tensor:
        by_component = self.base_constraint.check(torch.unsqueeze(value, -1 - self.event_dim))
        return torch.all(by_component, -1)


class _Simplex(Constraint):
    event_dim = 1

    def check(self, value: Tensor) -> Tensor:
        is_whole = torch.lt(torch.abs(torch.sum(value, -1) - 1), _TOLERANCE)
        return torch.logical_and(torch.all(torch.ge(value, 0), -1), is_whole)


class _OneHot(Constraint):
    is_discrete, event_dim = True, 1

    def check(self, value: Tensor) -> Tensor:
        has_one = torch.eq(torch.sum(value, -1), 1)
        return torch.logical_and(torch.all(boolean.check(value), -1), has_one)


class _Multinomial(Constraint):
    is_discrete, event_dim = True, 1

    def __init__(self, upper_bound: Any) -> None:
        self.upper_bound = upper_bound

    def check(self, value: Tensor) -> Tensor:
        fits = torch.le(torch.sum(value, -1), self.upper_bound)
        return torch.logical_and(torch.all(torch.ge(value, 0), -1), fits)


class _Square(Constraint):
    event_dim = 2

    def check(self, value: Tensor) -> Tensor:
        if value.shape[-2] == value.shape[-1]:
            return self._check_square(value.detach())
        return torch.zeros_like(torch.sum(value, (-2, -1)), dtype=torch.bool)

    def _check_square(self, value: Tensor) -> Tensor:
        return torch.ones_like(torch.sum(value, (-2, -1)), dtype=torch.bool)


class _Symmetric(_Square):
    def _check_square(self, value: Tensor) -> Tensor:
        return _all_rightmost(torch.isclose(value, transposed(value), atol=_TOLERANCE), 2)


class _PositiveSemidefinite(_Symmetric):
    def _check_square(self, value: Tensor) -> Tensor:
        is_positive = torch.all(torch.ge(torch.linalg.eigvalsh(value), 0), -1)
        return torch.logical_and(super()._check_square(value), is_positive)


class _PositiveDefinite(_Symmetric):
    def _check_square(self, value: Tensor) -> Tensor:
        has_factor = torch.eq(torch.linalg.cholesky_ex(value).info, 0)
        return torch.logical_and(super()._check_square(value), has_factor)


class _LowerTriangular(Constraint):
    event_dim = 2

    def check(self, value: Tensor) -> Tensor:
        return _all_rightmost(torch.eq(torch.tril(value), value), 2)


class _LowerCholesky(Constraint):
    event_dim = 2

    def check(self, value: Tensor) -> Tensor:
        is_positive = torch.all(torch.gt(diagonal(value), 0), -1)
        return torch.logical_and(lower_triangular.check(value), is_positive)


class _CorrCholesky(Constraint):
    event_dim = 2

    def check(self, value: Tensor) -> Tensor:
        error = torch.abs(torch.sqrt(torch.sum(value * value, -1)) - 1)
        is_unit = torch.le(error, 10 * value.shape[-1] * torch.finfo(value.dtype).eps)
        return torch.logical_and(lower_cholesky.check(value), torch.all(is_unit, -1))


class _Cat(Constraint):
    """One constraint for each run of `lengths` elements along `dim`."""

    def __init__(
        self, cseq: Sequence[Constraint], dim: int = 0, lengths: Sequence[int] | None = None
    ) -> None:
        self.cseq, self.dim = list(cseq), dim
        self.lengths = [1] * len(self.cseq) if lengths is None else list(lengths)

    is_discrete = property(lambda self: any(part.is_discrete for part in self.cseq))
    event_dim = property(lambda self: max(part.event_dim for part in self.cseq))

    def check(self, value: Tensor) -> Tensor:
        pairs = zip(self.cseq, torch.split(value, self.lengths, self.dim), strict=True)
        return torch.cat([part.check(piece) for part, piece in pairs], self.dim)


class _Stack(Constraint):
    """One constraint for each slice along `dim`."""

    def __init__(self, cseq: Sequence[Constraint], dim: int = 0) -> None:
        self.cseq, self.dim = list(cseq), dim

    is_discrete = _Cat.is_discrete

    @property
    def event_dim(self) -> Any:
        widest = max(part.event_dim for part in self.cseq)
        return widest + (self.dim + widest < 0)

    def check(self, value: Tensor) -> Tensor:
        pairs = zip(self.cseq, torch.unbind(value, self.dim), strict=True)
        return torch.stack([part.check(piece) for part, piece in pairs], self.dim)


greater_than, greater_than_eq, less_than = _GreaterThan, _GreaterThanEq, _LessThan
interval, half_open_interval, integer_interval = _Interval, _HalfOpenInterval, _IntegerInterval
independent, multinomial, cat, stack = _IndependentConstraint, _Multinomial, _Cat, _Stack
dependent, dependent_property = _Dependent(), _DependentProperty

real, boolean, one_hot, simplex = _Real(), _Boolean(), _OneHot(), _Simplex()
real_vector = independent(real, 1)
positive, nonnegative, unit_interval = greater_than(0.0), greater_than_eq(0.0), interval(0.0, 1.0)
positive_integer, nonnegative_integer = _IntegerGreaterThan(1), _IntegerGreaterThan(0)
square, symmetric, lower_triangular = _Square(), _Symmetric(), _LowerTriangular()
lower_cholesky, corr_cholesky = _LowerCholesky(), _CorrCholesky()
positive_definite, positive_semidefinite = _PositiveDefinite(), _PositiveSemidefinite()

__getattr__ = complete(__name__)
