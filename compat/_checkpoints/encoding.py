"""A tree as JSON and named tensors. docs/checkpoints.md describes the format."""

from __future__ import annotations

import argparse
import base64
import dataclasses
import json
import math
from collections import OrderedDict
from collections.abc import Hashable, Mapping
from pathlib import PurePath
from types import SimpleNamespace
from typing import Any

import numpy as np

from compat._checkpoints.buffers import WIDTHS
from compat._checkpoints.errors import UnsavableTree, UnsavableType
from compat._checkpoints.safetensors_file import dtype_of
from compat._devices.spec import Device
from compat._dtypes import dtype_name
from compat._ops.checks import MAX_AXES
from compat._registry.dispatch import adapter_of, is_tensor
from compat._tree import MAX_DEPTH

VERSION = 1
MAX_VALUES = 2_000_000
_Path = tuple[object, ...]


class Encoder:
    def __init__(self, tree: object) -> None:
        self.tensors: dict[str, Any] = {}
        self._names: dict[Hashable, str] = {}
        self._open: set[int] = set()
        self._count = 0
        # Other tools expect each key of a state dict, so there a tied tensor is written again.
        self._flat = isinstance(tree, Mapping) and all(map(is_tensor, tree.values()))
        self.metadata = {
            "format": "pt",  # the layouts are torch's, and transformers insists on being told
            "compat.version": str(VERSION),
            "compat.tree": json.dumps(self._encode(tree, ()), separators=(",", ":")),
        }

    def _encode(self, node: Any, path: _Path) -> Any:
        self._count += 1
        if self._count > MAX_VALUES:
            raise UnsavableTree(f"a tree may hold {MAX_VALUES:,} values at most. Use tensors.")
        if is_tensor(node) or isinstance(node, (np.ndarray, np.generic)):
            return str(node) if isinstance(node, str) else self._tensor(node, path)
        if node is None or isinstance(node, (bool, str)):
            return node
        if isinstance(node, int):
            return int(node) if abs(node) < 2**53 else {"int": hex(node)}
        if isinstance(node, float):
            return node if math.isfinite(node) else {"float": str(node)}
        if isinstance(node, complex):
            return {"complex": str(node)}
        if isinstance(node, (bytes, bytearray)):
            return {"bytes": base64.b64encode(node).decode()}
        if id(node) in self._open:
            raise UnsavableTree(f"{_where(path)} contains itself. Break the cycle.")
        if len(path) >= MAX_DEPTH:
            raise UnsavableTree(
                f"a tree may be nested {MAX_DEPTH} levels deep at most. Flatten it."
            )
        self._open.add(id(node))
        encoded = self._container(node, path)
        self._open.remove(id(node))
        return encoded

    def _container(self, node: Any, path: _Path) -> Any:
        kind = type(node)
        if isinstance(node, Mapping):
            tag = "ordered_dict" if isinstance(node, OrderedDict) else "dict"
            return {tag: self._pairs(node, path)}
        if isinstance(node, (argparse.Namespace, SimpleNamespace)):
            return {"namespace": self._pairs(vars(node), path)}
        origin = f"{kind.__module__}:{kind.__qualname__}"
        if isinstance(node, tuple) and hasattr(kind, "_fields"):
            fields = dict(zip(kind._fields, node, strict=True))
            return {"named_tuple": self._pairs(fields, path), "class": origin}
        if dataclasses.is_dataclass(kind):
            names = [field.name for field in dataclasses.fields(kind) if hasattr(node, field.name)]
            fields = {name: getattr(node, name) for name in names}
            return {"dataclass": self._pairs(fields, path), "class": origin}
        if isinstance(node, (list, tuple, set, frozenset)):
            items = [self._encode(item, (*path, i)) for i, item in enumerate(node)]
            if isinstance(node, list):
                return items
            return {"tuple" if isinstance(node, tuple) else "set": items}
        return _named(node, path)

    def _pairs(self, mapping: Mapping[Any, Any], path: _Path) -> list[list[Any]]:
        for key in mapping:
            if not is_plain_key(key):
                raise UnsavableType(
                    f"{_where(path)} has a {type(key).__name__} as a key. Use strings, numbers "
                    "or short tuples of them."
                )
        return [[self._encode(k, path), self._encode(v, (*path, k))] for k, v in mapping.items()]

    def _tensor(self, x: Any, path: _Path) -> dict[str, Any]:
        dtype = dtype_of(x)
        if dtype not in WIDTHS or len(x.shape) > MAX_AXES or isinstance(x, np.ma.MaskedArray):
            raise UnsavableType(
                f"{_where(path)} is a {type(x).__name__} of {dtype} with {len(x.shape)} axes. "
                f"Save plain numbers in at most {MAX_AXES} axes, or a list."
            )
        tag = "tensor" if is_tensor(x) else "array" if isinstance(x, np.ndarray) else "scalar"
        key = identity_of(x) if tag == "tensor" else id(x)
        known = key in self._names
        if not known:
            self._names[key] = self._store(x, path)
        node: dict[str, Any] = {tag: self._names[key]}
        if known and self._flat:
            node["copy"] = self._store(x, path)
        return {**node, "paired": True} if dtype == "complex128" else node

    def _store(self, x: Any, path: _Path) -> str:
        name = ".".join(map(str, path)).encode(errors="replace").decode() if path else "value"
        while name in self.tensors or name == "__metadata__":
            name += f"#{len(self.tensors)}"
        self.tensors[name] = x
        return name


def identity_of(x: Any) -> Hashable:
    """Identify a tensor by its memory, since a state dict gives a tied weight as two objects."""
    adapter = adapter_of(x)
    dense = adapter.creation.dense(x)
    if 0 in x.shape or adapter.creation.data_ptr(dense) != adapter.creation.data_ptr(x):
        return id(x)
    return adapter.devices.locate(x), adapter.creation.data_ptr(x), dtype_of(x), *x.shape


def is_plain_key(key: object) -> bool:
    """Whether `key` is a plain value, or a tuple of few enough to be hashed quickly."""
    pending = [key]
    for _ in range(100):
        item = pending.pop()
        if isinstance(item, tuple):
            pending += item[:101]
        elif not (item is None or isinstance(item, (str, bytes, int, float, complex, np.generic))):
            return False
        if not pending:
            return True
    return False


def _named(node: Any, path: _Path) -> dict[str, str]:
    kind = type(node)
    if isinstance(node, PurePath):
        return {"path": str(node)}
    if isinstance(node, Device) or kind.__name__ == "device" or kind.__name__.endswith("Place"):
        return {"device": str(Device(node))}
    if kind.__name__ in ("dtype", "DataType", "VarType"):
        return {"dtype": dtype_name(node)}
    remedy = "Save its state_dict()." if hasattr(node, "state_dict") else "Use plain values."
    raise UnsavableType(f"{_where(path)} is a {kind.__name__}, which cannot be saved. {remedy}")


def _where(path: _Path) -> str:
    return "tree" + "".join(f"[{key!r}]" for key in path)
