"""Which tensors take gradients, and cutting them from their graphs."""

from __future__ import annotations

from compat import _dtypes
from compat._errors import GradError
from compat._registry import dispatch
from compat._registry.dispatch import adapter_of
from compat._tree import Tree, map_tensors, tensors_in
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
    adapter = dispatch.first
    if isinstance(tree, adapter.TYPES):
        return adapter.grad.detach(tree)  # type: ignore[no-any-return]
    if isinstance(tree, (int, float)):
        return tree  # an operand: Paddle's tracer would split its graph at the walk
    return map_tensors(lambda x: adapter_of(x).grad.detach(x), tree)


def zero_grad(tree: object) -> None:
    """Set `.grad` to `None` on every tensor in `tree`, which may also be an iterator of them."""
    for x in tensors_in(list(tree) if hasattr(tree, "__next__") else tree):  # type: ignore[call-overload]
        adapter_of(x).grad.clear_grad(x)
