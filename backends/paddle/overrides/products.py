"""Products that go straight to Paddle."""

from __future__ import annotations

from typing import Any

import paddle
from paddle import Tensor

from compat._ops import products
from compat._ops.checks import REFUSALS

from ..dtypes import HAS_DEVICES, require_one_device
from . import overrides

_EVERYWHERE = (paddle.float32, paddle.float64, paddle.complex64, paddle.complex128)


@overrides(products.matmul)
@overrides(products.matmul_if_alike)
def matmul(x1: Any, x2: Any) -> Any:
    if isinstance(x1, Tensor) and isinstance(x2, Tensor):
        dtype, left, right = x1.dtype, x1.shape, x2.shape
        # Paddle checks no empty operand, and its gradient fails on batches of different ranks.
        if dtype in _EVERYWHERE and x2.dtype is dtype and 0 not in left and 0 not in right:
            low, high = len(left), len(right)
            if low and high and (low == high or low == 2 or high == 2):
                if HAS_DEVICES:
                    require_one_device(x1, x2)
                try:
                    return paddle.matmul(x1, x2)
                except REFUSALS:
                    pass
    return NotImplemented
