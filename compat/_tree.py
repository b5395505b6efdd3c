"""Walks trees: nests of lists, tuples, mappings and dataclasses with tensors at the leaves."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, TypeVar, cast

from compat._registry.dispatch import is_tensor
from compat._typing import Tensor

Tree = TypeVar("Tree")
MAX_DEPTH = 100
_OPEN = object()


def map_tensors(
    function: Callable[[Tensor], object], tree: Tree, also: tuple[type, ...] = ()
) -> Tree:
    """Return `tree` with `function` applied, once, to each distinct tensor or `also` in it."""
    return cast("Tree", _Walk(function, also, rebuild=True).visit(tree, 0))


def is_tree(value: object) -> bool:
    """Return whether `value` is a tensor, `None`, or a container that the walks look into."""
    return value is None or is_tensor(value) or _children(value) is not None


def tensors_in(tree: object) -> list[Tensor]:
    """Return the distinct tensors in `tree`, in the order that `map_tensors` meets them."""
    found: list[Tensor] = []
    _Walk(found.append, (), rebuild=False).visit(tree, 0)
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


def map_with_prefix(function: Callable[[Any, Any], object], tree: Any, prefix: Any) -> Any:
    """Return `tree` with `function(leaf, option)` for each of its leaves, tensor or not.

    `prefix` has the form of `tree` down to some level, where it gives a whole branch's option.
    """
    children, options = _children(tree), _children(prefix)
    if options is not None and isinstance(tree, Mapping) and isinstance(prefix, Mapping):
        options = [prefix[key] for key in tree] if prefix.keys() == tree.keys() else None
        children = children if options is not None else None
    if _children(prefix) is not None and (children is None or len(children) != len(options or ())):
        raise ValueError(f"{prefix!r} does not have the form of this {type(tree).__name__}")
    if children is None:
        return function(tree, prefix)
    pairs = zip(children, options or [prefix] * len(children), strict=True)
    return _with_children(tree, [map_with_prefix(function, *pair) for pair in pairs])


def branches_of(node: Any) -> dict[str, object] | None:
    """Return the children of a container by how Python reaches them, such as `[0]` or `.name`."""
    children = _children(node)
    if children is None:
        return None
    if isinstance(node, Mapping):
        steps = [f"[{key!r}]" for key in node]
    elif isinstance(node, (list, tuple)):
        steps = [f"[{position}]" for position in range(len(node))]
    else:
        steps = [f".{name}" for name in _field_names(node)]
    return dict(zip(steps, children, strict=True))


class _Walk:
    def __init__(
        self, function: Callable[[Tensor], object], also: tuple[type, ...], *, rebuild: bool
    ) -> None:
        self._function = function
        self._also = also
        self._rebuild = rebuild
        self._results: dict[int, object] = {}
        self._held: list[object] = []  # so that no id is reused meanwhile

    def visit(self, node: object, depth: int) -> object:
        key, results = id(node), self._results
        if key in results:
            if results[key] is _OPEN:
                raise ValueError(f"a {type(node).__name__} contains itself. Break the cycle.")
            return results[key]
        if isinstance(node, self._also) or is_tensor(node):
            result = self._function(node)
        elif (children := _children(node)) is None:
            return node
        elif depth >= MAX_DEPTH:
            raise ValueError(f"a tree may be nested {MAX_DEPTH} levels deep at most. Flatten it.")
        else:
            results[key] = _OPEN
            visited = [self.visit(child, depth + 1) for child in children]
            result = _with_children(node, visited) if self._rebuild else None
        results[key] = result
        self._held.append(node)
        return result


def _field_names(node: object) -> list[str]:
    from dataclasses import fields  # slow to import, and loaded already if there is a dataclass

    return [field.name for field in fields(cast("Any", node)) if hasattr(node, field.name)]


def _children(node: object) -> list[object] | None:
    if isinstance(node, (list, tuple)):
        return list(node)
    if isinstance(node, (dict, Mapping)):
        return list(node.values())
    if hasattr(type(node), "__dataclass_fields__"):
        return [getattr(node, name) for name in _field_names(node)]
    return None


def _with_children(node: Any, children: list[object]) -> object:
    kind = type(node)
    if kind is list:
        return children
    if isinstance(node, tuple):
        return kind._make(children) if hasattr(kind, "_make") else kind(children)
    if kind is dict or (isinstance(node, Mapping) and not isinstance(node, dict)):
        return kind(dict(zip(node, children, strict=True)))
    from copy import copy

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
