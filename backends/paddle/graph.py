"""Walking Paddle's graphs, and recomputing parts of them."""

from __future__ import annotations

import ctypes
import sys
import weakref
from collections.abc import Callable, Hashable, Iterable
from functools import cache
from typing import Any

import paddle

from compat._errors import GradError
from compat._typing import Tensor

from .versions import VERSION, too_old

WRONG_BELOW = {"Conv2dDoubleGradNode": "conv2d", "DepthwiseConv2dDoubleGradNode": "conv2d"}


@cache
def _grad_fn_leaks() -> bool:
    """Paddle's getter takes one reference too many, which keeps the whole graph alive for good."""
    x = paddle.to_tensor(1.0, place=paddle.CPUPlace(), stop_gradient=False)
    node = x.grad_fn
    before = sys.getrefcount(node)
    return x.grad_fn is node and sys.getrefcount(node) > before


def node_of(x: Tensor, /) -> Any:
    if x.stop_gradient or x.is_leaf:
        return None
    node = x.grad_fn
    if node is not None and _grad_fn_leaks():
        ctypes.pythonapi.Py_DecRef(ctypes.py_object(node))
    return node


def identity(node: Any, /) -> Hashable:
    return int(node.node_ptr())


def parents(node: Any, /) -> Iterable[Any]:
    return [p for p in node.next_functions if p is not None and "Accumulation" not in p.name()]


def version(x: Tensor, /) -> int:
    return int(x.inplace_version)


class _Slot:
    """Stands in the graph for a saved tensor, and holds it only while a backward pass needs it."""

    def __init__(self) -> None:
        self.value: Tensor = None


def checkpoint(run: Callable[[], Any], rerun: Callable[[], Any], /) -> Any:
    """Not fleet's recompute, whose forms lose second derivatives or the weights `run` captures."""
    if VERSION < (3, 0):
        raise too_old("checkpoint", "3.0")
    slots: list[weakref.ref[_Slot]] = []

    def pack(x: Tensor) -> _Slot:
        slot = _Slot()
        slots.append(weakref.ref(slot))
        return slot

    def unpack(slot: _Slot) -> Tensor:
        if slot.value is None:
            _refill(slots, rerun)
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


_hooks: list[Any] = []


def _with_hooks(
    run: Callable[[], Any], pack: Callable[..., Any], unpack: Callable[..., Any]
) -> Any:
    # Paddle's hooks do not nest: entering replaces the outer pair, and leaving clears it.
    _hooks.append(paddle.autograd.saved_tensors_hooks(pack, unpack))
    try:
        with _hooks[-1]:
            return run()
    finally:
        _hooks.pop()
        if _hooks:
            _hooks[-1].__enter__()
