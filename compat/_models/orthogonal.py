"""Keeping a weight's rows or columns orthonormal."""

from __future__ import annotations

from typing import Any, Literal

from compat._devices.placement import device_of
from compat._dtypes import COMPLEX
from compat._errors import UnsupportedError
from compat._grad.flags import detach
from compat._models import initializers as init
from compat._models.module import Module
from compat._models.parameter import module_backend
from compat._models.parametrize import register_parametrization
from compat._ops import reductions
from compat._ops.checks import one_of
from compat._ops.complex_parts import conj
from compat._ops.creation import eye
from compat._ops.datatypes import finfo
from compat._ops.elementwise import add, divide, multiply, negative, sign, subtract
from compat._ops.linalg.basics import diagonal
from compat._ops.linalg.decompositions import qr
from compat._ops.linalg.solving import matrix_exp, solve
from compat._ops.products import matmul
from compat._ops.promotion import category_of, constant
from compat._ops.rounding import trunc
from compat._ops.shapes import (
    broadcast_to,
    concat,
    expand_dims,
    matrix_transpose,
    split,
    tril,
)
from compat._registry.dispatch import backend_of
from compat._registry.selection import use_backend
from compat._typing import Tensor

Map = Literal["matrix_exp", "cayley", "householder"]


def _identity(x: Tensor, rows: int, columns: int) -> Tensor:
    with use_backend(backend_of(x).name):
        made = eye(rows, columns, dtype=x.dtype, device=device_of(x))
    return broadcast_to(made, (*x.shape[:-2], rows, columns))


def _adjoint(x: Tensor) -> Tensor:
    return conj(matrix_transpose(x))


def _orthonormal(x: Tensor) -> Tensor:
    q, r = qr(x)
    return multiply(q, expand_dims(sign(diagonal(r)), axis=-2))


def _is_orthonormal(x: Tensor) -> bool:
    rows, columns = x.shape[-2:]
    tolerance = 10 * rows * finfo(x.dtype).eps
    return reductions.allclose(
        matmul(_adjoint(x), x), _identity(x, columns, columns), atol=tolerance
    )


def _from_reflections(x: Tensor) -> Tensor:
    """Below its diagonal `x` holds the reflections, and on it the signs of the result's columns."""
    q = _identity(x, *x.shape[-2:])
    for v in reversed(split(add(tril(x, k=-1), q), size=1, axis=-1)):
        scale = divide(2.0, matmul(_adjoint(v), v))
        q = subtract(q, matmul(multiply(v, scale), matmul(_adjoint(v), q)))
    return multiply(q, expand_dims(trunc(detach(diagonal(x))), axis=-2))


def _from_skew(x: Tensor, how: Map) -> Tensor:
    rows, columns = x.shape[-2:]
    lower = concat([tril(x), constant(x, 0, (*x.shape[:-1], rows - columns))], axis=-1)
    skew = subtract(lower, _adjoint(lower))
    if how == "matrix_exp":
        return matrix_exp(skew)[..., :columns]
    identity, half = _identity(x, rows, rows), multiply(skew, 0.5)
    return solve(subtract(identity, half), add(identity, half))[..., :columns]


class _Orthogonal(Module):
    def __init__(self, orthogonal_map: Map) -> None:
        super().__init__()
        self.orthogonal_map = orthogonal_map
        self.register_buffer("base", None)

    def forward(self, X: Tensor) -> Tensor:
        is_wide, how = X.shape[-2] < X.shape[-1], self.orthogonal_map
        x = matrix_transpose(X) if is_wide else X
        q = matmul(self.base, _from_reflections(x) if how == "householder" else _from_skew(x, how))
        return matrix_transpose(q) if is_wide else q

    def right_inverse(self, Q: Tensor) -> Tensor:
        """Make `Q`, completed to a square, the base, and return what stands for the identity."""
        q = matrix_transpose(Q) if Q.shape[-2] < Q.shape[-1] else Q
        rows, columns = q.shape[-2:]
        if rows > columns:
            q = concat([q, init.normal_(constant(q, 0, (*q.shape[:-1], rows - columns)))], axis=-1)
        is_ready = rows == columns and _is_orthonormal(q)
        self.base = add(detach(q), 0) if is_ready else _orthonormal(detach(q))
        return negative(_identity(Q, *Q.shape[-2:]))


def orthogonal(
    module: Any,
    name: str = "weight",
    orthogonal_map: Map | None = None,
    *,
    use_trivialization: bool = True,
) -> Any:
    """Keep the columns of a tall or square weight orthonormal, or the rows of a wide one.

    `orthogonal_map` defaults to "matrix_exp" for a square or complex weight, else "householder".
    """
    weight = getattr(module, name)
    if weight.ndim < 2:
        raise ValueError(f"{name} must hold matrices, not the shape {tuple(weight.shape)}")
    if not use_trivialization:
        raise UnsupportedError("orthogonal always keeps a base. Leave out use_trivialization.")
    is_square = weight.shape[-2] == weight.shape[-1]
    how = orthogonal_map or (
        "matrix_exp" if is_square or category_of(weight) == COMPLEX else "householder"
    )
    one_of("orthogonal_map", how, ("matrix_exp", "cayley", "householder"))
    with use_backend(module_backend(module).name):
        return register_parametrization(module, name, _Orthogonal(how), unsafe=True)
