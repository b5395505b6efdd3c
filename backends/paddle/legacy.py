"""Mends the kernels of a Paddle before 3.3, or has them refuse and name the version to install."""

from __future__ import annotations

import math
from collections.abc import Callable
from importlib import import_module
from types import ModuleType
from typing import Any

import paddle

from compat._grad.higher_order import mode
from compat._ops import elementwise_rules as rules
from compat._ops.derivatives import Kernel, with_rule
from compat._ops.indexing import from_front, require_in_range
from compat._ops.reductions.basic import extreme_rule
from compat._typing import Tensor

from . import creation, elementwise, fft, indexing, linalg, nn, reductions, shapes
from .dtypes import COMPLEX, TAKING_BOOL, takes_bool
from .versions import VERSION, too_old

# The first version in which each of these is known to be right.
_RIGHT_FROM = {"argsort": (3, 0), "nextafter": (3, 0), "round": (3, 2)}


def _holds(test: Callable[[Tensor], bool], value: object) -> bool:
    if isinstance(value, (list, tuple)):
        return any(_holds(test, item) for item in value)
    return isinstance(value, paddle.Tensor) and test(value)


def _guarded(name: str, kernel: Kernel) -> Kernel:
    def call(*args: Any) -> Any:
        if _RIGHT_FROM.get(name, VERSION) > VERSION:
            raise too_old(name, "{}.{}".format(*_RIGHT_FROM[name]))
        if _holds(lambda x: 0 in x.shape, args) or (
            name in ("tile", "broadcast_to") and 0 in args[1]
        ):
            raise too_old(f"{name} of an empty tensor", "3.3")
        if VERSION < (3, 0) and (mode.on or _holds(lambda x: x.dtype in COMPLEX, args)):
            raise too_old("higher_order" if mode.on else f"{name} of complex numbers", "3.0")
        try:
            return kernel(*args)
        except RuntimeError as error:
            if "is not registered" in str(error):
                raise too_old(f"{name} of this dtype", "3.3") from error
            raise

    return takes_bool(call) if kernel in TAKING_BOOL else call


def _kernel_names(topic: ModuleType) -> list[str]:
    name = topic.__name__.rpartition(".")[2]
    contract = import_module(f"compat._contract.{'linalg' if name == 'fft' else name}")
    protocol = getattr(contract, {"dtypes": "DTypes"}.get(name, name.capitalize()))
    return [n for n in {*protocol.__annotations__, *vars(protocol)} if n.islower() and n[0] != "_"]


def _pairwise(kernel: Kernel) -> Kernel:
    """Paddle's maximum and minimum drop NaN, and give a tie's gradient to one side."""

    def call(x1: Tensor, x2: Tensor) -> Tensor:
        if not paddle.is_floating_point(x1):
            return kernel(x1, x2)
        return paddle.where((x1 < x2) | (x1 > x2), kernel(x1, x2), x1 * 0.5 + x2 * 0.5)

    return call


def _extreme(kernel: Kernel) -> Kernel:
    """Paddle's max and min drop NaN, and give each tie the whole gradient."""

    def call(x: Tensor, axis: Any, keepdims: bool) -> Tensor:
        found = kernel(x, axis, keepdims)
        if not paddle.is_floating_point(x):
            return found
        gaps = paddle.any(paddle.isnan(x), axis, keepdims)
        return paddle.where(gaps, paddle.full_like(found, math.nan), found)

    return with_rule(call, extreme_rule)


def _checked(kernel: Kernel) -> Kernel:
    """Paddle refuses a negative index, or reads stray memory for it and for any out of range."""

    def call(x: Tensor, indices: Tensor, axis: int) -> Tensor:
        require_in_range(indices, -x.shape[axis], x.shape[axis])
        return kernel(x, from_front(indices, x.shape[axis]), axis)

    return call


def apply() -> None:
    """Replace the kernels in this adapter's own modules."""
    if VERSION < (3, 2):
        elementwise.maximum = _pairwise(paddle.maximum)
        elementwise.minimum = _pairwise(paddle.minimum)
        elementwise.clip = rules.clip  # Paddle gives a bound no gradient
        elementwise.pow = with_rule(elementwise.pow, rules.pow_rule)  # and NaN at 0
        elementwise.atan2 = with_rule(elementwise.atan2, rules.atan2_rule)
        elementwise.WITH_SCALAR = {}  # and rounds a scalar to float32
        reductions.max, reductions.min = _extreme(paddle.max), _extreme(paddle.min)
        for name in ("take", "gather"):
            setattr(indexing, name, _checked(getattr(indexing, name)))
    for topic in (elementwise, shapes, reductions, indexing, linalg, fft, nn):
        for name in _kernel_names(topic):
            setattr(topic, name, _guarded(name, getattr(topic, name)))
    for name in ("clone", "empty_like", "zeros_like", "ones_like"):
        setattr(creation, name, _guarded(name, getattr(creation, name)))
