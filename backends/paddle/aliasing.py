"""Writes with torch's meaning. Paddle's own lose the gradient of a write through a view.

An unrecorded write goes into the memory. A recorded one is computed out of place, and each Python
object in the family is then pointed at its new value and graph.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import paddle
from paddle import _C_ops

from compat._contract.aliasing import Replace
from compat._errors import GradError, UnsupportedError
from compat._typing import Tensor

from . import doubts, layouts, views
from .creation import from_numpy
from .dtypes import FLOATS, NAMES, widened
from .leaves import follow_gradient, requires_grad, retain_grad, retains_grad
from .versions import IS_CURRENT, too_old
from .views import Family, family_of, join, members, memory_of, replay, steps_to

_Eager = paddle.Tensor
_is_grad_enabled = paddle.is_grad_enabled
_VIEWS_IF_DENSE = ("contiguous", "ravel")
_LASTING = ("pd_op.data", "builtin.parameter")  # the values that outlive a traced call


def viewed(function: Callable[..., Any], x: Tensor, args: Any, kwargs: Any, always: bool, /) -> Any:
    result = function(x, *args, **kwargs)
    if isinstance(result, (tuple, list)):
        for position, piece in enumerate(result):
            _record(piece, x, (function, args, kwargs, position))
    elif always:
        _record(result, x, (function, args, kwargs, None))
    else:
        return _maybe_viewed(result, x, (function, args, kwargs, None))
    return result


def _record(view: Tensor, x: Tensor, step: tuple[Any, ...]) -> None:
    if view is x:
        return
    shares = shares_memory(view, x)
    family = join(view, x, step, shares).family
    if not shares and isinstance(x, _Eager) and not layouts.is_in_order(x):
        layouts.mark_irregular(family)


def shares_memory(x: Tensor, other: Tensor, /) -> bool:
    return isinstance(x, _Eager) and isinstance(other, _Eager) and x._is_shared_buffer_with(other)


def _maybe_viewed(result: Tensor, x: Tensor, step: tuple[Any, ...]) -> Tensor:
    """Have the result of `reshape` or `contiguous` be a view just where torch's would be."""
    family = family_of(x)
    has_torchs_strides = family is None or not (family.copies or family.strides)
    if has_torchs_strides and shares_memory(result, x):
        _record(result, x, step)
        return result
    if (strides := layouts.strides(x)) is None:
        if family is not None and (steps_to(x) is not None or not layouts.is_in_order(x)):
            return doubts.doubted(result.clone(), family.root)
    elif not layouts.is_dense(shape := x.shape, strides) and (
        step[0].__name__ in _VIEWS_IF_DENSE or not layouts.can_view(shape, strides, result.shape)
    ):
        return result.clone() if shares_memory(result, x) else result
    elif step[0].__name__ == "contiguous" and is_contiguous(x):
        return x
    _record(result, x, step)
    return result


def detached(x: Tensor, counts_writes: bool, /) -> Tensor:
    alias = x.detach()
    if not counts_writes and isinstance(x, _Eager) and x._is_initialized():
        is_usual = x.dtype in FLOATS and x.is_contiguous()
        alias = _C_ops.share_data(alias) if is_usual else _strided_alias(x)
    is_root = id(x) not in members
    member = join(alias, x, None, isinstance(x, _Eager))
    family = member.family
    if is_root or family.memory is None:
        family.memory = family.root().detach()  # type: ignore[union-attr]
    return alias


def _strided_alias(x: Tensor) -> Tensor:
    alias = _C_ops.empty([0], x.dtype, x.place)
    alias.get_tensor()._share_data_with(x.get_tensor())
    return alias


class _Memory:
    """Offers a tensor's memory to NumPy, and keeps it alive."""

    def __init__(self, x: Tensor, read_only: bool) -> None:
        self._alias = x.detach()
        kind = np.dtype("uint16" if x.dtype is paddle.bfloat16 else NAMES[x.dtype])
        self.__array_interface__ = {
            "version": 3,
            "shape": tuple(x.shape),
            "strides": tuple([stride * kind.itemsize for stride in x.strides]),
            "typestr": kind.str,
            "data": (x.data_ptr(), read_only),
        }


def shared_array(x: Tensor, /) -> Any:
    if not isinstance(x, _Eager):
        raise UnsupportedError("a traced tensor has no values yet. Run this part eagerly.")
    if 0 in x.shape:
        return x.numpy()
    # A write through NumPy could not be passed on to the views that Paddle holds as copies.
    return np.asarray(_Memory(x, read_only=not is_plain_memory(x)))


