"""Walking Paddle's graphs, and recomputing parts of them."""

from __future__ import annotations

import ctypes
import sys
import threading
import weakref
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cache, partial
from typing import Any

import paddle
from paddle.base import framework

from compat._errors import GradError
from compat._typing import Tensor

from .custom_backward import in_hook
from .versions import VERSION, too_old


@cache
def _grad_fn_leaks() -> bool:
    """Paddle's getter takes one reference too many, which keeps the whole graph alive for good."""
    x = paddle.to_tensor(1.0, place=paddle.CPUPlace(), stop_gradient=False)
    node = x.grad_fn
    before = sys.getrefcount(node)
    return x.grad_fn is node and sys.getrefcount(node) > before


def _grad_fn(x: Tensor) -> Any:
    node = x.grad_fn
    if node is not None and _grad_fn_leaks():
        ctypes.pythonapi.Py_DecRef(ctypes.py_object(node))
    return node


def node_of(x: Tensor, /) -> Any:
    return None if x.stop_gradient or x.is_leaf else _grad_fn(x)


def _leads_to(start: Any, goals: set[Hashable]) -> bool:
    seen, pending = set(), [start]
    while pending:
        node = pending.pop()
        if node is not None and (key := identity(node)) not in seen:
            if key in goals:
                return True
            seen.add(key)
            pending += node.next_functions
    return False


def flawed(nodes: Sequence[Any], inputs: Sequence[Tensor], /) -> str | None:
    """A convolution is wrong at third order, and at second if only its weight is asked for."""
    for node in nodes:
        name = node.name()
        if "Conv2dDoubleGrad" in name:
            return "conv2d"
        if "Conv2dGrad" in name:
            goals = {identity(_grad_fn(x)) for x in inputs}
            image, weight = node.next_functions
            if _leads_to(weight, goals) and not _leads_to(image, goals):
                return "conv2d"
    return None


def identity(node: Any, /) -> Hashable:
    return int(node.node_ptr())


def parents(node: Any, /) -> Iterable[Any]:
    return [p for p in node.next_functions if p is not None and "Accumulation" not in p.name()]


def leaves(node: Any, /) -> Iterable[Hashable]:
    return [identity(p) for p in node.next_functions if p and "Accumulation" in p.name()]


def leaf_identity(x: Tensor, /) -> Hashable:
    return identity(_grad_fn(x))


def version(x: Tensor, /) -> int:
    return int(x.inplace_version)


class _Slot:
    """Stands in the graph for a saved tensor, and holds it only while a backward pass needs it."""

    def __init__(self) -> None:
        self.value: Tensor = None


def checkpoint(
    run: Callable[[], Any], rerun: Callable[[], Any], inputs: Sequence[Tensor], /
) -> Any:
    """Not fleet's recompute, whose forms lose second derivatives or the weights `run` captures."""
    if VERSION < (3, 0):
        raise too_old("checkpoint", "3.0")
    slots: list[weakref.ref[_Slot]] = []

    def pack(x: Tensor) -> _Slot:
        slot = _Slot()
        slots.append(weakref.ref(slot))
        return slot

    tracer = framework._dygraph_tracer()
    autocast = {name: getattr(tracer, name) for name in ("_amp_level", "_amp_dtype")}

    def rerun_alike() -> None:
        present = {name: getattr(tracer, name) for name in autocast}
        try:
            for name, value in autocast.items():
                setattr(tracer, name, value)
            rerun()
        finally:
            for name, value in present.items():
                setattr(tracer, name, value)

    def unpack(slot: _Slot) -> Tensor:
        if slot.value is None:
            in_hook(partial(_refill, slots), rerun_alike, True)
        value, slot.value = slot.value, None
        return value

    return _with_hooks(run, pack, unpack)


def _refill(slots: list[weakref.ref[_Slot]], rerun: Callable[[], Any]) -> None:
    saved: list[Tensor] = []

    def keep(x: Tensor) -> Tensor:
        saved.append(x.detach())
        return saved[-1]

    _with_hooks(rerun, keep, lambda x: x)
    if len(saved) != len(slots):
        raise GradError("a checkpointed function took another path when it was run again")
    for reference, x in zip(slots, saved, strict=True):
        if (slot := reference()) is not None:
            slot.value = x


class _Installed(threading.local):
    hooks: Any = None


_installed = _Installed()


def _install(hooks: Any) -> Any:
    """Swap the saved-tensor hooks, and return the previous: Paddle allows one pair at a time."""
    previous, _installed.hooks = _installed.hooks, hooks
    if previous is not None:
        previous.__exit__()
    if hooks is not None:
        with paddle.set_grad_enabled(True):  # or they are silently not installed
            hooks.__enter__()
    return previous


def _with_hooks(
    run: Callable[[], Any], pack: Callable[..., Any], unpack: Callable[..., Any]
) -> Any:
    previous = _install(paddle.autograd.saved_tensors_hooks(pack, unpack))
    try:
        return run()
    finally:
        _install(previous)
