"""Follows assignments such as `torch.Tensor.cuda = ...`, which on torch reach every tensor."""

from __future__ import annotations

import warnings
from typing import Any

from compat._adopt.kinds import ADAPTER
from compat._adopt.members import TensorView, member_of_views
from compat._adopt.operators import DUNDERS
from compat.torch import Tensor
from compat.torch._missing import is_missing
from compat.torch._names import TENSOR_MEMBERS
from compat.torch._table import ATTRIBUTES, METHODS
from compat.torch._tensor_class import SPECIAL_METHODS
from compat.torch._tensor_subclasses import descriptor

_NATIVE = ADAPTER.TYPES[0]
_added: set[str] = set()


def follow_patch(name: str) -> None:
    value = vars(Tensor).get(name)
    if name in DUNDERS or name in ("__getitem__", "__setitem__"):
        if value not in (None, METHODS.get(name), SPECIAL_METHODS.get(name)):
            _warn(name, "an operator cannot be replaced for all tensors")
    elif name in TENSOR_MEMBERS:
        if not name.startswith("__"):
            is_undone = value is None or value is METHODS.get(name) or is_missing(value)
            is_undone |= name in ATTRIBUTES and value is descriptor(name)
            setattr(TensorView, name, member_of_views(name) if is_undone else _forwarding(value))
    elif name not in _added and hasattr(_NATIVE, name):
        _warn(name, "the framework's tensors have a member of that name")
    # No guard stands before a name that torch lacks, so it goes where the program asked it to.
    elif name in vars(Tensor):
        _added.add(name)
        setattr(_NATIVE, name, value)
    elif name in _added:
        _added.remove(name)
        delattr(_NATIVE, name)


def _forwarding(member: Any) -> property:
    def get(view: TensorView) -> Any:
        return member.__get__(view.tensor, Tensor) if hasattr(member, "__get__") else member

    return property(get, lambda view, value: member.__set__(view.tensor, value))


def _warn(name: str, reason: str) -> None:
    # No error, since libraries do this while they are imported.
    warnings.warn(f"assigning to torch.Tensor.{name} has no effect: {reason}.", stacklevel=4)
