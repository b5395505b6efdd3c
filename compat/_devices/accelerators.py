"""Finds the device behind a device name, before any framework call can fail on it."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from compat._contract.devices import DeviceFeatures, DeviceProperties
from compat._devices import host
from compat._devices.spec import CPU, Device, named
from compat._errors import DeviceError
from compat._registry.selection import active_adapter
from compat._typing import DeviceLike, Place

if TYPE_CHECKING:
    from compat._contract import Adapter
    from compat._contract.devices import Accelerator


class AcceleratorDevice(NamedTuple):
    """An accelerator that is present and usable."""

    kind: Accelerator
    number: int

    @property
    def device(self) -> Device:
        return named(self.kind.type, self.number)


class Resolved(NamedTuple):
    adapter: Adapter
    accelerator: AcceleratorDevice | None
    device: Device
    place: Place
    follows_current: bool
    """Whether the name has no index, and so stands for whichever device is current."""


_resolved: dict[str, Resolved] = {}
_texts: dict[tuple[type, str], str] = {}


def device_name(accelerator: AcceleratorDevice | None) -> Device:
    return CPU if accelerator is None else accelerator.device


def features_of(accelerator: AcceleratorDevice | None) -> DeviceFeatures:
    """Return what the device can compute. One that does not say is taken to have it all."""
    if accelerator is None or not hasattr(accelerator.kind, "features"):
        return DeviceFeatures()
    return accelerator.kind.features(accelerator.number)


def present_kinds(adapter: Adapter) -> list[Accelerator]:
    return [kind for kind in adapter.devices.accelerators().values() if kind.count()]


def find_accelerator(adapter: Adapter, spec: DeviceLike) -> AcceleratorDevice | None:
    """Return the device that `spec` names, the best one for `None`, or `None` for the CPU."""
    if spec is None:
        kinds = present_kinds(adapter)
        return AcceleratorDevice(kinds[0], kinds[0].current()) if kinds else None
    return resolve(adapter, spec).accelerator


def resolve(adapter: Adapter, spec: DeviceLike) -> Resolved:
    """Return all that a name stands for. Asking the driver each time would cost 30 µs."""
    text = spec if type(spec) is str else spec._text if isinstance(spec, Device) else None
    if text is None:  # the framework's own object, as in `device=x.device`
        key = type(spec), str(spec)
        text = _texts.get(key)
        if text is None:
            text = _texts[key] = Device(spec)._text
    known = _resolved.get(text)
    if known is not None and known.adapter is adapter:
        if not known.follows_current:
            return known
        if (
            known.accelerator is not None
            and known.accelerator.kind.current() == known.accelerator.number
        ):
            return known
    device = Device(text)
    accelerator = None if device.type == "cpu" else _checked(adapter, device)
    place = (
        adapter.devices.CPU if accelerator is None else accelerator.kind.place(accelerator.number)
    )
    follows_current = accelerator is not None and device.index is None
    known = _resolved[text] = Resolved(
        adapter, accelerator, device_name(accelerator), place, follows_current
    )
    return known


def _checked(adapter: Adapter, device: Device) -> AcceleratorDevice:
    kind = adapter.devices.accelerators().get(device.type)
    if kind is None or device.index not in (None, *range(kind.count())) or not kind.count():
        present = [f"{k.type}:{i}" for k in present_kinds(adapter) for i in k.usable()]
        raise DeviceError(
            f"{device} is not available to {adapter.native.__name__}, which has: "
            f"{', '.join(['cpu', *present])}. Use one of those, or compat.best_device(). "
            "If the hardware is there, check the driver and the framework's build."
        )
    index = kind.current() if device.index is None else device.index
    if index not in kind.usable():
        raise DeviceError(
            f"{device} is left out by this process's FLAGS_selected_* variable, which allows "
            f"{', '.join(map(str, kind.usable()))}. Use one of those devices, or unset it."
        )
    return AcceleratorDevice(kind, index)


def best_device() -> Device:
    """Return the current accelerator, or the CPU if there is none."""
    return device_name(find_accelerator(active_adapter(), None))


def device_count(type: DeviceLike = None) -> int:
    """Return how many accelerators are present: of one `type`, or of all. "cpu" counts 1."""
    wanted = None if type is None else Device(type).type
    if wanted == "cpu":
        return 1
    kinds = active_adapter().devices.accelerators().values()
    return sum(kind.count() for kind in kinds if wanted in (None, kind.type))


def device_properties(device: DeviceLike = None) -> DeviceProperties:
    """Return `.name`, `.vendor`, `.total_memory` and `.capability`, each `None` if unknown.

    "xpu" is an Intel GPU in torch and a Kunlunxin device in Paddle; `.vendor` says which.
    """
    accelerator = find_accelerator(active_adapter(), device)
    return (
        host.properties()
        if accelerator is None
        else accelerator.kind.properties(accelerator.number)
    )


def synchronize(device: DeviceLike = None) -> None:
    """Wait for all work on `device`, by default `best_device()`."""
    accelerator = find_accelerator(active_adapter(), device)
    if accelerator is not None:
        accelerator.kind.synchronize(accelerator.number)
