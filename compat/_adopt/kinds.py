"""Tells tensors from other values in one set lookup: `isinstance` on Paddle's classes is slow."""

from __future__ import annotations

from compat._adopt.importing import finder
from compat._contract.adoption import host_of
from compat._registry.loading import load
from compat._registry.selection import get_backend
from compat.torch import Tensor
from compat.torch._tensor_subclasses import is_users, prepare

_backend = load(finder.backend) if finder.backend else get_backend()
ADAPTER, HOST = _backend._adapter, host_of(_backend)
HOST.require_support()

DTYPE = type(ADAPTER.FLOATS[0])
TENSORS: set[type] = set(ADAPTER.TYPES)
BUILTIN = frozenset([bool, int, float, complex, str, bytes, list, tuple, dict, set, type(None)])
"""No operator makes a tensor of these."""
SCALARS = BUILTIN - {list, tuple, dict, set}
"""These hold no tensor either."""
HASHED = frozenset([str, bytes, dict, set, frozenset])
"""`in` compares no tensor on these."""
PLAIN: set[type] = {*BUILTIN, slice}
"""Types with no torch meaning. It and `TENSORS` grow as new types are met."""

_TYPES = ADAPTER.TYPES
_MOST_REMEMBERED = 4096


def is_of_subclass(x: object) -> bool:
    """Whether the tensor `x` is of a class from torch code. Those stay out of `TENSORS`."""
    kind = type(x)
    if kind in TENSORS or not hasattr(kind, "_compat_base"):
        return False
    if Tensor not in kind.__mro__ and not any(map(_is_adopted, kind.__mro__)):
        return False
    prepare(kind)
    return True


def _is_adopted(cls: type) -> bool:
    members = vars(cls).values() if is_users(cls) else ()
    return any("__compat__" in getattr(f, "__globals__", ()) for f in members)


def is_tensor(value: object) -> bool:
    kind = type(value)
    if kind in TENSORS:
        return True
    if kind in PLAIN:
        return False
    if issubclass(kind, _TYPES):
        if not is_of_subclass(value):
            TENSORS.add(kind)
        return True
    # A class made inside a function is left out, so that it can be freed.
    if kind is not DTYPE and len(PLAIN) < _MOST_REMEMBERED and "<locals>" not in kind.__qualname__:
        PLAIN.add(kind)
    return False