def shared_tensor(array: Any, /) -> Tensor:
    steps = [stride // array.itemsize for stride in array.strides]
    span = 1 + sum([(size - 1) * step for size, step in zip(array.shape, steps, strict=True)])
    memory = np.lib.stride_tricks.as_strided(array, [span], [array.itemsize])
    return _C_ops.as_strided(from_numpy(memory), array.shape, steps, 0)


def is_plain_memory(x: Tensor) -> bool:
    """Whether writing into the memory of `x` reaches all of its views, and its base."""
    family = family_of(x)
    return family is None or not family.copies


def is_contiguous(x: Tensor, /) -> bool:
    strides, shape = layouts.strides(x), x.shape
    if strides is None:
        return True
    is_dense = layouts.is_dense(shape, strides)
    if is_dense and not layouts.is_dense(shape, layouts.own_strides(x)):
        # The caller may hand the address to a kernel, so this view becomes a copy that is so.
        _set_values(x, x.detach().clone())
        members[id(x)].family.copies[id(x)] = members[id(x)]
    return is_dense


def storage_bytes(x: Tensor, /) -> int:
    return int(x._holder_size()) if x._is_initialized() else 0


def base_of(x: Tensor, /) -> Tensor | None:
    member = members.get(id(x))
    return None if member is None else member.owner


def before_write(x: Tensor, /) -> Tensor:
    # A recorded write leaves the old memory alone, and moves only the Python object.
    return other_handle(x) if IS_CURRENT and isinstance(x, _Eager) else x


def other_handle(x: Tensor) -> Tensor:
    """Return another Python object for the same memory and graph."""
    if not isinstance(x, _Eager):
        return paddle.assign(x)
    if x._is_initialized():
        return x._new_shared_tensor()
    handle = _Eager()
    handle.reconstruct_from_(x)
    return handle


def write(x: Tensor, value: Tensor, fresh: bool, replace: Replace, /) -> None:
    if isinstance(x, _Eager) and isinstance(value, _Eager):
        if not is_recorded(x, value):
            return _write_memory(x, value, replace)
        if not IS_CURRENT:
            raise too_old("a write in place that takes gradients", "3.3")
    return _write_graph(x, value, fresh, replace)


def is_recorded(x: Tensor, value: Any) -> bool:
    if not _is_grad_enabled():
        return False
    if requires_grad(x) or (isinstance(value, _Eager) and requires_grad(value)):
        return True
    owner = base_of(x)
    return owner is not None and requires_grad(owner)


def copy_into(x: Tensor, value: Tensor) -> None:
    if 0 not in x.shape:
        source = value.detach()
        # Through an alias, since assign resets its target's gradient flag and graph.
        _C_ops.assign_out_(source.clone() if shares_memory(source, x) else source, x.detach())


def _write_memory(x: Tensor, value: Tensor, replace: Replace) -> None:
    family = family_of(x)
    if is_plain_memory(x) or family is None:
        return copy_into(x, value)
    memory = memory_of(family)
    if id(x) in family.copies:
        steps = steps_to(x)
        copy_into(memory, replace(memory, lambda base: replay(base, steps), value.detach()))
    else:
        copy_into(x, value)
    refresh_copies(x)


def refresh_copies(x: Tensor) -> None:
    """After a write into the memory of `x`, update the views that Paddle holds as copies."""
    family = family_of(x)
    for member in list(family.copies.values()) if family else ():
        if (copy := member()) is not None:
            copy_into(copy, replay(memory_of(member.family), member.steps))


def after_writes(tensors: Sequence[Tensor], /) -> None:
    for x in tensors if members else ():
        refresh_copies(x)


def _require_writable(x: Tensor, owner: Tensor, family: Family | None) -> None:
    if isinstance(owner, _Eager):
        if any(y.is_leaf and requires_grad(y) for y in (x, owner)):
            raise GradError(
                "a leaf tensor that requires grad, or a view of one, is being used in an in-place "
                "operation. Do it under no_grad(), or on a clone()."
            )
        if paddle.in_dynamic_mode():
            return
    root = owner if family is None else family.root()
    if root is None or isinstance(root, _Eager) or root.get_defining_op().name() in _LASTING:
        raise UnsupportedError(
            "a traced function cannot write into its inputs, parameters or buffers. "
            "Write into a clone(), or run it eagerly."
        )


def _write_graph(x: Tensor, value: Tensor, fresh: bool, replace: Replace) -> None:
    family, owner = family_of(x), base_of(x)
    owner = x if owner is None else owner
    _require_writable(x, owner, family)
    if not isinstance(x, _Eager):
        doubts.require_none_about(x if family is None else family.root())
    elif not (memory := x if family is None else memory_of(family)).is_contiguous():
        family = family or views.found_family(x)  # its new memory will be contiguous
        family.strides = family.strides or layouts.own_strides(memory)
        layouts.mark_irregular(family)
    steps, since = steps_to(x), steps_to(owner)
    if owner is x and requires_grad(value):
        changed = value if fresh and isinstance(value, _Eager) else value.clone()
    elif owner is x:
        changed = _without_effect_on(x, value)
    else:
        changed = replace(other_handle(owner), lambda base: replay(base, steps, since), value)
    if family is None:
        return _repoint(owner, changed)
    memory = changed.detach()
    if since is not None:
        memory = replace(memory_of(family), lambda base: replay(base, since), memory)
    _repoint(owner, changed)
    _follow(family, owner, memory)


def _without_effect_on(x: Tensor, value: Tensor) -> Tensor:
    """Return a copy of the constant `value` through which `x` gets a gradient of zero."""
    if not requires_grad(x):
        return value.clone()
    never = paddle.zeros_like(x, dtype="bool")
    return widened(lambda a, b: paddle.where(never, a, b), other_handle(x), value)


def _follow(family: Family, written: Tensor, memory: Tensor) -> None:
    """Give the family its new values, and the views of `written` their new graph."""
    root, since = family.root(), steps_to(written)
    family.memory = None if family.memory is None else memory
    if root is not None and root is not written:
        _set_values(root, memory)
    if since is not None:
        _set_values(written, replay(memory, since))
    for member in list(family.members.values()):
        view = member()
        if view is None or view is written:
            continue
        if member.owner is written:
            _repoint(view, replay(written, member.steps, since))
        else:
            _set_values(view, replay(memory, member.steps))
        if shares_memory(view, memory):
            family.copies.pop(member.key, None)
        else:
            family.copies[member.key] = member


def _repoint(x: Tensor, value: Tensor) -> None:
    if isinstance(x, _Eager):
        x.reconstruct_from_(value)
        follow_gradient(x)
        if retains_grad(x) and requires_grad(x):
            retain_grad(x)
    else:
        x.value_assign(value)


def _set_values(x: Tensor, value: Tensor) -> None:
    if isinstance(x, _Eager):
        x._set_impl(value)
        follow_gradient(x)
    elif x.stop_gradient:
        x.value_assign(value)
    else:
        raise UnsupportedError(
            "a traced function cannot write through detach() or .data into a tensor that takes "
            "gradients. Run it eagerly."
        )


def become(x: Tensor, change: Callable[[Tensor], Tensor], /) -> None:
    old = other_handle(x)
    changed = change(old)
    if changed is old:
        return
    keeps_graph = requires_grad(x) and not _is_grad_enabled()
    if keeps_graph and isinstance(x, _Eager) and not x.is_leaf:
        if base_of(changed) is not None:  # torch would send its gradient back in the old layout
            raise GradError(
                "the shape of a computed tensor cannot change in place under no_grad(), since its "
                "gradient would not follow. Do it outside that block, or on detach()."
            )
        keeps_graph = False  # it is being detached
    if isinstance(x, _Eager) and x.is_leaf and requires_grad(changed):
        _require_writable(x, x, None)
    # Made again once `old` stands where `x` did, so that it joins that family.
    del changed
    views.hand_over(x, old)
    changed = change(old)
    (_set_values if keeps_graph else _repoint)(x, changed)
    views.hand_over(changed, x)


def as_class(view: Tensor, cls: type[Any], /) -> Tensor:
    if not isinstance(view, _Eager):
        raise UnsupportedError("a traced value cannot be of a subclass of Tensor. Run it eagerly.")
    made = _Eager.__new__(cls)
    _Eager.__init__(made)
    made.reconstruct_from_(view)
    views.hand_over(view, made)
    return made


def link_copies(pairs: Sequence[tuple[Tensor, Tensor]], /) -> None:
    groups: dict[Family | None, list[tuple[Tensor, Tensor]]] = {}
    for pair in pairs:
        groups.setdefault(family_of(pair[0]), []).append(pair)
    for family, group in groups.items():
        if family is None or len(group) < 2:
            continue
        memory = memory_of(family).clone()
        for original, copy in group:
            view = memory
            for _, function, args, kwargs, position in views.chain(steps_to(original)):
                view = viewed(function, view, args, kwargs, True)
                view = view if position is None else view[position]
            set_data(copy, view)


def set_data(x: Tensor, data: Tensor, /) -> None:
    if not isinstance(x, _Eager):
        raise UnsupportedError("a traced function cannot assign to .data. Run it eagerly.")
    alias = detached(data, False)
    if family_of(x) is not None:
        old = other_handle(x)
        views.hand_over(x, old)
        if (family := views.families.get(id(old))) is not None and family.members:
            family.memory = old.detach()
    x._set_impl(alias)
    follow_gradient(x)
    views.hand_over(alias, x)
