"""Traced results that are copies here and may be views on torch, such as `x.T.reshape(...)`.

That depends on strides, which a traced value lacks. It matters only to a write, which is refused.
"""

from __future__ import annotations

from functools import partial
from typing import Any
from weakref import ref

from compat._errors import UnsupportedError
from compat._typing import Tensor

_pending: dict[int, tuple[ref[Any], ref[Any]]] = {}
"""The result, and the root that it may be a view of."""


def doubted(result: Tensor, root: ref[Any]) -> Tensor:
    _pending[id(result)] = ref(result, partial(_pending.pop, id(result))), root
    return result


def require_none_about(written: Tensor) -> None:
    """Raise if a write to the root `written` might reach another tensor on torch and not here."""
    for result, root in list(_pending.values()):
        if (base := root()) is not None and (base is written or result() is written):
            raise UnsupportedError(
                "while tracing, compat cannot tell whether this write reaches the reshape of "
                "another view. Use view() there to share memory, or clone() not to."
            )
