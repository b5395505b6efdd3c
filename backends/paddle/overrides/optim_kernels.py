"""Each optimizer's step for one parameter, with torch's numbers, from Paddle's kernels."""

from __future__ import annotations

import ctypes
import math
from collections.abc import Callable
from types import MethodType
from typing import Any

import paddle
from paddle import _C_ops

from compat._ops.elementwise import maximum, sqrt
from compat._optim import rules
from compat._optim.rule import Rule
from compat._optim.stepping import Update

from ..dtypes import FLOATS, HAS_DEVICES

_FLOAT32 = paddle.float32
# A kernel that rounds a decay to float32 may move the weight of a new gradient by this fraction.
_TOLERATED = 2e-5


def scaled(x: Any, factor: float) -> Any:
    return _C_ops.scale(x, factor, 0.0, True)


def _accumulate(average: Any, kept: float, addition: Any) -> Any:
    return _C_ops.add_(_C_ops.scale_(average, kept, 0.0, True), addition)


def _number(update: Update, name: str, factor: float = 1, addition: float = 0) -> float:
    """Change a number in the state. Through its address where possible: a kernel takes 4 µs."""
    x = update.state[name]
    if x.dtype is _FLOAT32 and not x.shape and (not HAS_DEVICES or x.place.is_cpu_place()):
        number = ctypes.c_float.from_address(x.data_ptr())
        number.value = number.value * factor + addition
        return number.value
    return float(_C_ops.scale_(x, factor, addition, True).item())


def _rounding(decay: float, dtype: Any) -> float:
    """Return the weight that a kernel gives a new gradient, over the true `1 - decay`."""
    if dtype is not _FLOAT32 or decay == 1:
        return 1.0
    return (1 - ctypes.c_float(decay).value) / (1 - decay)


