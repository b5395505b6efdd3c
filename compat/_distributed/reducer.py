"""Averages a module's gradients over the ranks, at the end of each backward pass that adds to them.

The frameworks' own reducers are armed by a forward pass, for one backward pass. Anything else goes
round them, and the ranks drift apart without a sign. This one follows the parameters alone. It
averages the whole of each gradient, so a part that was averaged before stays as it is.
"""

from __future__ import annotations

import itertools
import weakref
import zlib
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from compat._devices.placement import device_of, to_device
from compat._distributed import collectives
from compat._distributed.group import Group, peer_group, running_group
from compat._errors import GradError
from compat._grad.backprop import after_accumulating
from compat._grad.flags import requires_grad
from compat._grad.modes import no_grad
from compat._ops.checks import count_of
from compat._ops.conversion import from_array_in, to_numpy
from compat._ops.creation import zeros_like
from compat._ops.shapes import concat, reshape
from compat._registry.dispatch import adapter_of
from compat._typing import Tensor

_BUCKET = 2**23  # elements in one exchange
_serials = itertools.count()
# These hold their reducers, so that a wrapper that is dropped after its forward pass still works.
_awaiting_backward: set[Reducer] = set()
_touched: set[Reducer] = set()


class Reducer:
    """Keeps one module's gradients the same on all ranks, while `is_on`."""

    def __init__(self, parameters: Sequence[Tensor]) -> None:
        self.is_on = True
        self._parameters, self._serial, self._passes = parameters, next(_serials), 0
        self._unwatched = list(parameters)
        self._watch()

    def _watch(self) -> None:
        """Hook the parameters that take gradients. One that is frozen may be thawed later."""
        key, hook = f"compat.reducer.{self._serial}", partial(_on_accumulated, weakref.ref(self))
        for x in filter(requires_grad, self._unwatched):
            hooks: Any = adapter_of(x).grad.accumulation_hook_table(x)
            hooks[key] = hook
            weakref.finalize(self, hooks.pop, key, None).atexit = False
        self._unwatched = [x for x in self._unwatched if not requires_grad(x)]

    def note_forward(self) -> None:
        """Call before each forward pass that records gradients."""
        self._passes = 0
        self._watch()
        _awaiting_backward.add(self)

    def average(self, group: Group) -> None:
        trained = [x for x in self._parameters if requires_grad(x)]
        self._passes += 1
        step = f"the end of backward pass {self._passes} through {len(trained)} parameters"
        collectives.agree(group, f"{step} of {sum(count_of(x.shape) for x in trained)} elements")
        for bucket in buckets(_used_anywhere(group, trained)):
            grad = adapter_of(bucket[0]).grad
            held = [grad.gradient_of(x) for x in bucket]
            parts = [zeros_like(x) if g is None else g for x, g in zip(bucket, held, strict=True)]
            means = split_like(collectives.reduce_unchecked(group, flattened(parts), "mean"), parts)
            for x, gradient, part, mean in zip(bucket, held, parts, means, strict=True):
                grad.assign(part, mean)
                if gradient is None:
                    grad.set_gradient(x, part)


def _on_accumulated(owner: weakref.ref[Reducer], x: Tensor) -> None:
    if (reducer := owner()) is not None and reducer.is_on:
        _touched.add(reducer)
        adapter_of(x).distributed.after_backward(_finish_pass)
        after_accumulating.add(_finish_pass)


@no_grad
def _finish_pass() -> None:
    reducers = sorted(_touched, key=lambda reducer: reducer._serial)  # one order on every rank
    _touched.clear()
    _awaiting_backward.difference_update(reducers)
    if reducers and (group := running_group()):
        try:
            for reducer in reducers:
                reducer.average(group)
        except RuntimeError as error:
            raise GradError(f"the gradients could not be averaged: {error}") from error


def _used_anywhere(group: Group, parameters: Sequence[Tensor]) -> list[Tensor]:
    """Leave out the parameters that have a gradient on no rank, so that they keep none."""
    import numpy as np

    if not parameters:
        return []
    adapter = adapter_of(first := parameters[0])
    lacking = [adapter.grad.gradient_of(x) is None for x in parameters]
    # A rank that lacks none has no need of the answer, and so does not wait for its device.
    flags = adapter.creation.full_beside(first, (len(lacking),), 0, adapter.FLOATS[0])
    if any(lacking):
        flags = to_device(from_array_in(adapter, np.array(lacking, "float32")), device_of(first))
    collectives.reduce_unchecked(group, flags, "sum")
    counts = to_numpy(flags) if any(lacking) else [0] * len(lacking)
    return [x for x, count in zip(parameters, counts, strict=True) if count < group.size]


def buckets(tensors: Sequence[Tensor]) -> Iterator[list[Tensor]]:
    """Yield the tensors that have elements, in groups of one dtype and device and a fair size."""
    filling: dict[object, tuple[list[Tensor], int]] = {}
    for x in tensors:
        if size := count_of(x.shape):
            bucket, held = filling.get(key := (x.dtype, device_of(x)), ([], 0))
            if bucket and held + size > _BUCKET:
                yield bucket
                bucket, held = [], 0
            bucket.append(x)
            filling[key] = bucket, held + size
    yield from (bucket for bucket, _ in filling.values())


def flattened(tensors: Sequence[Tensor]) -> Tensor:
    return concat([reshape(adapter_of(x).creation.dense(x), (-1,)) for x in tensors])


def split_like(flat: Tensor, tensors: Sequence[Tensor]) -> Iterator[Tensor]:
    start = 0
    for x in tensors:
        size = count_of(x.shape)
        yield reshape(flat[start : start + size], x.shape)
        start += size


@no_grad
def copy_from_first_rank(tensors: Sequence[Tensor]) -> None:
    for bucket in buckets(tensors):
        flat = collectives.broadcast(flattened(bucket))
        for x, value in zip(bucket, split_like(flat, bucket), strict=True):
            adapter_of(x).distributed.overwrite(x, value)


def start_reducer(
    parameters: Sequence[Tensor], buffers: Sequence[Tensor], copies: bool = True
) -> Reducer | None:
    """Check that the ranks have the same module, and give them rank 0's. `None` if alone."""
    if (group := peer_group()) is None:
        return None
    shared = [*parameters, *buffers]
    layout = [(tuple(x.shape), str(x.dtype), requires_grad(x)) for x in shared]
    step = f"wrapping {len(shared)} tensors of the layout {zlib.crc32(str(layout).encode()):08x}"
    collectives.agree(group, step, may_wait=True)
    if copies:
        copy_from_first_rank(shared)
    return Reducer(parameters)
