"""The nodes of Paddle's graphs."""

from __future__ import annotations

import ctypes
import sys
from collections.abc import Hashable
from functools import cache
from typing import Any
from weakref import WeakValueDictionary

import paddle

from compat._typing import Tensor


@cache
def _grad_fn_leaks() -> bool:
    """Paddle's getter takes one reference too many, which keeps the whole graph alive for good."""
    x = paddle.to_tensor(1.0, place=paddle.CPUPlace(), stop_gradient=False)
    node = x.grad_fn
    before = sys.getrefcount(node)
    return x.grad_fn is node and sys.getrefcount(node) > before


def native_node(x: Tensor) -> Any:
    node = x.grad_fn
    if node is not None and _grad_fn_leaks():
        ctypes.pythonapi.Py_DecRef(ctypes.py_object(node))
    return node


def identity(node: Any, /) -> Hashable:
    return int(node.node_ptr())


flagged_constants: WeakValueDictionary[Hashable, object] = WeakValueDictionary()
"""The leaves that `flagged` has made. Each has a hook for its value, which dies with the node."""


def flagged(constant: Tensor) -> Tensor:
    """Return a leaf for a rule that needs every operand to vary. It is no leaf of the caller's."""
    leaf = constant.detach()
    leaf.stop_gradient = False
    if isinstance(leaf, paddle.Tensor):
        leaf._register_grad_hook(hook := lambda gradient: None)
        flagged_constants[identity(native_node(leaf))] = hook
    return leaf
