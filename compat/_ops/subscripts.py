"""`x[index]` and `x[index] = value`, with torch's meanings."""

from __future__ import annotations

import operator
from typing import Any, NamedTuple

from compat._devices.placement import device_of, to_device
from compat._dtypes import name_of
from compat._ops import aliasing, layouts
from compat._ops.checks import broadcast_shapes, count_of, known
from compat._ops.creation import positions
from compat._ops.indexing import as_indices, from_front, index_add, nonzero, require_in_range, take
from compat._ops.promotion import cast
from compat._ops.selection import where
from compat._ops.shapes import expand_dims, permute_dims, reshape
from compat._ops.slicing import select, strided_slice
from compat._registry.dispatch import adapter_of, is_tensor, require_same_framework
from compat._registry.overrides import overridable
from compat._typing import Shape, Tensor

_ALL = slice(None)
NO_KEYWORDS: dict[str, Any] = {}


def is_basic(index: Any) -> bool:
    """Whether `index` is of Python's own ints, slices with a positive step, `None` and `...`."""
    for part in index if type(index) is tuple else (index,):
        kind = type(part)
        if kind is slice:
            start, stop, step = part.start, part.stop, part.step
            if (start is not None and type(start) is not int) or (
                stop is not None and type(stop) is not int
            ):
                return False
            if step is not None and (type(step) is not int or step < 1):
                return False
        elif kind is not int and part is not None and part is not ...:
            return False
    return True


def _without_ellipsis(parts: list[Any], ndim: int) -> list[Any]:
    used = sum(_axes_used(part) for part in parts)
    if used > ndim:
        raise IndexError(f"too many indices for tensor of dimension {ndim}")
    places = [place for place, part in enumerate(parts) if part is ...]
    if len(places) > 1:
        raise IndexError("an index can have only one ellipsis")
    return (
        [*parts[: places[0]], *[_ALL] * (ndim - used), *parts[places[0] + 1 :]] if places else parts
    )


def _is_mask(part: Any) -> bool:
    return is_tensor(part) and name_of(adapter_of(part), part) == "bool"


def _axes_used(part: Any) -> int:
    return 0 if part is None or part is ... else int(part.ndim) if _is_mask(part) else 1


@overridable
def sliced(x: Tensor, index: Any) -> Tensor:
    """Return `x[index]` for a basic index."""
    result, axis = x, 0
    for part in _without_ellipsis(list(index) if type(index) is tuple else [index], x.ndim):
        if part is None:
            result = expand_dims(result, axis)
        elif type(part) is int:
            size = known(result.shape[axis])
            if not -size <= part < size:
                raise IndexError(f"index {part} is out of bounds for an axis of size {size}")
            result = select(result, axis, part % size)
            continue
        elif part != _ALL:
            chosen = range(known(result.shape[axis]))[part]
            result = strided_slice(result, axis, chosen.start, len(chosen), chosen.step)
        axis += 1
    return reshape(x, tuple(x.shape)) if result is x else result


def _whole(value: Any) -> int:
    if is_tensor(value) and count_of(value.shape) == 1 and "int" in str(value.dtype):
        value = value.item()
    return operator.index(value)


def _as_part(x: Tensor, part: Any) -> Any:
    """Return one entry of an index as a basic one, a mask, or a tensor of int64."""
    if type(part) is slice:
        bounds = [b if b is None else _whole(b) for b in (part.start, part.stop, part.step)]
        if bounds[2] is not None and bounds[2] < 1:
            raise ValueError("step must be greater than zero. To reverse an axis, use flip.")
        return slice(*bounds)
    if is_basic((part,)):
        return part
    if not is_tensor(part):
        is_flag = isinstance(part, bool) or getattr(part, "dtype", None) == "bool"
        if not is_flag and not hasattr(part, "__len__"):
            if not hasattr(part, "__index__"):
                raise IndexError(
                    "only integers, slices, `...`, None and tensors of integers or bools are "
                    f"valid indices, not a {type(part).__name__}"
                )
            return operator.index(part)
        import numpy as np

        array = np.array(
            [_listed(item) for item in part] if isinstance(part, (list, tuple)) else part
        )
        part = adapter_of(x).creation.from_numpy(array if array.size else array.astype("int64"))
        if not array.flags.c_contiguous:
            layouts.lay_out(part, [array.strides])
    adapter = adapter_of(x)
    require_same_framework(adapter, [part])
    name = name_of(adapter, part)
    if name not in ("bool", "uint8", "int32", "int64") and (part.ndim or "int" not in name):
        raise IndexError(f"a tensor used as an index must be int64, int32 or bool, not {name}")
    if not part.ndim and name not in ("bool", "uint8"):
        return _whole(part)
    if adapter.devices.locate(part) != adapter.devices.locate(x):
        part = to_device(part, device_of(x))
    return (
        cast(adapter, part, "bool")
        if name in ("bool", "uint8")
        else as_indices(adapter, "[]", part)
    )


