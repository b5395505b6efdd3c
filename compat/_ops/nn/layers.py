"""Dense layers."""

from __future__ import annotations

from compat._ops import reductions
from compat._ops.elementwise import add, multiply
from compat._ops.nn.checks import alike, dtype_name, misfit, require_shape, rounded
from compat._ops.products import matmul
from compat._ops.promotion import NUMERIC
from compat._ops.shapes import expand_dims, matrix_transpose, reshape
from compat._registry.overrides import overridable
from compat._typing import Tensor


def with_bias(product: Tensor, bias: Tensor | None) -> Tensor:
    """Return the sum in the dtype of `product`, which autocast may have narrowed."""
    return product if bias is None else add(product, rounded(bias, dtype_name(product)))


@overridable
def linear(input: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """Return `input @ weight.T + bias`, with `weight` of shape (out, in) as in torch.

    >>> compat.nn.functional.linear(compat.ones((1, 3)), compat.ones((2, 3))).tolist()
    [[3.0, 3.0]]
    """
    x, weight, bias = alike("linear", input, weight, bias, domain=NUMERIC)
    if weight.ndim not in (1, 2):
        raise ValueError(f"weight must have the shape (out, in), not {tuple(weight.shape)}")
    require_shape(weight.shape[:-1], bias=bias)
    return with_bias(matmul(x, matrix_transpose(weight) if weight.ndim == 2 else weight), bias)


@overridable
def bilinear(input1: Tensor, input2: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """Return `input1 @ weight[k] @ input2 + bias[k]` for each k. `weight` is (out, in1, in2)."""
    x, y, weight, bias = alike("bilinear", input1, input2, weight, bias, domain=NUMERIC)
    shapes = [tuple(t.shape) for t in (x, y, weight)]
    if (
        weight.ndim != 3
        or shapes[0][:-1] != shapes[1][:-1]
        or shapes[0][-1:] + shapes[1][-1:] != shapes[2][1:]
    ):
        raise misfit(f"input1, input2 and weight do not fit together: {shapes}", x, y, weight)
    outputs, first, second = weight.shape
    require_shape((outputs,), bias=bias)
    rows = linear(y, reshape(weight, (outputs * first, second)))
    terms = multiply(reshape(rows, (*y.shape[:-1], outputs, first)), expand_dims(x, -2))
    return with_bias(reductions.sum(terms, axis=-1, dtype=terms.dtype), bias)
