"""One step of each optimizer for one parameter, with torch's numbers, on Paddle's fused kernels.

Those have no public form apart from Paddle's own optimizers, hence `_C_ops`.
"""

from __future__ import annotations

import ctypes
import math
from collections.abc import Callable, MutableMapping
from typing import Any

import paddle
from paddle import _C_ops
from paddle.base import core, framework

from compat._errors import UnsupportedError
from compat._typing import Tensor

from .creation import CPU, contiguous, full, untraced_full
from .custom_backward import set_recording
from .dtypes import COMPLEX, FLOATS
from .elementwise import sqrt
from .grad import assign
from .versions import VERSION, too_old


def plainly(function: Callable[[], None]) -> None:
    """Call `function`, and neither record gradients nor narrow dtypes."""
    tracer = framework._dygraph_tracer()
    recording, level = paddle.is_grad_enabled(), tracer._amp_level
    set_recording(False)
    tracer._amp_level = core.AmpLevel.O0
    try:
        function()
    finally:
        tracer._amp_level = level
        set_recording(recording)


def _scaled(x: Tensor, factor: float) -> Tensor:
    return _C_ops.scale(x, factor, 0.0, True)


def _as_floats(x: Tensor) -> Tensor:
    x = contiguous(x.detach())
    if x.dtype in COMPLEX:
        return paddle.as_real(x).clone()
    return x if x.dtype in FLOATS else x.astype("float32")


def _write_back(x: Tensor, floats: Tensor) -> None:
    assign(x, paddle.as_complex(floats) if x.dtype in COMPLEX else floats.astype(x.dtype))


def _count(steps: Tensor) -> int:
    """Add one to a count of steps. Through its address where possible: a kernel takes 4 µs."""
    if steps.dtype in (paddle.float32,) and not steps.shape and steps.place.is_cpu_place():
        count = ctypes.c_float.from_address(steps.data_ptr())
        count.value += 1
        return int(count.value)
    return int(_C_ops.increment_(steps, 1.0).item())


class Update:
    """One step of one group."""

    counts_steps = True

    def __init__(self, group: dict[str, Any]) -> None:
        self.group, self.lr, self.decay = group, float(group["lr"]), float(group["weight_decay"])
        self.slots: list[str] = []
        self._numbers: dict[float, Tensor] = {}
        self._dtype = self._place = None  # of the numbers

    def number(self, value: float, like: Tensor) -> Tensor:
        """Return `value` as a tensor beside `like`, the parameter that is being updated."""
        if value not in self._numbers:
            self._numbers[value] = untraced_full(float(value), like)
        return self._numbers[value]

    def descend(self, x: Tensor, direction: Tensor) -> None:
        _C_ops.sgd_(x, self.number(self.lr, x), direction, None, False)

    def apply(self, x: Tensor, gradient: Tensor, states: MutableMapping[Tensor, Any]) -> None:
        if not gradient.is_dense():
            raise UnsupportedError("sparse gradients are not portable. Use a dense embedding.")
        dtype, place = (x.dtype,), x.place
        if not (self._dtype in dtype and place._equals(self._place)):
            self._dtype, self._place, self._numbers = dtype[0], place, {}
        state = states[x] if self.slots else {}
        step = 1 if not state else 2  # all that an update without a count needs to know
        if self.counts_steps:
            if not state:
                state["step"] = full((), 0, paddle.float32, CPU)
            step = _count(state["step"])
        for name in self.slots:
            if name not in state:
                state[name] = full(x.shape, 0, x.dtype, place)
            elif state[name].dtype not in dtype:
                raise RuntimeError(
                    "a parameter was cast after its first step. Make a new optimizer."
                )
        tensors = [x, *[state[name] for name in self.slots]]
        if dtype[0] in FLOATS and x.is_contiguous() and gradient.is_contiguous():
            self._run(step, gradient, *tensors)
        else:
            floats = [_as_floats(tensor) for tensor in tensors]
            self._run(step, _as_floats(gradient), *floats)
            for tensor, result in zip(tensors, floats, strict=True):
                _write_back(tensor, result)
        x._bump_inplace_version()  # so that a stale graph raises, as in torch

    def _run(self, step: int, gradient: Tensor, x: Tensor, *slots: Tensor) -> None:
        if self.group["maximize"]:
            gradient = _scaled(gradient, -1.0)
        if self.decay and self.group.get("decoupled_weight_decay"):
            _C_ops.scale_(x, 1 - self.lr * self.decay, 0.0, True)
        elif self.decay:
            gradient = _C_ops.add_(_scaled(x, self.decay), gradient)
        self.move(step, gradient, x, *slots)

    def move(self, step: int, gradient: Tensor, x: Tensor, *slots: Tensor) -> None:
        raise NotImplementedError


