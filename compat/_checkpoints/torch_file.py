"""Reads what `torch.save` writes: a pickle whose tensors are views of storages kept beside it."""

from __future__ import annotations

import io
import math
import zipfile
from collections import Counter
from collections.abc import Callable, Sequence
from typing import IO, Any

import numpy as np
from numpy.lib.stride_tricks import as_strided

from compat._checkpoints.buffers import WIDTHS, Destination, checked_size
from compat._checkpoints.pickled_values import Builder
from compat._checkpoints.pickles import Call, parse
from compat._dtypes import CATEGORY, native_dtype
from compat._errors import CheckpointError
from compat._ops.complex_parts import conj
from compat._ops.conversion import from_array_in
from compat._ops.datatypes import astype
from compat._ops.elementwise import negative
from compat._registry.dispatch import is_tensor

MAGIC = (0x1950A86A20F9469CFC6C).to_bytes(10, "little")
"""In the first pickle of the format that torch used before 1.6."""
STORAGES = {
    **{"Float": "float32", "Double": "float64", "Half": "float16", "BFloat16": "bfloat16"},
    **{"Long": "int64", "Int": "int32", "Short": "int16", "Char": "int8", "Bool": "bool"},
    **{"ComplexFloat": "complex64", "ComplexDouble": "complex128"},
    **{"Byte": "uint8", "Untyped": "uint8"},
}
PARAMETERS = ("_rebuild_parameter", "_rebuild_parameter_with_state")
_CHUNK = 2**24


def starts_with(start: bytes) -> bool:
    return start.startswith(b"PK\x03\x04") or (start[:1] == b"\x80" and MAGIC in start)


def _storage(identifier: tuple[Any, ...]) -> tuple[str, str, int]:
    """Return the key, dtype and size in bytes that a persistent id gives."""
    _, kind, key, _, count = identifier[:5]
    short = kind.rpartition(".")[2].removesuffix("Storage")
    dtype = STORAGES.get(short, short)
    if not isinstance(key, str) or any(part is not None for part in identifier[5:]):
        raise ValueError("a storage has no proper key")
    return key, dtype, checked_size(dtype, [count])


class Contents:
    """The pickle of a torch file, and the tensors that it describes."""

    def __init__(
        self,
        destination: Destination,
        open_pickle: Callable[[], IO[bytes]],
        pickle_size: int,
        open_storage: Callable[[str], IO[bytes]],
    ) -> None:
        self.destination, self.open_pickle = destination, open_pickle
        self._pickle_size, self._open_storage = pickle_size, open_storage
        self._uses: Counter[str] = Counter()  # so that a storage is freed after its last view
        self._held: dict[str, Any] = {}
        self._tensors: dict[tuple[Any, ...], Any] = {}

    def parse(self) -> Any:
        root, identifiers = parse(self.open_pickle(), self._pickle_size)
        self._uses.update(i[2] for i in identifiers if type(i[2]) is str)
        return root

    def tensor(
        self, identifier: tuple[Any, ...], view: Sequence[Any], dtype: str | None, flags: Any
    ) -> Any:
        """Return the tensor whose offset, shape and strides in a storage are `view`."""
        offset, shape, strides = view
        key, stored_as, size = _storage(identifier)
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
            if memory.size == size and not offset and tuple(strides) == dense_strides(shape):
                self._read(key, memory)
                return
            if key not in self._held:
                self.destination.charge(size)
                self._held[key] = self._read(key, np.empty(size, np.uint8))
            last = offset + sum((n - 1) * step for n, step in zip(shape, strides, strict=True))
            if (last + 1) * width > self._held[key].size:
                raise ValueError("a tensor reaches past its storage")
            steps = [step * width * (n > 1) for n, step in zip(shape, strides, strict=True)]
            elements = self._held[key][offset * width : (last + 1) * width].view(f"V{width}")
            memory.view(f"V{width}").reshape(shape)[...] = as_strided(elements, shape, steps)

        identity = (key, dtype, offset, tuple(shape), tuple(strides))
        if identity not in self._tensors:
            self._tensors[identity] = self.destination.tensor(dtype, shape, fill)
        self._uses[key] -= 1
        if not self._uses[key]:
            self._held.pop(key, None)
        x, lazy = self._tensors[identity], flags or {}
        x = conj(x) if lazy.get("conj") else x
        return negative(x) if lazy.get("neg") else x

    def _read(self, key: str, memory: Any) -> Any:
        source = self._open_storage(key)
        for start in range(0, memory.size, _CHUNK):
            part = memory[start : start + _CHUNK]
            if source.readinto(part) != part.size:  # type: ignore[attr-defined]
                raise ValueError("a storage ends early")
        return memory


