"""Paddle's mixed precision."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import cache
from typing import Any

import paddle
from paddle.base import core, framework

from compat._devices.spec import Device
from compat._errors import UnsupportedError
from compat._typing import Tensor


@cache
def _has_kernels(device: str, dtype: str) -> bool:
    try:
        probe = paddle.ones([1, 1]).astype(dtype)
        paddle.matmul(probe, probe)
    except (RuntimeError, ValueError):  # the second from a GPU that is too old for bfloat16
        return False
    return True


@contextmanager
def autocast_here(dtype: str, enabled: bool) -> Iterator[None]:
    """Enter autocast for Paddle's current device."""
    if enabled and not _has_kernels(paddle.get_device(), dtype):
        raise UnsupportedError(f"Paddle has no {dtype} kernels for it.")
    with ExitStack() as stack:
        with warnings.catch_warnings(record=True) as refusals:
            warnings.simplefilter("always", UserWarning)
            stack.enter_context(paddle.amp.auto_cast(enabled, dtype=dtype))
        if refusals:
            raise UnsupportedError(str(refusals[0].message))
        yield


def host_autocast(dtype: str, enabled: bool, /) -> AbstractContextManager[object]:
    raise UnsupportedError("Paddle's autocast works on accelerators only.")


def autocast_dtype(device_type: str, /) -> str | None:
    tracer = framework._dygraph_tracer()
    if device_type == "cpu" or tracer is None or tracer._amp_level == core.AmpLevel.O0:
        return None
    return str(tracer._amp_dtype) if Device(paddle.get_device()).type == device_type else None


class Scaler:
    """torch's scaler, on Paddle's tensors.

    Paddle's own prints at each overflow, turns itself off on the CPU and outside float16, and
    leaves float64 gradients scaled.
    """

    def __init__(self, device_type: str, has_float64: bool, /) -> None:
        self._state: dict[str, Any] = {}
        self._finite: dict[int, bool] = {}
        self._stepped: set[int] = set()

    def scale(self, outputs: Tensor, /) -> Tensor:
        if outputs.dtype in (paddle.float16, paddle.bfloat16):
            outputs = outputs.astype("float32")  # the scale itself overflows float16
        return outputs * self.get_scale()

    def unscale_(self, optimizer: Any, /) -> None:
        if id(optimizer) in self._finite:
            raise RuntimeError("unscale_() or step() was already called. Call update() first.")
        checks = []
        for gradient in map(paddle.Tensor.detach, _gradients(optimizer)):
            gradient.scale_(1 / self.get_scale())
            checks.append(paddle.isfinite(gradient).all())
        self._finite[id(optimizer)] = not checks or bool(paddle.stack(checks).all())

    def step(self, optimizer: Any, /) -> Any:
        if id(optimizer) in self._stepped:
            raise RuntimeError("step() was already called. Call update() first.")
        if id(optimizer) not in self._finite:
            self.unscale_(optimizer)
        self._stepped.add(id(optimizer))
        return optimizer.step() if self._finite[id(optimizer)] else None

    def update(self, new_scale: float | None, /) -> None:
        state = self._state
        if new_scale is not None:
            state["scale"] = new_scale
        elif not self._finite:
            raise RuntimeError("update() has nothing to go by. Call step() first.")
        elif not all(self._finite.values()):
            state["scale"] *= state["backoff_factor"]
            state["_growth_tracker"] = 0
        else:
            state["_growth_tracker"] = (state["_growth_tracker"] + 1) % state["growth_interval"]
            grown = state["scale"] * state["growth_factor"]
            if not state["_growth_tracker"] and grown <= paddle.finfo(paddle.float32).max:
                state["scale"] = grown
        self._finite.clear()
        self._stepped.clear()

    def get_scale(self) -> float:
        return float(self._state["scale"])

    def state_dict(self) -> dict[str, Any]:
        return dict(self._state)

    def load_state_dict(self, state: dict[str, Any], /) -> None:
        self._state = state


def _gradients(optimizer: Any) -> list[Tensor]:
    entries = getattr(optimizer, "param_groups", None) or optimizer._parameter_list
    groups = (entry["params"] if isinstance(entry, dict) else [entry] for entry in entries)
    return [p.grad for group in groups for p in group if p.grad is not None]


scaler = Scaler