def _blend(average: Tensor, kept: float, addition: Tensor) -> Tensor:
    return _C_ops.add_(_C_ops.scale_(average, kept, 0.0, True), addition)


class SGD(Update):
    counts_steps = False

    def __init__(self, group: dict[str, Any]) -> None:
        super().__init__(group)
        self.slots = ["momentum_buffer"] if group["momentum"] else []

    def move(self, step: int, gradient: Tensor, x: Tensor, *slots: Tensor) -> None:
        if not slots:
            return self.descend(x, gradient)
        momentum, nesterov = float(self.group["momentum"]), bool(self.group["nesterov"])
        if self.group["dampening"] and step > 1:
            gradient = _scaled(gradient, 1.0 - self.group["dampening"])
        if x.dtype in (paddle.float32,):  # the kernel rounds the momentum to float32
            rate = self.number(self.lr, x)
            _C_ops.momentum_(
                x, gradient, *slots, rate, None, momentum, nesterov, "", 0.0, False, 1.0
            )
        else:
            velocity = _blend(slots[0], momentum, gradient)
            self.descend(x, gradient + _scaled(velocity, momentum) if nesterov else velocity)


class Adam(Update):
    def __init__(self, group: dict[str, Any]) -> None:
        super().__init__(group)
        if group["amsgrad"] and VERSION < (3, 0):
            raise too_old("amsgrad", "3.0")
        self._betas = [float(beta) for beta in group["betas"]]
        self.slots = ["exp_avg", "exp_avg_sq", *["max_exp_avg_sq"] * bool(group["amsgrad"])]

    def move(self, step: int, gradient: Tensor, x: Tensor, *slots: Tensor) -> None:
        beta1, beta2 = self._betas
        # The kernel's own powers of the betas are held at 0, and their effect is folded in here.
        root, zero = math.sqrt(1 - beta2**step), self.number(0.0, x)
        rate = self.number(self.lr * root / (1 - beta1**step), x)
        eps = self.group["eps"] * root
        rest = (zero, zero, None, None, beta1, beta2, eps, False, 1000, False, False)
        if VERSION < (3, 0):
            _C_ops.adam_(x, gradient, rate, *slots, *rest)
        else:
            _C_ops.adam_(x, gradient, rate, *(*slots, None)[:3], *rest, len(slots) == 3)


class RMSprop(Update):
    def __init__(self, group: dict[str, Any]) -> None:
        super().__init__(group)
        optional = {"momentum_buffer": group["momentum"], "grad_avg": group["centered"]}
        self.slots = ["square_avg", *[name for name in optional if optional[name]]]

    def move(self, step: int, gradient: Tensor, x: Tensor, *slots: Tensor) -> None:
        alpha = float(self.group["alpha"])
        part = _scaled(gradient, 1 - alpha)
        variance = _blend(slots[0], alpha, part * gradient)
        if self.group["centered"]:
            mean = _blend(slots[-1], alpha, part)
            variance = variance - mean * mean
        direction = gradient / _C_ops.add_(sqrt(variance), self.number(self.group["eps"], x))
        if self.group["momentum"]:
            direction = _blend(slots[1], float(self.group["momentum"]), direction)
        self.descend(x, direction)
