"""The safetensors container.

The library checks a file that has a path. The bytes do not pass through it, since it copies them,
and has no bfloat16 without torch.
"""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from typing import IO, Any

import numpy as np
import safetensors

from compat._checkpoints.buffers import WIDTHS, Destination, bytes_of
from compat._checkpoints.errors import UnknownValue, UnsavableTree
from compat._devices.placement import to_device
from compat._dtypes import name_of
from compat._errors import CheckpointError
from compat._ops.checks import count_of
from compat._registry.dispatch import adapter_of, is_tensor

MAX_HEADER = 100_000_000  # the format's own limit
_CODES = {
    "bool": "BOOL",
    "bfloat16": "BF16",
    "complex64": "C64",
    **{f"uint{bits}": f"U{bits}" for bits in (8, 16, 32, 64)},
    **{f"int{bits}": f"I{bits}" for bits in (8, 16, 32, 64)},
    **{f"float{bits}": f"F{bits}" for bits in (16, 32, 64)},
}
# Paddle has no uint16. Its tools write bfloat16 so, and name the format with one of these.
_PADDLES_FORMATS = ("np", "pd", "paddle")
_DTYPES = {code: name for name, code in _CODES.items()}


def dtype_of(x: Any) -> str:
    return name_of(adapter_of(x), x) if is_tensor(x) else str(x.dtype.name)


def write(file: IO[bytes], metadata: Mapping[str, str], tensors: Mapping[str, Any]) -> None:
    header: dict[str, Any] = {"__metadata__": metadata}
    # The widest first, so that each is aligned for readers that map the file.
    names = sorted(tensors, key=lambda name: -WIDTHS[dtype_of(tensors[name])])
    end = 0
    for name in names:
        dtype, shape = dtype_of(tensors[name]), list(tensors[name].shape)
        start, end = end, end + count_of(shape) * WIDTHS[dtype]
        code, shape = ("F64", [*shape, 2]) if dtype == "complex128" else (_CODES[dtype], shape)
        header[name] = {"dtype": code, "shape": shape, "data_offsets": [start, end]}
    text = json.dumps(header, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 8)
    if len(text) > MAX_HEADER:
        raise UnsavableTree("the plain values take over 100 MB. Keep large ones in tensors.")
    file.write(len(text).to_bytes(8, "little") + text)
    for name in names:
        file.write(memory_of(tensors[name]))


def memory_of(x: Any) -> Any:
    if is_tensor(x):
        return bytes_of(to_device(adapter_of(x).creation.dense(x), "cpu"))
    return np.ascontiguousarray(x, x.dtype.newbyteorder("<")).reshape(-1).view(np.uint8)


class Reader:
    def __init__(self, file: IO[bytes], destination: Destination) -> None:
        self._file, self._destination = file, destination
        length = int.from_bytes(file.read(8), "little")
        if length > min(MAX_HEADER, destination.file_size - 8):
            raise ValueError(f"its header claims {length} bytes")
        self.entries: dict[str, Any] = json.loads(file.read(length))
        self.metadata: dict[str, str] = self.entries.pop("__metadata__", None) or {}
        self._start = 8 + length
        destination.require_room(destination.file_size, passing=True)
        end = max((entry["data_offsets"][1] for entry in self.entries.values()), default=0)
        if self._start + end != destination.file_size:
            raise ValueError("its tensors do not end where it does")
        if isinstance(name := getattr(file, "name", None), str):
            try:
                safetensors.safe_open(name, "numpy")
            except safetensors.SafetensorError:  # unless a save has replaced the file meanwhile
                if os.path.samestat(os.fstat(file.fileno()), os.stat(name)):
                    raise

    def read(self, name: str, *, as_array: bool = False, paired: bool = False) -> Any:
        entry = self.entries[name]
        dtype, shape = _DTYPES.get(entry["dtype"], entry["dtype"]), entry["shape"]
        if dtype == "uint16" and self.metadata.get("format") in _PADDLES_FORMATS:
            dtype = "bfloat16"
        if paired:
            if dtype != "float64" or shape[-1:] != [2]:
                raise ValueError("a complex tensor is not stored as pairs")
            dtype, shape = "complex128", shape[:-1]
        start, end = entry["data_offsets"]

        def fill(memory: Any) -> None:
            self._file.seek(self._start + start)
            if memory.size != end - start or self._file.readinto(memory) != memory.size:  # type: ignore[attr-defined]
                raise CheckpointError("it is truncated, or changed while it was read")

        make = self._destination.array if as_array else self._destination.tensor
        try:
            return make(dtype, shape, fill)
        except UnknownValue as error:
            return self._destination.request.placeholder(error)
