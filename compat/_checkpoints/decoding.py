"""The tree that `encoding` wrote."""

from __future__ import annotations

import argparse
import base64
import dataclasses
import json
import sys
from collections import OrderedDict, namedtuple
from collections.abc import Callable
from pathlib import Path
from typing import Any

from compat._checkpoints.encoding import VERSION
from compat._checkpoints.safetensors_file import Reader
from compat._devices.spec import Device
from compat._dtypes import native_dtype
from compat._errors import CheckpointError, DeviceError, warn_once
from compat._tree import MAX_DEPTH

TOO_DEEP = f"it is nested more than {MAX_DEPTH} levels deep"


def decode(reader: Reader) -> Any:
    version = reader.metadata.get("compat.version")
    if version is None:
        return {name: reader.read(name) for name in reader.entries}
    if int(version) != VERSION:
        raise CheckpointError(
            f"it is in format {int(version)}, and this compat reads {VERSION}. Upgrade compat"
        )
    decoder = _Decoder(reader)
    tree = decoder.decode(json.loads(reader.metadata["compat.tree"]), 0)
    if decoder.used != reader.entries.keys():
        raise decoder.out_of_step()
    return tree


def _device(text: str) -> Device:
    try:
        return Device(text)
    except DeviceError as error:
        raise ValueError(str(error)) from error


_FROM_TEXT: dict[str, Callable[[str], object]] = {
    "int": lambda text: int(text, 16),
    "float": float,
    "complex": complex,
    "bytes": base64.b64decode,
    "path": Path,
    "device": _device,
    "dtype": native_dtype,
}
_FROM_PAIRS: dict[str, Callable[[dict[Any, Any]], object]] = {
    "dict": dict,
    "ordered_dict": OrderedDict,
    "namespace": lambda fields: argparse.Namespace(**fields),
}


class _Decoder:
    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._made: dict[tuple[str, str], Any] = {}
        self.used: set[str] = set()

    def out_of_step(self) -> CheckpointError:
        return CheckpointError(
            "its tensors are not those that its metadata lists. If another tool changed it, "
            "save it there without the metadata"
        )

    def decode(self, node: Any, depth: int) -> Any:
        if depth > MAX_DEPTH:
            raise CheckpointError(TOO_DEEP)
        if isinstance(node, list):
            return [self.decode(item, depth + 1) for item in node]
        if not isinstance(node, dict):
            return node
        tag, content = next(iter(node.items()))
        if tag in ("tensor", "array", "scalar"):
            return self._tensor(tag, content, node)
        if tag in _FROM_TEXT:
            return _FROM_TEXT[tag](content)
        if tag in ("tuple", "set"):
            return (tuple if tag == "tuple" else set)(self.decode(content, depth))
        fields = {self.decode(key, depth): self.decode(value, depth + 1) for key, value in content}
        if tag in _FROM_PAIRS:
            return _FROM_PAIRS[tag](fields)
        return {"named_tuple": _named_tuple, "dataclass": _dataclass}[tag](node["class"], fields)

    def _tensor(self, tag: str, name: str, node: dict[str, Any]) -> Any:
        if name not in self._reader.entries:
            raise self.out_of_step()
        self.used |= {name, node.get("copy", name)}
        if (tag, name) not in self._made:
            x = self._reader.read(name, as_array=tag != "tensor", paired="paired" in node)
            self._made[tag, name] = x[()] if tag == "scalar" else x
        return self._made[tag, name]


def _imported_class(origin: str) -> Any:
    """Find a class without importing anything or calling any `__getattr__`."""
    module, _, name = origin.partition(":")
    found: Any = sys.modules.get(module)
    for part in name.split("."):
        found = getattr(found, "__dict__", {}).get(part)
    return found if isinstance(found, type) else object


def _named_tuple(origin: str, fields: dict[str, Any]) -> Any:
    kind = _imported_class(origin)
    if not (issubclass(kind, tuple) and getattr(kind, "_fields", None) == tuple(fields)):
        make: Any = namedtuple
        kind = make(origin.replace(":", ".").rpartition(".")[2], fields, rename=True)
    return tuple.__new__(kind, fields.values())


def _dataclass(origin: str, fields: dict[str, Any]) -> Any:
    kind = _imported_class(origin)
    if not dataclasses.is_dataclass(kind) or fields.keys() - kind.__dataclass_fields__.keys():
        warn_once(f"the dataclass {origin!r} is not imported or has changed, so it loads as a dict")
        return fields
    made = object.__new__(kind)  # type: ignore[arg-type]
    for name, value in fields.items():
        object.__setattr__(made, name, value)
    return made
