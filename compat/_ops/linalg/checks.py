"""The checks around a call into LAPACK."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from compat._dtypes import name_of
from compat._errors import CompatError
from compat._ops import reductions
from compat._ops.checks import broadcast_shapes
from compat._ops.derivatives import Kernel
from compat._ops.elementwise import isfinite
from compat._ops.products import require_multipliable
from compat._ops.promotion import FLOATING, cast, promoted, require_compatible
from compat._ops.shapes import broadcast_to, require_matrices
from compat._registry.dispatch import adapter_of, require_tensor
from compat._typing import Tensor

DIVERGED = "the decomposition did not converge. Scale the matrix, or use float64."
# How LAPACK's callers, on any device, speak of the matrix rather than of themselves.
_BLAMES_THE_MATRIX = re.compile(r"singular|invertible|positive.definite|converge", re.IGNORECASE)


class LinAlgError(CompatError, ValueError, RuntimeError):
    """A matrix is singular, is not positive-definite, or defeats an iterative method."""


def full_precision(function: str, *operands: Tensor) -> list[Tensor]:
    """Return the operands in one floating dtype. 16-bit floats become float32."""
    for x in operands:
        require_tensor(x)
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


def systems(function: str, a: Tensor, b: Tensor) -> tuple[Tensor, Tensor]:
    """Return square matrices and their right-hand sides, with one dtype and one batch shape."""
    a, b = full_precision(function, a, b)
    require_square(function, a)
    require_matrices(function, b)
    require_multipliable(a, b)
    require_compatible(a, b)
    if tuple(a.shape[:-2]) == tuple(b.shape[:-2]):
        return a, b
    batch = broadcast_shapes(a.shape[:-2], b.shape[:-2])
    return broadcast_to(a, (*batch, *a.shape[-2:])), broadcast_to(b, (*batch, *b.shape[-2:]))


def require_square(function: str, x: Tensor) -> None:
    if require_matrices(function, x) and x.shape[-1] != x.shape[-2]:
        raise ValueError(f"{function} needs square matrices, not the shape {tuple(x.shape)}")


def require_finite(function: str, x: Tensor) -> None:
    """An iterative method may not end on other input."""
    if adapter_of(x).dtypes.is_readable(x) and not reductions.all(isfinite(x)):
        raise LinAlgError(f"{function} needs finite values, and got an infinity or NaN")


def solved(kernel: Kernel, failure: str, tensors: Sequence[Tensor], *rest: object) -> Any:
    """Call a kernel that fails on some matrices, each framework with an error type of its own."""
    try:
        return kernel(*tensors, *rest)
    except (RuntimeError, ValueError, OSError) as error:
        if _BLAMES_THE_MATRIX.search(str(error)):
            raise LinAlgError(failure) from error
        raise
