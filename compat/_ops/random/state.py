"""Saving and restoring the position of every default generator."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from compat._devices.accelerators import AcceleratorDevice, present_kinds
from compat._ops.random import seeding
from compat._ops.random.generators import Generator, state_tensor
from compat._ops.random.streams import TorchStream
from compat._registry.overrides import overridable_creation
from compat._registry.selection import active_adapter, get_backend
from compat._typing import Tensor

if TYPE_CHECKING:
    from compat._contract import Adapter


def _accelerators(adapter: Adapter) -> dict[str, AcceleratorDevice]:
    usable = [AcceleratorDevice(kind, i) for kind in present_kinds(adapter) for i in kind.usable()]
    return {str(accelerator.device): accelerator for accelerator in usable}


def saved_state(adapter: Adapter) -> dict[str, Any]:
    """Return the state as plain values. Users store it, so its keys stay as they are."""
    in_use = [
        AcceleratorDevice(kind, i) for kind in present_kinds(adapter) for i in kind.cards_in_use()
    ]
    portable = seeding.portable_generator(adapter)
    stream = seeding.last.torch_stream if seeding.is_current(adapter) else None
    return {
        "cpu": adapter.random.host_state(),
        "cards": {str(each.device): each.kind.rng_state(each.number) for each in in_use},
        "weights": portable and portable.get_state(),
        "torch_stream": stream and stream.to_bytes(),
    }


def restore_state(adapter: Adapter, state: Mapping[str, Any]) -> None:
    """Go back to what `saved_state` returned. Devices that this process lacks are passed over."""
    portable, stream = None, None
    if state.get("weights"):
        portable = Generator(0)
        portable.set_state(state["weights"])
    if state.get("torch_stream"):
        stream = TorchStream.from_bytes(state["torch_stream"])
    adapter.random.set_host_state(state["cpu"])
    for name, accelerator in _accelerators(adapter).items():
        if name in state["cards"]:
            accelerator.kind.set_rng_state(accelerator.number, state["cards"][name])
    seeding.install(adapter, portable, stream)


def get_rng_state() -> dict[str, Any]:
    """Return the state of the active framework's generators: the CPU's, and each used device's."""
    return {"backend": get_backend().name, **saved_state(active_adapter())}


def set_rng_state(state: Mapping[str, Any]) -> None:
    """Restore what `get_rng_state` returned under the same framework."""
    name, adapter = get_backend().name, active_adapter()
    if not isinstance(state, Mapping) or state.get("backend") != name:
        raise ValueError(
            f"this is not a state that get_rng_state returned under {name}. To carry random "
            "numbers across frameworks, use a compat.Generator."
        )
    restore_state(adapter, state)
    if _accelerators(adapter).keys() - state["cards"].keys():
        # A device that had not been used was still at its seed, which is the CPU's.
        adapter.random.seed(seeding.native_seed(adapter) or 0)
        restore_state(adapter, state)


@overridable_creation
def torch_state() -> Tensor:
    """Return the state of torch's stream. If none is in force, one starts here."""
    adapter = active_adapter()
    stream = seeding.torch_stream(adapter)
    if stream is None:
        stream = TorchStream(int(adapter.random.randint(0, 2**31 - 1, (), adapter.devices.CPU)))
        stream.seed = seeding.native_seed(adapter) or 0
        seeding.install(adapter, seeding.portable_generator(adapter), stream)
    return state_tensor(stream)


@overridable_creation
def set_torch_state(state: bytes) -> None:
    adapter = active_adapter()
    seeding.install(adapter, seeding.portable_generator(adapter), TorchStream.from_bytes(state))
