"""Moving and casting all of a module's tensors."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from compat._devices import meta
from compat._devices.placement import device_of, place_for, to_device
from compat._devices.spec import Device
from compat._dtypes import CATEGORY, FLOAT, dtype_name
from compat._grad.flags import detach
from compat._models.state import _State
from compat._ops.creation import empty_like
from compat._ops.promotion import cast, category_of
from compat._registry.dispatch import adapter_of, is_tensor
from compat._registry.loading import load
from compat._typing import DeviceLike, DType, Tensor

if TYPE_CHECKING:
    from typing_extensions import Self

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

    def to(self, *args: Any, **kwargs: Any) -> Self:
        """What is left of `Module.to`: "meta", and a `memory_format`, which changes no value."""
        if args and meta.is_named_by(args[0]):
            self._apply(keeping_ties(self, lambda x: empty_like(x, device="cpu")))
            for x in (*self.parameters(), *self.buffers()):
                meta.mark(x)
            return self
        if args or kwargs.keys() != {"memory_format"}:
            raise TypeError(f"a module cannot be moved to {args or kwargs} on this framework")
        return self

    def to_empty(self, *, device: DeviceLike, recurse: bool = True) -> Self:
        """Give every tensor fresh memory on `device`, without copying its values."""
        return self._apply(keeping_ties(self, lambda x: empty_like(x, device=device)), recurse)

    def type(self, dst_type: DType) -> Self:
        """Cast every parameter and buffer, integer ones too."""
        name = dtype_name(getattr(dst_type, "dtype", dst_type))
        return self._apply(keeping_ties(self, lambda x: cast(adapter_of(x), x, name)))

    def share_memory(self) -> Self:
        """Have the tensors shared with child processes, if the framework can keep them so."""
        return self._apply(self._compat_primitives.share_memory)


def keeping_ties(module: _Casts, change: Change) -> Change:
    """Return `change`, made once for each buffer of `module`, so that tied ones stay tied."""
    buffers, done = {id(x): x for x in module.buffers()}, {}

    def changed(x: Tensor) -> Tensor:
        if id(x) not in buffers:
            return change(x)
        if id(x) not in done:
            done[id(x)] = change(x)
        return done[id(x)]

    return changed


def _is_dtype(value: object) -> bool:
    try:
        dtype_name(value)
    except TypeError:
        return False
    return True


def read_arguments(
    args: tuple[Any, ...], device: DeviceLike, dtype: DType, non_blocking: bool
) -> tuple[DeviceLike, DType, bool]:
    """Sort the positional arguments of `Module.to`."""
    for arg in args:
        if is_tensor(arg):
            device, dtype = device_of(arg), arg.dtype
        elif isinstance(arg, bool):
            non_blocking = arg
        elif _is_dtype(arg):
            dtype = arg
        elif arg is not None:
            device = arg
    return device, dtype, non_blocking


def conversion(backend: str, device: DeviceLike, dtype: DType, non_blocking: bool) -> Change:
    """Return what `Module.to` does to each tensor."""
    adapter = load(backend)._adapter
    name = None if dtype is None else dtype_name(dtype)
    if name and CATEGORY[name] < FLOAT:
        raise TypeError(f"a module can be cast to a floating or complex dtype only, not {name}")
    if device is not None:
        place_for(adapter, device)  # fail before anything has changed

    def change(x: Tensor) -> Tensor:
        y = cast(adapter, x, name) if name and FLOAT <= category_of(x) <= CATEGORY[name] else x
        return y if device is None else to_device(y, device, non_blocking=non_blocking)

    return change


def accelerator(kind: str, device: DeviceLike) -> Device:
    if isinstance(device, int):
        return Device(f"{kind}:{device}")
    return Device(kind if device is None else device)
