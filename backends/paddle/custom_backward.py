"""Joins computed values to Paddle's graph, with a backward pass written in Python.

PyLayer is not used: it segfaults on a second backward pass and on a missing gradient, and never
frees a saved output. Instead, native views carry the graph, their data is swapped for the values,
and tensor hooks swap the gradients on the way back.

    input -> entry -.           .-> exit -> result       An entry's hook hands out a gradient,
                     >-> token <                         an exit's hook takes one in, and the
    input -> entry -'           '-> exit -> result       token's hook runs the backward function.

A single value needs no exit, since the token can hold it. With a single input too, the entry can.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from functools import cache, partial
from typing import TypeAlias
from weakref import WeakValueDictionary

import paddle
from paddle import _C_ops  # hooks are never traced, and the public wrappers would double the cost

from compat._typing import DType, Tensor

from .creation import CPU, from_numpy, full
from .dtypes import COMPLEX, FLOATS, HAS_DEVICES
from .engine import in_hook, set_recording
from .nodes import identity, native_node

__all__ = ["link", "recordable", "set_recording", "view"]

Backward: TypeAlias = Callable[[list[Tensor]], Sequence[Tensor]]
"""Takes a gradient or `None` for each value, and gives one for each input."""

complex_entries: WeakValueDictionary[Hashable, _Junction] = WeakValueDictionary()
"""The living nodes that take a complex input into a junction."""


def view(x: Tensor) -> Tensor:
    return _C_ops.transpose(x, list(range(x.ndim)))


def recordable(gradient: Tensor) -> Tensor:
    """In a pass that creates a graph, a constant gradient gives a node that later segfaults."""
    if not gradient.stop_gradient:
        return gradient
    leaf = gradient.detach()
    leaf.stop_gradient = False
    return leaf


def holding(carrier: Tensor, data: Tensor) -> Tensor:
    data._share_underline_tensor_to(carrier)
    return carrier


def _are_alike(x: Tensor, other: Tensor) -> bool:
    return x.dtype in (other.dtype,) and (not HAS_DEVICES or x.place._equals(other.place))


@cache
def _blank(dtype: DType) -> Tensor:
    return full((1,), 0, dtype, CPU)


def _in_place_of(received: Tensor, gradient: Tensor) -> Tensor:
    if 0 in gradient.shape:  # Paddle ignores a hook's result if that has no memory
        memory = full((1,), 0, gradient.dtype, gradient.place)
        received.get_tensor()._share_data_with(memory.get_tensor())
        received.get_tensor()._set_dims(gradient.shape)
        return holding(view(gradient), received)
    # Paddle refuses a hook whose result differs from its argument in dtype or device.
    if not _are_alike(gradient, received):
        received.get_tensor()._share_data_with(gradient.get_tensor())
    return gradient


def link(
    inputs: Sequence[Tensor], values: Sequence[Tensor], backward: Backward, repeatable: bool = False
) -> list[Tensor]:
    """Return `values` as results of `inputs`, all of which take gradients.

    `repeatable` says that `backward` has no side effects.
    """

    entries, value = list(map(view, inputs)), values[0]
    if len(entries) > 1 or len(values) > 1 or value.dtype not in (entries[0].dtype,):
        return _Junction(backward, repeatable, len(values)).join(entries, values)
    is_plain = 0 not in entries[0].shape and _are_alike(value, entries[0])

    def only(received: Tensor) -> Tensor:
        # A gradient has a graph exactly when the pass is creating one.
        records = not received.is_leaf
        given = (received if records else received.detach()) if is_plain else _own(received)
        (found,) = in_hook(backward, [given], records, repeatable)
        found = recordable(found) if records else found
        return found if is_plain else _in_place_of(received, found)

    entries[0]._register_grad_hook(only)
    return [view(holding(entries[0], value))]


def _own(received: Tensor) -> Tensor:
    """Return a hook's argument as a new tensor, which takes gradients only if it has a graph."""
    return view(received.detach() if received.is_leaf else received)


class _Junction:
    """Links several inputs and values through one small CPU tensor.

    Its gradient only says which values received one. The real gradients go round it, in here.
    """

    def __init__(self, backward: Backward, repeatable: bool, count: int) -> None:
        self._backward, self._repeatable, self._count = backward, repeatable, count
        self._records = False
        self._incoming: dict[int, Tensor] = {}
        self._outgoing: dict[int, Tensor] = {}

    def join(self, entries: list[Tensor], values: Sequence[Tensor]) -> list[Tensor]:
        dtype = values[0].dtype
        is_single = self._count == 1 and dtype in FLOATS and _are_alike(values[0], _blank(dtype))
        marks = _blank(dtype) if is_single else full((self._count,), 0, paddle.float32, CPU)
        for position, entry in enumerate(entries):
            if entry.dtype in COMPLEX:
                complex_entries[identity(native_node(entry))] = self
            holding(entry, marks)._register_grad_hook(partial(self._deliver, position))
        token = _C_ops.add_n(entries)
        if is_single:
            token._register_grad_hook(self._compute_single)
            return [view(holding(token, values[0]))]
        token._register_grad_hook(self._compute)
        results = []
        for position, value in enumerate(values):
            # Paddle casts a gradient to the dtype that its carrier was made with.
            exit_ = (
                view(token) if value.dtype in (token.dtype,) else paddle.cast(token, value.dtype)
            )
            exit_._register_grad_hook(partial(self._collect, position))
            results.append(view(holding(exit_, value)))
        return results

    def _collect(self, position: int, received: Tensor) -> Tensor:
        import numpy as np

        self._incoming[position] = _own(received)
        self._records = not received.is_leaf
        mark = np.zeros(self._count, "float32")
        mark[position] = 1
        return _in_place_of(received, paddle.cast(from_numpy(mark), received.dtype).clone())

    def _compute(self, marks: Tensor) -> None:
        incoming, self._incoming = self._incoming, {}
        self._run([incoming[i] if mark else None for i, mark in enumerate(marks.tolist())])

    def _compute_single(self, received: Tensor) -> Tensor:
        self._records = not received.is_leaf
        self._run([_own(received)])
        return _blank(received.dtype).detach()

    def _run(self, gradients: list[Tensor]) -> None:
        found = in_hook(self._backward, gradients, self._records, self._repeatable)
        self._outgoing = dict(enumerate(map(recordable, found) if self._records else found))

    def _deliver(self, position: int, received: Tensor) -> Tensor:
        return _in_place_of(received, self._outgoing.pop(position))
