"""The checks that come before a call into LAPACK."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from compat._dtypes import name_of
from compat._memory.oom import is_oom
from compat._ops.elementwise import isfinite
from compat._ops.promotion import FLOATING, cast, holds_any, promoted, require_compatible
from compat._ops.shapes import require_matrices
from compat._registry.dispatch import adapter_of
from compat._typing import Tensor


def full_precision(function: str, *operands: Tensor) -> list[Tensor]:
    """Return the operands in one floating dtype. 16-bit floats become float32."""
    adapter, tensors = promoted(function, FLOATING, *operands)
    if name_of(adapter, tensors[0]).endswith("float16"):
        return [cast(adapter, x, "float32") for x in tensors]
    return tensors


def matrices(function: str, x: Tensor) -> Tensor:
    (x,) = full_precision(function, x)
    require_matrices(function, x)
    return x


def square_matrices(function: str, x: Tensor) -> Tensor:
    x = matrices(function, x)
    require_square(function, x)
    return x


def require_square(function: str, x: Tensor) -> None:
    if require_matrices(function, x) and x.shape[-1] != x.shape[-2]:
        raise ValueError(f"{function} needs square matrices, not the shape {tuple(x.shape)}")


def require_finite(function: str, x: Tensor) -> None:
    """An iterative method may not end on other input."""
    if adapter_of(x).dtypes.is_readable(x) and holds_any(~isfinite(x)):
        raise ValueError(f"{function} needs finite values, and got an infinity or NaN")


def solved(
    kernel: Callable[..., Any], failure: str, tensors: Sequence[Tensor], *rest: object
) -> Any:
    """Call a kernel that fails on some matrices, each framework with an error type of its own."""
    try:
        return kernel(*tensors, *rest)
    except (RuntimeError, ValueError, OSError) as error:
        require_compatible(*tensors)
        if (
            is_oom(error)
            or isinstance(error, NotImplementedError)
            or "not registered" in str(error)
        ):
            raise
        raise ValueError(failure) from error
