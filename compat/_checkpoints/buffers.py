"""A tensor's memory as bytes, so that files are read and written without a second copy."""

from __future__ import annotations

import ctypes
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from compat._checkpoints.errors import UnknownValue
from compat._devices import host
from compat._devices.placement import to_device
from compat._devices.spec import CPU, Device
from compat._dtypes import BITS, WIDER_SIGNED, name_of
from compat._errors import CheckpointError, DeviceError
from compat._memory.oom import is_oom
from compat._ops.checks import MAX_AXES
from compat._registry.dispatch import adapter_of
from compat._typing import DeviceLike, Tensor

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from compat._contract import Adapter

WIDTHS = {**{name: bits // 8 for name, bits in BITS.items()}, "uint16": 2, "uint32": 4, "uint64": 8}
_GROWTH, _ALLOWANCE = 16, 2**28


def bytes_of(x: Tensor) -> NDArray[np.uint8]:
    """Return the memory of a dense CPU tensor. The array keeps the tensor alive."""
    adapter = adapter_of(x)
    size = math.prod(x.shape) * WIDTHS[name_of(adapter, x)]
    if not size:
        return np.empty(0, np.uint8)
    memory: Any = (ctypes.c_char * size).from_address(adapter.creation.data_ptr(x))
    memory.owner = x
    return np.frombuffer(memory, np.uint8)


@dataclass(frozen=True, eq=False)
class Placeholder:
    """Stands for a value that `load(..., skip_unknown=True)` did not read."""

    name: str


class Request(NamedTuple):
    """What a call of `load` asks for."""

    adapter: Adapter
    device: Device
    skipped: set[str] | None = None
    """Collects the names of unknown values. If it is `None`, they are errors."""

    def placeholder(self, error: UnknownValue) -> Placeholder:
        if self.skipped is None:
            raise error
        self.skipped.add(error.name)
        return Placeholder(error.name)


def moved(x: Tensor, device: DeviceLike) -> Tensor:
    """`to_device`, whose failures must not be taken for damage to the file."""
    try:
        return to_device(x, device)
    except (RuntimeError, TypeError, OSError) as error:
        if is_oom(error):
            raise
        dtype = name_of(adapter_of(x), x)
        raise DeviceError(f"{device} cannot take a tensor of {dtype}. Load to the CPU.") from error


def checked_size(dtype: str, shape: Sequence[int]) -> int:
    if dtype not in WIDTHS:
        raise UnknownValue(
            f"it holds a tensor of {dtype[:40]}, which compat does not have. "
            "compat.load(..., skip_unknown=True) reads the rest",
            f"tensor of {dtype[:40]}",
        )
    if len(shape) > MAX_AXES:
        raise CheckpointError(f"it holds a tensor of more than {MAX_AXES} axes")
    if (
        any(type(n) is not int or n < 0 for n in shape)
        or math.prod([n or 1 for n in shape]) > 2**58
    ):
        raise ValueError("a shape is impossible")
    return math.prod(shape) * WIDTHS[dtype]


class Destination:
    """Makes the tensors of one file, within the memory that the file may ask for."""

    def __init__(self, request: Request, file_size: int) -> None:
        self.request, self.file_size = request, file_size
        self._adapter, self._device = request.adapter, request.device
        self._free = host.free_and_total()[0]
        self._left = _GROWTH * file_size + _ALLOWANCE

    def require_room(self, size: int, *, passing: bool = False) -> None:
        """Refuse `size` bytes that the host cannot hold, unless they are `passing` to a device."""
        if size > self._free > 0 and not (passing and self._device != CPU):
            raise CheckpointError(
                f"it needs {size / 2**30:.1f} GiB of memory, and {self._free / 2**30:.1f} GiB is "
                "free. Split it, or use a larger machine"
            )

    def charge(self, size: int) -> None:
        self._left -= size
        if self._left < 0:
            raise CheckpointError(
                f"it unpacks to more than {_GROWTH} times its size. Save it uncompressed, and "
                "with contiguous tensors"
            )
        self.require_room(size)

    def array(self, dtype: str, shape: Sequence[int], fill: Callable[[Any], object]) -> Any:
        """Return a NumPy array, whose bytes `fill` has written."""
        size = checked_size(dtype, shape)
        self.charge(size)
        memory = np.empty(size, np.uint8)
        fill(memory)
        return (memory != 0 if dtype == "bool" else memory.view(dtype)).reshape(shape)

    def tensor(self, dtype: str, shape: Sequence[int], fill: Callable[[Any], object]) -> Tensor:
        """Return a tensor, whose bytes `fill` has written."""
        adapter = self._adapter
        if dtype in WIDER_SIGNED or dtype == "bool":
            array = self.array(dtype, shape, fill)
            if dtype == "uint64" and array.size and array.max() >= 2**63:
                raise CheckpointError("it holds a uint64 past 2**63 - 1, the largest in compat")
            x = adapter.creation.from_numpy(
                array.astype(WIDER_SIGNED.get(dtype, dtype), copy=False)
            )
        else:
            self.charge(checked_size(dtype, shape))
            native = adapter.dtypes.BY_NAME[dtype]
            x = adapter.creation.empty(tuple(shape), native, adapter.devices.CPU)
            fill(bytes_of(x))
        return x if self._device == CPU else moved(x, self._device)
