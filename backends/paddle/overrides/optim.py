"""Sends the optimizers' steps to Paddle's fused kernels.

Those trust the sizes that they are given, so nothing reaches them unchecked.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from paddle import _C_ops
from paddle.base import core, framework

from compat._optim import stepping
from compat._optim.rule import Rule
from compat._optim.stepping import Update

from ..dtypes import FLOATS, HAS_DEVICES
from . import overrides
from .optim_kernels import kernel_for, scaled

_Tensor = core.eager.Tensor
_is_contiguous = _Tensor.is_contiguous


@overrides(stepping.surely_fit)
def surely_fit(x: Any, gradient: Any, buffers: Sequence[Any]) -> Any:
    if not isinstance(x, _Tensor) or (dtype := x.dtype) not in FLOATS or not gradient.is_dense():
        return NotImplemented
    shape = x.shape
    for y in (gradient, *buffers):
        if (
            y.dtype is not dtype
            or y.shape != shape
            or (HAS_DEVICES and not x.place._equals(y.place))
        ):
            return NotImplemented
    return True


def _apply_all(rule: Rule, updates: Sequence[Update]) -> None:
    settings, kernel, dtype, place = rule.settings, None, None, None
    maximize, decay = settings.maximize, settings.weight_decay
    kept = 1 - settings.lr * decay if decay and settings.decoupled_weight_decay else None
    for update in updates:
        x, gradient, _, buffers, _ = update
        if x.dtype is not dtype or (HAS_DEVICES and not x.place._equals(place)):
            dtype, place = x.dtype, x.place
            kernel = kernel_for(rule, dtype, place)
        if not kernel or 0 in x.shape or not all(map(_is_contiguous, (x, *buffers))):
            stepping.apply(rule, update)
            continue
        if not gradient.is_contiguous():  # as that of a weight that was used transposed
            gradient = gradient.clone()
        if maximize:
            gradient = scaled(gradient, -1.0)
        if kept is not None:
            _C_ops.scale_(x, kept, 0.0, True)
        elif decay:
            gradient = _C_ops.add_(scaled(x, decay), gradient)
        kernel(update, gradient)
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
