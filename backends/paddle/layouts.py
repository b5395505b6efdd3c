"""The strides that a tensor would have on torch, which decide whether `reshape` copies.

They differ from Paddle's in two ways. torch keeps a transposed layout through a computation, where
Paddle's results are contiguous, and Paddle copies for some views. No memory is moved to match:
torch's strides are noted for the root of a family, and its steps are taken on an unfilled tensor.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from math import prod
from typing import Any
from weakref import ref

import paddle
from paddle import _C_ops

from compat._typing import Shape, Tensor

from .creation import CPU
from .views import Family, Member, chain, family_of, found_family, members, memory_of

_Eager = paddle.Tensor
_TENSORS = (paddle.Tensor, paddle.pir.Value)
_NUMBERS = (float, int)
_BROADCASTING = frozenset("expand expand_as broadcast_to broadcast_to_method".split())
_PERMUTING = frozenset("T mT t movedim permute permute_method swapaxes transpose".split())

irregular: dict[int, ref[Family]] = {}
"""The families in which Paddle's strides may not even tell the order of torch's."""


def mark_irregular(family: Family) -> None:
    if (key := id(family)) not in irregular:
        irregular[key] = ref(family, partial(irregular.pop, key))


def own_strides(x: Tensor) -> Shape:
    """Return Paddle's. Some kernels leave an empty result with none, and asking for them aborts."""
    if 0 not in (shape := x.shape):
        return tuple(x.strides)
    return tuple([prod([size or 1 for size in shape[axis + 1 :]]) for axis in range(len(shape))])


def is_in_order(x: Tensor, /) -> bool:
    if not irregular and isinstance(x, _Eager) and x.is_contiguous():
        return True
    if irregular and id(family_of(x)) in irregular:
        return False
    if isinstance(x, _Eager):
        steps = [stride for size, stride in zip(x.shape, own_strides(x), strict=True) if size > 1]
        return steps == sorted(steps, reverse=True)
    member = members.get(id(x))
    return not member or all(step[1].__name__ not in _PERMUTING for step in chain(member.steps))


def are_in_order(x: Any, other: Any, /) -> bool:
    """`is_in_order` for the operands of an operator, in one call."""
    if (
        not irregular
        and (type(x) in _NUMBERS or (isinstance(x, _Eager) and x.is_contiguous()))
        and (type(other) in _NUMBERS or (isinstance(other, _Eager) and other.is_contiguous()))
    ):
        return True
    return all([is_in_order(each) for each in (x, other) if isinstance(each, _TENSORS)])


def note_strides(x: Tensor, strides: Shape | None, /) -> None:
    if id(x) not in members:
        family = family_of(x) or found_family(x)
        family.strides = strides
        mark_irregular(family)


def strides(x: Tensor, /) -> Shape | None:
    if not isinstance(x, _Eager):
        return None
    family, member = family_of(x), members.get(id(x))
    if family is None or 0 in x.shape:
        return own_strides(x)
    if member is None:
        return family.strides or tuple(x.strides)
    if family.strides is None and member.key not in family.copies:
        return tuple(x.strides)
    return tuple(_stand_in(member).strides)


def _stand_in(member: Member) -> Tensor:
    """Return a tensor that has torch's strides for `member`, in memory that is never touched."""
    root = memory_of(member.family)
    steps = member.family.strides or root.strides
    span = 1 + sum([(size - 1) * step for size, step in zip(root.shape, steps, strict=True)])
    x = _C_ops.as_strided(_C_ops.empty([span], root.dtype, CPU), root.shape, steps, 0)
    for _, function, args, kwargs, position in chain(member.steps):
        if function.__name__ in _BROADCASTING:
            x = _expanded(x, function, args, kwargs)
        else:
            x = function(x, *args, **kwargs)
            x = x if position is None else x[position]
    return x


def _expanded(x: Tensor, function: Any, args: Any, kwargs: Any) -> Tensor:
    given = (*args, *kwargs.values())
    sizes = given[0].shape if function.__name__ == "expand_as" else given[0] if given else ()
    sizes = sizes if isinstance(sizes, Sequence) else given
    extra = len(sizes) - len(x.shape)
    own = list(zip([1] * extra + x.shape, [0] * extra + x.strides, strict=True))
    shape = [size if new == -1 else int(new) for new, (size, _) in zip(sizes, own, strict=True)]
    return _C_ops.as_strided(x, shape, [step * (size > 1) for size, step in own], 0)


def is_dense(shape: Sequence[int], strides: Sequence[int]) -> bool:
    """Paddle's `is_contiguous` minds the stride of an axis of size 1, and torch's does not."""
    expected = 1
    for size, stride in zip(reversed(shape), reversed(strides), strict=True):
        if size != 1 and stride != expected:
            return 0 in shape
        expected *= size
    return True


def can_view(shape: Sequence[int], strides: Sequence[int], new_shape: Sequence[int]) -> bool:
    """Whether a reshape needs no copy: wherever the strides break, a new axis must begin."""
    if 0 in shape:
        return True
    starts, count = {1}, 1
    for size in reversed(new_shape):
        count *= size
        starts.add(count)
    count, expected = 1, None
    for size, stride in zip(reversed(shape), reversed(strides), strict=True):
        if size != 1:
            if stride != expected and count not in starts:
                return False
            count, expected = count * size, stride * size
    return True
