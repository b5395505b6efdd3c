"""Sending a batch from a worker to the main process.

A small message goes through the pipe. On Linux a large one goes in an anonymous file in memory,
which the receiver maps. That needs no room in /dev/shm, and a killed process leaves nothing behind.
"""

from __future__ import annotations

import io
import mmap
import os
import pickle
from multiprocessing.reduction import recv_handle, send_handle
from typing import TYPE_CHECKING, Any
from weakref import WeakSet

import numpy as np

from compat._dtypes import name_of
from compat._grad.flags import detach, requires_grad, set_requires_grad
from compat._ops.conversion import contiguous, from_array_in, to_numpy
from compat._ops.promotion import cast
from compat._registry.dispatch import adapter_of, backend_of, is_tensor
from compat._registry.loading import load
from compat._typing import Tensor

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

_PIPE_BYTES = 2**16  # a few such messages fit in a pipe, so the worker need not wait for the reader
_ALIGNMENT = 64
_MAX_MAPPINGS = (
    64  # each keeps a file descriptor open, so a program that hoards batches gets copies
)
_mappings: WeakSet[mmap.mmap] = WeakSet()


class _Pickler(pickle.Pickler):
    def reducer_override(self, obj: Any) -> Any:
        if not is_tensor(obj):
            return NotImplemented
        dtype = name_of(adapter_of(obj), obj)
        return _tensor, (backend_of(obj).name, _array(obj, dtype), dtype, requires_grad(obj))


def _array(x: Tensor, dtype: str) -> Any:
    """Return the values of `x`, without a copy if that is worth the trouble."""
    can_share = dtype != "bfloat16" and hasattr(x, "__dlpack__")
    if can_share and np.prod(x.shape) > _PIPE_BYTES and adapter_of(x).dtypes.is_readable(x):
        try:
            return np.from_dlpack(contiguous(detach(x)))
        except (BufferError, RuntimeError):
            pass
    return to_numpy(x)


def _tensor(backend: str, array: Any, dtype: str, needs_gradient: bool) -> Tensor:
    adapter = load(backend)._adapter
    x = cast(adapter, from_array_in(adapter, array), dtype)
    return set_requires_grad(x) if needs_gradient else x


def encode(message: object) -> list[memoryview]:
    """Return the pickle of `message`, and then the memory of each of its arrays."""
    file, buffers = io.BytesIO(), list[pickle.PickleBuffer]()
    _Pickler(file, protocol=5, buffer_callback=buffers.append).dump(message)
    return [file.getbuffer(), *[buffer.raw() for buffer in buffers]]


def send(pipe: Connection, parts: list[memoryview]) -> None:
    sizes = [part.nbytes for part in parts]
    if sum(sizes) <= _PIPE_BYTES or not hasattr(os, "memfd_create"):
        pipe.send((sizes, [bytearray(part) for part in parts]))
        return
    with open(os.memfd_create("batch"), "wb") as file:
        for part in parts:
            file.write(part)
            file.write(bytes(-part.nbytes % _ALIGNMENT))
        file.flush()
        pipe.send((sizes, None))
        send_handle(pipe, file.fileno(), os.getppid())


def receive(pipe: Connection) -> list[Any]:
    sizes, parts = pipe.recv()
    if parts is not None:
        return list(parts)
    with open(recv_handle(pipe), "rb") as file:
        mapping = mmap.mmap(file.fileno(), 0)
    _mappings.add(mapping)
    memory = memoryview(mapping if len(_mappings) <= _MAX_MAPPINGS else bytearray(mapping))
    parts, start = [], 0
    for size in sizes:
        parts.append(memory[start : start + size])
        start += size + -size % _ALIGNMENT
    return parts


def decode(parts: list[Any]) -> Any:
    # DLPack gives read-only arrays before NumPy 2.2. Those are copied as they become tensors.
    return pickle.loads(parts[0], buffers=parts[1:])
