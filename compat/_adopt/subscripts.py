"""The guards of subscripts, where a tensor may be the owner or the index."""

from __future__ import annotations

import math
import operator
from typing import Any

import numpy as np

from compat._adopt.kinds import PLAIN, TENSORS, is_tensor
from compat._adopt.members import view
from compat._ops import subscripts
from compat.torch._table import METHODS

_get_item = subscripts.get_item
_SEQUENCE_LOOKUPS = tuple(kind.__getitem__ for kind in (list, tuple, str, range, np.ndarray))


def item_of(x: Any, index: Any) -> Any:
    """`x[index]`. Any torch tensor of one element is a position, and Paddle's only if 0-d."""
    kind = type(x)
    if kind in PLAIN and (type(index) is int or type(index) in PLAIN):
        return x[index]
    if kind in TENSORS:
        return _get_item(x, index)
    if is_tensor(x):
        return view(x)[index]
    if not is_tensor(index) or position(index) is index:
        return x[index]
    if getattr(kind, "__getitem__", None) in _SEQUENCE_LOOKUPS:
        return x[operator.index(METHODS["item"](index))]
    try:
        return x[index]  # it may want the tensor itself, as a dataset does
    except TypeError as error:
        if "0-dimensional" not in str(error):
            raise
    return x[position(index)]


def position(x: Any) -> Any:
    """Return a tensor of one element without its axes, since only so can Paddle's be an index."""
    if type(x) in PLAIN or not is_tensor(x) or not x.ndim or math.prod(x.shape) != 1:
        return x
    return METHODS["reshape"](x, ())


class _ListTarget:
    def __init__(self, items: list[Any]) -> None:
        self._items = items

    def __setitem__(self, index: Any, value: Any) -> None:
        self._items[position(index)] = value


def target(x: Any, index: Any) -> Any:
    """As `view`, for `x[index] = value` where the index may be a tensor."""
    if type(x) not in PLAIN:
        return view(x)
    return _ListTarget(x) if type(x) is list and type(index) is not int else x