def dense_strides(shape: Sequence[int]) -> tuple[int, ...]:
    return tuple(math.prod(n or 1 for n in shape[axis + 1 :]) for axis in range(len(shape)))


class TorchBuilder(Builder):
    """Builds tensors that take no gradients, and plain values in place of torch's small types."""

    def __init__(self, contents: Contents) -> None:
        super().__init__(contents.destination)
        self.contents = contents

    def name(self, name: str) -> Any:
        dtype = name.removeprefix("torch.")
        return native_dtype(dtype) if dtype in CATEGORY else super().name(name)

    def tensor(self, x: Any, location: str, requires_grad: bool) -> Any:
        """Return what stands for a tensor that was saved from the device `location`."""
        return x

    def call(self, call: Call) -> Any:
        name, args = call.name.removeprefix("torch._utils."), call.args
        if name in (*PARAMETERS, "torch.Size", "torch.torch_version.TorchVersion"):
            return self.build(args[0])
        if name == "torch.device":
            return ":".join(str(part) for part in args if isinstance(part, (str, int)))
        if name == "torch._tensor._rebuild_from_type_v2":  # a tensor with attributes
            name, args = args[0].removeprefix("torch._utils."), args[2]
        if name.startswith("_rebuild_device_tensor_from"):  # of a device that has no storages
            x = self.build(args[0])
            x = x if is_tensor(x) else from_array_in(self.destination.request.adapter, x)
            return astype(x, self.build(args[1]))
        if name not in ("_rebuild_tensor", "_rebuild_tensor_v2", "_rebuild_tensor_v3"):
            return super().call(call)
        dtype = args[6].removeprefix("torch.") if name.endswith("v3") else None
        flags = [self.build(node) for node in args[7 if dtype else 6 :]]
        identifier = args[0].args[0]
        x = self.contents.tensor(identifier, args[1:4], dtype, flags and flags[0])
        return self.tensor(x, identifier[3], args[4:5] == (True,))


def read(file: IO[bytes], destination: Destination) -> Any:
    contents = contents_of(file, destination)
    return TorchBuilder(contents).build(contents.parse())


def contents_of(file: IO[bytes], destination: Destination) -> Contents:
    destination.require_room(destination.file_size, passing=True)
    is_archive = file.read(2) == b"PK"
    file.seek(0)
    return _archive(file, destination) if is_archive else _stream(file, destination)


def _archive(file: IO[bytes], destination: Destination) -> Contents:
    archive = zipfile.ZipFile(file)
    names = archive.namelist()
    folder = next((n.removesuffix("data.pkl") for n in names if n.endswith("/data.pkl")), None)
    if folder is None:
        raise CheckpointError("it is a zip archive, but none that torch.save wrote")
    if f"{folder}constants.pkl" in names:
        raise CheckpointError("it is a TorchScript program. Save the model's state dict")
    if not any(entry.CRC for entry in archive.infolist()):  # torch can be told to leave them out
        for entry in archive.infolist():
            del entry.CRC
    if f"{folder}byteorder" in names and archive.open(f"{folder}byteorder").read(3) == b"big":
        raise CheckpointError("it is big-endian. Load it with torch, and save it again")
    size = archive.getinfo(f"{folder}data.pkl").file_size
    destination.charge(size)
    return Contents(
        destination,
        lambda: archive.open(f"{folder}data.pkl"),
        size,
        lambda key: archive.open(f"{folder}data/{key}"),
    )


def _stream(file: IO[bytes], destination: Destination) -> Contents:
    for _ in ("the magic number", "a version", "the machine"):
        parse(file, destination.file_size)
    first = file.tell()
    identifiers = parse(file, destination.file_size)[1]
    size = file.tell() - first
    order = parse(file, destination.file_size)[0]
    storages = [_storage(identifier) for identifier in identifiers if identifier[0] == "storage"]
    sizes = {key: size for key, _, size in storages}
    starts, position = {}, file.tell()
    for key in order.items:
        if not isinstance(key, str):
            raise ValueError("a storage has no proper key")
        starts[key] = position + 8  # after its length
        position = starts[key] + sizes[key]
    if position > destination.file_size:
        raise ValueError("its storages end early")

    def at(position: int) -> IO[bytes]:
        file.seek(position)
        return file

    return Contents(
        destination, lambda: io.BytesIO(at(first).read(size)), size, lambda key: at(starts[key])
    )
