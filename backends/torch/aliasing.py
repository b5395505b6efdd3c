"""torch follows its own views, so these are its own operations."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import torch

from compat._contract.aliasing import Replace
from compat._errors import UnsupportedError
from compat._typing import Tensor


def viewed(function: Callable[..., Any], x: Tensor, args: Any, kwargs: Any, always: bool, /) -> Any:
    return function(x, *args, **kwargs)


def detached(x: Tensor, counts_writes: bool, /) -> Tensor:
    return x.detach() if counts_writes else x.data


def shared_array(x: Tensor, /) -> Any:
    return x.detach().resolve_conj().resolve_neg().numpy()


def shared_tensor(array: Any, /) -> Tensor:
    return torch.from_numpy(array)


def shares_memory(x: Tensor, other: Tensor, /) -> bool:
    return bool(x.untyped_storage().data_ptr() == other.untyped_storage().data_ptr())


def is_contiguous(x: Tensor, /) -> bool:
    return bool(x.is_contiguous())


def storage_bytes(x: Tensor, /) -> int:
    return int(x.untyped_storage().nbytes())


def base_of(x: Tensor, /) -> Tensor | None:
    return x._base


def before_write(x: Tensor, /) -> Tensor:
    return x.clone() if torch.is_grad_enabled() else x


def write(x: Tensor, value: Tensor, fresh: bool, replace: Replace, /) -> None:
    x.copy_(value)


def after_writes(tensors: Sequence[Tensor], /) -> None:
    pass


def become(x: Tensor, change: Callable[[Tensor], Tensor], /) -> None:
    changed = change(x)
    if x.requires_grad and not changed.requires_grad and torch.is_grad_enabled():
        x.detach_()
    else:
        x.as_strided_(changed.shape, changed.stride(), changed.storage_offset())


def as_class(view: Tensor, cls: type[Any], /) -> Tensor:
    raise UnsupportedError("on torch, derive from torch's own Tensor, not from compat.torch's")


def link_copies(pairs: Sequence[tuple[Tensor, Tensor]], /) -> None:
    pass  # deepcopy has done it


def set_data(x: Tensor, data: Tensor, /) -> None:
    x.data = data
