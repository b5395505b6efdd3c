"""The optimizers' steps on Paddle's fused kernels, with torch's numbers.

The kernels trust the sizes that they are given, so nothing reaches them unchecked.
"""

from __future__ import annotations

import ctypes
import math
from collections.abc import Callable, Sequence
from typing import Any

import paddle
from paddle import _C_ops
from paddle.base import core, framework

from compat._ops.elementwise import sqrt
from compat._optim import rules, stepping
from compat._optim.rule import Rule
from compat._optim.stepping import Update

from ..dtypes import FLOATS
from . import overrides

_Tensor, _FLOAT32 = core.eager.Tensor, paddle.float32
# A kernel that rounds a decay to float32 may move the weight of a new gradient by this fraction.
_TOLERATED = 2e-5


@overrides(stepping.surely_fit)
def surely_fit(x: Any, gradient: Any, buffers: Sequence[Any]) -> Any:
    if not isinstance(x, _Tensor) or x.dtype not in FLOATS or not gradient.is_dense():
        return NotImplemented
    shape, dtype, place = x.shape, x.dtype, x.place
    for y in (gradient, *buffers):
        if y.dtype is not dtype or y.shape != shape or not place._equals(y.place):
            return NotImplemented
    return True


class _Constants(dict[float, Any]):
    """Numbers as tensors of one dtype and device, which is how the kernels take a rate."""

    def __init__(self, dtype: Any, place: Any) -> None:
        self.dtype, self.place = dtype, place

    def __missing__(self, value: float) -> Any:
        constant = self[value] = _C_ops.full([1], value, self.dtype, self.place)
        return constant


def _scaled(x: Any, factor: float) -> Any:
    return _C_ops.scale(x, factor, 0.0, True)


def _accumulate(average: Any, kept: float, addition: Any) -> Any:
    return _C_ops.add_(_C_ops.scale_(average, kept, 0.0, True), addition)


def _count(update: Update) -> float:
    """Add one to the count of steps. Through its address where possible: a kernel takes 4 µs."""
    steps = update.state["step"]
    if steps.dtype is _FLOAT32 and not steps.shape and steps.place.is_cpu_place():
        count = ctypes.c_float.from_address(steps.data_ptr())
        count.value += 1
        return count.value
    return float(_C_ops.increment_(steps, 1.0))


def _rounding(decay: float, dtype: Any) -> float:
    """Return the weight that a kernel gives a new gradient, over the true `1 - decay`."""
    if dtype is not _FLOAT32 or decay == 1:
        return 1.0
    return (1 - ctypes.c_float(decay).value) / (1 - decay)


def _sgd(rule: rules.SGD, update: Update, gradient: Any, constants: _Constants) -> None:
    x, settings = update.parameter, rule.settings
    rate, momentum, nesterov = constants[settings.lr], settings.momentum, bool(settings.nesterov)
    if momentum:
        if settings.dampening and not update.is_first:
            gradient = _scaled(gradient, 1.0 - settings.dampening)
        if constants.dtype is _FLOAT32:  # the kernel rounds the momentum to float32
            options = (float(momentum), nesterov, "", 0.0, False, 1.0)
            _C_ops.momentum_(x, gradient, *update.buffers, rate, None, *options)
            return
        velocity = _accumulate(update.buffers[0], momentum, gradient)
        gradient = _C_ops.add_(_scaled(velocity, momentum), gradient) if nesterov else velocity
    _C_ops.sgd_(x, rate, gradient, None, False)


def _adam(rule: rules.Adam, update: Update, gradient: Any, constants: _Constants) -> None:
    settings, step = rule.settings, _count(update)
    beta1, beta2 = settings.betas
    # The kernel's own powers of the betas are held at 0, and their effect is folded in here.
    root = math.sqrt((1 - beta2**step) * _rounding(beta2, constants.dtype))
    rate, zero = constants[settings.lr * root / (1 - beta1**step)], constants[0.0]
    moments = (*update.buffers, None)[:3]
    options = (beta1, beta2, settings.eps * root, False, 1000, False, False, bool(settings.amsgrad))
    _C_ops.adam_(update.parameter, gradient, rate, *moments, zero, zero, None, None, *options)


