"""Calls that every rank makes together."""

from __future__ import annotations

import pickle
from collections.abc import Callable
from functools import partial
from operator import index
from typing import Any

from compat._devices.placement import device_of, to_device
from compat._devices.spec import CPU
from compat._distributed.group import Group, RankError, peer_group
from compat._distributed.pickling import pack
from compat._dtypes import BITS, CATEGORY, COMPLEX, FLOAT, name_of
from compat._grad.modes import no_grad
from compat._interop.convert import converted
from compat._memory.oom import is_oom
from compat._ops.checks import one_of
from compat._ops.complex_parts import imag, real
from compat._ops.conversion import assign, data_ptr, from_array_in, to_numpy
from compat._ops.datatypes import astype
from compat._ops.elementwise import divide, isnan, negative, not_equal
from compat._ops.promotion import cast, category_of
from compat._ops.selection import where
from compat._ops.shapes import concat, reshape, split
from compat._registry.dispatch import adapter_of
from compat._typing import Tensor


def _exchange(collective: Callable[..., Any], *args: Any) -> Any:
    try:
        return collective(*args)
    except RuntimeError as error:
        if is_oom(error):
            raise
        raise RankError(
            f"another rank has died, is out of reach, or did not come within the timeout ({error})."
            " This process can still save, but the group is lost: restart from a checkpoint."
        ) from error


def _gather_array(group: Group, array: Any) -> list[Any]:
    x = to_device(from_array_in(group.adapter, array), group.device)
    return [to_numpy(part) for part in _exchange(group.adapter.distributed.all_gather, x)]


def _gather_bytes(group: Group, data: bytes) -> list[bytes]:
    import numpy as np

    sizes = [int(size[0]) for size in _gather_array(group, np.array([len(data)]))]
    padded = np.zeros(max(sizes), np.uint8)
    padded[: len(data)] = np.frombuffer(data, np.uint8)
    parts = _gather_array(group, padded)
    return [part[:size].tobytes() for part, size in zip(parts, sizes, strict=True)]


def agree(group: Group, step: str, *, may_wait: bool = False) -> None:
    """Raise on every rank unless all are at `step`. Out of step, gloo aborts or mixes up data."""
    if group.device != CPU and not may_wait:
        return
    from zlib import crc32

    import numpy as np

    marks = _gather_array(group, np.array([crc32(step.encode())]))
    if any(mark[0] != marks[0][0] for mark in marks):
        steps = [text.decode() for text in _gather_bytes(group, step.encode())]
        rank = next(rank for rank, other in enumerate(steps) if other != steps[0])
        raise RuntimeError(
            f"the ranks are out of step: rank 0 is at {steps[0]}, and rank {rank} at "
            f"{steps[rank]}. All must make the same calls, with tensors of one shape and dtype."
        )


def _group_for(call: str, x: Tensor) -> Group | None:
    """Return the group, if there is anything to send."""
    step = f"{call} of {name_of(adapter_of(x), x)} {tuple(x.shape)}"
    group = peer_group()
    if group:
        agree(group, step)
    return None if 0 in x.shape else group


def _to_wire(group: Group, x: Tensor, *, keeps_halves: bool = True) -> Tensor:
    """Return `x` in a form that the engines take. It may share the memory of `x`."""
    adapter = adapter_of(x)
    name = name_of(adapter, x)
    wire = reshape(adapter.creation.dense(x), (-1,))
    if CATEGORY[name] == COMPLEX:
        wire = concat([real(wire), imag(wire)])
    elif CATEGORY[name] < FLOAT and BITS[name] < 32:
        wire = cast(adapter, wire, "int32")
    elif BITS[name] == 16 and (group.device == CPU or not keeps_halves):
        wire = cast(adapter, wire, "float32")  # Paddle's gloo adds float16 up to inf
    return converted(group.adapter, to_device(wire, group.device))


