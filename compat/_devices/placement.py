"""Where tensors are, where new ones go, and moving them."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from compat._devices.accelerators import device_name, features_of, find_accelerator, resolve
from compat._devices.spec import CPU, Device, named
from compat._registry.dispatch import adapter_of, is_tensor
from compat._registry.selection import active_adapter
from compat._tree import Tree, is_tree, map_tensors
from compat._typing import DeviceLike, Place, Tensor

if TYPE_CHECKING:
    from compat._contract import Adapter
    from compat._contract.devices import DeviceFeatures

chosen: Device | None = None  # None stands for the CPU, which keeps the usual path short


def default_device() -> Device:
    """Return where compat puts new tensors: the CPU, until you change it."""
    return CPU if chosen is None else device_name(find_accelerator(active_adapter(), chosen))


def set_default_device(device: DeviceLike) -> None:
    """Set where compat puts new tensors, in the whole process. `None` means the CPU.

    The frameworks' own defaults are left alone.
    """
    global chosen
    on_cpu = (
        device is None or Device(device) == CPU or not find_accelerator(active_adapter(), device)
    )
    chosen = None if on_cpu else Device(device)


@contextmanager
def use_device(device: DeviceLike) -> Iterator[Device]:
    """Set the default device, in the whole process, until the block ends."""
    global chosen
    previous = chosen
    set_default_device(device)
    try:
        yield default_device()
    finally:
        chosen = previous


def place_for(adapter: Adapter, device: DeviceLike) -> Place:
    """Return the framework's own object for `device`, or for the default device."""
    if device is None:
        device = chosen
    if device is None:
        return adapter.devices.CPU
    return resolve(adapter, device).place


def device_of(x: Tensor) -> Device:
    """Return the device that the tensor `x` is on."""
    kind, index = adapter_of(x).devices.locate(x)
    return CPU if kind == "cpu" else named(kind, index)


def features_at(x: Tensor) -> DeviceFeatures:
    """Return what the device of `x` can compute."""
    return features_of(find_accelerator(adapter_of(x), device_of(x)))


def to_device(tree: Tree, device: DeviceLike, *, non_blocking: bool = False) -> Tree:
    """Return `tree` with its tensors on `device`.

    The input is left alone, gradients flow through the move, and a tensor that is already there
    is returned as it is.

    >>> import compat
    >>> batch = compat.to_device({"x": compat.ones(2)}, "cpu")
    >>> compat.device_of(batch["x"])
    Device('cpu')
    """
    if is_tensor(tree):
        return _moved(tree, device, non_blocking)  # type: ignore[no-any-return]
    if not is_tree(tree):
        raise TypeError(
            "to_device takes a tensor, or lists, tuples, mappings and dataclasses of them, not "
            f"{type(tree).__name__}. Move a module with module.to(device)."
        )
    target = Device(device)
    return map_tensors(lambda x: _moved(x, target, non_blocking), tree)


def _moved(x: Tensor, device: DeviceLike, non_blocking: bool) -> Tensor:
    adapter = adapter_of(x)
    target = resolve(adapter, device)
    kind, index = adapter.devices.locate(x)
    if kind == target.device.type and (kind == "cpu" or index == target.device.index):
        return x
    return adapter.devices.move(x, target.place, non_blocking)
