"""The order in memory that torch gives to a result, for an adapter whose results have none.

It changes no value. It decides whether a later `reshape` or `contiguous` shares memory, and the
order in which a seeded draw fills the tensor.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from compat._registry.dispatch import adapter_of, is_tensor
from compat._typing import Shape, Tensor


def laid_out_like(result: Any, operands: Sequence[Any]) -> Any:
    """Give an elementwise result, or a tuple of them, the order of the tensors among `operands`."""
    for x in operands:
        if is_tensor(x) and not adapter_of(x).layouts.is_in_order(x):
            break
    else:
        return result
    tensors = [x for x in operands if is_tensor(x)]
    for part in result if isinstance(result, tuple) else (result,):
        if is_tensor(part) and all(part is not x for x in tensors):
            lay_out(part, [broadcast_strides(x, len(part.shape)) for x in tensors])
    return result


def broadcast_strides(x: Tensor, ndim: int) -> Shape | None:
    """Return torch's strides for `x` among `ndim` axes, or `None` for a traced value."""
    shape, strides = x.shape, adapter_of(x).layouts.strides(x)
    if strides is None:
        return None
    own = [stride * (size != 1) for size, stride in zip(shape, strides, strict=True)]
    return (*[0] * (ndim - len(own)), *own)


def lay_out(result: Tensor, operand_strides: Sequence[Shape | None]) -> None:
    if None in operand_strides:
        adapter_of(result).layouts.note_strides(result, None)
    elif strides := _strides_after(tuple(result.shape), tuple(operand_strides)):
        adapter_of(result).layouts.note_strides(result, strides)


def lay_out_by_columns(result: Tensor) -> None:
    """Note that the matrices lie column by column, as LAPACK leaves them."""
    if (ndim := len(result.shape)) > 1:
        lay_out(result, [(*range(ndim, 2, -1), 1, 2)])


@lru_cache(maxsize=1024)
def _strides_after(shape: Shape, operand_strides: tuple[Shape, ...]) -> Shape | None:
    """Return dense strides in the operands' order, or `None` if that is C order."""

    def precedence(a: int, b: int) -> int:
        """The first operand that runs along both axes decides. Above 0, `a` is the slower."""
        for strides in operand_strides:
            if strides[a] and strides[b] and (strides[a] != strides[b] or shape[a] > shape[b]):
                return strides[a] - strides[b] or 1
        return 0

    # From the fastest axis. The order is partial, so it matters that this is an insertion sort.
    axes = [axis for axis in reversed(range(len(shape))) if shape[axis] != 1]
    for place in range(1, len(axes)):
        for earlier in reversed(range(place)):
            verdict = precedence(axes[earlier], axes[place])
            if verdict < 0:
                break
            if verdict:
                axes[earlier], axes[place], place = axes[place], axes[earlier], earlier
    if 0 in shape or axes == sorted(axes, reverse=True):
        return None
    strides, step = [1] * len(shape), 1
    for axis in axes:
        strides[axis], step = step, step * shape[axis]
    return tuple(strides)
