"""Paddle's fused recurrent kernel, for a whole layer on the CPU."""

from __future__ import annotations

from typing import Any

import paddle
from paddle import _C_ops

from compat._grad.higher_order import mode as higher_order
from compat._ops import recurrent

from ..dtypes import FLOATS
from ..tracing import is_tracing
from . import overrides
from ._fusing import asked_together


@overrides(recurrent.layer)
def layer(mode: Any, x: Any, sizes: Any, state: Any, weights: Any) -> Any:
    if sizes is not None or weights[0].weight_hr is not None or higher_order.on or is_tracing():
        return NotImplemented
    if mode == "RNN_RELU":  # the kernel's turns NaN into 0
        return NotImplemented
    matrices = [w for direction in weights for w in direction[:2]]
    biases = [w for direction in weights for w in direction[2:4]]
    if biases[0] is None:
        biases = [paddle.zeros_like(matrices[1][:, 0]) for _ in biases]
    tensors = [x, *state, *matrices, *biases]
    if not all(_is_plain(t, x) for t in tensors):
        return NotImplemented
    is_recorded = paddle.is_grad_enabled() and not all(t.stop_gradient for t in tensors)
    tensors = list(asked_together(*tensors))
    start, flat = tensors[1 : 1 + len(state)], tensors[1 + len(state) :]
    widths = x.shape[2], state[0].shape[2]
    no_dropout = _C_ops.empty([0], paddle.uint8, x.place), 0.0
    output, _, end = _C_ops.rnn(
        tensors[0],
        start,
        flat,
        None,
        *no_dropout,
        len(weights) == 2,
        *widths,
        1,
        mode,
        0,
        not is_recorded,
    )
    return output, tuple(end)


def _is_plain(tensor: Any, x: Any) -> bool:
    return (
        isinstance(tensor, paddle.Tensor)
        and tensor.dtype is x.dtype
        and x.dtype in FLOATS
        and tensor.place.is_cpu_place()
        and 0 not in tensor.shape
    )
