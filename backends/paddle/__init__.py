"""The PaddlePaddle adapter."""

from types import ModuleType
from typing import Any

import paddle

from . import (
    adoption,
    aliasing,
    amp,
    creation,
    devices,
    distributed,
    dtypes,
    elementwise,
    fft,
    function,
    grad,
    graph,
    indexing,
    layouts,
    linalg,
    modules,
    nn,
    optim,
    random,
    reductions,
    shapes,
)
from .tracing import exempt_from_rewriting
from .versions import VERSION

__all__ = [
    "DEVICE_CHECKS",
    "FLOATS",
    "TYPES",
    "adoption",
    "aliasing",
    "amp",
    "creation",
    "devices",
    "distributed",
    "dtypes",
    "elementwise",
    "fft",
    "function",
    "grad",
    "graph",
    "indexing",
    "layouts",
    "linalg",
    "modules",
    "native",
    "nn",
    "optim",
    "random",
    "reductions",
    "shapes",
]

native: ModuleType = paddle
# to_static(full_graph=True) passes values that are not Tensors.
TYPES: tuple[type[Any], ...] = (paddle.Tensor, paddle.pir.Value)
FLOATS = dtypes.FLOATS
DEVICE_CHECKS = (dtypes.require_one_device,) if dtypes.HAS_DEVICES else ()

if VERSION >= (3, 3):
    exempt_from_rewriting()
else:
    from . import legacy

    legacy.apply()
