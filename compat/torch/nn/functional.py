"""`torch.nn.functional`: the functions of `compat.nn.functional`, and torch's further spellings."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import wraps
from itertools import pairwise
from typing import Any

from compat._ops import creation, datatypes, nn as _nn, products, shapes
from compat._ops.checks import count_of
from compat._ops.nn.attention import additive_mask
from compat._typing import DType, ShapeLike, Tensor as _Tensor
from compat.torch._modules import complete
from compat.torch._table import in_place, spelled

globals().update({name: spelled(getattr(_nn, name)) for name in _nn.__all__})


@spelled
def softmax(
    input: _Tensor, dim: int | None = None, _stacklevel: int = 3, dtype: DType = None
) -> _Tensor:
    return _nn.softmax(input, dim, dtype=dtype)


@spelled
def log_softmax(
    input: _Tensor, dim: int | None = None, _stacklevel: int = 3, dtype: DType = None
) -> _Tensor:
    return _nn.log_softmax(input, dim, dtype=dtype)


@spelled
def softmin(
    input: _Tensor, dim: int | None = None, _stacklevel: int = 3, dtype: DType = None
) -> _Tensor:
    return _nn.softmin(input, dim, dtype=dtype)


@spelled
def upsample(
    input: _Tensor,
    size: ShapeLike | None = None,
    scale_factor: float | Sequence[float] | None = None,
    mode: Any = "nearest",
    align_corners: bool | None = None,
) -> _Tensor:
    return _nn.interpolate(input, size, scale_factor, mode, align_corners)


@spelled
def upsample_nearest(
    input: _Tensor,
    size: ShapeLike | None = None,
    scale_factor: float | Sequence[float] | None = None,
) -> _Tensor:
    return _nn.interpolate(input, size, scale_factor, "nearest")


@spelled
def upsample_bilinear(
    input: _Tensor,
    size: ShapeLike | None = None,
    scale_factor: float | Sequence[float] | None = None,
) -> _Tensor:
    return _nn.interpolate(input, size, scale_factor, "bilinear", True)


@spelled
def linear_cross_entropy(
    input: _Tensor,
    linear_weight: _Tensor,
    target: _Tensor,
    *,
    linear_bias: _Tensor | None = None,
    weight: _Tensor | None = None,
    reduction: str = "mean",
    ignore_index: int | None = None,
    label_smoothing: float = 0.0,
    options: object = None,
) -> _Tensor:
    """`cross_entropy` after `linear`. The logits are made whole, whatever `options` asks."""
    classes = tuple(linear_weight.shape[:-1])
    rows = shapes.reshape(linear_weight, (count_of(classes), linear_weight.shape[-1]))
    bias = None if linear_bias is None else shapes.reshape(linear_bias, (count_of(classes),))
    logits = shapes.reshape(_nn.linear(input, rows, bias), (*input.shape[:-1], *classes))
    ignored = -100 if ignore_index is None else ignore_index
    return _nn.cross_entropy(
        logits, target, weight, None, ignored, None, reduction, label_smoothing
    )


@spelled
def grouped_mm(
    mat_a: _Tensor,
    mat_b: _Tensor,
    *,
    offs: _Tensor | None = None,
    bias: _Tensor | None = None,
    out_dtype: DType = None,
) -> _Tensor:
    """One product for each group. A matrix is cut at the ends `offs`, and a stack taken apart."""
    ranks = mat_a.ndim, mat_b.ndim
    if not {*ranks} <= {2, 3} or (offs is None) != (ranks == (3, 3)) or bias is not None:
        raise ValueError(
            "grouped_mm takes matrices or stacks of them, offs if there is a matrix, and no bias"
        )
    if offs is None:
        result = products.matmul(mat_a, mat_b)
    else:
        ends, shared = offs.tolist(), ranks == (2, 2)
        lefts, rights = _groups(mat_a, ends, int(shared)), _groups(mat_b, ends, int(not shared))
        parts = [products.matmul(a, b) for a, b in zip(lefts, rights, strict=True)]
        if shared:
            result = shapes.stack(parts)
        elif mat_a.ndim == 2:
            result = _nn.pad(shapes.concat(parts), (0, 0, 0, mat_a.shape[0] - ends[-1]))
        else:
            result = _nn.pad(shapes.concat(parts, axis=1), (0, mat_b.shape[1] - ends[-1]))
    return result if out_dtype is None else datatypes.astype(result, out_dtype, copy=False)


def _groups(x: _Tensor, ends: list[int], axis: int) -> tuple[_Tensor, ...]:
    if x.ndim == 3:
        return shapes.unstack(x)
    sizes = [end - start for start, end in pairwise([0, *ends, x.shape[axis]])]
    return shapes.split(x, size=sizes, axis=axis)[:-1]


def _none_or_dtype(input: _Tensor | None) -> DType:
    return None if input is None else input.dtype


def _canonical_mask(
    mask: _Tensor | None,
    mask_name: str,
    other_type: DType,
    other_name: str,
    target_type: DType,
    check_other: bool = True,
) -> _Tensor | None:
    """Private in torch too, but called by the many copies of its attention layer."""
    if mask is None or datatypes.isdtype(mask.dtype, "real floating"):
        return mask
    return additive_mask(mask, creation.zeros_like(mask, dtype=target_type), allowed=False)


def _with_indices(pool: Callable[..., Any]) -> Callable[..., Any]:
    """Return the form of a max pooling that gives the indices, whatever `return_indices` says."""
    place = pool.__code__.co_varnames.index("return_indices")

    @wraps(pool)
    def call(*args: Any, **kwargs: Any) -> Any:
        if len(args) > place:
            return pool(*args[:place], True, *args[place + 1 :], **kwargs)
        return pool(*args, **{**kwargs, "return_indices": True})

    return spelled(call)


for _name in _nn.__all__:
    if "max_pool" in _name:
        globals()[f"{_name}_with_indices"] = _with_indices(getattr(_nn, _name))
for _name in ("celu", "elu", "hardtanh", "leaky_relu", "relu", "rrelu", "selu", "threshold"):
    globals()[f"{_name}_"] = in_place(globals()[_name])

native_channel_shuffle = globals()["channel_shuffle"]

__getattr__ = complete(__name__)
