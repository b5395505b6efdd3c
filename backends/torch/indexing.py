"""torch's kernels that index and sort."""

from __future__ import annotations

from collections.abc import Callable

import torch
from torch.compiler import is_compiling

nonzero = torch.nonzero


def _from_either_end(
    kernel: Callable[[torch.Tensor, int, torch.Tensor], torch.Tensor],
) -> Callable[[torch.Tensor, torch.Tensor, int], torch.Tensor]:
    def read(x: torch.Tensor, indices: torch.Tensor, axis: int, /) -> torch.Tensor:
        # torch refuses negative indices. They are rare, so where it refuses cleanly, try first.
        if x.is_cpu and not is_compiling():
            try:
                return kernel(x, axis, indices)
            except (IndexError, RuntimeError):
                pass
        return kernel(x, axis, torch.where(indices < 0, indices + x.shape[axis], indices))

    return read


take = _from_either_end(torch.Tensor.index_select)
gather = _from_either_end(torch.Tensor.gather)


def scatter(
    x: torch.Tensor, values: torch.Tensor, indices: torch.Tensor, axis: int, /
) -> torch.Tensor:
    return torch.scatter(x, axis, indices, values)


def scatter_reduce(
    x: torch.Tensor, values: torch.Tensor, indices: torch.Tensor, axis: int, reduce: str, /
) -> torch.Tensor:
    if reduce == "sum":
        return torch.scatter_add(x, axis, indices, values)
    return torch.scatter_reduce(
        x, axis, indices, values, reduce if reduce == "prod" else f"a{reduce}"
    )


def index_add(
    x: torch.Tensor, values: torch.Tensor, indices: torch.Tensor, axis: int, /
) -> torch.Tensor:
    return torch.index_add(x, axis, indices, values)


def argsort(x: torch.Tensor, axis: int, descending: bool, /) -> torch.Tensor:
    return torch.argsort(x, stable=True, dim=axis, descending=descending)


def searchsorted(line: torch.Tensor, values: torch.Tensor, right: bool, /) -> torch.Tensor:
    if line.dtype == torch.bool:
        line, values = line.byte(), values.byte()
    return torch.searchsorted(line.contiguous(), values.contiguous(), right=right)
