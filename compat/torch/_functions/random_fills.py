"""The methods that fill a tensor with random values."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from compat._dtypes import dtype_name
from compat._ops import aliasing
from compat._ops.random import samplers
from compat._typing import Tensor
from compat.torch import _checked_draws as checked
from compat.torch._checked_draws import Source
from compat.torch._functions.creation import number_from
from compat.torch._table import method


def _fill(x: Tensor, draw: Callable[..., Tensor], *arguments: Any) -> Tensor:
    return aliasing.write(x, draw(x, *arguments), fresh=True)


@method()
def uniform_(
    self: Tensor, low: float = 0, to: float = 1, /, *, generator: Source = None, **bounds: float
) -> Tensor:
    low, to = bounds.pop("from", low), bounds.pop("to", to)
    _refuse_others(bounds)
    return _fill(self, checked.uniform, float(low), float(to), generator)


@method()
def random_(self: Tensor, *bounds: Any, generator: Source = None, **named: Any) -> Tensor:
    if not bounds and not named and dtype_name(self.dtype) == "int32":
        return _fill(self, samplers.natural_int32, generator)
    low, high = checked.read_bounds(bounds, ("from", "to"), named) if bounds or named else (0, None)
    _refuse_others(named)
    return _fill(self, checked.integers, low, high, generator)


def _refuse_others(keywords: dict[str, Any]) -> None:
    if keywords:
        raise TypeError(f"the bounds are named from and to, not {', '.join(keywords)}")


@method()
def normal_(self: Tensor, mean: float = 0, std: float = 1, *, generator: Source = None) -> Tensor:
    mean, std = [float(number_from(value).real) for value in (mean, std)]
    return _fill(self, checked.normal, mean, std, generator)


@method()
def bernoulli_(self: Tensor, p: Any = 0.5, *, generator: Source = None) -> Tensor:
    return _fill(self, checked.bernoulli, p, generator)


@method()
def exponential_(self: Tensor, lambd: float = 1, *, generator: Source = None) -> Tensor:
    checked.require_floating("exponential_", self)
    checked.require(lambd > 0, "exponential_ needs lambd > 0", lambd)
    return _fill(self, samplers.exponential, float(lambd), generator)


@method()
def cauchy_(
    self: Tensor, median: float = 0, sigma: float = 1, *, generator: Source = None
) -> Tensor:
    checked.require_floating("cauchy_", self)
    checked.require(sigma > 0, "cauchy_ needs sigma > 0", sigma)
    return _fill(self, samplers.cauchy, float(median), float(sigma), generator)


@method()
def log_normal_(
    self: Tensor, mean: float = 1, std: float = 2, *, generator: Source = None
) -> Tensor:
    checked.require_floating("log_normal_", self)
    checked.require(std > 0, "log_normal_ needs std > 0", std)
    return _fill(self, samplers.log_normal, float(mean), float(std), generator)


@method()
def geometric_(self: Tensor, p: float, *, generator: Source = None) -> Tensor:
    checked.whole_numbers(self)
    checked.require(0 < p < 1, "geometric_ needs p between 0 and 1", p)
    return _fill(self, samplers.geometric, float(p), generator)
