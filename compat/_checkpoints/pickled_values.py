"""Builds plain values and NumPy arrays from a parsed pickle, and refuses everything else."""

from __future__ import annotations

import argparse
import datetime
import re
from collections import Counter, OrderedDict, deque
from collections.abc import Callable
from pathlib import Path, PurePosixPath, PureWindowsPath
from types import SimpleNamespace
from typing import Any

import numpy as np

from compat._checkpoints.buffers import Destination, Placeholder, checked_size
from compat._checkpoints.decoding import TOO_DEEP
from compat._checkpoints.encoding import is_plain_key
from compat._checkpoints.errors import UnknownValue
from compat._checkpoints.pickles import Call, Name
from compat._errors import CheckpointError
from compat._tree import MAX_DEPTH

_MAPPINGS = ("builtins.dict", "collections.OrderedDict", "collections.defaultdict")
_NAMESPACES = {"argparse.Namespace": argparse.Namespace, "types.SimpleNamespace": SimpleNamespace}
# Given only values that were built here, these cost no more than their arguments.
_FROM_ARGUMENTS: dict[str, Callable[..., object]] = {
    **{f"builtins.{kind.__name__}": kind for kind in (complex, range, slice)},
    "builtins.xrange": range,
    **{
        f"datetime.{name}": getattr(datetime, name)
        for name in ("date", "time", "datetime", "timedelta", "timezone")
    },
    **{"pathlib.PosixPath": Path, "pathlib.WindowsPath": Path},
    **{"pathlib.PurePosixPath": PurePosixPath, "pathlib.PureWindowsPath": PureWindowsPath},
}
_NUMBERS = {np.dtype(code).str[1:] for code in "?bBhHiIqQefdFD"}
_SCALAR_TYPES = {f"numpy.{np.dtype(code).name}": np.dtype(code).type for code in _NUMBERS}
_TEXT = re.compile(r"[US]\d{1,6}")


def refuse(name: str) -> UnknownValue:
    return UnknownValue(
        f"it holds a {name[:100]!r}, and compat never runs code from a file. "
        "compat.load(..., skip_unknown=True) reads the rest",
        name[:100],
    )


