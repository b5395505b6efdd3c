"""`Device`: the name of a device, the same on every framework."""

from __future__ import annotations

import operator
from typing import Any, NoReturn, final

from compat._errors import DeviceError
from compat._typing import DeviceLike

_ALIASES = {"gpu": "cuda", "dcu": "cuda"}
_FORMS = "Write it like 'cpu', 'cuda', 'cuda:1' or 'npu:0'."
_MAX_LENGTH = 64
_MAX_REMEMBERED = 256
_named: dict[str, Device] = {}
_places: dict[str, tuple[str, int | None]] = {}


@final
class Device:
    """An immutable device name. Building one loads no framework and checks no hardware.

    `spec` is a string ("cpu", "cuda:1", "gpu:1", "xpu", "npu:0"), a torch device, a Paddle
    place or a `Device`. A type without an index means its current device, and an
    index alone a CUDA device.
    """

    __slots__ = ("_text", "index", "type")
    __module__ = "compat"  # pickles must not depend on private file names

    type: str
    index: int | None
    _text: str

    def __init__(self, spec: DeviceLike) -> None:
        kind, index = _parse(spec)
        object.__setattr__(self, "type", kind)
        object.__setattr__(self, "index", index)
        object.__setattr__(self, "_text", kind if index is None else f"{kind}:{index}")

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("a Device is immutable. Make a new one.")

    def __delattr__(self, name: str) -> NoReturn:
        raise AttributeError("a Device is immutable. Make a new one.")

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        return f"Device({str(self)!r})"

    def __eq__(self, other: object) -> bool:
        # Also equal to the `.device` of a tensor on it, as the array API standard requires.
        if isinstance(other, Device):
            return self._text == other._text
        if type(other).__module__ in ("torch", "paddle.device"):
            return self._text == str(other)
        return NotImplemented

    def __hash__(self) -> int:
        return hash(self._text)

    def __reduce__(self) -> tuple[Any, ...]:
        return Device, (str(self),)


def named(kind: str, index: int | None) -> Device:
    """Return the device of type `kind` with this index."""
    text = kind if index is None else f"{kind}:{operator.index(index)}"
    return _remembered(text)


def _remembered(text: str) -> Device:
    device = _named.get(text)
    if device is None:
        device = Device(text)
        if len(_named) < _MAX_REMEMBERED:
            _named[text] = device
    return device


def locate_place(place: Any) -> tuple[str, int | None]:
    """Return the type and index of a Paddle place, from its text.

    The methods that give them differ between place classes and between versions.
    """
    shown = str(place)
    found = _places.get(shown)
    if found is None:
        text = shown.removeprefix("Place(").removesuffix(")")
        device = CPU if text.endswith("_pinned") else _remembered(text)
        found = _places[shown] = device.type, device.index
    return found


def _parse(spec: DeviceLike) -> tuple[str, int | None]:
    if isinstance(spec, str):
        known = _named.get(spec)
        return _parse_text(spec) if known is None else (known.type, known.index)
    if isinstance(spec, Device):
        return spec.type, spec.index
    if type(spec) is int and spec >= 0:
        return "cuda", spec
    module, name = type(spec).__module__, type(spec).__name__
    if (module, name) == ("torch", "device"):
        return _parse_text(str(spec))
    if module.startswith("paddle") and name.endswith("Place"):
        return locate_place(spec)
    raise DeviceError(f"a value of type {name} does not name a device. {_FORMS}")


def _parse_text(text: str) -> tuple[str, int | None]:
    kind, colon, number = [part.strip() for part in text.lower().partition(":")]
    if not (
        len(text) <= _MAX_LENGTH
        and text.isascii()
        and kind.isidentifier()
        and (number.isdigit() or not colon)
    ):
        raise DeviceError(f"{text[:_MAX_LENGTH]!r} does not name a device. {_FORMS}")
    index = int(number) if colon else None
    if kind != "cpu":
        return _ALIASES.get(kind, kind), index
    if index:
        raise DeviceError(f"{text!r} does not name a device: there is one CPU. Write 'cpu'.")
    return "cpu", None


CPU = Device("cpu")
