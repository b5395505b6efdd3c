"""The nodes of Paddle's graphs."""

from __future__ import annotations

import ctypes
import sys
from collections.abc import Hashable
from functools import cache
from typing import Any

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
