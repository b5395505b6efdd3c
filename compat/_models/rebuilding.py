"""Weights in other forms: as one vector, left unset, or with a batch norm folded in."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from copy import deepcopy
from typing import Any, TypeVar

from compat._grad.flags import detach, requires_grad
from compat._models import initializers as init
from compat._models.parameter import Parameter
from compat._ops.checks import count_of
from compat._ops.conversion import assign
from compat._ops.datatypes import astype
from compat._ops.elementwise import add, multiply, negative, rsqrt, subtract
from compat._ops.shapes import concat, reshape, split
from compat._typing import Tensor

Built = TypeVar("Built")


def parameters_to_vector(parameters: Iterable[Tensor]) -> Tensor:
    """Return all the elements of `parameters`, in one vector."""
    return concat([reshape(x, (-1,)) for x in parameters])


def vector_to_parameters(vec: Tensor, parameters: Iterable[Tensor]) -> None:
    """Copy into `parameters` a vector such as `parameters_to_vector` gives."""
    targets = list(parameters)
    sizes = [count_of(x.shape) for x in targets]
    for x, piece in zip(targets, split(detach(vec)[: sum(sizes)], size=sizes), strict=True):
        assign(x, reshape(piece, tuple(x.shape)))


def skip_init(module_cls: Callable[..., Built], *args: Any, **kwargs: Any) -> Built:
    """Build a module without drawing its weights, which are left unset for loading."""
    token = init.skipping.set(True)
    try:
        return module_cls(*args, **kwargs)
    finally:
        init.skipping.reset(token)


def fuse_conv_bn_weights(
    conv_w: Tensor,
    conv_b: Tensor | None,
    bn_rm: Tensor,
    bn_rv: Tensor,
    bn_eps: float,
    bn_w: Tensor | None,
    bn_b: Tensor | None,
    transpose: bool = False,
) -> tuple[Tensor, Tensor]:
    """Return the weight and bias that do what these do, followed by the batch norm."""
    scale = rsqrt(add(bn_rv, bn_eps))
    scale = scale if bn_w is None else multiply(scale, bn_w)
    weight = multiply(conv_w, reshape(scale, (-1, *[1] * (conv_w.ndim - 1 - transpose))))
    bias = multiply(negative(bn_rm) if conv_b is None else subtract(conv_b, bn_rm), scale)
    bias = bias if bn_b is None else add(bias, bn_b)
    dtype, trained = conv_w.dtype, requires_grad(conv_w)
    return Parameter(astype(weight, dtype), trained), Parameter(astype(bias, dtype), trained)


def fuse_conv_bn_eval(conv: Any, bn: Any, transpose: bool = False) -> Any:
    """Return a copy of `conv` that does what `bn(conv(x))` does outside training."""
    if conv.training or bn.training or bn.running_mean is None:
        raise ValueError("fusing needs running statistics, and both layers in eval mode")
    fused, norm = deepcopy(conv), (bn.running_mean, bn.running_var, bn.eps, bn.weight, bn.bias)
    fused.weight, fused.bias = fuse_conv_bn_weights(conv.weight, conv.bias, *norm, transpose)
    return fused


def fuse_linear_bn_eval(linear: Any, bn: Any) -> Any:
    """Return a copy of `linear` that does what `bn(linear(x))` does outside training."""
    return fuse_conv_bn_eval(linear, bn)
