"""Paddle's fused recurrent kernel, for a whole layer on the CPU."""

from __future__ import annotations

import math
from typing import Any

import paddle
from paddle import _C_ops

from compat._grad.higher_order import mode as higher_order
from compat._ops import recurrent

from ..dtypes import FLOATS
from ..tracing import is_tracing
from . import overrides


def _through_one_node(tensors: list[Any]) -> list[Any]:
    """Return copies that all take gradients if one does, whichever of them `grad` is asked for.

    The backward kernel writes the gradient of every input, and fails on one that is not wanted.
    """
    joined = _C_ops.concat([_C_ops.reshape(t, [-1]) for t in tensors], 0)
    pieces = _C_ops.split(joined, [math.prod(t.shape) for t in tensors], 0)
    return [_C_ops.reshape(piece, t.shape) for piece, t in zip(pieces, tensors, strict=True)]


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
    if is_recorded:
        tensors = _through_one_node(tensors)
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
