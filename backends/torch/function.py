"""`compat.autograd.Function`, as a `torch.autograd.Function`."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import torch

from compat._grad import messages
from compat._grad.function import run_forward
from compat._grad.higher_order import HigherOrder, mode


def apply(function: Any, args: tuple[Any, ...], /) -> Any:
    # Kept on the class itself, so that it lives as long as that, and no subclass inherits it.
    twins = function.__dict__.get("_torch_twins")
    if twins is None:
        twins = function._torch_twins = (_twin(function, False), _twin(function, True))
    return twins[mode.on](*args)


def unless_retained(release: Callable[[], None], /) -> None:
    if not torch._C._autograd._get_current_graph_task_keep_graph():
        release()


def _twin(function: Any, higher: bool) -> Any:
    def backward(ctx: Any, *gradients: Any) -> Any:
        if not hasattr(function, "backward"):
            raise messages.no_backward(function.__name__)
        if mode.on == higher:
            return function.backward(ctx, *gradients)
        with HigherOrder(higher):
            return function.backward(ctx, *gradients)

    forward = (
        partial(run_forward, function) if hasattr(function, "setup_context") else function.forward
    )
    methods = {"forward": staticmethod(forward), "backward": staticmethod(backward)}
    twin: Any = type(function.__name__, (torch.autograd.Function,), methods)
    return twin.apply
