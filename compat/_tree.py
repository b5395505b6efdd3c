"""Walks trees: nests of lists, tuples, mappings and dataclasses with tensors at the leaves."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, TypeVar, cast

from compat._registry.dispatch import is_tensor
from compat._typing import Tensor

Tree = TypeVar("Tree")
MAX_DEPTH = 100
_OPEN = object()


def map_tensors(function: Callable[[Tensor], object], tree: Tree) -> Tree:
    """Return `tree` with `function` applied, once, to each distinct tensor in it."""
    return cast("Tree", _Walk(function, rebuild=True).visit(tree, 0))


def tensors_in(tree: object) -> list[Tensor]:
    """Return the distinct tensors in `tree`, in the order that `map_tensors` meets them."""
    found: list[Tensor] = []
    _Walk(found.append, rebuild=False).visit(tree, 0)
    return found


def leaves_of(tree: object, *, with_none: bool = False) -> dict[tuple[object, ...], Tensor]:
    """Return each tensor in `tree` by its path of keys and positions, repeats included."""
    tensors_in(tree)  # refuses cycles and deep nests
    found = {}
    pending: list[tuple[tuple[object, ...], object]] = [((), tree)]
    while pending:
        path, node = pending.pop()
        if is_tensor(node) or (with_none and node is None):
            found[path] = node
        elif children := _children(node):
            keys = node if isinstance(node, Mapping) else range(len(children))
            pending += [((*path, key), child) for key, child in zip(keys, children, strict=True)]
    return found


class _Walk:
    def __init__(self, function: Callable[[Tensor], object], *, rebuild: bool) -> None:
        self._function = function
        self._rebuild = rebuild
        # Each node is held beside its result, so that its id cannot be reused meanwhile.
        self._seen: dict[int, tuple[object, object]] = {}

    def visit(self, node: object, depth: int) -> object:
        if id(node) in self._seen:
            result = self._seen[id(node)][1]
            if result is _OPEN:
                raise ValueError(f"a {type(node).__name__} contains itself. Break the cycle.")
            return result
        if is_tensor(node):
            result = self._function(node)
        elif (children := _children(node)) is None:
            return node
        elif depth >= MAX_DEPTH:
            raise ValueError(f"a tree may be nested {MAX_DEPTH} levels deep at most. Flatten it.")
        else:
            self._seen[id(node)] = (node, _OPEN)
            results = [self.visit(child, depth + 1) for child in children]
            result = _with_children(node, results) if self._rebuild else None
        self._seen[id(node)] = (node, result)
        return result


def _field_names(node: object) -> list[str]:
    from dataclasses import fields  # slow to import, and loaded already if there is a dataclass

    return [field.name for field in fields(cast("Any", node)) if hasattr(node, field.name)]


def _children(node: object) -> list[object] | None:
    if isinstance(node, (list, tuple)):
        return list(node)
    if isinstance(node, Mapping):
        return list(node.values())
    if hasattr(type(node), "__dataclass_fields__"):
        return [getattr(node, name) for name in _field_names(node)]
    return None


def _with_children(node: Any, children: list[object]) -> object:
    from copy import copy

    kind = type(node)
    if isinstance(node, tuple):
        return kind._make(children) if hasattr(kind, "_make") else kind(children)
    if isinstance(node, Mapping) and not isinstance(node, dict):
        return kind(dict(zip(node, children, strict=True)))
    # A copy keeps what the constructor alone would lose, such as a default factory.
    rebuilt = copy(node)
    if isinstance(node, list):
        rebuilt[:] = children
    elif isinstance(node, dict):
        for key, child in zip(node, children, strict=True):
            rebuilt[key] = child
    else:
        for name, child in zip(_field_names(node), children, strict=True):
            object.__setattr__(rebuilt, name, child)
    return rebuilt
