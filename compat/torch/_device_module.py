"""What `torch.cuda`, `torch.xpu`, `torch.mps` and `torch.accelerator` have in common.

Without the device they answer as torch does: queries give nothing, seeding and emptying do
nothing, and the rest raise.
"""

from __future__ import annotations

import json
from contextlib import ExitStack
from types import SimpleNamespace
from typing import Any

from compat._devices import accelerators, streams
from compat._devices.accelerators import AcceleratorDevice
from compat._devices.placement import device_of
from compat._memory.namespace import DeviceNamespace
from compat._ops.conversion import from_array_in
from compat._ops.random.generators import fresh_seed, state_bytes, torch_seed
from compat._registry.selection import active_adapter
from compat._typing import DeviceLike, Tensor
from compat.torch._names import names_in
from compat.torch._streams import StreamContext

_AS_JSON = b"compat json "  # marks a generator's state that is not bytes to begin with


def _is_no_device(device: DeviceLike) -> bool:
    return device is None or (isinstance(device, int) and device < 0)


class DeviceBlock:
    """Makes a device current inside a block. `None` or a negative index changes nothing."""

    def __init__(self, module: DeviceModule, device: DeviceLike) -> None:
        self._module, self._device, self._exits = module, device, ExitStack()

    def __enter__(self) -> None:
        if not _is_no_device(self._device):
            kind, index = self._module._accelerator(self._device)
            self._exits.enter_context(kind.selected(index))

    def __exit__(self, *error: object) -> None:
        self._exits.close()


class DeviceModule(DeviceNamespace):
    """The functions of one kind of device, with torch's signatures."""

    def members(self, module: str) -> dict[str, Any]:
        """Return those that torch has in `module`."""
        names = names_in(module.removeprefix("compat."))
        return {name: getattr(self, name) for name in dir(type(self)) if name in names}

    def _accelerators(self) -> list[AcceleratorDevice]:
        kind = self._accelerator().kind if self.is_available() else None
        return [AcceleratorDevice(kind, index) for index in kind.usable()] if kind else []

    def init(self) -> None:
        """Raise unless a device of this kind is present. It starts by itself when it is used."""
        self._accelerator()

    def is_initialized(self) -> bool:
        """Return whether a device of this kind has been used."""
        return self.is_available() and bool(self._accelerator().kind.cards_in_use())

    def set_device(self, device: DeviceLike) -> None:
        if not _is_no_device(device):
            super().set_device(device)

    def device(self, device: DeviceLike) -> DeviceBlock:  # type: ignore[override]
        return DeviceBlock(self, device)

    def device_of(self, obj: Tensor) -> DeviceBlock:
        """Make the device of a tensor current inside a block, if it is of this kind."""
        home = device_of(obj)
        return DeviceBlock(self, home if home.type == self._kind else None)

    def get_device_properties(self, device: DeviceLike = None) -> Any:
        kind, index = self._accelerator(device)
        name, _, total_memory, capability = kind.properties(index)
        major, minor = capability or (None, None)
        return SimpleNamespace(
            name=name,
            total_memory=total_memory,
            major=major,
            minor=minor,
            multi_processor_count=kind.multiprocessors(index),
        )

    def get_device_capability(self, device: DeviceLike = None) -> tuple[int, int] | None:
        return super().get_device_properties(device).capability

    def is_bf16_supported(self, including_emulation: bool = True) -> bool:
        """Return whether the current device has kernels for bfloat16."""
        if not self.is_available():
            return False
        return "bfloat16" in accelerators.features_of(self._accelerator()).half_kernels

    def default_stream(self, device: DeviceLike = None) -> streams.Stream:
        """Return the stream that work on the device goes to until another is chosen."""
        return self._stream_class._default(self._accelerator(device))

    StreamContext = StreamContext
    stream = StreamContext  # type: ignore[assignment]
    set_stream = staticmethod(streams.set_stream)

    def empty_cache(self) -> None:  # type: ignore[override]
        super().empty_cache()

    def memory_stats_as_nested_dict(self, device: DeviceLike = None) -> dict[str, Any]:
        """Return `memory_stats` with a level for each part of a key."""
        nested: dict[str, Any] = {}
        for key, value in self.memory_stats(device).items():
            *path, last = key.split(".")
            level = nested
            for part in path:
                level = level.setdefault(part, {})
            level[last] = value
        return nested

    def mem_get_info(self, device: DeviceLike = None) -> tuple[int, int]:
        return super().mem_get_info(self._accelerator(device).device)

    memory_cached = DeviceNamespace.memory_reserved
    max_memory_cached = DeviceNamespace.max_memory_reserved
    reset_max_memory_allocated = reset_max_memory_cached = DeviceNamespace.reset_peak_memory_stats

    def manual_seed(self, seed: int) -> None:
        """Seed the current device. The CPU's draws go on as they were."""
        if self.is_available():
            kind, index = self._accelerator()
            kind.seed(index, torch_seed(seed))

    def manual_seed_all(self, seed: int) -> None:
        """Seed every device of this kind."""
        for kind, index in self._accelerators():
            kind.seed(index, torch_seed(seed))

    def seed(self) -> None:
        """Seed the current device unpredictably."""
        self.manual_seed(fresh_seed())

    def seed_all(self) -> None:
        """Give every device of this kind one unpredictable seed."""
        self.manual_seed_all(fresh_seed())

    def initial_seed(self) -> int:
        """Return the last seed of the current device."""
        kind, index = self._accelerator()
        return kind.initial_seed(index)

    def get_rng_state(self, device: DeviceLike = None) -> Tensor:
        """Return the position of the device's draws, as a uint8 tensor for the same framework."""
        import numpy as np

        kind, index = self._accelerator(device)
        state = kind.rng_state(index)
        data = state if isinstance(state, bytes) else _AS_JSON + json.dumps(state).encode()
        return from_array_in(active_adapter(), np.frombuffer(bytearray(data), "uint8"))

    def set_rng_state(self, new_state: Tensor, device: DeviceLike = None) -> None:
        """Go back to what `get_rng_state` returned."""
        kind, index = self._accelerator(device)
        data = state_bytes(new_state)
        is_bytes = not data.startswith(_AS_JSON)
        if is_bytes != isinstance(kind.rng_state(index), bytes):
            raise RuntimeError(
                "this state is of another framework's generator. Seed the device instead."
            )
        kind.set_rng_state(index, data if is_bytes else json.loads(data.removeprefix(_AS_JSON)))

    def get_rng_state_all(self) -> list[Tensor]:
        """Return the state of each device of this kind."""
        return [self.get_rng_state(accelerator.number) for accelerator in self._accelerators()]

    def set_rng_state_all(self, new_states: list[Tensor]) -> None:
        """Go back to what `get_rng_state_all` returned."""
        usable = [accelerator.number for accelerator in self._accelerators()]
        for position, state in enumerate(new_states):
            self.set_rng_state(state, usable[position] if position < len(usable) else position)
