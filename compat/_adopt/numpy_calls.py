"""Has NumPy treat a tensor as it treats torch's."""

from __future__ import annotations

from typing import Any

import numpy as np

from compat._adopt.kinds import PLAIN, is_tensor
from compat._typing import Tensor
from compat.torch._table import ATTRIBUTES, FUNCTIONS, METHODS


def _as_tensor(array: Any) -> Tensor:
    array = np.asarray(array)
    return FUNCTIONS["from_numpy"](array.astype("uint8") if array.dtype == bool else array)


def ufunc(function: np.ufunc, /, *args: Any, **kwargs: Any) -> Any:
    """NumPy computes on torch's tensors and hands back tensors. Paddle's refuse."""
    if not any(map(is_tensor, args)):
        return function(*args, **kwargs)
    result = function(*[METHODS["numpy"](x) if is_tensor(x) else x for x in args], **kwargs)
    return tuple(map(_as_tensor, result)) if function.nout > 1 else _as_tensor(result)


class _ForNumpy:
    """Has NumPy share a tensor's memory and wrap its result, and not find Paddle's methods."""

    def __init__(self, tensor: Tensor) -> None:
        self._tensor = tensor

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        array = METHODS["numpy"](self._tensor)
        return array.astype(dtype or array.dtype, copy=bool(copy))

    def __getattr__(self, name: str) -> Any:
        if name not in ("real", "imag"):
            raise AttributeError(name)
        return ATTRIBUTES[name].get(self._tensor)

    def __array_wrap__(self, array: Any, *details: Any) -> Tensor:
        return _as_tensor(array)


def for_numpy(x: Any) -> Any:
    return _ForNumpy(x) if type(x) not in PLAIN and is_tensor(x) else x
