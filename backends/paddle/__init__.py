"""The PaddlePaddle adapter."""

from types import ModuleType
from typing import Any

import paddle

from . import (
    amp,
    creation,
    devices,
    dtypes,
    elementwise,
    fft,
    function,
    grad,
    graph,
    indexing,
    linalg,
    nn,
    random,
    reductions,
    shapes,
)
from .versions import VERSION

__all__ = [
    "amp",
    "creation",
    "devices",
    "dtypes",
    "elementwise",
    "fft",
    "function",
    "grad",
    "graph",
    "indexing",
    "linalg",
    "nn",
    "random",
    "reductions",
    "shapes",
]

native: ModuleType = paddle
# to_static(full_graph=True) passes values that are not Tensors.
TYPES: tuple[type[Any], ...] = (paddle.Tensor, paddle.pir.Value)
FLOATS = dtypes.FLOATS
STRICT = False
BOOL = (paddle.bool,)
INDEX = (paddle.int64,)

if VERSION < (3, 3):
    from . import legacy

    legacy.apply()
