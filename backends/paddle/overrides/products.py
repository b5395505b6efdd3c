"""Products that go straight to Paddle."""

from __future__ import annotations

from typing import Any

import paddle
from paddle import Tensor

from compat._grad.higher_order import mode
from compat._ops import algebra, products, reductions
from compat._ops.checks import REFUSALS

from ..dtypes import HAS_DEVICES, require_one_device
from . import overrides
from ._dtype_sets import COMPLEX, FLOATS, DTypes
from .shapes import plain_shape

_MULTIPLIED = DTypes(*FLOATS, *COMPLEX, *() if HAS_DEVICES else (paddle.int64,))
_DOTTED = DTypes(*FLOATS, paddle.int64)


@overrides(products.matmul)
@overrides(products.matmul_if_alike)
def matmul(x1: Any, x2: Any) -> Any:
    if isinstance(x1, Tensor) and isinstance(x2, Tensor):
        dtype, left, right = x1.dtype, x1.shape, x2.shape
        # Paddle checks no empty operand, and its gradient fails on batches of different ranks.
        if dtype in _MULTIPLIED and x2.dtype is dtype and 0 not in left and 0 not in right:
            if dtype in COMPLEX and mode.on:
                return NotImplemented
            low, high = len(left), len(right)
            if low and high and (low == high or low == 2 or high == 2):
                if HAS_DEVICES:
                    require_one_device(x1, x2)
                try:
                    return paddle.matmul(x1, x2)
                except REFUSALS:
                    pass
    return NotImplemented


@overrides(products.vecdot)
def vecdot(x1: Any, x2: Any, axis: Any) -> Any:
    shape = plain_shape(x1, _DOTTED)
    if shape and shape == plain_shape(x2, _DOTTED) and x1.dtype is x2.dtype and type(axis) is int:
        return reductions.sum(algebra.multiply(x1, x2), axis=axis)
    return NotImplemented
