"""Paddle's own generators."""

from __future__ import annotations

from typing import Any

import paddle
from paddle.base import core

from compat._typing import DType, Place, Shape, Tensor

from .creation import full, made_on
from .tracing import is_tracing
from .versions import VERSION


def rand(shape: Shape, dtype: DType, place: Place, /) -> Tensor:
    return made_on(place, paddle.uniform, list(shape), dtype, 0.0, 1.0)


def randn(shape: Shape, dtype: DType, place: Place, /) -> Tensor:
    return made_on(place, paddle.standard_normal, list(shape), dtype)


def randint(low: int, high: int, shape: Shape, place: Place, /) -> Tensor:
    def below(limit: int) -> Tensor:
        return made_on(place, paddle.randint, 0, limit, list(shape))

    def number(value: int) -> Tensor:
        return full((), value, paddle.int64, place)

    span = high - low
    if span < 2**31:
        return below(span) + number(low)
    # Paddle's bounds are 32-bit. The remainder of 63 random bits is even to 1 part in 2**63 / span.
    bits = (below(2**21) * number(2**21) + below(2**21)) * number(2**21) + below(2**21)
    return bits % number(span) + number(low)


def randperm(count: int, place: Place, /) -> Tensor:
    return made_on(place, paddle.randperm, count) if count else full((0,), 0, paddle.int64, place)


def seed(seed: int, /) -> None:
    seed %= 2**63
    paddle.seed(seed)
    # paddle.seed reaches a plugin's devices only while one of them is the current device.
    for device in core.get_available_custom_device() or ():
        kind, _, index = device.partition(":")
        place = paddle.CustomPlace(kind, int(index or 0))
        core.default_custom_device_generator(place).manual_seed(seed)


def initial_seed() -> int | None:
    return None if is_tracing() else int(core.default_cpu_generator().initial_seed())


def plain_state(state: Any) -> object:
    """Return a generator's state as plain values. Before 3.0 those would leave out its engine."""
    return state.__getstate__() if VERSION >= (3, 0) else state


def native_state(state: Any) -> Any:
    if VERSION < (3, 0):
        return state
    native = core.GeneratorState.__new__(core.GeneratorState)
    native.__setstate__(tuple(state))
    return native


def host_state() -> object:
    return plain_state(core.default_cpu_generator().get_state())


def set_host_state(state: Any, /) -> None:
    core.default_cpu_generator().set_state(native_state(state))
