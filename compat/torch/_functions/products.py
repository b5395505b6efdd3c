"""Products of vectors, matrices and tensors."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from operator import index
from string import ascii_lowercase, ascii_uppercase
from typing import Any

from compat._dtypes import BOOL, FLOAT
from compat._ops import einsum as equations, products, reductions
from compat._ops.checks import as_axes, broadcast_shapes, known
from compat._ops.copying import positive
from compat._ops.datatypes import astype
from compat._ops.elementwise import add, multiply
from compat._ops.linalg import basics
from compat._ops.promotion import ANY, category_of, promoted
from compat._ops.reductions.lines import tied_to
from compat._ops.shapes import reshape
from compat._registry.dispatch import is_tensor, require_tensor
from compat._typing import DType, Scalar, Tensor
from compat.torch import linalg
from compat.torch._operands import require_one_dtype
from compat.torch._table import export, method, spelled


def _require_ranks(function: str, ranks: tuple[int, int], x1: Tensor, x2: Tensor) -> None:
    require_tensor(x1)
    require_tensor(x2)
    if (x1.ndim, x2.ndim) != ranks:
        raise ValueError(
            f"{function} takes tensors with {ranks[0]} and {ranks[1]} axes, not the shapes "
            f"{tuple(x1.shape)} and {tuple(x2.shape)}"
        )


@export()
def matmul(input: Tensor, other: Tensor) -> Tensor:
    """Return the matrix product, with leading axes broadcast."""
    require_tensor(input)
    result = products.matmul_if_alike(input, other)
    return linalg.matmul(input, other) if result is None else result


@method(name="__matmul__")
def matmul_operator(self: Tensor, other: Any) -> Any:
    result = products.matmul_if_alike(self, other)
    if result is not None:
        return result
    return linalg.matmul(self, other) if is_tensor(other) else NotImplemented


@method(name="__rmatmul__")
def reflected_matmul_operator(self: Tensor, other: Any) -> Any:
    return matmul(other, self) if is_tensor(other) else NotImplemented


@export()
def mm(input: Tensor, mat2: Tensor, out_dtype: DType = None) -> Tensor:
    """Return the product of two matrices."""
    _require_ranks("mm", (2, 2), input, mat2)
    return _product_in(out_dtype, input, mat2)


@export()
def bmm(input: Tensor, mat2: Tensor, out_dtype: DType = None) -> Tensor:
    """Return the products of two equally long batches of matrices."""
    _require_ranks("bmm", (3, 3), input, mat2)
    if input.shape[0] != mat2.shape[0]:
        raise ValueError(
            f"bmm takes equal batches, not {input.shape[0]} and {mat2.shape[0]}. matmul broadcasts."
        )
    return _product_in(out_dtype, input, mat2)


def _product_in(dtype: DType, x1: Tensor, x2: Tensor) -> Tensor:
    if dtype is not None:
        x1, x2 = astype(x1, dtype), astype(x2, dtype)
    return matmul_operator(x1, x2)


@export()
def mv(input: Tensor, vec: Tensor) -> Tensor:
    """Return the product of a matrix and a vector."""
    _require_ranks("mv", (2, 1), input, vec)
    return matmul(input, vec)


@export()
def dot(input: Tensor, tensor: Tensor) -> Tensor:
    """Return the dot product of two vectors."""
    _require_ranks("dot", (1, 1), input, tensor)
    return matmul(input, tensor)


@export()
def vdot(input: Tensor, other: Tensor) -> Tensor:
    """Return the dot product of two vectors, of which the first is conjugated."""
    _require_ranks("vdot", (1, 1), input, other)
    require_one_dtype("vdot", input, other)
    return products.vecdot(input, other)


@export("ger")
def outer(input: Tensor, vec2: Tensor) -> Tensor:
    """Return the outer product of two vectors."""
    return basics.outer(input, vec2)


def _added(input: Tensor, product: Tensor, beta: Scalar, alpha: Scalar) -> Tensor:
    """Return `beta * input + alpha * product`. With a `beta` of 0, NaN in `input` is ignored."""
    if broadcast_shapes(input.shape, product.shape) != tuple(product.shape):
        raise ValueError(
            f"cannot add the shape {tuple(input.shape)} to a product of {tuple(product.shape)}"
        )
    if category_of(product) < FLOAT:
        beta, alpha = [(bool if category_of(product) == BOOL else int)(n) for n in (beta, alpha)]  # type: ignore[arg-type]
    product = product if alpha == 1 else multiply(product, alpha)
    if beta == 0:
        return tied_to(product, [input])
    input = astype(input, product.dtype, copy=False)  # autocast may have narrowed the product
    return add(input if beta == 1 else multiply(input, beta), product)


@export()
def addmm(
    input: Tensor, mat1: Tensor, mat2: Tensor, *, beta: Scalar = 1, alpha: Scalar = 1
) -> Tensor:
    """Return `beta * input + alpha * mm(mat1, mat2)`."""
    require_one_dtype("addmm", input, mat1)
    return _added(input, mm(mat1, mat2), beta, alpha)


@export()
def addmv(
    input: Tensor, mat: Tensor, vec: Tensor, *, beta: Scalar = 1, alpha: Scalar = 1
) -> Tensor:
    """Return `beta * input + alpha * mv(mat, vec)`."""
    require_one_dtype("addmv", input, mat)
    return _added(input, mv(mat, vec), beta, alpha)


@export()
def addr(
    input: Tensor, vec1: Tensor, vec2: Tensor, *, beta: Scalar = 1, alpha: Scalar = 1
) -> Tensor:
    """Return `beta * input + alpha * outer(vec1, vec2)`."""
    _, (input, product) = promoted("addr", ANY, input, outer(vec1, vec2))
    return _added(input, product, beta, alpha)


@export()
def baddbmm(
    input: Tensor, batch1: Tensor, batch2: Tensor, *, beta: Scalar = 1, alpha: Scalar = 1
) -> Tensor:
    """Return `beta * input + alpha * bmm(batch1, batch2)`."""
    require_one_dtype("baddbmm", input, batch1)
    return _added(input, bmm(batch1, batch2), beta, alpha)


@export()
def addbmm(
    input: Tensor, batch1: Tensor, batch2: Tensor, *, beta: Scalar = 1, alpha: Scalar = 1
) -> Tensor:
    """Return `beta * input + alpha * bmm(batch1, batch2).sum(0)`."""
    require_one_dtype("addbmm", input, batch1)
    each = bmm(batch1, batch2)
    return _added(input, reductions.sum(each, axis=0, dtype=each.dtype), beta, alpha)


@export()
def chain_matmul(*matrices: Tensor) -> Tensor:
    """Return the product of matrices, in the cheapest order."""
    return products.chained(matrices) if len(matrices) != 1 else positive(matrices[0])


@export()
def inner(input: Tensor, other: Tensor) -> Tensor:
    """Return the dot products of the last axes. A 0-d operand multiplies."""
    if not input.ndim or not other.ndim:
        return multiply(input, other)
    require_one_dtype("inner", input, other)
    return products.tensordot(input, other, axes=((-1,), (-1,)))


@export()
def kron(input: Tensor, other: Tensor) -> Tensor:
    """Return the Kronecker product."""
    ndim = max(input.ndim, other.ndim)
    left, right = [[1] * (ndim - x.ndim) + list(x.shape) for x in (input, other)]
    # Only axes that both have are woven, so that few are needed at once.
    woven = [pair for pair in zip(left, right, strict=True) if pair != (1, 1)]
    product = multiply(
        reshape(input, [size for m, n in woven for size in ((m, 1) if min(m, n) != 1 else (m,))]),
        reshape(other, [size for m, n in woven for size in ((1, n) if min(m, n) != 1 else (n,))]),
    )
    return reshape(product, [m * n for m, n in zip(left, right, strict=True)])


@export()
def cross(input: Tensor, other: Tensor, dim: int | None = None) -> Tensor:
    """Return the cross products along `dim`, by default the first axis of size 3."""
    if dim is None and 3 not in map(known, input.shape):
        raise ValueError(f"cross needs an axis of size 3, which {tuple(input.shape)} lacks")
    return linalg.cross(input, other, dim=list(input.shape).index(3) if dim is None else dim)


@export()
def trace(input: Tensor) -> Tensor:
    """Return the sum of the diagonal of a matrix."""
    if input.ndim != 2:
        raise ValueError(f"trace takes one matrix, not the shape {tuple(input.shape)}")
    return basics.trace(input)


@export()
def tensordot(a: Tensor, b: Tensor, dims: Any = 2) -> Tensor:
    """Sum products over the last `dims` axes of `a` and the first of `b`, or over listed pairs."""
    require_one_dtype("tensordot", a, b)
    if is_tensor(dims):
        dims = dims.tolist() if dims.ndim > 1 else int(dims.item())
    if isinstance(dims, int):
        if not 0 <= dims <= min(a.ndim, b.ndim):
            raise ValueError(f"cannot sum over {dims} axes of tensors with {a.ndim} and {b.ndim}")
        dims = (range(-dims, 0), range(dims))
    left, right = as_axes(dims[0], a.ndim), as_axes(dims[1], b.ndim)
    for i, j in zip(left, right, strict=False):  # a summed axis of size 1 broadcasts
        if a.shape[i] != 1 and b.shape[j] == 1:
            a = reductions.sum(a, axis=i, dtype=a.dtype, keepdims=True)
        elif a.shape[i] == 1 and b.shape[j] != 1:
            b = reductions.sum(b, axis=j, dtype=b.dtype, keepdims=True)
    return products.tensordot(a, b, axes=(left, right))


def _term(labels: Sequence[Any]) -> str:
    letters = ascii_uppercase + ascii_lowercase
    if [label for label in labels if label is not ... and not 0 <= index(label) < len(letters)]:
        raise ValueError(f"the labels of einsum must be from 0 to 51, or ..., not {labels}")
    return "".join(["..." if label is ... else letters[label] for label in labels])


@export()
def einsum(*args: Any) -> Tensor:
    """Return a sum of products, spelled by an equation or by labels after each operand."""
    if len(args) < 2:
        raise ValueError("einsum takes an equation and tensors, or tensors and their labels")
    if is_tensor(args[0]):
        output = f"->{_term(args[-1])}" if len(args) % 2 else ""
        args = (",".join(map(_term, args[1::2])) + output, *args[:-1:2])
    equation, *operands = args
    operands = list(operands[0]) if isinstance(operands[0], (list, tuple)) else operands
    alone = len(operands) == 1 and isinstance(equation, str) and is_tensor(operands[0])
    if alone and equations.only_rearranges(equation, operands[0]):
        return _rearranged(operands[0], equation)
    are_integers = all([is_tensor(x) and category_of(x) < FLOAT for x in operands])
    if are_integers and (alone or equations.sums_one_operand(equation, operands)):  # as in `sum`
        operands = [astype(x, "int64", copy=False) for x in operands]
    return equations.einsum(equation, *operands)


@partial(spelled, view=True)
def _rearranged(x: Tensor, equation: str) -> Tensor:
    return equations.einsum(equation, x)
