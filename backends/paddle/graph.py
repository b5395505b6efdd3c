"""Walking Paddle's graphs."""

from __future__ import annotations

import gc
import sys
from collections.abc import Hashable, Iterable, Iterator, Sequence
from types import FrameType, FunctionType, ModuleType
from typing import Any, cast

import paddle

from compat._typing import Tensor

from .aliasing import other_handle
from .flaws import flawed
from .nodes import flagged_constants, identity, native_node
from .saved_tensors import checkpoint
from .versions import IS_CURRENT

__all__ = ["checkpoint", "flawed", "identity"]

_NO_DATA = (str, int, float, type, ModuleType, FunctionType)


def node_of(x: Tensor, /) -> Any:
    return None if x.stop_gradient or x.is_leaf else native_node(x)


def is_native_piece(x: Tensor, /) -> bool:
    """Whether `x` is one of several results of a node, which `paddle.grad` mixes up."""
    return not x.is_leaf and native_node(x).name().startswith(("Split", "Unbind", "Unstack"))


def parents(node: Any, /) -> Iterable[Any]:
    return [p for p in node.next_functions if p is not None and "Accumulation" not in p.name()]


def leaves(node: Any, /) -> Iterable[Hashable]:
    found = [identity(p) for p in node.next_functions if p and "Accumulation" in p.name()]
    return [leaf for leaf in found if leaf not in flagged_constants]


def leaf_identity(x: Tensor, /) -> Hashable:
    return identity(native_node(x))


def version(x: Tensor, /) -> int:
    return int(x.inplace_version)


def snapshot(x: Tensor, /) -> Tensor:
    if type(x) is not paddle.Tensor or (x.is_leaf and not x.stop_gradient):
        return x  # a parameter takes no recorded write, and may have attributes
    return other_handle(x) if IS_CURRENT else x  # an older Paddle refuses every recorded write


def _held_by(roots: list[Any]) -> Iterator[Tensor]:
    """Yield the tensors that `roots` hold, the nearest first."""
    seen: set[int] = set()
    while roots:
        containers = []
        for value in roots:
            if id(value) not in seen and not issubclass(type(value), _NO_DATA):
                seen.add(id(value))
                containers.append(value)
                if issubclass(type(value), paddle.Tensor):
                    yield value
        roots = gc.get_referents(*containers)


def _live_tensors() -> Iterator[Tensor]:
    frames, frame = [], cast("FrameType | None", sys._getframe())
    while frame := frame and frame.f_back:
        frames.append(frame)
    yield from _held_by([frame.f_locals for frame in frames])
    yield from _held_by(gc.get_objects())


def leaf_tensors(nodes: Sequence[Any], /) -> list[Tensor]:
    """Paddle's graph does not lead to its leaves, so they are looked for among Python's objects."""
    wanted = {leaf for node in nodes for leaf in leaves(node)}
    found = []
    for x in _live_tensors():
        # Any live tensor comes by here, and one that is in no graph may have no node.
        takes_part = x.is_leaf and not x.stop_gradient and native_node(x) is not None
        if takes_part and (leaf := leaf_identity(x)) in wanted:
            wanted.remove(leaf)
            found.append(x)
        if not wanted:
            break
    return found
