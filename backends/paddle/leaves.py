"""The `.grad` of Paddle's tensors, and hooks on it, with torch's meaning.

What Paddle has no place for is kept in a tensor's own `__dict__`.
"""

from __future__ import annotations

import functools
import weakref
from collections import OrderedDict
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import paddle
from paddle import _C_ops

from compat._errors import GradError
from compat._typing import DType, Tensor

from .creation import CPU, untraced_full
from .custom_backward import recordable
from .dtypes import DIFFERENTIABLE, FLOATS
from .engine import current, in_hook, set_recording
from .versions import IS_CURRENT

if TYPE_CHECKING:
    from compat._contract.grad import Hooks


def requires_grad(x: Tensor, /) -> bool:
    # Paddle passes the flag on to integer results.
    return not x.stop_gradient and x.dtype in DIFFERENTIABLE


def _notes(x: Tensor) -> dict[str, Any]:
    return getattr(x, "__dict__", {})  # a plain tensor of Paddle 2.6 has none


@functools.cache
def _zero(dtype: DType) -> Tensor:
    return _C_ops.full([1], 0.0, dtype, CPU)


def clear_grad(x: Tensor, /) -> None:
    if x._grad_ivar() is not None:
        _notes(x).pop("_compat_grad", None)
        # Clearing destroys the gradient itself, which the caller may hold: swap in a stand-in.
        if IS_CURRENT and x.dtype in FLOATS:
            x._copy_gradient_from(_C_ops.share_data(_zero(x.dtype)))  # allocates nothing
        else:
            x._copy_gradient_from(untraced_full(0.0, x))
        x.clear_gradient(False)
    elif hasattr(type(x), "_compat_clear_own"):  # its class has a `__torch_function__`
        x._compat_clear_own()


def gradient_of(x: Tensor, /) -> Tensor | None:
    stored = x._grad_ivar()
    if stored is None:
        return x._compat_own_gradient() if hasattr(type(x), "_compat_own_gradient") else None
    known = _notes(x).get("_compat_grad")
    # Paddle's own is a new object at each read, which claims to take gradients and has no graph.
    if known is not None and known._is_shared_buffer_with(stored):
        return known
    return _noted(x, stored.detach())


def _noted(x: Tensor, gradient: Tensor) -> Tensor:
    _notes(x)["_compat_grad"] = gradient
    _notes(gradient)["_compat_grad_of"] = weakref.ref(x)
    return gradient


def follow_gradient(moved: Tensor) -> None:
    """After a tensor is pointed at other memory: if it is some `.grad`, point Paddle's there."""
    reference = _notes(moved).get("_compat_grad_of")
    owner = reference and reference()
    if owner is not None and _notes(owner).get("_compat_grad", False) is moved:
        owner._copy_gradient_from(moved.detach())


def set_gradient(x: Tensor, gradient: Tensor | None, /) -> None:
    if gradient is None:
        return clear_grad(x)
    x._copy_gradient_from(gradient.detach())
    _noted(x, gradient)
    return None


def _add_to_gradient(x: Tensor, gradient: Tensor) -> None:
    held = gradient_of(x)
    if held is None:
        set_gradient(x, gradient.clone())
    elif x.dtype in (paddle.float16, paddle.bfloat16):  # which the CPU cannot add
        set_gradient(x, (held.astype("float32") + gradient.astype("float32")).astype(x.dtype))
    else:
        set_gradient(x, held + gradient)


def accumulate(x: Tensor, gradient: Tensor, /) -> None:
    if not retains_grad(x):
        _add_to_gradient(x, gradient)
    _after_accumulation(x)


def _apply(hooks: Hooks, gradient: Tensor) -> Tensor:
    for hook in list(hooks.values()):
        changed = hook(gradient)
        if changed is None:
            continue
        if not isinstance(changed, paddle.Tensor):
            raise TypeError(f"a hook must return a tensor or None, not {type(changed).__name__}")
        if (changed.shape, changed.dtype) != (gradient.shape, gradient.dtype):
            raise GradError("a hook must return a gradient of the shape and dtype that it got")
        gradient = changed
    return gradient


def _as_native_hook(callback: Callable[[Tensor], Tensor]) -> Callable[[Tensor], Tensor]:
    def hook(gradient: Tensor) -> Tensor:
        if current.running and current.running.creates_graph:
            return recordable(in_hook(callback, gradient, True))
        # A copy, since the callback may keep what Paddle then adds to in place.
        return in_hook(callback, gradient.detach(), False).detach().clone()

    return hook


def hook_table(x: Tensor, /) -> Hooks:
    hooks: Hooks | None = _notes(x).get("_compat_hooks") if x.is_leaf else None
    if hooks is None:
        hooks = OrderedDict()
        x._register_grad_hook(_as_native_hook(functools.partial(_apply, hooks)))
        if x.is_leaf:
            _notes(x)["_compat_hooks"] = hooks
        elif retains_grad(x):  # what is retained has passed every hook
            retain_grad(x)
    return hooks


def hooked(x: Tensor, gradient: Tensor) -> Tensor:
    """Apply the hooks of a leaf, which `paddle.grad` leaves out."""
    hooks = _notes(x).get("_compat_hooks")
    return _apply(hooks, gradient) if hooks and x.is_leaf else gradient


def accumulation_hook_table(x: Tensor, /) -> Hooks:
    hooks: Hooks | None = _notes(x).get("_compat_accumulation_hooks")
    if hooks is None:
        hooks = _notes(x)["_compat_accumulation_hooks"] = OrderedDict()
        owner = weakref.ref(x)
        x._register_backward_hook(lambda: in_hook(_after_accumulation, owner(), False))
    return hooks


def _after_accumulation(x: Tensor | None) -> None:
    hooks = {} if x is None else _notes(x).get("_compat_accumulation_hooks", {})
    for hook in list(hooks.values()):
        hook(x)


def retains_grad(x: Tensor, /) -> bool:
    return "_compat_retains_grad" in _notes(x)


def retain_grad(x: Tensor, /) -> None:
    """Paddle's own keeps the last gradient, not their sum, and shares its memory."""
    owner, mark = weakref.ref(x), object()

    def keep(gradient: Tensor) -> Tensor:
        # After a write in place, the hook of the new value takes over.
        if (target := owner()) is not None and _notes(target)["_compat_retains_grad"] is mark:
            set_recording(False)  # with a graph it could lead back to its owner, and never be freed
            _add_to_gradient(target, gradient)
        return gradient

    x._register_grad_hook(_as_native_hook(keep))
    _notes(x)["_compat_retains_grad"] = mark


_guarded: weakref.WeakValueDictionary[int, Tensor] = weakref.WeakValueDictionary()


def set_requires_grad(x: Tensor, flag: bool, /) -> None:
    # A graph that was recorded earlier would go on adding to its `.grad`.
    if not flag and isinstance(x, paddle.Tensor) and not x.stop_gradient and id(x) not in _guarded:
        _guarded[id(x)] = x
        x._register_grad_hook(functools.partial(_unless_frozen, weakref.ref(x)))
    x.stop_gradient = not flag


def _unless_frozen(owner: weakref.ref[Tensor], gradient: Tensor) -> Tensor | None:
    x = owner()
    if x is None or not x.stop_gradient:
        return None
    if current.running and x._grad_ivar() is None:
        current.running.afterwards.append(functools.partial(clear_grad, x))
    return paddle.zeros_like(gradient)
