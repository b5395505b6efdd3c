"""torch's fused recurrent kernels."""

from __future__ import annotations

from typing import Any

import torch

from compat._grad.higher_order import mode as higher_order
from compat._ops import recurrent

from . import overrides

_NETWORKS = {
    "RNN_TANH": torch.rnn_tanh,
    "RNN_RELU": torch.rnn_relu,
    "LSTM": torch.lstm,
    "GRU": torch.gru,
}
_CELLS = {
    "RNN_TANH": torch.rnn_tanh_cell,
    "RNN_RELU": torch.rnn_relu_cell,
    "LSTM": torch.lstm_cell,
    "GRU": torch.gru_cell,
}


def _is_fused(x: Any, state: Any, weight: Any) -> bool:
    if not isinstance(x, torch.Tensor) or higher_order.on:  # cuDNN's have no second derivative
        return False
    is_alike = all(t.dtype is x.dtype for t in (*state, weight))
    return is_alike or torch.is_autocast_enabled(x.device.type)


@overrides(recurrent.cell)
def cell(mode: Any, x: Any, state: Any, weights: Any) -> Any:
    if not _is_fused(x, state, weights.weight_ih):
        return NotImplemented
    kernel: Any = _CELLS[mode]
    if mode == "LSTM":
        return kernel(x, state, *weights[:4])
    return (kernel(x, state[0], *weights[:4]),)


@overrides(recurrent.network)
def network(
    mode: Any, x: Any, sizes: Any, state: Any, weights: Any, dropout: float, training: bool
) -> Any:
    if not _is_fused(x, state, weights[0][0].weight_ih):
        return NotImplemented
    flat = [w for layer in weights for direction in layer for w in direction if w is not None]
    has_biases, is_bidirectional = weights[0][0].bias_ih is not None, len(weights[0]) == 2
    start = state if mode == "LSTM" else state[0]
    rest = start, flat, has_biases, len(weights), dropout, training, is_bidirectional
    kernel: Any = _NETWORKS[mode]
    if sizes is None:
        output, *end = kernel(x, *rest, False)
    else:
        output, *end = kernel(x, torch.tensor(sizes, device="cpu"), *rest)
    return output, tuple(end)