class Builder:
    """A subclass adds the tensors of one framework."""

    max_depth = MAX_DEPTH + 3  # a tensor takes three levels of its own

    def __init__(self, destination: Destination) -> None:
        self.destination = destination
        self._built: dict[int, Any] = {}
        self._depth = 0

    def build(self, node: Any) -> Any:
        if not isinstance(node, (Call, tuple, Name)):
            return node
        if id(node) not in self._built:
            self._depth += 1
            if self._depth > self.max_depth:
                raise CheckpointError(f"{TOO_DEEP}, or contains itself")
            value: Any
            try:
                if isinstance(node, tuple):
                    value = tuple([self.build(item) for item in node])
                else:
                    value = self.call(node) if isinstance(node, Call) else self.name(node)
            except UnknownValue as error:
                value = self.destination.request.placeholder(error)
            self._built[id(node)] = value
            self._depth -= 1
        return self._built[id(node)]

    def name(self, name: str) -> Any:
        if name in _SCALAR_TYPES:
            return _SCALAR_TYPES[name]
        raise refuse(name)

    def array(self, array: Any) -> Any:
        """Return what stands for a read-only NumPy array of numbers."""
        return self._copy(array)

    def call(self, call: Call) -> Any:
        name, args = call.name, call.args
        if name in _MAPPINGS:
            pairs = self.pairs(call)
            return OrderedDict(pairs) if name == "collections.OrderedDict" else dict(pairs)
        if name == "builtins.list":
            return [self.build(item) for item in call.items]
        if name in ("builtins.set", "builtins.frozenset"):
            members = [*map(self._key, [*self._listed(args), *call.items])]
            return set(members) if name == "builtins.set" else frozenset(members)
        if name == "collections.deque":
            items = [self.build(item) for item in (*self._listed(args), *call.items)]
            return deque(items, *self.build(args)[1:])
        if name == "collections.Counter":
            return Counter(dict(self.pairs(args[0])))
        if name in _NAMESPACES:
            return _NAMESPACES[name](**(self.build(call.state) or {}))
        if name in _FROM_ARGUMENTS:
            return self._from_arguments(name, self.build(args))
        if name == "_codecs.encode" and args[1] == "latin1":  # how protocol 2 writes bytes
            self.destination.charge(len(args[0]))
            return args[0].encode("latin1")
        if name in ("builtins.bytes", "builtins.bytearray"):
            data = memoryview(self.build(args[0]) if args else b"")
            self.destination.charge(data.nbytes)
            return bytes(data) if name == "builtins.bytes" else bytearray(data)
        return self._from_numpy(call)

    def _from_arguments(self, name: str, args: tuple[Any, ...]) -> object:
        if any(isinstance(arg, Placeholder) for arg in args):  # such as a named time zone
            raise refuse(name)
        self.destination.charge(sum(len(arg) for arg in args if isinstance(arg, str)))
        return _FROM_ARGUMENTS[name](*args)

    def _listed(self, args: tuple[Any, ...]) -> Any:
        """Return the nodes in a call's first argument, which is a list or a tuple."""
        first = args[0] if args else ()
        if isinstance(first, Call) and first.name != "builtins.list":
            raise refuse(f"collection made from a {first.name}")
        nodes = first if isinstance(first, tuple) else first.items
        self.destination.charge(8 * len(nodes))
        return nodes

    def _from_numpy(self, call: Call) -> Any:
        if call.name == "numpy.dtype":
            return _dtype(call)
        if call.name == "numpy._core.multiarray.scalar":
            return self._view(call.args[1], call.args[0], (), "C")[()]
        if call.name == "numpy._core.numeric._frombuffer":
            array = self._view(*call.args[:4])
        elif call.name == "numpy._core.multiarray._reconstruct":
            _, shape, dtype, fortran, data = call.state
            if dtype.args[0] in ("O4", "O8"):
                self.destination.charge(8 * len(data.items))
                return np.fromiter(self.build(data), object, len(data.items)).reshape(shape)
            array = self._view(data, dtype, shape, "F" if fortran else "C")
            call.state = None  # so that the file's bytes are freed as their copies are made
        else:
            raise refuse(call.name)
        return self._copy(array) if array.dtype.kind in "US" else self.array(array)

    def _copy(self, array: Any) -> Any:
        self.destination.charge(array.nbytes)
        return array.astype(array.dtype.newbyteorder("="))

    def _view(self, data: Any, dtype: Call, shape: tuple[int, ...], order: Any) -> Any:
        checked_size("uint8", shape)
        kind, raw = _dtype(dtype), self.build(data)
        raw = raw.encode("latin1") if isinstance(raw, str) else raw  # written by Python 2
        if not isinstance(raw, (bytes, bytearray)):
            raise ValueError("an array has no bytes")
        array = np.frombuffer(raw, kind) if kind.itemsize else np.zeros(1, kind)
        if kind.kind == "U" and array.size and array.view(f"{kind.byteorder}u4").max() > 0x10FFFF:
            raise ValueError("a string holds what is no character")
        return array.reshape(shape, order=order)

    def _key(self, node: Any) -> Any:
        key = self.build(node)
        if isinstance(key, (list, dict, set)) or (isinstance(key, tuple) and not is_plain_key(key)):
            raise CheckpointError(f"it has a {type(key).__name__} as a key, not a plain value")
        return key

    def pairs(self, call: Call) -> list[tuple[Any, Any]]:
        self.destination.charge(8 * len(call.items))
        pairs: Any = zip(call.items[::2], call.items[1::2], strict=True)
        if call.args and call.name == "collections.OrderedDict":  # written by Python 2
            pairs = [pair.items for pair in self._listed(call.args)]
        return [(self._key(key), self.build(value)) for key, value in pairs]


def _dtype(call: Call) -> Any:
    code, byte_order = call.args[0], call.state[1]
    is_plain = isinstance(code, str) and (code in _NUMBERS or _TEXT.fullmatch(code))
    if not is_plain or byte_order not in ("<", ">", "|"):
        raise refuse("NumPy array of something other than numbers or text")
    return np.dtype(byte_order + code)
