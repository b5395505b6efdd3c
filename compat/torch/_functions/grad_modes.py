"""`no_grad` and its kin, which in torch are classes, and `vmap`."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import Any

from compat._grad import modes
from compat._grad.modes import AppliedMode, Flags, GradMode
from compat._transforms.batching import Randomness, batched
from compat._typing import Tensor
from compat.torch._table import FUNCTIONS, export


class _FixedMode(GradMode):
    """A block, and a decorator with or without brackets."""

    def __new__(cls, orig_func: Any = None) -> Any:
        return object.__new__(cls) if orig_func is None else cls()(orig_func)

    __init__ = object.__init__  # the flag is the class's


class no_grad(_FixedMode):
    """Stop recording gradients in this thread."""

    _flag = False


class enable_grad(_FixedMode):
    """Record gradients again in this thread."""

    _flag = True


class set_grad_enabled(AppliedMode):
    """Record gradients or not. A block, a decorator, or a plain call."""

    def __init__(self, mode: bool) -> None:
        if not isinstance(mode, bool):
            raise TypeError(f"set_grad_enabled takes True or False, not {type(mode).__name__}")
        super().__init__(mode)


class _Inference(threading.local):
    on = False


_inference = _Inference()


class inference_mode(GradMode):
    """As `no_grad`. Unlike torch's, its tensors may later be used like any other."""

    def __new__(cls, mode: Any = True) -> Any:
        return cls()(mode) if callable(mode) else super().__new__(cls)

    def __init__(self, mode: bool = True) -> None:
        super().__init__(not mode)

    def _present(self) -> Flags:
        return [*super()._present(), (_set_inference, _inference.on)]

    def _apply(self) -> Flags:
        saved = [*super()._apply(), (_set_inference, _inference.on)]
        _inference.on = not self._flag
        return saved


def _set_inference(on: bool) -> None:
    _inference.on = on


FUNCTIONS.update(
    no_grad=no_grad,
    enable_grad=enable_grad,
    set_grad_enabled=set_grad_enabled,
    inference_mode=inference_mode,
    is_grad_enabled=modes.is_grad_enabled,
)


@export()
def is_inference_mode_enabled() -> bool:
    return _inference.on


@export()
def is_inference(input: Tensor) -> bool:
    """No tensor is barred from autograd here."""
    return False


_anomaly_flags = {"enabled": False, "check_nan": True}


@export()
def set_anomaly_enabled(enabled: bool, check_nan: bool = True) -> None:
    """Note the flags. No backward pass is checked."""
    _anomaly_flags.update(enabled=enabled, check_nan=check_nan)


@export()
def is_anomaly_enabled() -> bool:
    return _anomaly_flags["enabled"]


@export()
def is_anomaly_check_nan_enabled() -> bool:
    return _anomaly_flags["check_nan"]


@export()
def vmap(
    func: Callable[..., Any],
    in_dims: Any = 0,
    out_dims: Any = 0,
    randomness: Randomness = "error",
    *,
    chunk_size: int | None = None,
) -> Callable[..., Any]:
    """On Paddle a loop, in which `randomness="error"` acts as "different"."""
    if randomness not in ("error", "different", "same"):
        raise ValueError(f"randomness is 'error', 'different' or 'same', not {randomness!r}")
    if chunk_size is not None and chunk_size <= 0:
        raise ValueError(f"chunk_size must be positive or None, not {chunk_size}")
    is_single = isinstance(out_dims, tuple) and len(out_dims) == 1
    return batched(func, in_dims, out_dims[0] if is_single else out_dims, randomness)
