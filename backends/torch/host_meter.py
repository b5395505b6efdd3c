"""Counts torch's CPU tensors. torch keeps no such figure, and its profiler prints."""

from __future__ import annotations

import weakref
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves


def _storages(tree: object) -> list[torch.UntypedStorage]:
    return [
        leaf.untyped_storage()
        for leaf in tree_leaves(tree)
        if type(leaf) in (torch.Tensor, torch.nn.Parameter)
        and leaf.is_cpu
        and leaf.layout == torch.strided
    ]


class HostMeter(TorchDispatchMode):
    """Sees each operation of this thread, and follows the storages that they create."""

    def __init__(self) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self._live: dict[int, tuple[weakref.ref[torch.UntypedStorage], int]] = {}
        self._allocated = self._peak = 0

    def __torch_dispatch__(
        self, func: Any, types: object, args: Any = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        result = func(*args, **(kwargs or {}))
        # torch.tensor() builds its data first, and shows it only as the input of lift_fresh.
        fresh = func is torch.ops.aten.lift_fresh.default
        given = () if fresh else {id(storage) for storage in _storages((args, kwargs))}
        for storage in _storages(result):
            if id(storage) in self._live or (id(storage) not in given and storage.resizable()):
                self._follow(storage)
        return result

    def _follow(self, storage: torch.UntypedStorage) -> None:
        key = id(storage)
        self._forget(key)  # it may have been resized
        self._live[key] = (weakref.ref(storage, lambda _: self._forget(key)), storage.nbytes())
        self._allocated += storage.nbytes()
        self._peak = max(self._peak, self._allocated)

    def _forget(self, key: int) -> None:
        self._allocated -= self._live.pop(key, (None, 0))[1]

    def allocated(self) -> int:
        return self._allocated

    def peak(self) -> int:
        return self._peak

    def reset_peak(self) -> None:
        self._peak = self._allocated
