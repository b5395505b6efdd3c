"""Streams and events, with torch's methods, on every device.

A device without streams (the CPU, MPS) has one queue: its streams all stand for that queue, and
recording an event waits for it.
"""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any, ClassVar, TypeVar

from compat._devices.accelerators import AcceleratorDevice, device_name, find_accelerator
from compat._devices.spec import Device, named
from compat._errors import DeviceError, UnsupportedError
from compat._registry.selection import active_adapter
from compat._typing import DeviceLike, Tensor

AnyStream = TypeVar("AnyStream", bound="Stream")
_default_streams: dict[AcceleratorDevice, Any] = {}
"""The stream that each device had before compat first changed it."""


def accelerator_of_type(kind: str | None, device: DeviceLike) -> AcceleratorDevice | None:
    """Like `find_accelerator`, but with a `kind` an int is an index and other kinds are refused."""
    if kind is not None:
        if device is None or isinstance(device, int):
            device = named(kind, device)
        elif Device(device).type != kind:
            raise DeviceError(f"compat.{kind} takes {kind} devices only, not {Device(device)}.")
    return find_accelerator(active_adapter(), device)


class Stream:
    """A queue of work on `device`, by default `best_device()`. A negative priority is higher."""

    _type: ClassVar[str | None] = None

    def __init__(self, device: DeviceLike = None, priority: int = 0) -> None:
        accelerator = accelerator_of_type(self._type, device)
        has_streams = accelerator is not None and accelerator.kind.has_streams()
        self._bind(
            accelerator,
            accelerator.kind.new_stream(accelerator.number, priority)
            if accelerator and has_streams
            else None,
        )

    def _bind(self, accelerator: AcceleratorDevice | None, native: Any) -> None:
        self._accelerator, self._native = accelerator, native
        self._entered: list[AbstractContextManager[object]] = []

    @classmethod
    def _current(cls: type[AnyStream], accelerator: AcceleratorDevice | None) -> AnyStream:
        stream = cls.__new__(cls)
        has_streams = accelerator is not None and accelerator.kind.has_streams()
        stream._bind(
            accelerator,
            accelerator.kind.current_stream(accelerator.number)
            if accelerator and has_streams
            else None,
        )
        return stream

    @classmethod
    def _default(cls: type[AnyStream], accelerator: AcceleratorDevice | None) -> AnyStream:
        stream = cls._current(accelerator)
        if accelerator in _default_streams:
            stream._native = _default_streams[accelerator]
        return stream

    @property
    def device(self) -> Device:
        """The device that the stream belongs to."""
        return device_name(self._accelerator)

    @property
    def handle(self) -> int:
        """The raw handle to give a kernel launcher, such as a `cudaStream_t`. 0 on the CPU."""
        if self._accelerator is None:
            return 0
        if self._native is None:
            raise UnsupportedError(
                f"this framework gives no stream handle for {self.device}. "
                "On XPU, Paddle has one from version 3.2."
            )
        return self._accelerator.kind.stream_handle(self._native)

    def synchronize(self) -> None:
        """Wait for the work queued so far."""
        if self._native is not None:
            self._native.synchronize()
        elif self._accelerator is not None:
            self._accelerator.kind.synchronize(self._accelerator.number)

    def query(self) -> bool:
        """Return whether the work queued so far is done."""
        if self._native is not None:
            return bool(self._native.query())
        self.synchronize()
        return True

    def record_event(self, event: Event | None = None) -> Event:
        """Record `event`, or a new one, at the end of the queue."""
        event = event or Event()
        event.record(self)
        return event

    def wait_event(self, event: Event) -> None:
        """Make later work on this stream wait for `event`."""
        if (
            event._native is not None
            and event._accelerator
            and self._shares_kind(event._accelerator)
        ):
            self._native.wait_event(event._native)
        else:
            event.synchronize()

    def wait_stream(self, stream: Stream) -> None:
        """Make later work on this stream wait for the work now queued on `stream`."""
        self.wait_event(stream.record_event())

    def _shares_kind(self, accelerator: AcceleratorDevice) -> bool:
        return self._accelerator is not None and self._accelerator.kind is accelerator.kind

    def _identity(self) -> tuple[AcceleratorDevice | None, int]:
        # Paddle makes a new, unequal object for the same stream at each call.
        return self._accelerator, 0 if self._native is None else self.handle

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Stream) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def __enter__(self: AnyStream) -> AnyStream:
        block = use_stream(self)
        block.__enter__()
        self._entered.append(block)
        return self

    def __exit__(self, *exc_info: object) -> None:
        self._entered.pop().__exit__(None, None, None)

    def __repr__(self) -> str:
        return f"<compat.Stream on {self.device}>"