def _rmsprop(rule: rules.RMSprop, update: Update, gradient: Any, constants: _Constants) -> None:
    """Composed in place: Paddle's kernel adds epsilon before the root."""
    settings, buffers = rule.settings, update.buffers
    _count(update)
    part = _scaled(gradient, 1 - settings.alpha)
    variance = _accumulate(buffers[0], settings.alpha, _C_ops.multiply(part, gradient))
    if settings.centered:
        mean = _accumulate(buffers[-1], settings.alpha, part)
        variance = _C_ops.subtract(variance, _C_ops.multiply(mean, mean))
    direction = _C_ops.divide(gradient, _C_ops.add_(sqrt(variance), constants[settings.eps]))
    if settings.momentum:
        direction = _accumulate(buffers[1], settings.momentum, direction)
    _C_ops.sgd_(update.parameter, constants[settings.lr], direction, None, False)


def _adagrad(rule: rules.Adagrad, update: Update, gradient: Any, constants: _Constants) -> None:
    rate, eps = constants[rule.rate(_count(update))], float(rule.settings.eps)
    _C_ops.adagrad_(update.parameter, gradient, *update.buffers, rate, None, eps, False)


def _adadelta(rule: rules.Adadelta, update: Update, gradient: Any, constants: _Constants) -> None:
    settings = rule.settings
    _count(update)
    options = (float(settings.rho), float(settings.eps), False)
    rate = constants[settings.lr]
    _C_ops.adadelta_(update.parameter, gradient, *update.buffers, rate, None, *options)


_KERNELS: dict[type[Rule], Callable[..., None]] = {
    rules.SGD: _sgd,
    rules.Adam: _adam,
    rules.AdamW: _adam,
    rules.RMSprop: _rmsprop,
    rules.Adagrad: _adagrad,
    rules.Adadelta: _adadelta,
}


def _kernel_for(rule: Rule, dtype: Any) -> Callable[..., None] | None:
    kernel, settings = _KERNELS.get(type(rule)), rule.settings
    if dtype not in FLOATS or (kernel in (_adagrad, _adadelta) and dtype is not _FLOAT32):
        return None  # those two take their settings as float32
    decays = settings.betas or (settings.rho,)
    return kernel if all(abs(_rounding(d, dtype) - 1) < _TOLERATED for d in decays) else None


def _apply_all(rule: Rule, updates: Sequence[Update]) -> None:
    settings, constants, kernel = rule.settings, _Constants(None, None), None
    for update in updates:
        x, gradient = update.parameter, update.gradient
        if x.dtype is not constants.dtype or not x.place._equals(constants.place):
            constants, kernel = _Constants(x.dtype, x.place), _kernel_for(rule, x.dtype)
        tensors = (x, gradient, *update.buffers)
        if kernel is None or 0 in x.shape or not all(map(_Tensor.is_contiguous, tensors)):
            stepping.apply(rule, update)
            continue
        if settings.maximize:
            gradient = _scaled(gradient, -1.0)
        if settings.weight_decay and settings.decoupled_weight_decay:
            _C_ops.scale_(x, 1 - settings.lr * settings.weight_decay, 0.0, True)
        elif settings.weight_decay:
            gradient = _C_ops.add_(_scaled(x, settings.weight_decay), gradient)
        kernel(rule, update, gradient, constants)
        x._bump_inplace_version()  # so that a stale graph raises, as in torch


@overrides(stepping.apply_all)
def apply_all(rule: Rule, updates: Sequence[Update]) -> Any:
    if not isinstance(updates[0].parameter, _Tensor):
        return NotImplemented
    tracer = framework._dygraph_tracer()
    recording, level = core._has_grad(), tracer._amp_level
    try:
        core._set_has_grad(False)
        tracer._amp_level = core.AmpLevel.O0
        _apply_all(rule, updates)
    finally:
        tracer._amp_level = level
        core._set_has_grad(recording)
    return None
