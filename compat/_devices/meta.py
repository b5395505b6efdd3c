"""Imitates torch's "meta" device, on which libraries build a model before they load its weights.

Paddle has no tensors without memory. So these are CPU tensors, and only a mark on their memory
says that their values do not count. Views share the mark, and computed tensors lack it.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from weakref import WeakValueDictionary

from compat._devices.spec import Device
from compat._registry.dispatch import adapter_of
from compat._typing import Tensor

is_default = ContextVar("meta_is_default", default=False)
_marked: WeakValueDictionary[int, Tensor] = WeakValueDictionary()


def is_named_by(device: object) -> bool:
    return isinstance(device, (str, Device)) and str(device) == "meta"


def _address(x: Tensor) -> int:
    return -id(x) if 0 in x.shape else adapter_of(x).creation.data_ptr(x)


def mark(x: Tensor) -> Tensor:
    _marked[_address(x)] = x
    return x


def holds(x: Tensor) -> bool:
    """Inside a block every CPU tensor counts, since it may have been computed there."""
    if not (_marked or is_default.get()) or adapter_of(x).devices.locate(x)[0] != "cpu":
        return False
    if is_default.get():
        return True
    address = _address(x)
    owner = _marked.get(address)
    # An owner that has been given other data has freed the address for any tensor.
    return owner is not None and _address(owner) == address


@contextmanager
def as_default() -> Iterator[None]:
    token = is_default.set(True)
    try:
        yield
    finally:
        is_default.reset(token)
