"""Reads what `torch.save` writes: a pickle whose tensors are views of storages kept beside it."""

from __future__ import annotations

import zipfile
from collections import Counter
from collections.abc import Callable
from typing import IO, Any

import numpy as np
from numpy.lib.stride_tricks import as_strided

from compat._checkpoints.buffers import WIDTHS, Destination, checked_size
from compat._checkpoints.pickled_values import Builder, refuse
from compat._checkpoints.pickles import Call, parse
from compat._dtypes import CATEGORY, native_dtype
from compat._errors import CheckpointError
from compat._ops.complex_parts import conj
from compat._ops.elementwise import negative

MAGIC = (0x1950A86A20F9469CFC6C).to_bytes(10, "little")
"""In the first pickle of the format that torch used before 1.6."""
_STORAGES = {
    **{"Float": "float32", "Double": "float64", "Half": "float16", "BFloat16": "bfloat16"},
    **{"Long": "int64", "Int": "int32", "Short": "int16", "Char": "int8", "Bool": "bool"},
    **{"ComplexFloat": "complex64", "ComplexDouble": "complex128"},
    **{"Byte": "uint8", "Untyped": "uint8"},
}
_CHUNK = 2**24


def _storage(identifier: tuple[Any, ...]) -> tuple[str, str, int]:
    """Return the key, dtype and size in bytes that a persistent id gives."""
    if identifier[0] != "storage":
        raise refuse("whole module")
    _, kind, key, _, count = identifier[:5]
    short = kind.rpartition(".")[2].removesuffix("Storage")
    dtype = _STORAGES.get(short, short)
    if not isinstance(key, str) or any(part is not None for part in identifier[5:]):
        raise ValueError("a storage has no proper key")
    return key, dtype, checked_size(dtype, [count])


class _Builder(Builder):
    def __init__(
        self, destination: Destination, storages: list[Any], opener: Callable[[str], IO[bytes]]
    ) -> None:
        super().__init__(destination)
        self._open = opener
        self._uses = Counter(_storage(identifier)[0] for identifier in storages)
        self._held: dict[str, Any] = {}
        self._tensors: dict[tuple[Any, ...], Any] = {}

    def name(self, name: str) -> Any:
        dtype = name.removeprefix("torch.")
        return native_dtype(dtype) if dtype in CATEGORY else super().name(name)

    def call(self, call: Call) -> Any:
        name, args = call.name.removeprefix("torch._utils."), call.args
        if name in ("_rebuild_parameter", "_rebuild_parameter_with_state", "torch.Size"):
            return self.build(args[0])
        if name == "torch.device":
            return ":".join(str(part) for part in args if isinstance(part, (str, int)))
        if name == "torch.torch_version.TorchVersion":
            return self.build(args[0])
        if name == "torch._tensor._rebuild_from_type_v2":  # a tensor with attributes
            name, args = args[0].removeprefix("torch._utils."), args[2]
        if name in ("_rebuild_tensor", "_rebuild_tensor_v2"):
            return self._tensor(args[:4], None, args[6:])
        if name == "_rebuild_tensor_v3":
            return self._tensor(args[:4], args[6].removeprefix("torch."), args[7:])
        return super().call(call)

    def _tensor(self, view: tuple[Any, ...], dtype: str | None, flags: tuple[Any, ...]) -> Any:
        storage, offset, shape, strides = view
        key, stored_as, size = _storage(storage.args[0])
        dtype = dtype or stored_as
        checked_size(dtype, shape)
        if len(strides) != len(shape) or any(
            type(n) is not int or n < 0 for n in (offset, *strides)
        ):
            raise ValueError("a tensor has impossible strides")
        width = WIDTHS[dtype]

        def fill(memory: Any) -> None:
            if not memory.size:
                return
            source = self._bytes(key, size)
            last = offset + sum((n - 1) * step for n, step in zip(shape, strides, strict=True))
            if (last + 1) * width > source.size:
                raise ValueError("a tensor reaches past its storage")
            steps = [step * width * (n > 1) for n, step in zip(shape, strides, strict=True)]
            elements = source[offset * width : (last + 1) * width].view(f"V{width}")
            memory.view(f"V{width}").reshape(shape)[...] = as_strided(elements, shape, steps)

        identity = (key, dtype, offset, shape, strides)
        if identity not in self._tensors:
            self._tensors[identity] = self.destination.tensor(dtype, shape, fill)
        self._uses[key] -= 1
        if self._uses[key] <= 0:
            self._held.pop(key, None)
        x, lazy = self._tensors[identity], (self.build(flags[0]) if flags else None) or {}
        x = conj(x) if lazy.get("conj") else x
        return negative(x) if lazy.get("neg") else x

    def _bytes(self, key: str, size: int) -> Any:
        if key not in self._held:
            self.destination.charge(size)
            memory, source = np.empty(size, np.uint8), self._open(key)
            for start in range(0, size, _CHUNK):
                part = memory[start : start + _CHUNK]
                if source.readinto(part) != part.size:  # type: ignore[attr-defined]
                    raise ValueError("a storage ends early")
            self._held[key] = memory
        return self._held[key]


def read_archive(file: IO[bytes], destination: Destination) -> Any:
    destination.require_room(destination.file_size, passing=True)
    with zipfile.ZipFile(file) as archive:
        names = archive.namelist()
        folder = next((n.removesuffix("data.pkl") for n in names if n.endswith("/data.pkl")), None)
        if folder is None:
            raise CheckpointError("it is a zip archive, but none that torch.save wrote")
        if f"{folder}constants.pkl" in names:
            raise CheckpointError("it is a TorchScript program. Save the model's state dict")
        if f"{folder}byteorder" in names and archive.open(f"{folder}byteorder").read(3) == b"big":
            raise CheckpointError("it is big-endian. Load it with torch, and save it again")
        size = archive.getinfo(f"{folder}data.pkl").file_size
        destination.charge(size)
        root, storages = parse(archive.open(f"{folder}data.pkl"), size)
        builder = _Builder(destination, storages, lambda key: archive.open(f"{folder}data/{key}"))
        return builder.build(root)


def read_stream(file: IO[bytes], destination: Destination) -> Any:
    destination.require_room(destination.file_size, passing=True)
    # The magic number, a version, the machine, the tree, and the order of the storages.
    *_, (root, storages), (order, _) = [parse(file, destination.file_size) for _ in range(5)]
    sizes = {key: size for key, _, size in map(_storage, storages)}
    starts, position = {}, file.tell()
    for key in order.items:
        if not isinstance(key, str):
            raise ValueError("a storage has no proper key")
        starts[key] = position + 8  # after its length
        position = starts[key] + sizes[key]
    if position > destination.file_size:
        raise ValueError("its storages end early")

    def opener(key: str) -> IO[bytes]:
        file.seek(starts[key])
        return file

    return _Builder(destination, storages, opener).build(root)
