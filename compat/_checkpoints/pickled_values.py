"""Builds plain values and NumPy arrays from a parsed pickle, and refuses everything else."""

from __future__ import annotations

import argparse
from collections import OrderedDict
from pathlib import Path
from typing import Any

import numpy as np

from compat._checkpoints.buffers import Destination, checked_size
from compat._checkpoints.decoding import TOO_DEEP
from compat._checkpoints.encoding import is_plain_key
from compat._checkpoints.pickles import Call, Name
from compat._errors import CheckpointError
from compat._tree import MAX_DEPTH

_MAPPINGS = ("builtins.dict", "collections.OrderedDict", "collections.defaultdict")
_PATHS = tuple(f"pathlib{m}.{s}Path" for m in ("", "._local") for s in ("Posix", "Windows"))
_NUMBERS = {np.dtype(code).str[1:] for code in "?bBhHiIqQefdFD"}


def refuse(name: str) -> CheckpointError:
    return CheckpointError(
        f"it holds a {name[:100]!r}, and compat never runs code from a file. If you trust the "
        "file, load it with its own framework, and save a state dict of tensors and plain values"
    )


class Builder:
    """A subclass adds the tensors of one framework."""

    def __init__(self, destination: Destination) -> None:
        self.destination = destination
        self._built: dict[int, Any] = {}
        self._depth = 0

    def build(self, node: Any) -> Any:
        if not isinstance(node, (Call, tuple, Name)):
            return node
        if id(node) not in self._built:
            self._depth += 1
            if self._depth > MAX_DEPTH + 3:  # a tensor takes three levels of its own
                raise CheckpointError(f"{TOO_DEEP}, or contains itself")
            if isinstance(node, tuple):
                self._built[id(node)] = tuple([self.build(item) for item in node])
            else:
                self._built[id(node)] = (
                    self.call(node) if isinstance(node, Call) else self.name(node)
                )
            self._depth -= 1
        return self._built[id(node)]

    def name(self, name: str) -> Any:
        raise refuse(name)

    def array(self, array: Any) -> Any:
        """Return what stands for a read-only NumPy array."""
        self.destination.charge(array.nbytes)
        return array.astype(array.dtype.newbyteorder("="))

    def call(self, call: Call) -> Any:
        name, args = call.name, call.args
        if name in _MAPPINGS:
            pairs = self._pairs(call)
            return OrderedDict(pairs) if name == "collections.OrderedDict" else dict(pairs)
        if name == "builtins.list":
            return [self.build(item) for item in call.items]
        if name in ("builtins.set", "builtins.frozenset"):
            return set(map(self._key, [*(self.build(args[0]) if args else ()), *call.items]))
        if name == "collections.Counter":
            return self.build(args[0])
        if name == "argparse.Namespace":
            return argparse.Namespace(**(self.build(call.state) or {}))
        if name in _PATHS:
            return Path(*self.build(args))
        if name == "builtins.complex":
            return complex(*self.build(args))
        if name == "_codecs.encode" and args[1] == "latin1":  # how protocol 2 writes bytes
            self.destination.charge(len(args[0]))
            return args[0].encode("latin1")
        if name == "builtins.bytes" and not args:
            return b""
        if name == "numpy._core.multiarray.scalar":
            return self._view(args[1], args[0], (), "C")[()]
        return self.array(self.numpy(call))

    def numpy(self, call: Call) -> Any:
        if call.name == "numpy._core.multiarray._reconstruct":
            _, shape, dtype, fortran, data = call.state
            return self._view(data, dtype, shape, "F" if fortran else "C")
        if call.name == "numpy._core.numeric._frombuffer":
            return self._view(*call.args[:4])
        raise refuse(call.name)

    def _view(self, data: Any, dtype: Call, shape: tuple[int, ...], order: Any) -> Any:
        code, byte_order = dtype.args[0], dtype.state[1]
        if not (isinstance(code, str) and code in _NUMBERS and byte_order in ("<", ">", "|")):
            raise refuse("NumPy array of something other than numbers")
        checked_size(np.dtype(code).name, shape)
        raw = self.build(data)
        raw = raw.encode("latin1") if isinstance(raw, str) else raw  # written by Python 2
        return np.frombuffer(raw, byte_order + code).reshape(shape, order=order)

    def _key(self, node: Any) -> Any:
        key = self.build(node)
        if not is_plain_key(key):
            raise CheckpointError(f"it has a {type(key).__name__} as a key, not a plain value")
        return key

    def _pairs(self, call: Call) -> list[tuple[Any, Any]]:
        pairs: Any = zip(call.items[::2], call.items[1::2], strict=True)
        if call.args and call.name == "collections.OrderedDict":  # written by Python 2
            pairs = [pair.items for pair in call.args[0].items]
        return [(self._key(key), self.build(value)) for key, value in pairs]
