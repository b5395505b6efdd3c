"""Writing in place as torch does: with gradients, and so that every view sees it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from compat._devices.placement import device_of, to_device
from compat._dtypes import COMPLEX, name_of
from compat._ops.algebra import abs, negative
from compat._ops.checks import as_scalar, count_of
from compat._ops.comparisons import less
from compat._ops.complex_parts import real
from compat._ops.complex_views import as_pairs, from_pairs
from compat._ops.conversion import from_array_in, to_numpy
from compat._ops.copying import positive
from compat._ops.creation import positions
from compat._ops.indexing import overwritten
from compat._ops.promotion import cast, category_of, constant
from compat._ops.selection import where
from compat._ops.shapes import broadcast_to, concat, narrow, reshape
from compat._registry.dispatch import adapter_of, is_tensor, require_same_framework
from compat._registry.overrides import overridable
from compat._registry.selection import active_adapter
from compat._typing import Shape, Tensor


def viewed(function: Callable[..., Any], x: Tensor, args: Any, kwargs: Any, always: bool) -> Any:
    """Return `function(x, *args, **kwargs)` as a view of `x`, or a tuple of views."""
    return adapter_of(x).aliasing.viewed(function, x, args, kwargs, always)


def sharing(array: Any) -> Tensor | None:
    """Return a tensor in the memory of a NumPy array that is not in C order, if one can be."""
    flags, adapter = getattr(array, "flags", None), active_adapter()
    if not hasattr(array, "__array_interface__") or flags is None or flags.c_contiguous:
        return None
    is_usable = flags.writeable and flags.aligned and array.dtype.isnative
    if not is_usable or array.dtype.name not in adapter.dtypes.BY_NAME:
        return None
    if any(stride <= 0 or stride % array.itemsize for stride in array.strides):
        return None
    first = from_array_in(adapter, array[(slice(1),) * array.ndim])  # a trace has no memory
    return adapter.aliasing.shared_tensor(array) if adapter.dtypes.is_readable(first) else None


def before_write(x: Tensor) -> Tensor:
    """Return `x` for computing what is then written into it: `write(x, f(before_write(x)))`."""
    return adapter_of(x).aliasing.before_write(x)


def fitted_to(x: Tensor, value: Any, shape: Shape) -> Tensor:
    """Return `value` with the dtype and device of `x`, broadcast to `shape`."""
    if not is_tensor(value):
        return constant(x, as_scalar(value), shape)
    adapter = adapter_of(x)
    if value.dtype not in (x.dtype,):
        require_same_framework(adapter, [value])
        name = name_of(adapter, x)
        drops_a_part = category_of(value) == COMPLEX != category_of(x) and name != "bool"
        value = cast(adapter, real(value) if drops_a_part else value, name)
    if adapter.devices.locate(value) != adapter.devices.locate(x):
        value = to_device(value, device_of(x))
    return value if tuple(value.shape) == shape else broadcast_to(value, shape)


@overridable
def write(x: Tensor, value: Any, fresh: bool = False) -> Tensor:
    """`x.copy_(value)` as in torch. `fresh` says that nothing else holds `value`."""
    replace = replaced if is_tensor(value) and value.ndim else _filled
    adapter_of(x).aliasing.write(x, fitted_to(x, value, tuple(x.shape)), fresh, replace)
    return x


def replaced(
    base: Tensor, select: Callable[[Tensor], Tensor], values: Tensor, may_overlap: bool = False
) -> Tensor:
    """Return a copy of `base` with `values` in the elements that `select` picks from it."""
    if COMPLEX in (category_of(base), category_of(values)):
        return _replaced_by_parts(base, select, values, may_overlap)
    shape = tuple(base.shape)
    places = select(reshape(positions(base, count_of(shape)), shape))
    _require_no_overlap(places, base, may_overlap)
    return with_values(base, places, values)


def _filled(base: Tensor, select: Callable[[Tensor], Tensor], values: Tensor) -> Tensor:
    return replaced(base, select, values, not adapter_of(values).grad.requires_grad(values))


def _require_no_overlap(places: Tensor, base: Tensor, may_overlap: bool) -> None:
    if not may_overlap and (count_of(places.shape) > count_of(base.shape) or _repeats(places)):
        raise RuntimeError(
            "more than one element of the written-to tensor refers to a single memory location. "
            "clone() it first."
        )


def _repeats(places: Tensor) -> bool:
    if 0 in places.shape or not adapter_of(places).dtypes.is_readable(places):
        return False
    import numpy as np

    return bool(np.bincount(to_numpy(places).ravel()).max() > 1)


def _replaced_by_parts(
    base: Tensor, select: Callable[[Tensor], Tensor], values: Tensor, may_overlap: bool
) -> Tensor:
    """The view may be of one part, or conjugated. So the parts are numbered, and signs kept."""
    adapter, is_complex = adapter_of(base), category_of(base) == COMPLEX
    parts = _parts_of(base)
    numbers = cast(adapter, positions(base, count_of(parts.shape)) + 1, "float64")
    numbers = reshape(numbers, tuple(parts.shape))
    signed = _parts_of(select(from_pairs(numbers) if is_complex else numbers))
    places, values = cast(adapter, abs(signed), "int64") - 1, _parts_of(values)
    _require_no_overlap(places, parts, may_overlap)
    changed = with_values(parts, places, where(less(signed, 0), negative(values), values))
    return positive(from_pairs(changed)) if is_complex else changed


def _parts_of(x: Tensor) -> Tensor:
    return as_pairs(x) if category_of(x) == COMPLEX else x


def with_values(base: Tensor, places: Tensor, values: Tensor) -> Tensor:
    """Return a copy of `base` with `values` at `places`, which count its elements in C order."""
    # Paddle's backward pass checks that `values` and the result are unchanged, though it reads
    # neither. It gets copies, so that a later write to them is no error.
    flat = [reshape(x, (count_of(x.shape),)) for x in (base, places, positive(values))]
    return positive(reshape(overwritten(*flat), tuple(base.shape)))


@overridable
def updated_in_one_kernel(x: Tensor, operation: str, other: Any) -> bool:
    """Do `x += other`, or "sub" or "mul", if an adapter can at once. If not, use `write`."""
    return False


def become(x: Tensor, change: Callable[[Tensor], Tensor]) -> Tensor:
    """Turn `x` itself into the view of it that `change` makes, as `unsqueeze_` does."""
    adapter_of(x).aliasing.become(x, change)
    return x


def resize(x: Tensor, shape: Shape) -> None:
    """Give `x` another shape, in place. Its first values stay, and any further ones are 0."""
    adapter = adapter_of(x)
    if adapter.grad.requires_grad(x):
        raise RuntimeError("cannot resize a tensor that requires grad. detach() it first.")
    have, want = count_of(x.shape), count_of(shape)
    flat = reshape(x, (have,))
    flat = (
        narrow(flat, 0, 0, want) if want <= have else concat([flat, constant(x, 0, [want - have])])
    )
    adapter.aliasing.set_data(x, reshape(flat, shape))
