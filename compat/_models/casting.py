"""Moving and casting all of a module's tensors."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain
from typing import TYPE_CHECKING, Any

from compat._devices import meta
from compat._devices.accelerators import resolve
from compat._devices.placement import device_of, to_device
from compat._devices.spec import Device
from compat._dtypes import CATEGORY, FLOAT, dtype_name
from compat._grad.flags import detach
from compat._models.state import _State
from compat._ops.creation import empty_like
from compat._ops.promotion import cast, category_of
from compat._registry.dispatch import adapter_of, is_tensor
from compat._typing import DeviceLike, DType, Tensor

if TYPE_CHECKING:
    from typing_extensions import Self

    from compat._contract import Adapter

Change = Callable[[Tensor], Tensor]


class _Casts(_State):
    def _apply(self, fn: Change, recurse: bool = True) -> Self:
        """Replace the data of each parameter, gradient and buffer. Parameters keep identity."""
        for child in self.children() if recurse else ():
            self._compat_view(child)._apply(fn)
        for parameter in self._parameters.values():
            if parameter is not None:
                before = detach(parameter)
                if (data := fn(before)) is not before:
                    gradient = None if parameter.grad is None else fn(detach(parameter.grad))
                    self._compat_primitives.replace_data(parameter, data, gradient)
        self._buffers.update({name: fn(x) for name, x in self._buffers.items() if x is not None})
        return self

    def to(
        self,
        device: DeviceLike = None,
        dtype: DType = None,
        non_blocking: bool = False,
        *,
        memory_format: Any = None,
    ) -> Self:
        """`Module.to` with its arguments sorted. A `memory_format` changes no value."""
        if not meta.is_named_by(device):
            return self._apply(conversion(device, dtype, non_blocking))
        self._apply(conversion(None, dtype, False))
        self._apply(lambda x: empty_like(x, device="cpu"))
        for x in (*self.parameters(), *self.buffers()):
            meta.mark(x)
        return self

    def to_empty(self, *, device: DeviceLike, recurse: bool = True) -> Self:
        """Give every tensor fresh memory on `device`, without copying its values."""
        with ties_kept(self):
            return self._apply(lambda x: empty_like(x, device=device), recurse)

    def type(self, dst_type: DType) -> Self:
        """Cast every parameter and buffer, integer ones too."""
        name = dtype_name(getattr(dst_type, "dtype", dst_type))
        with ties_kept(self):
            return self._apply(lambda x: cast(adapter_of(x), x, name))

    def share_memory(self) -> Self:
        """Have the tensors shared with child processes, if the framework can keep them so."""
        return self._apply(self._compat_primitives.share_memory)


@contextmanager
def ties_kept(module: _Casts) -> Iterator[None]:
    """Make a buffer that has several names one tensor again, after each has been converted."""
    places: dict[int, list[tuple[dict[str, Any], str]]] = {}
    for part in module.modules():
        for name, x in part._buffers.items():
            places.setdefault(id(x), []).append((part._buffers, name))
    yield
    for (first, first_name), *others in places.values():
        for table, name in others:
            if table.get(name) is not None and first.get(first_name) is not None:
                table[name] = first[first_name]


def _is_dtype(value: object) -> bool:
    try:
        dtype_name(value)
    except TypeError:
        return False
    return True


def _is_other_dtype(value: object) -> bool:
    """Whether it is a dtype that only its framework knows, such as float8."""
    return type(value).__name__ in ("dtype", "DataType") and not _is_dtype(value)


def read_arguments(
    args: tuple[Any, ...], device: DeviceLike, dtype: DType, non_blocking: bool
) -> tuple[DeviceLike, DType, bool]:
    """Sort the positional arguments of `Module.to`."""
    for arg in args:
        if is_tensor(arg):
            device, dtype = device_of(arg), arg.dtype
        elif isinstance(arg, bool):
            non_blocking = arg
        elif _is_dtype(arg) or _is_other_dtype(arg):
            dtype = arg
        elif arg is not None:
            device = arg
    return device, dtype, non_blocking


def native_target(adapter: Adapter, device: DeviceLike, dtype: DType) -> tuple[str | None, DType]:
    """Check where a module is to go, and spell that as the framework does."""
    if dtype is not None and not _is_other_dtype(dtype):
        name = dtype_name(dtype)
        if CATEGORY[name] < FLOAT:
            raise TypeError(f"a module can be cast to a floating or complex dtype only, not {name}")
        dtype = adapter.dtypes.BY_NAME[name]
    if device is None or str(device) == "meta":
        return None if device is None else "meta", dtype
    return str(resolve(adapter, device).device), dtype


def holds_complex(module: _Casts, adapter: Adapter) -> bool:
    kinds = [adapter.dtypes.BY_NAME[name] for name in ("complex64", "complex128")]
    return any(x.dtype in kinds for x in chain(module.parameters(), module.buffers()))


def conversion(device: DeviceLike, dtype: DType, non_blocking: bool) -> Change:
    """Return what `Module.to` does to each tensor."""
    name = None if dtype is None else dtype_name(dtype)

    def change(x: Tensor) -> Tensor:
        is_cast = name and FLOAT <= category_of(x) <= CATEGORY[name]
        y = cast(adapter_of(x), x, name) if name and is_cast else x
        return y if device is None else to_device(y, device, non_blocking=non_blocking)

    return change


def accelerator(kind: str, device: DeviceLike) -> Device:
    if isinstance(device, int):
        return Device(f"{kind}:{device}")
    return Device(kind if device is None else device)
