"""Uses the kernels that a registered adapter may have for functions that compat can also compose.

An adapter that has one of these needs none of the primitives that the definition is made of.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from compat._errors import UnsupportedError
from compat._ops import nn, reductions
from compat._ops.checks import REFUSALS
from compat._ops.linalg.determinants import SignAndLog, slogdet
from compat._ops.linalg.eigen import eigvalsh
from compat._ops.linalg.singular import svdvals
from compat._registry.overrides import Overrides
from compat._typing import Tensor

_Call = Callable[..., Any]


def _is_axis(x: Tensor, axis: Any) -> bool:
    return type(axis) is int and -x.ndim <= axis < x.ndim


def _reduction(kernel: _Call, x: Tensor, axis: Any, keepdims: bool, *rest: float) -> Any:
    fits = x.ndim if axis is None else _is_axis(x, axis)
    return kernel(x, axis, keepdims, *rest) if fits else NotImplemented


def _product(kernel: _Call, x: Tensor, axis: Any, dtype: Any, keepdims: bool) -> Any:
    return _reduction(kernel, x, axis, keepdims) if dtype is None else NotImplemented


def _spread(kernel: _Call, x: Tensor, axis: Any, correction: float, keepdims: bool) -> Any:
    return _reduction(kernel, x, axis, keepdims, correction)


def _scan(kernel: _Call, x: Tensor, axis: Any, dtype: Any, include_initial: bool) -> Any:
    axis = 0 if axis is None and x.ndim == 1 else axis
    fits = _is_axis(x, axis) and dtype is None and not include_initial
    return kernel(x, axis % x.ndim) if fits else NotImplemented


def _of_matrices(kernel: _Call, x: Tensor) -> Any:
    return kernel(x) if x.ndim >= 2 else NotImplemented


def _activation(kernel: _Call, x: Tensor, *options: Any) -> Any:
    *settings, inplace = options
    return NotImplemented if inplace else kernel(x, *settings)


def _along_dim(kernel: _Call, x: Tensor, dim: Any, dtype: Any) -> Any:
    return kernel(x, dim % x.ndim) if _is_axis(x, dim) and dtype is None else NotImplemented


def _as_given(kernel: _Call, x: Tensor, *rest: Any) -> Any:
    is_mixed = any(getattr(other, "dtype", x.dtype) != x.dtype for other in rest)
    return NotImplemented if is_mixed else kernel(x, *rest)


def _layer_norm(kernel: _Call, x: Tensor, shape: Any, *rest: Any) -> Any:
    shape = (shape,) if isinstance(shape, int) else tuple(shape)
    return (
        _as_given(kernel, x, shape, *rest)
        if tuple(x.shape)[-len(shape) :] == shape
        else NotImplemented
    )


_KERNELS: dict[tuple[str, str], tuple[_Call, _Call]] = {
    ("reductions", "prod"): (reductions.prod, _product),
    ("reductions", "var"): (reductions.var, _spread),
    ("reductions", "std"): (reductions.std, _spread),
    ("reductions", "logsumexp"): (reductions.logsumexp, _reduction),
    ("reductions", "cumprod"): (reductions.cumulative_prod, _scan),
    ("linalg", "slogdet"): (slogdet, lambda kernel, x: _signed(_of_matrices(kernel, x))),
    ("linalg", "svdvals"): (svdvals, _of_matrices),
    ("linalg", "eigvalsh"): (eigvalsh, _of_matrices),
    **{("nn", n): (getattr(nn, n), _activation) for n in ("relu", "silu", "elu", "leaky_relu")},
    **{
        ("nn", n): (getattr(nn, n), _as_given) for n in ("gelu", "softplus", "linear", "group_norm")
    },
    **{("nn", n): (getattr(nn, n), _along_dim) for n in ("softmax", "log_softmax")},
    ("nn", "layer_norm"): (nn.layer_norm, _layer_norm),
}


def _signed(found: Any) -> Any:
    return found if found is NotImplemented else SignAndLog(*found)


def overrides_of(adapter: Any) -> Overrides:
    """Return an override for each such kernel that `adapter` has."""
    table = Overrides()

    def add(function: _Call, call: _Call, kernel: _Call) -> None:
        @table(function)
        def override(x: Any, *rest: Any) -> Any:
            if not isinstance(x, adapter.TYPES) or x.dtype not in adapter.FLOATS or 0 in x.shape:
                return NotImplemented
            try:
                return call(kernel, x, *rest)
            except REFUSALS:
                return NotImplemented  # the definition names the mistake

    for (topic, name), (function, call) in _KERNELS.items():
        try:
            add(function, call, getattr(getattr(adapter, topic), name))
        except UnsupportedError:
            pass
    return table
