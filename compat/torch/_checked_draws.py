"""Draws with torch's checks, which its sampling functions and methods share."""

from __future__ import annotations

import math
from operator import index
from typing import Any

from compat._devices.placement import device_of, to_device
from compat._dtypes import CATEGORY, COMPLEX, FLOAT, dtype_name, integer_range, real_of
from compat._grad.flags import detach
from compat._ops.conversion import to_numpy
from compat._ops.datatypes import finfo
from compat._ops.promotion import ONLY_FLOATING, dtype_in
from compat._ops.random import draws, samplers
from compat._ops.random.generators import AnyGenerator
from compat._ops.shapes import broadcast_to
from compat._registry.dispatch import is_tensor, require_tensor
from compat._typing import Tensor

Source = AnyGenerator | None
_DIGITS = {"bfloat16": 8, "float16": 11, "float32": 24, "float64": 53}


def require(condition: bool, need: str, *found: object) -> None:
    if not condition:
        raise ValueError(f"{need}, not {', '.join(map(str, found))}")


def require_floating(function: str, x: Tensor, or_complex: bool = False) -> str:
    require_tensor(x)
    name = dtype_name(x.dtype)
    return dtype_in(ONLY_FLOATING, function, real_of(name) if or_complex else name)


def require_within(need: str, x: Tensor, low: float, high: float = math.inf) -> None:
    if draws.is_on_cpu(x) and 0 not in x.shape:
        values = to_numpy(x)
        least, most = values.min(), values.max()
        require(low <= least <= most <= high, need, most if low <= least else least)


def uniform(like: Tensor, low: float, high: float, generator: Source) -> Tensor:
    largest = finfo(require_floating("uniform sampling", like, or_complex=True)).max
    fits = -largest <= low <= high <= largest and high - low <= largest
    require(fits, "uniform_ needs from <= to, both within the range of the dtype", low, high)
    return draws.uniform(like, low, high, generator)


def normal(like: Tensor, mean: float, std: float, generator: Source) -> Tensor:
    require_floating("normal sampling", like, or_complex=True)
    require(std >= 0, "a normal distribution needs std >= 0", std)
    return draws.normal(like, mean, std, generator)


def whole_numbers(like: Tensor) -> tuple[int, int]:
    """Return the ends of the run of whole numbers that the dtype of `like` holds."""
    name = dtype_name(like.dtype)
    if CATEGORY[name] == COMPLEX:
        raise TypeError(f"whole numbers cannot be drawn as {name}. Use a real dtype.")
    if CATEGORY[name] == FLOAT:
        return -(2 ** _DIGITS[name]), 2 ** _DIGITS[name]
    return (0, 1) if name == "bool" else integer_range(name)


def integers(like: Tensor, low: int, high: int | None, generator: Source) -> Tensor:
    least, most = whole_numbers(like)
    low, high = whole(low), most + 1 if high is None else whole(high)
    need = f"the bounds must rise, within {least} and {most + 1} for {dtype_name(like.dtype)}"
    require(least <= low < high <= most + 1, need, low, high)
    return draws.integers(like, low, high, generator)


def whole(bound: Any) -> int:
    return int(bound) if is_tensor(bound) else index(bound)


def read_bounds(
    given: tuple[Any, ...], names: tuple[str, ...], options: dict[str, Any]
) -> list[Any]:
    """Read arguments whose first, the lower bound, may be left out."""
    named = [options.pop(name) for name in names if name in options]
    found = [*given, *named]
    if len(found) not in (len(names), len(names) - 1):
        raise TypeError(f"expected {', '.join(names)}, of which only the first is optional")
    return found if len(found) == len(names) else [0, *found]


def bernoulli(like: Tensor, p: Any, generator: Source) -> Tensor:
    whole_numbers(like)
    if not is_tensor(p):
        require(0 <= p <= 1, "a probability is from 0 to 1", p)
        return draws.bernoulli(like, p, generator)
    require_floating("bernoulli's probabilities", p)
    require_within("a probability is from 0 to 1", p, 0, 1)
    p = detach(p) if p.shape == like.shape else broadcast_to(detach(p), like.shape)
    return samplers.bernoulli_each(like, to_device(p, device_of(like)), generator)
