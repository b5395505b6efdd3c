"""`compat.autograd.Function`, as a `torch.autograd.Function`."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import torch

from compat._grad.function import run_backward, run_forward
from compat._grad.higher_order import mode


def apply(function: Any, args: tuple[Any, ...], /) -> Any:
    # Kept on the class itself, so that it lives as long as that, and no subclass inherits it.
    native = function.__dict__.get("_torch_apply")
    if native is None:
        native = function._torch_apply = (_native(function, False), _native(function, True))
    usual, in_higher_order = native
    return in_higher_order(*args) if mode.on else usual(*args)


def unless_retained(release: Callable[[], None], /) -> None:
    if not torch._C._autograd._get_current_graph_task_keep_graph():
        release()


def _native(function: Any, higher: bool) -> Any:
    def backward(ctx: Any, *gradients: Any) -> Any:
        return run_backward(function, higher, torch.is_grad_enabled(), ctx, gradients)

    forward = (
        partial(run_forward, function) if hasattr(function, "setup_context") else function.forward
    )
    methods = {"forward": staticmethod(forward), "backward": staticmethod(backward)}
    native: Any = type(function.__name__, (torch.autograd.Function,), methods)
    return native.apply
