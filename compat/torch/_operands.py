"""What torch's mathematics refuses where compat's would promote."""

from __future__ import annotations

from compat._dtypes import FLOAT, name_of
from compat._ops.promotion import category_of
from compat._registry.dispatch import adapter_of
from compat._typing import Tensor

_MIXED_BY_AUTOCAST = ("float16", "bfloat16", "float32")


def inexact(function: str, x: Tensor) -> Tensor:
    """Return `x`, which must be floating or complex."""
    if category_of(x) < FLOAT:
        name = name_of(adapter_of(x), x)
        raise TypeError(f"{function} takes floating or complex tensors, not {name}. Use .float().")
    return x


def require_one_dtype(function: str, *tensors: Tensor) -> None:
    names = [name_of(adapter_of(x), x) for x in tensors]
    if names.count(names[0]) < len(names) and [n for n in names if n not in _MIXED_BY_AUTOCAST]:
        raise TypeError(
            f"{function} takes tensors of one dtype, not {' and '.join(names)}. Cast with .to()."
        )
