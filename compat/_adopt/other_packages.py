"""What a tensor needs when adopted code hands it to `copy`, NumPy or a package not adopted."""

from __future__ import annotations

import copy
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from compat._adopt.kinds import ADAPTER, DTYPE, PLAIN, is_tensor
from compat._devices.placement import device_of
from compat._grad.flags import requires_grad, set_requires_grad
from compat._ops import aliasing
from compat._typing import Tensor
from compat.torch._functions.slices import positions_among
from compat.torch._table import FUNCTIONS, METHODS
from compat.torch._tensor_subclasses import own_attributes

_own = ADAPTER.aliasing


def shallow_copy(x: Any) -> Any:
    """torch's `copy.copy` of a tensor is a new leaf in the same memory."""
    if not is_tensor(x):
        return x if type(x) is DTYPE else copy.copy(x)
    if ADAPTER.modules.is_parameter(x):
        made = ADAPTER.modules.parameter_of_class(type(x), x)
    else:
        made = _own.detached(x, False)
    made.__dict__.update(own_attributes(x))
    return set_requires_grad(made, requires_grad(x))


def deep_copy(x: Any, memo: dict[int, Any] | None = None, *rest: Any) -> Any:
    """torch's copies of plain tensors share memory as the originals do, and keep attributes."""
    if memo is not None:  # inside another copy, which sees to it
        return copy.deepcopy(x, memo, *rest)
    memo = {}
    result = copy.deepcopy(x, memo, *rest)
    copied = [item for item in memo.get(id(memo), ()) if type(item) is ADAPTER.TYPES[0]]
    _own.link_copies([(tensor, memo[id(tensor)]) for tensor in copied])
    for tensor in copied:
        vars(memo[id(tensor)]).update(copy.deepcopy(own_attributes(tensor), memo))
    return result


def is_same(a: Any, b: Any) -> bool:
    """`a is b`. Each of torch's dtypes is one object, even after pickling."""
    return a is b or (type(a) is DTYPE is type(b) and bool(a == b))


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

    def __array_wrap__(self, array: Any, *details: Any) -> Tensor:
        return _as_tensor(array)


def for_numpy(x: Any) -> Any:
    return _ForNumpy(x) if type(x) not in PLAIN and is_tensor(x) else x


def lending(function: Any, /, *args: Any, **kwargs: Any) -> Callable[[], Any]:
    """Return this call of another package's function, ready to be made from the caller's frame."""
    for x in (*args, *kwargs.values()) if kwargs else args:
        if type(x) not in PLAIN and is_tensor(x):
            return partial(_noting_views, function, args, kwargs)
    return partial(function, *args, **kwargs) if callable(function) else function


def _noting_views(function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """Note the views that the function makes, so that a write reaches them and their base."""
    result = function(*args, **kwargs)
    for part in result if type(result) is list or type(result) is tuple else (result,):
        if type(part) not in PLAIN and is_tensor(part) and _own.base_of(part) is None:
            for x in (*args, *kwargs.values()):
                if x is not part and is_tensor(x) and _own.shares_memory(part, x):
                    _note_view(part, x)
                    break
    return result


def _note_view(result: Tensor, x: Tensor) -> None:
    if result.dtype is not x.dtype or requires_grad(result) != requires_grad(x):
        return
    wanted, own = [(tuple(y.shape), *ADAPTER.shapes.layout(y)) for y in (result, x)]
    made = [result]

    def same_elements(base: Tensor) -> Tensor:
        if made:  # the first time, it is the function's own result, with its graph
            return made.pop()
        places = positions_among(own, wanted)
        return FUNCTIONS["take"](base, FUNCTIONS["as_tensor"](places, device=device_of(base)))

    aliasing.viewed(same_elements, x, (), {}, True)
