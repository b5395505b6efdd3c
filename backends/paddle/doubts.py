"""Results that are copies here and may be views on torch, such as `x.expand(...).reshape(...)`.

That depends on strides which Paddle's copy has lost. Working them out costs as much as the copy,
and matters only to a write, so it waits for one.
"""

from __future__ import annotations

from typing import Any
from weakref import ref

import numpy as np
import paddle

from compat._errors import UnsupportedError
from compat._typing import Tensor

from .views import Steps, replay

_ONLY_IF_DENSE = ("contiguous", "ravel")

pending: dict[int, tuple[ref[Any], ref[Any], Steps]] = {}
"""The result, the root that it may be a view of, and the steps between them."""


def doubted(result: Tensor, root: ref[Any], steps: Steps) -> Tensor:
    def forget(_: object, key: int = id(result), table: dict[int, Any] = pending) -> None:
        table.pop(key, None)

    pending[id(result)] = ref(result, forget), root, steps
    return result


def settle(written: Tensor) -> None:
    """Raise if a write to the root `written` would reach another tensor on torch and not here."""
    for key, (result, root, steps) in list(pending.items()):
        base = root()
        if base is not None and base is not written and result() is not written:
            continue
        if base is not None and _is_view_on_torch(base, steps):
            raise UnsupportedError(
                "this write would also reach the reshape, flatten or contiguous of another view, "
                "which Paddle holds as a copy. Use view() there to share memory, or clone() not to."
            )
        pending.pop(key, None)


def _places(root: Tensor, steps: Steps) -> Any:
    numbers = np.arange(np.prod(root.shape, dtype=int)).reshape(root.shape)
    return replay(paddle.to_tensor(numbers, place=paddle.CPUPlace()), steps).numpy()


def is_dense_on_torch(root: Tensor, steps: Steps) -> bool:
    return bool((np.diff(_places(root, steps).ravel()) == 1).all())


def _is_view_on_torch(root: Tensor, steps: Any) -> bool:
    if not paddle.in_dynamic_mode():
        return True  # a trace has no values to tell by
    if steps[1].__name__ in _ONLY_IF_DENSE:
        return is_dense_on_torch(root, steps)
    places = _places(root, steps)
    strides = [np.diff(places, axis=axis) for axis in range(places.ndim)]
    return bool(places.size) and all((stride == stride.ravel()[:1]).all() for stride in strides)