class Event:
    """A mark in a stream. It belongs to the device where it is first recorded."""

    _type: ClassVar[str | None] = None

    def __init__(self, enable_timing: bool = False) -> None:
        if self._type is not None:
            accelerator_of_type(self._type, None)
        self._timing = enable_timing
        self._accelerator: AcceleratorDevice | None = None
        self._native: Any = None
        self._recorded = False
        self._host_time: float | None = None

    def _stream(self, stream: Stream | None) -> Stream:
        return stream or Stream._current(accelerator_of_type(self._type, None))

    def record(self, stream: Stream | None = None) -> None:
        """Mark the end of `stream`, by default the current one."""
        stream = self._stream(stream)
        accelerator = stream._accelerator
        if self._recorded and accelerator != self._accelerator:
            raise DeviceError(
                f"this event belongs to {device_name(self._accelerator)}. "
                f"Make another for {stream.device}."
            )
        if (
            accelerator is None
            or stream._native is None
            or (self._timing and not accelerator.kind.times_events())
        ):
            stream.synchronize()
            self._host_time = time.perf_counter()
        else:
            if self._native is None:
                self._native = accelerator.kind.new_event(accelerator.number, self._timing)
            self._native.record(stream._native)
        self._accelerator, self._recorded = accelerator, True

    def wait(self, stream: Stream | None = None) -> None:
        """Make later work on `stream`, by default the current one, wait for this event."""
        self._stream(stream).wait_event(self)

    def query(self) -> bool:
        """Return whether the work before the mark is done."""
        return self._native is None or bool(self._native.query())

    def synchronize(self) -> None:
        """Wait for the work before the mark."""
        if self._native is not None:
            self._native.synchronize()

    def elapsed_time(self, end_event: Event) -> float:
        """Return the milliseconds from this event to `end_event`, waiting for both."""
        for event in (self, end_event):
            if not (event._timing and event._recorded):
                raise ValueError("make both events with enable_timing=True, and record them first")
            event.synchronize()
        if self._accelerator != end_event._accelerator:
            raise DeviceError("the events are on different devices. Record both on one.")
        if self._host_time is not None and end_event._host_time is not None:
            return (end_event._host_time - self._host_time) * 1000
        return float(self._native.elapsed_time(end_event._native))


def current_stream(device: DeviceLike = None) -> Stream:
    """Return the stream that work on `device` goes to, by default on `best_device()`."""
    return Stream._current(find_accelerator(active_adapter(), device))


def _exchange(accelerator: AcceleratorDevice, native: Any) -> Any:
    previous = accelerator.kind.current_stream(accelerator.number)
    _default_streams.setdefault(accelerator, previous)
    accelerator.kind.set_stream(native)
    return previous


def set_stream(stream: Stream | None) -> None:
    """Make `stream` and its device current from here on."""
    if stream is not None and stream._accelerator is not None and stream._native is not None:
        stream._accelerator.kind.set_current(stream._accelerator.number)
        _exchange(stream._accelerator, stream._native)


def record_stream(x: Tensor, stream: Stream) -> None:
    """Keep the memory of `x` from being reused before the work queued on `stream` is done."""
    if stream._accelerator is not None and stream._native is not None:
        stream._accelerator.kind.record_stream(x, stream._native)


@contextmanager
def use_stream(stream: Stream | None) -> Iterator[Stream | None]:
    """Make `stream` and its device current until the block ends. `None` changes nothing."""
    if stream is not None and not isinstance(stream, Stream):
        raise TypeError(f"expected a compat.Stream, not {type(stream).__name__}")
    if stream is None or stream._accelerator is None or stream._native is None:
        yield stream
        return
    kind, index = stream._accelerator
    with kind.selected(index):
        previous = _exchange(stream._accelerator, stream._native)
        try:
            yield stream
        finally:
            kind.set_stream(previous)
