"""torch's dtypes."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import torch

from compat._dtypes import CATEGORY

BY_NAME: Mapping[str, Any] = {name: getattr(torch, name) for name in CATEGORY}
NAMES: Mapping[Any, str] = {dtype: name for name, dtype in BY_NAME.items()}


def cast(x: torch.Tensor, dtype: torch.dtype, /) -> torch.Tensor:
    return x.to(dtype=dtype)  # by keyword, which skips the parsing of `to`'s other forms


def widened(kernel: Callable[..., Any], x: torch.Tensor, /, *rest: Any) -> Any:
    return kernel(x, *rest)


def is_readable(x: torch.Tensor, /) -> bool:
    return (
        x.is_cpu
        and not torch.compiler.is_compiling()
        and not torch._C._are_functorch_transforms_active()
    )