class _Kernels(dict[float, Any]):
    """The steps of one group, for one dtype and device. Its items are numbers as such tensors."""

    def __init__(self, rule: Any, dtype: Any, place: Any) -> None:
        self.rule, self.settings, self.dtype, self.place = rule, rule.settings, dtype, place
        self.betas = rule.settings.betas or (0.0, rule.settings.alpha or rule.settings.rho or 0.0)
        self.rounding = _rounding(self.betas[1], dtype)

    def __missing__(self, value: float) -> Any:
        constant = self[value] = _C_ops.full([1], value, self.dtype, self.place)
        return constant

    def descend(self, x: Any, direction: Any, rate: float) -> None:
        _C_ops.sgd_(x, self[rate], direction, None, False)

    def adapt(
        self, x: Any, gradient: Any, moments: list[Any], betas: Any, rate: float, eps: float
    ) -> None:
        """Update the moments, and take `rate * mean / (sqrt(square) + eps)` from `x`."""
        # The kernel's own powers of the betas are held at 0. Its rounding of beta2 is undone.
        zero, root, amsgrad = self[0.0], math.sqrt(self.rounding), len(moments) == 3
        _C_ops.adam_(
            *(x, gradient, self[rate * root], moments[0], moments[1]),
            *(moments[2] if amsgrad else None, zero, zero, None, None),
            *(betas[0], betas[1], eps * root, False, 1000, False, False, amsgrad),
        )

    def sgd(self, update: Update, gradient: Any) -> None:
        x, settings = update.parameter, self.settings
        momentum, nesterov = float(settings.momentum), bool(settings.nesterov)
        if momentum:
            (velocity,) = update.buffers
            if settings.dampening and not update.is_first:
                gradient = scaled(gradient, 1.0 - settings.dampening)
            if self.dtype is _FLOAT32:  # the kernel rounds the momentum to float32
                options = (momentum, nesterov, "", 0.0, False, 1.0)
                _C_ops.momentum_(x, gradient, velocity, self[settings.lr], None, *options)
                return
            _accumulate(velocity, momentum, gradient)
            gradient = _C_ops.add_(scaled(velocity, momentum), gradient) if nesterov else velocity
        self.descend(x, gradient, settings.lr)

    def adam(self, update: Update, gradient: Any) -> None:
        settings, betas, step = self.settings, self.betas, _number(update, "step", 1, 1)
        root = math.sqrt(1 - betas[1] ** step)
        rate = settings.lr * root / (1 - betas[0] ** step)
        self.adapt(update.parameter, gradient, update.buffers, betas, rate, settings.eps * root)

    def radam(self, update: Update, gradient: Any) -> None:
        x, betas, step = update.parameter, self.betas, _number(update, "step", 1, 1)
        rate, rectifier = self.settings.lr / (1 - betas[0] ** step), self.rule.rectifier(step)
        if rectifier is None:
            self.adapt(x, gradient, update.buffers, betas, 0.0, 1.0)
            self.descend(x, update.buffers[0], rate)
        else:
            rate *= rectifier * math.sqrt(1 - betas[1] ** step)
            self.adapt(x, gradient, update.buffers, betas, rate, self.settings.eps)

    def nadam(self, update: Update, gradient: Any) -> None:
        x, settings, step = update.parameter, self.settings, _number(update, "step", 1, 1)
        mu, next_mu = self.rule.momentum(step), self.rule.momentum(step + 1)
        product, root = _number(update, "mu_product", mu), math.sqrt(1 - self.betas[1] ** step)
        rate, eps = settings.lr * root, settings.eps * root
        ahead, present = next_mu / (1 - product * next_mu), (1 - mu) / (1 - product)
        self.adapt(x, gradient, update.buffers, self.betas, rate * ahead, eps)
        unchanged = [gradient.clone(), update.buffers[1]]
        self.adapt(x, gradient, unchanged, (1.0, 1.0), rate * present, eps)

    def adamax(self, update: Update, gradient: Any) -> None:
        """Composed in place: Paddle's kernel adds epsilon to the other term of the maximum."""
        (beta1, beta2), (mean, peak) = self.betas, update.buffers
        rate = self.settings.lr / (1 - beta1 ** _number(update, "step", 1, 1))
        _accumulate(mean, beta1, scaled(gradient, 1 - beta1))
        size = _C_ops.scale_(_C_ops.abs(gradient), 1.0, self.settings.eps, True)
        _C_ops.assign_out_(maximum(_C_ops.scale_(peak, beta2, 0.0, True), size), peak)
        self.descend(update.parameter, _C_ops.divide(mean, peak), rate)

    def rmsprop(self, update: Update, gradient: Any) -> None:
        """Paddle's own kernel adds epsilon before the root. Adam's without a beta1 is right."""
        x, settings, buffers = update.parameter, self.settings, update.buffers
        _number(update, "step", 1, 1)
        if settings.centered:
            part = scaled(gradient, 1 - settings.alpha)
            square = _accumulate(buffers[0], settings.alpha, _C_ops.multiply(part, gradient))
            mean = _accumulate(buffers[-1], settings.alpha, part)
            deviation = sqrt(_C_ops.subtract(square, _C_ops.multiply(mean, mean)))
            direction = _C_ops.divide(gradient, _C_ops.scale_(deviation, 1.0, settings.eps, True))
            if settings.momentum:
                direction = _accumulate(buffers[1], settings.momentum, direction)
            self.descend(x, direction, settings.lr)
            return
        moments = [gradient.clone(), buffers[0]]
        if settings.momentum:
            velocity = _C_ops.scale_(buffers[1], settings.momentum, 0.0, True)
            self.adapt(velocity, gradient, moments, self.betas, -1.0, settings.eps)
            self.descend(x, velocity, settings.lr)
        else:
            self.adapt(x, gradient, moments, self.betas, settings.lr, settings.eps)

    def adagrad(self, update: Update, gradient: Any) -> None:
        rate, eps = self[self.rule.rate(_number(update, "step", 1, 1))], float(self.settings.eps)
        _C_ops.adagrad_(update.parameter, gradient, update.buffers[0], rate, None, eps, False)

    def adadelta(self, update: Update, gradient: Any) -> None:
        settings = self.settings
        _number(update, "step", 1, 1)
        options = (self[settings.lr], None, float(settings.rho), float(settings.eps), False)
        _C_ops.adadelta_(update.parameter, gradient, *update.buffers, *options)


_ANY_FLOAT = {
    rules.SGD: _Kernels.sgd,
    rules.Adam: _Kernels.adam,
    rules.AdamW: _Kernels.adam,
    rules.RAdam: _Kernels.radam,
    rules.NAdam: _Kernels.nadam,
    rules.Adamax: _Kernels.adamax,
    rules.RMSprop: _Kernels.rmsprop,
}
# These two kernels round all their settings to float32.
_ONLY_FLOAT32 = {rules.Adagrad: _Kernels.adagrad, rules.Adadelta: _Kernels.adadelta}


def kernel_for(rule: Rule, dtype: Any, place: Any) -> Callable[[Update, Any], None] | None:
    """Return the step for checked, contiguous tensors, if Paddle's kernels can be right for it."""
    kind = type(rule)
    method = _ANY_FLOAT.get(kind) or (dtype is _FLOAT32 and _ONLY_FLOAT32.get(kind))
    if not method or dtype not in FLOATS:
        return None
    kernels = _Kernels(rule, dtype, place)
    is_exact = all(abs(_rounding(beta, dtype) - 1) < _TOLERATED for beta in kernels.betas)
    return MethodType(method, kernels) if is_exact else None
