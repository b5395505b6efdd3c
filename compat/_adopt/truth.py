"""The guards of tests of truth: a tensor is true if its one element is not zero."""

from __future__ import annotations

from typing import Any

from compat._adopt.kinds import PLAIN, TENSORS, is_tensor
from compat.torch._table import METHODS
from compat.torch._tensor_subclasses import own_member


def truth(x: Any) -> Any:
    """Return the truth of a tensor, and any other value as it is, for Python to test."""
    if x is True or x is False or type(x) in PLAIN:
        return x
    if not is_tensor(x):
        return x
    has_own = (
        type(x) not in TENSORS and own_member(type(x).__mro__, "__bool__") is not NotImplemented
    )
    return bool(x if has_own else METHODS["item"](x))


class _Box:
    __slots__ = ("tensor",)

    def __init__(self, tensor: Any) -> None:
        self.tensor = tensor

    def __bool__(self) -> bool:
        return bool(truth(self.tensor))


def boxed(x: Any) -> Any:
    return _Box(x) if type(x) not in PLAIN and is_tensor(x) else x


def unboxed(x: Any) -> Any:
    return x.tensor if type(x) is _Box else x
