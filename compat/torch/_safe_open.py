"""`safetensors.safe_open` for adopted code. The library's own imports real torch, from Rust."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable
from typing import Any

from compat._checkpoints.buffers import Destination, Request
from compat._checkpoints.safetensors_file import Reader
from compat._ops.copying import positive
from compat._ops.subscripts import get_item
from compat._registry.selection import active_adapter
from compat._typing import DeviceLike, Tensor
from compat.torch import _types


def safe_open(
    theirs: Callable[..., Any],
    filename: Any,
    framework: str,
    device: DeviceLike = "cpu",
    **options: Any,
) -> Any:
    if framework not in ("pt", "torch", "pytorch"):
        return theirs(filename, framework, device, **options)
    return TensorFile(theirs(filename, "numpy"), filename, _types.device(device or "cpu"))


class _Rereadable(Destination):
    def charge(self, size: int) -> None:
        self.require_room(size)


class TensorFile:
    """Reads the tensors itself, and leaves checking and describing the file to the library."""

    def __init__(self, described: Any, path: Any, device: _types.device) -> None:
        self._described, self._lock = described, threading.Lock()
        self._file = open(path, "rb")  # noqa: SIM115 (slices are read from it later)
        size = os.fstat(self._file.fileno()).st_size
        self._reader = Reader(self._file, _Rereadable(Request(active_adapter(), device), size))

    def __enter__(self) -> TensorFile:
        return self

    def __exit__(self, *error: object) -> None:
        self._described.__exit__(*error)

    def __del__(self) -> None:
        if "_file" in vars(self):
            self._file.close()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._described, name)

    def get_slice(self, name: str) -> _Slice:
        return _Slice(self._described.get_slice(name), lambda: self._read(name))

    def get_tensor(self, name: str) -> Tensor:
        return self.get_slice(name)[...]

    def get_tensors(self) -> dict[str, Tensor]:
        return {name: self._read(name) for name in self._described.offset_keys()}

    def _read(self, name: str) -> Tensor:
        with self._lock:
            return self._reader.read(name)


class _Slice:
    def __init__(self, described: Any, read: Callable[[], Tensor]) -> None:
        self.get_shape, self.get_dtype, self._read = described.get_shape, described.get_dtype, read

    def __getitem__(self, index: Any) -> Tensor:
        whole = self._read()
        return whole if index is ... else positive(get_item(whole, index))
