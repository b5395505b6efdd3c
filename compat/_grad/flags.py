"""Which tensors take gradients, and cutting them from their graphs."""

from __future__ import annotations

from collections.abc import Iterable
from typing import cast

from compat import _dtypes
from compat._errors import GradError
from compat._registry.dispatch import adapter_of, is_tensor
from compat._tree import Tree, is_tree, map_tensors, tensors_in
from compat._typing import Tensor


def requires_grad(x: Tensor) -> bool:
    """Return whether gradients are recorded for `x`."""
    return adapter_of(x).grad.requires_grad(x)


def set_requires_grad(x: Tensor, flag: bool = True) -> Tensor:
    """Turn gradient recording for `x` on or off, in place, and return `x`.

    Raises:
        GradError: if `x` is not floating or complex, or to turn it off for a computed tensor.
    """
    adapter = adapter_of(x)
    if flag and _dtypes.CATEGORY[name := _dtypes.name_of(adapter, x)] < _dtypes.FLOAT:
        raise GradError(f"a tensor of {name} cannot take gradients. Cast it to a floating dtype.")
    if bool(flag) != adapter.grad.requires_grad(x):
        if not flag and not x.is_leaf:
            raise GradError("a computed tensor cannot stop taking gradients. Use compat.detach(x).")
        adapter.grad.set_requires_grad(x, bool(flag))
    return x


def detach(tree: Tree) -> Tree:
    """Return a new tree whose tensors share memory with those of `tree`, but have no graph."""
    if isinstance(tree, (int, float)):
        return tree  # an operand: Paddle's tracer would split its graph at the walk
    if is_tensor(tree):
        return cast("Tree", adapter_of(tree).grad.detach(tree))
    return map_tensors(lambda x: adapter_of(x).grad.detach(x), tree)


def zero_grad(tree: object) -> None:
    """Set `.grad` to `None` on every tensor in `tree`: also a module, or any iterable of trees.

    Raises:
        TypeError: for anything else, in which no tensor could be found.
    """
    if not is_tree(tree):
        if callable(parameters := getattr(tree, "parameters", None)):
            tree = parameters()
        if isinstance(tree, (str, bytes)) or not isinstance(tree, Iterable):
            raise TypeError(
                f"zero_grad takes tensors, containers of them or a module, not "
                f"{type(tree).__name__}. For an optimizer, call its own zero_grad()."
            )
        tree = list(tree)
    for x in tensors_in(tree):
        adapter_of(x).grad.clear_grad(x)
