"""Recurrent networks: one step, one layer, and a stack of layers.

A state is `(h,)`, or `(h, c)` for an LSTM. Weights come in torch's order, with `None` for those
that a layer lacks. A batch is (time, batch, width) or, with `sizes`, packed: the rows of each
step in turn, where `sizes` counts the sequences that last to that step.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, NamedTuple

from compat._ops import nn as F
from compat._ops.elementwise import add, multiply, sigmoid, subtract, tanh
from compat._ops.shapes import concat, split, stack, unstack
from compat._registry.overrides import overridable
from compat._typing import Tensor

Mode = Literal["RNN_TANH", "RNN_RELU", "LSTM", "GRU"]
State = tuple[Tensor, ...]


class Weights(NamedTuple):
    weight_ih: Tensor
    weight_hh: Tensor
    bias_ih: Tensor | None = None
    bias_hh: Tensor | None = None
    weight_hr: Tensor | None = None


def _advance(mode: Mode, from_input: Tensor, state: State, weights: Weights) -> State:
    from_hidden = F.linear(state[0], weights.weight_hh, weights.bias_hh)
    if mode == "GRU":
        reset_x, update_x, new_x = split(from_input, sections=3, axis=-1)
        reset_h, update_h, new_h = split(from_hidden, sections=3, axis=-1)
        new = tanh(add(new_x, multiply(sigmoid(add(reset_x, reset_h)), new_h)))
        return (add(new, multiply(sigmoid(add(update_x, update_h)), subtract(state[0], new))),)
    gates = add(from_input, from_hidden)
    if mode != "LSTM":
        return (tanh(gates) if mode == "RNN_TANH" else F.relu(gates),)
    admit, keep, new, emit = split(gates, sections=4, axis=-1)
    c = add(multiply(sigmoid(keep), state[1]), multiply(sigmoid(admit), tanh(new)))
    h = multiply(sigmoid(emit), tanh(c))
    return h if weights.weight_hr is None else F.linear(h, weights.weight_hr), c


@overridable
def cell(mode: Mode, x: Tensor, state: State, weights: Weights) -> State:
    """Return the state after one step."""
    return _advance(mode, F.linear(x, weights.weight_ih, weights.bias_ih), state, weights)


def _direction(
    mode: Mode,
    x: Tensor,
    sizes: Sequence[int] | None,
    state: State,
    weights: Weights,
    reverse: bool,
) -> tuple[Tensor, State]:
    projected = F.linear(x, weights.weight_ih, weights.bias_ih)
    steps = unstack(projected) if sizes is None else split(projected, size=sizes)
    outputs = []
    for step in reversed(steps) if reverse else steps:
        running, batch = step.shape[0], state[0].shape[0]
        if running == batch:
            state = _advance(mode, step, state, weights)
            outputs.append(state[0])
        else:
            active, idle = zip(*[split(part, size=[running, batch - running]) for part in state])
            active = _advance(mode, step, active, weights)
            outputs.append(active[0])
            state = tuple([concat(pair) for pair in zip(active, idle)])
    join = stack if sizes is None else concat
    return join(outputs[::-1] if reverse else outputs), state


@overridable
def layer(
    mode: Mode, x: Tensor, sizes: Sequence[int] | None, state: State, weights: Sequence[Weights]
) -> tuple[Tensor, State]:
    """Run one or two directions. Each part of a state has an axis for them, before the batch."""
    starts = zip(*[unstack(part) for part in state])
    outputs, ends = zip(
        *[_direction(mode, x, sizes, start, weights[i], i == 1) for i, start in enumerate(starts)]
    )
    output = outputs[0] if len(outputs) == 1 else concat(outputs, axis=-1)
    return output, tuple([stack(parts) for parts in zip(*ends)])


@overridable
def network(
    mode: Mode,
    x: Tensor,
    sizes: Sequence[int] | None,
    state: State,
    weights: Sequence[Sequence[Weights]],
    dropout: float,
    training: bool,
) -> tuple[Tensor, State]:
    """Run the layers in turn, with dropout between them. Their states are joined on axis 0."""
    if len(weights) == 1:
        return layer(mode, x, sizes, state, weights[0])
    ends = []
    for depth, start in enumerate(zip(*[split(part, sections=len(weights)) for part in state])):
        if depth and dropout:
            x = F.dropout(x, dropout, training)
        x, end = layer(mode, x, sizes, start, weights[depth])
        ends.append(end)
    return x, tuple([concat(parts) for parts in zip(*ends)])