def _listed(item: Any) -> Any:
    return item.tolist() if is_tensor(item) else item


def _is_number(item: Any) -> bool:
    return not (item is None or item is ... or type(item) is slice or hasattr(item, "__len__"))


def _parts(x: Tensor, index: Any) -> list[Any]:
    # torch reads a short list that holds anything but numbers as it would the tuple.
    is_tuple = isinstance(index, tuple) or (
        isinstance(index, list) and len(index) < 32 and not all(map(_is_number, index))
    )
    return [_as_part(x, part) for part in (index if is_tuple else (index,))]


class Picks(NamedTuple):
    """An advanced index: `indices` pick along `axes` of the view that `basic` gives."""

    basic: tuple[Any, ...]
    axes: list[int]
    indices: list[Tensor]

    def arranged(self, view: Tensor) -> tuple[list[int], Shape, int]:
        """Return the other axes, the shape that the indices give, and its place in a result."""
        try:
            shape = broadcast_shapes(*[index.shape for index in self.indices])
        except ValueError as error:
            raise IndexError(f"shape mismatch in the index: {error}") from None
        adjacent = self.axes[-1] - self.axes[0] == len(self.axes) - 1
        others = [axis for axis in range(view.ndim) if axis not in self.axes]
        return others, shape, self.axes[0] if adjacent else 0

    def result_shape(self, view: Tensor) -> Shape:
        others, shape, place = self.arranged(view)
        sizes = [view.shape[axis] for axis in others]
        return (*sizes[:place], *shape, *sizes[place:])


def _picks(x: Tensor, parts: list[Any]) -> Picks:
    # Unlike NumPy, torch takes the integers out first, so they never part two tensors.
    basic: list[Any] = []
    axes, indices, source = [], [], 0
    for part in _without_ellipsis(parts, x.ndim):
        used = _axes_used(part)
        if not is_tensor(part):
            basic.append(part)
        else:
            if _is_mask(part) and tuple(part.shape) != tuple(x.shape)[source : source + used]:
                raise IndexError(
                    f"the shape of the mask {tuple(part.shape)} does not match that of the "
                    f"indexed tensor {tuple(x.shape)} from axis {source}"
                )
            for found in (
                nonzero(part if used else reshape(part, (1,))) if _is_mask(part) else [part]
            ):
                axes.append(sum(type(earlier) is not int for earlier in basic))
                indices.append(found)
                basic.append(_ALL if used else None)
        source += used
    return Picks(tuple(basic), axes, indices)


def _view_for(x: Tensor, picks: Picks) -> Tensor:
    return x if all(part == _ALL for part in picks.basic) else sliced(x, picks.basic)


def _gathered(x: Tensor, picks: Picks) -> Tensor:
    view = _view_for(x, picks)
    others, shape, place = picks.arranged(view)
    if len(picks.axes) == 1:
        return take(view, picks.indices[0], axis=picks.axes[0])
    sizes = [known(view.shape[axis]) for axis in picks.axes]
    flat = None
    for index, size in zip(picks.indices, sizes):
        if 0 not in shape:
            require_in_range(index, -size, size)
        flat = from_front(index, size) if flat is None else flat * size + from_front(index, size)
    order = (*others[:place], *picks.axes, *others[place:])
    rest = [view.shape[axis] for axis in others]
    lines = reshape(permute_dims(view, order), (*rest[:place], count_of(sizes), *rest[place:]))
    return take(lines, flat, axis=place)


