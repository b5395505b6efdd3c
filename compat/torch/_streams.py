"""Streams and events, with torch's constructors and attributes."""

from __future__ import annotations

from typing import Any

from compat._devices import streams
from compat._errors import UnsupportedError
from compat._typing import DeviceLike
from compat.torch import _types


class Stream(streams.Stream):
    """A queue of work on a device. A negative priority is higher."""

    priority = 0

    def __init__(self, device: DeviceLike = None, priority: int = 0) -> None:
        super().__init__(device, priority)
        self.priority = priority

    @property
    def device(self) -> _types.device:
        return _types.device(super().device)

    @property
    def device_index(self) -> int:
        return -1 if self._accelerator is None else self._accelerator.number

    native_handle = streams.Stream.handle


class Event(streams.Event):
    """A mark in a stream, to wait for or to time. `blocking` and `external` are hints."""

    def __init__(
        self,
        enable_timing: bool = False,
        blocking: bool = False,
        interprocess: bool = False,
        external: bool = False,
    ) -> None:
        if interprocess:
            raise UnsupportedError("an event cannot be shared between processes. Use a barrier.")
        super().__init__(enable_timing)

    @property
    def device(self) -> _types.device | None:
        return None if self._accelerator is None else _types.device(self._accelerator.device)


class EventOnAnyDevice(Event):
    """`torch.Event`, which takes a device first."""

    def __init__(self, device: DeviceLike = None, **options: bool) -> None:
        super().__init__(**options)
        self._device = device

    def _stream(self, stream: streams.Stream | None) -> streams.Stream:
        return stream or streams.current_stream(self._device)


class StreamContext:
    """Makes a stream and its device current inside a block. `None` changes nothing."""

    def __init__(self, stream: streams.Stream | None) -> None:
        self.stream = stream

    def __enter__(self) -> None:
        if self.stream is not None:
            self.stream.__enter__()

    def __exit__(self, *error: Any) -> None:
        if self.stream is not None:
            self.stream.__exit__(*error)