def _from_wire(wire: Tensor, like: Tensor) -> Tensor:
    adapter = adapter_of(like)
    name = name_of(adapter, like)
    x = to_device(converted(adapter, wire), device_of(like))
    if CATEGORY[name] == COMPLEX:
        x = adapter.elementwise.complex(*split(x, sections=2))
    return reshape(cast(adapter, x, name), like.shape)


def _written(x: Tensor, wire: Tensor) -> Tensor:
    return x if data_ptr(wire) == data_ptr(x) else assign(x, _from_wire(wire, x))


def barrier() -> None:
    """Wait until every rank has come here."""
    if group := peer_group():
        agree(group, "barrier", may_wait=True)


@no_grad
def all_reduce(x: Tensor, op: str = "sum") -> Tensor:
    """Combine `x` over all ranks, in place and unrecorded, and return it.

    `op` is "sum", "mean", "max", "min" or "prod". A NaN on any rank gives NaN.

    >>> compat.distributed.all_reduce(compat.asarray([1.0, 2.0]), "mean").tolist()  # alone
    [1.0, 2.0]
    """
    one_of("op", op, ("sum", "mean", "max", "min", "prod"))
    name = name_of(adapter_of(x), x)
    if op == "mean" and CATEGORY[name] < FLOAT:
        raise TypeError(f"{name} cannot hold a mean. Use compat.astype first.")
    if op not in ("sum", "mean") and CATEGORY[name] == COMPLEX:
        raise TypeError(f"complex tensors are reduced by 'sum' or 'mean', not by {op!r}")
    group = _group_for(f"all_reduce({op})", x)
    return x if group is None else reduce_unchecked(group, x, op)


def reduce_unchecked(group: Group, x: Tensor, op: str) -> Tensor:
    """`all_reduce`, once the ranks are known to be in step."""
    wire = _to_wire(group, x, keeps_halves=op != "mean")
    reduce = partial(_exchange, group.adapter.distributed.all_reduce)
    if op in ("max", "min") and category_of(x) == FLOAT:
        # The engines keep or drop a NaN by its rank, so a flag for it is reduced alongside.
        flags = astype(isnan(wire), wire.dtype)
        reduce(both := concat([wire, flags if op == "max" else negative(flags)]), op)
        wire, flags = split(both, sections=2)
        return _written(x, where(not_equal(flags, 0), float("nan"), wire))
    reduce(wire, "sum" if op == "mean" else op)
    return _written(x, divide(wire, group.size) if op == "mean" else wire)


@no_grad
def broadcast(x: Tensor, src: int = 0) -> Tensor:
    """Give `x` the values that it has on the rank `src`, in place and unrecorded, and return it."""
    size = group.size if (group := peer_group()) else 1
    if not 0 <= index(src) < size:
        raise ValueError(f"src must be a rank from 0 to {size - 1}, not {src}")
    group = _group_for(f"broadcast(from {src})", x)
    if group is None:
        return x
    _exchange(group.adapter.distributed.broadcast, wire := _to_wire(group, x), index(src))
    return _written(x, wire)


@no_grad
def all_gather(x: Tensor) -> list[Tensor]:
    """Return a copy of every rank's `x`, by rank and without a graph. All have one shape."""
    group = _group_for("all_gather", x)
    if group is None:
        creation, size = adapter_of(x).creation, group.size if (group := peer_group()) else 1
        return [creation.clone(creation.dense(x)) for _ in range(size)]
    parts = _exchange(group.adapter.distributed.all_gather, _to_wire(group, x))
    return [_from_wire(part, x) for part in parts]


def all_gather_object(obj: object) -> list[Any]:
    """Return a copy of every rank's `obj`, by rank. Tensors in it arrive on the CPU.

    It travels as a pickle, so the ranks must trust each other and their network.
    """
    pickles = [pack(obj, "the object")]
    if group := peer_group():
        agree(group, "all_gather_object")
        pickles = _gather_bytes(group, pickles[0])
    return [pickle.loads(data) for data in pickles]