def _laid_out(result: Tensor, x: Tensor, picks: Picks) -> Tensor:
    """torch orders the result by the axes that are not picked from, and then by the indices."""
    own = adapter_of(x).layouts
    if own.is_in_order(x) and all(map(own.is_in_order, picks.indices)):
        return result
    view = aliasing.viewed(sliced, x, (picks.basic,), NO_KEYWORDS, True)
    others, shape, place = picks.arranged(view)
    before, after = (0,) * place, (0,) * (len(others) - place)
    kept = layouts.broadcast_strides(view, view.ndim)
    rest = kept and [kept[axis] for axis in others]
    found = [None if rest is None else (*rest[:place], *(0,) * len(shape), *rest[place:])]
    for index in picks.indices:
        strides = layouts.broadcast_strides(index, len(shape))
        found.append(strides and (*before, *strides, *after))
    layouts.lay_out(result, found)
    return result


@overridable
def get_item(x: Tensor, index: Any) -> Tensor:
    """Return `x[index]`: a view, unless the index holds tensors, lists or bools."""
    if type(index) is not int and not is_basic(index):
        parts = _parts(x, index)
        if not is_basic(index := tuple(parts)):
            picks = _picks(x, parts)
            return _laid_out(_gathered(x, picks), x, picks)
    return adapter_of(x).aliasing.viewed(sliced, x, (index,), NO_KEYWORDS, True)


def without_leading_ones(value: Any, ndim: int) -> Any:
    if not is_tensor(value) or value.ndim <= ndim:
        return value
    extra = value.ndim - ndim
    return reshape(value, value.shape[extra:]) if count_of(value.shape[:extra]) == 1 else value


def set_item(x: Tensor, index: Any, value: Any) -> None:
    """Do `x[index] = value`."""
    if not is_basic(index):
        parts = _parts(x, index)
        if not is_basic(index := tuple(parts)):
            return put_at(x, parts, value, False)
    assign_slice(x, index, value)


@overridable
def assign_slice(x: Tensor, index: Any, value: Any) -> None:
    """Do `x[index] = value` for a basic index."""
    view = aliasing.viewed(sliced, x, (index,), NO_KEYWORDS, True)
    aliasing.write(view, without_leading_ones(value, view.ndim))


def index_put(x: Tensor, indices: Any, values: Tensor, accumulate: bool) -> None:
    """Write, or add, `values` at `indices`: a tensor, or `None` for all, for each leading axis."""
    parts = [_ALL if index is None else _as_part(x, index) for index in indices]
    # A 0-d index has become an int, and a bool makes it an advanced index again.
    put_at(
        x, parts if any(map(is_tensor, parts)) else [_as_part(x, True), *parts], values, accumulate
    )


def put_at(x: Tensor, parts: list[Any], value: Any, accumulate: bool) -> None:
    is_number = not is_tensor(value) or count_of(value.shape) == 1
    if not is_number and value.dtype not in (x.dtype,):
        raise RuntimeError(
            f"index put requires the dtypes to match, and got {name_of(adapter_of(x), x)} and "
            f"{name_of(adapter_of(value), value)}. Cast the values first."
        )
    mask = parts[0]
    if is_number and not accumulate and len(parts) == 1 and _is_mask(mask) and mask.ndim:
        extra = x.ndim - mask.ndim
        if extra >= 0 and tuple(mask.shape) == tuple(x.shape)[: mask.ndim]:
            # It needs no count of the mask, so a device need not wait and a trace can hold it.
            fill = aliasing.fitted_to(x, without_leading_ones(value, 0), ())
            mask = reshape(mask, (*mask.shape, *[1] * extra))
            aliasing.write(x, where(mask, fill, aliasing.before_write(x)), fresh=True)
            return
    picks = _picks(x, parts)
    shape = picks.result_shape(_view_for(x, picks))
    put_picked(
        x, picks, aliasing.fitted_to(x, without_leading_ones(value, len(shape)), shape), accumulate
    )


@overridable
def put_picked(x: Tensor, picks: Picks, values: Tensor, accumulate: bool) -> None:
    """`values` has the dtype of `x`, and the shape that `picks` gives."""
    old, shape = aliasing.before_write(x), tuple(x.shape)
    places = _gathered(reshape(positions(x, count_of(shape)), shape), picks)
    if accumulate:
        flat = index_add(reshape(old, (-1,)), reshape(places, (-1,)), reshape(values, (-1,)))
        aliasing.write(x, reshape(flat, shape), fresh=True)
    else:
        aliasing.write(x, aliasing.with_values(old, places, values), fresh=True)
