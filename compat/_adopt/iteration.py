"""The guards of loops and unpacking."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Reversible
from typing import Any

from compat._adopt.kinds import PLAIN, TENSORS, is_tensor
from compat._adopt.members import view
from compat._typing import Tensor
from compat.torch._tensor_subclasses import own_member


class _Rows:
    """Stands for a tensor in a loop or a call such as `zip`, so that its rows are known views."""

    def __init__(self, tensor: Tensor) -> None:
        self._tensor = tensor

    def __iter__(self) -> Iterator[Tensor]:
        x = self._tensor
        if type(x) in TENSORS or own_member(type(x).__mro__, "__iter__") is not NotImplemented:
            found: Iterator[Tensor] = view(x).__iter__()
            return found
        return (row for row in view(x).unbind(0))  # so that the rows keep its class

    def __reversed__(self) -> Any:
        x = self._tensor
        return view(x).flip(0) if x.ndim else x


def rows(x: Any) -> Any:
    return _Rows(x) if type(x) not in PLAIN and is_tensor(x) else x


def is_instance(x: Any, classes: Any) -> bool:
    if isinstance(x, classes):
        return True
    return is_tensor(x) and any(issubclass(kind, classes) for kind in (Collection, Reversible))
