"""Joins computed values to Paddle's graph, with a backward pass written in Python.

PyLayer is not used: it segfaults on a second backward pass and on a missing gradient, and never
frees a saved output. Instead, native views carry the graph, their data is swapped for the values,
and tensor hooks swap the gradients on the way back.
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeAlias, TypeVar

import paddle
from paddle import _C_ops  # hooks are never traced, and the public wrappers would double the cost
from paddle.base.dygraph import base as dygraph

from compat._ops.checks import MAX_AXES
from compat._typing import Tensor

from .creation import CPU, from_numpy, full

Result = TypeVar("Result")
Backward: TypeAlias = Callable[[list[Tensor]], Sequence[Tensor]]
"""Takes a gradient or `None` for each value, and gives one for each input."""


class _Pass(threading.local):
    def __init__(self) -> None:
        self.error: BaseException | None = None
        """What a backward function raised: Paddle turns it into an OSError."""
        self.releases: list[Callable[[], None]] | None = None
        """What frees the saved tensors at the end of the pass, if compat is running one."""


current_pass = _Pass()
set_recording: Callable[[bool], None] = dygraph._set_grad_enabled


_IN_ORDER = [list(range(ndim)) for ndim in range(MAX_AXES + 1)]


def _view(x: Tensor) -> Tensor:
    return _C_ops.transpose(x, _IN_ORDER[x.ndim])


def _holding(carrier: Tensor, data: Tensor) -> Tensor:
    data._share_underline_tensor_to(carrier)
    return carrier


def _in_place_of(received: Tensor, gradient: Tensor) -> Tensor:
    # Paddle refuses a hook whose result differs from its argument in dtype or device.
    if gradient.dtype not in (received.dtype,) or not gradient.place._equals(received.place):
        received.get_tensor()._share_data_with(gradient.get_tensor())
    return gradient


def in_hook(function: Callable[..., Result], argument: object, records: bool) -> Result:
    """Call `function` on behalf of Paddle's engine, with or without recording."""
    recording = paddle.is_grad_enabled()
    set_recording(records)
    try:
        return function(argument)
    except BaseException as error:
        current_pass.error = error
        raise
    finally:
        set_recording(recording)


def link(inputs: Sequence[Tensor], values: Sequence[Tensor], backward: Backward) -> list[Tensor]:
    """Return `values` as results of `inputs`, all of which take gradients."""
    gates = [_view(x) for x in inputs]
    if len(gates) == len(values) == 1 and values[0].dtype in (gates[0].dtype,):
        beside = values[0].place._equals(gates[0].place)

        def only(received: Tensor) -> Tensor:
            # A gradient has a graph exactly when the pass is creating one.
            records = not received.is_leaf
            if beside:
                return in_hook(backward, [received], records)[0]
            return _in_place_of(received, in_hook(backward, [_view(received)], records)[0])

        gates[0]._register_grad_hook(only)
        return [_view(_holding(gates[0], values[0]))]
    return _Junction(backward, len(values)).join(gates, values)


class _Junction:
    """Links several inputs and values through one small CPU tensor.

    Its gradient only says which values received one. The real gradients go round it, in here.
    """

    def __init__(self, backward: Backward, count: int) -> None:
        self._backward, self._count = backward, count
        self._records = False
        self._incoming: dict[int, Tensor] = {}
        self._outgoing: dict[int, Tensor] = {}

    def join(self, gates: list[Tensor], values: Sequence[Tensor]) -> list[Tensor]:
        token = full((self._count,), 0, paddle.float32, CPU)
        for position, gate in enumerate(gates):
            _holding(gate, token)._register_grad_hook(partial(self._deliver, position))
        hub = paddle.add_n(gates)
        hub._register_grad_hook(self._compute)
        results = []
        for position, value in enumerate(values):
            # Paddle casts a gradient to the dtype that its carrier was made with.
            spoke = _view(hub) if value.dtype in (hub.dtype,) else paddle.cast(hub, value.dtype)
            spoke._register_grad_hook(partial(self._collect, position))
            results.append(_view(_holding(spoke, value)))
        return results

    def _collect(self, position: int, received: Tensor) -> Tensor:
        import numpy as np

        self._incoming[position] = _view(received)
        self._records = not received.is_leaf
        mark = np.zeros(self._count, "float32")
        mark[position] = 1
        return _in_place_of(received, paddle.cast(from_numpy(mark), received.dtype).clone())

    def _compute(self, marks: Tensor) -> None:
        incoming, self._incoming = self._incoming, {}
        gradients = [incoming[i] if mark else None for i, mark in enumerate(marks.tolist())]
        self._outgoing = dict(enumerate(in_hook(self._backward, gradients, self._records)))

    def _deliver(self, position: int, received: Tensor) -> Tensor:
        return _in_place_of(received, self._outgoing.pop(position))
