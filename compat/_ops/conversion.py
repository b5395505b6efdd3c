"""Tensors from and to the data that users have: lists, NumPy arrays, buffers and DLPack."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from itertools import chain
from typing import TYPE_CHECKING, Any

from compat import _dtypes
from compat._devices import placement
from compat._devices.placement import default_device, device_of, to_device
from compat._devices.spec import CPU, Device
from compat._dtypes import CATEGORY, dtype_name, name_of
from compat._grad.flags import detach, set_requires_grad
from compat._ops.checks import MAX_AXES, as_shape
from compat._ops.creation import finished, full
from compat._ops.datatypes import astype
from compat._ops.promotion import ANY, cast, fitted, promoted
from compat._ops.shapes import broadcast_to, reshape, stack
from compat._registry.dispatch import adapter_of, is_tensor, require_same_framework
from compat._registry.selection import active_adapter
from compat._typing import DeviceLike, DType, Tensor, TensorLike

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from compat._contract import Adapter

_PYTHON_SCALARS: dict[type, int] = {
    kind: _dtypes.scalar_category(kind()) for kind in (bool, int, float, complex)
}
_STORED_AS = {"bfloat16": "float32"}  # NumPy has no bfloat16
_SEQUENCES = (list, tuple, range)


def asarray(
    obj: Any,
    /,
    *,
    dtype: DType = None,
    device: DeviceLike = None,
    copy: bool | None = None,
    requires_grad: bool = False,
) -> Tensor:
    """Return `obj` as a tensor: a tensor, number, nested sequence, NumPy array or buffer.

    A tensor stays in its own framework and keeps its gradient. A writable, C-ordered NumPy array
    is shared unless `copy` or `requires_grad` is true. Python floats get the default dtype.
    NumPy's uint16, uint32 and uint64 become the next signed dtype that holds their values.

    >>> compat.asarray([[1, 2], [3, 4]], dtype="float32").tolist()
    [[1.0, 2.0], [3.0, 4.0]]
    """
    if is_tensor(obj):
        # Cast on the CPU if either end is, since an accelerator may lack one of the dtypes.
        x = obj if device is None or Device(device) != CPU else to_device(obj, CPU)
        x = x if dtype is None else astype(x, dtype, copy=False)
        x = x if device is None else to_device(x, device)
        _allow_copy(copy, needed=x is not obj)
        adapter = adapter_of(x)
        x = adapter.creation.clone(x) if copy and x is obj else x
        fresh = requires_grad and not adapter.grad.requires_grad(x)
        return set_requires_grad(detach(x)) if fresh else x
    if isinstance(obj, (int, float, complex)) and not hasattr(obj, "dtype"):
        _allow_copy(copy, needed=True)
        return full((), obj, dtype=dtype, device=device, requires_grad=requires_grad)
    name = None if dtype is None else dtype_name(dtype)
    if isinstance(obj, _SEQUENCES):
        _allow_copy(copy, needed=True)
        return from_leaves(*leaves_of(obj), name, device, requires_grad)
    import numpy as np

    array = np.asarray(memoryview(obj) if isinstance(obj, (bytes, bytearray)) else obj)
    if isinstance(obj, np.ma.MaskedArray):
        raise TypeError("a tensor has no mask. Use the array's filled() method first.")
    wants_own = copy or (requires_grad and copy is None)
    return _from_array(array, name, device, True if wants_own else copy, requires_grad)


def _allow_copy(copy: bool | None, *, needed: bool) -> None:
    if needed and copy is False:
        raise ValueError("this conversion needs a copy. Leave out copy=False.")


def leaves_of(nest: Any) -> tuple[list[int], Sequence[Any]]:
    """Return the shape and the leaves of a nested sequence, one level at a time."""
    shape: list[int] = []
    probe = nest
    while isinstance(probe, _SEQUENCES):
        if len(shape) == MAX_AXES:
            raise ValueError(f"a sequence may be nested {MAX_AXES} levels deep at most")
        shape.append(len(probe))
        probe = probe[0] if len(probe) else None
    if len(shape) > 1:
        as_shape(shape)  # shared rows can stand for more elements than memory holds
    level = nest
    for size in shape[1:]:
        if any(not hasattr(row, "__len__") or len(row) != size for row in level):
            raise ValueError("the rows of a nested sequence must have equal lengths")
        level = list(chain.from_iterable(level))
    return shape, level


def from_leaves(
    shape: list[int],
    leaves: Sequence[Any],
    name: str | None,
    device: DeviceLike,
    requires_grad: bool,
) -> Tensor:
    import numpy as np

    kinds = set(map(type, leaves))
    if kinds <= _PYTHON_SCALARS.keys():
        category = max([_PYTHON_SCALARS[kind] for kind in kinds]) if kinds else _dtypes.FLOAT
        name = name or _dtypes.default_for(category)
        if kinds and category == _dtypes.COMPLEX:
            fitted(1j, name if name != "bool" else "complex64")
        elif kinds and CATEGORY[name] == _dtypes.INTEGER:
            fitted(min(leaves), name)
            fitted(max(leaves), name)
        array = np.array(leaves, _STORED_AS.get(name, name))
        return _placed(
            array if len(shape) == 1 else array.reshape(shape), name, device, requires_grad
        )
    if any(map(is_tensor, leaves)):
        x = stack(promoted("asarray", ANY, *leaves)[1])
        x = reshape(x, (*shape, *x.shape[1:]))
        return asarray(x, dtype=name, device=device, requires_grad=requires_grad)
    try:
        array = np.array(leaves)  # NumPy's values bring their own dtype
    except ValueError as error:
        raise ValueError("the rows of a nested sequence must have equal lengths") from error
    return _from_array(array.reshape(*shape, *array.shape[1:]), name, device, None, requires_grad)


def _placed(array: NDArray[Any], name: str, device: DeviceLike, requires_grad: bool) -> Tensor:
    x = active_adapter().creation.from_numpy(array)
    if device is None and placement.chosen is None and not requires_grad and name not in _STORED_AS:
        return x
    return finished(x, name, device, requires_grad)


@cache  # NumPy takes microseconds to name a dtype
def _array_dtype(dtype: Any) -> str:
    name = _dtypes.WIDER_SIGNED.get(dtype.name, str(dtype.name))
    if name not in CATEGORY:
        raise TypeError(f"a tensor holds numbers of {', '.join(CATEGORY)}, not {dtype}")
    return name


def _from_array(
    array: NDArray[Any],
    name: str | None,
    device: DeviceLike,
    copy: bool | None,
    requires_grad: bool,
) -> Tensor:
    import numpy as np

    own = _array_dtype(array.dtype)
    name = name or own
    as_shape(array.shape)
    if CATEGORY[own] == _dtypes.COMPLEX and CATEGORY[name] in (_dtypes.INTEGER, _dtypes.FLOAT):
        raise TypeError(f"{name} cannot hold complex numbers. Take their real part first.")
    if (
        array.dtype.kind == "u"
        and own == "int64"
        and array.size
        and CATEGORY[name] == _dtypes.INTEGER
    ):
        fitted(int(array.max()), "int64")
    stored = _STORED_AS.get(name, name)
    flags = array.flags
    shareable = array.dtype == stored and flags.c_contiguous and flags.writeable and flags.aligned
    # An axis of one element may have any stride, and torch refuses a negative one.
    shareable = shareable and min(array.strides, default=0) >= 0
    stays = name == stored and (default_device() if device is None else Device(device)) == CPU
    _allow_copy(copy, needed=not (shareable and stays))
    if not shareable or (copy and stays):
        with np.errstate(over="ignore", invalid="ignore"):
            array = np.array(array, dtype=stored, order="C")
    return _placed(array, name, device, requires_grad)


def from_array_in(adapter: Adapter, array: Any) -> Tensor:
    """Return a NumPy array or scalar as a CPU tensor of `adapter`, whichever backend is active."""
    import numpy as np

    as_shape(array.shape)
    plain = np.require(array, _array_dtype(array.dtype), ["C", "A", "W", "E"])
    return adapter.creation.from_numpy(plain.copy() if min(plain.strides, default=0) < 0 else plain)


def to_numpy(x: TensorLike, /) -> NDArray[Any]:
    """Return a copy of `x` as a NumPy array, from any device. bfloat16 becomes float32."""
    adapter = adapter_of(x)
    if name_of(adapter, x) == "bfloat16":
        x = cast(adapter, adapter.grad.detach(x), "float32")
    array: NDArray[Any] = adapter.creation.to_numpy(x)
    return array


def from_dlpack(x: object, /, *, device: DeviceLike = None, copy: bool | None = None) -> Tensor:
    """Return a tensor of the active framework that shares memory with `x` where it can."""
    adapter = active_adapter()
    if is_tensor(x):
        if adapter_of(x).grad.requires_grad(x):
            raise BufferError("DLPack cannot carry a gradient. Use compat.detach first.")
        # Negative strides abort torch.
        dense = x if isinstance(x, adapter.TYPES) else contiguous(x)
        _allow_copy(copy, needed=dense is not x)
        shared = x if isinstance(x, adapter.TYPES) else adapter.creation.from_dlpack(dense)
    elif not hasattr(x, "__dlpack_device__"):
        raise TypeError(f"a {type(x).__name__} does not speak DLPack. Use compat.asarray.")
    elif x.__dlpack_device__()[0] == 1:  # the CPU, where NumPy can mend any layout
        import numpy as np

        return asarray(np.from_dlpack(x), device=CPU if device is None else device, copy=copy)  # type: ignore[arg-type]
    else:
        shared = adapter.creation.from_dlpack(x)
    return asarray(shared, device=device, copy=copy)


def contiguous(x: TensorLike, /) -> Tensor:
    """Return `x` if its elements lie in C order without gaps, or else such a copy."""
    return adapter_of(x).creation.contiguous(x)


def data_ptr(x: TensorLike, /) -> int:
    """Return the address of the first element of `x`."""
    return adapter_of(x).creation.data_ptr(x)


def assign(x: Tensor, value: Any) -> Tensor:
    """Write `value` into `x` in place, unrecorded, and return `x`: the portable `x -= step`.

    `value` is broadcast, cast and moved to fit `x`.

    Raises:
        ValueError: if `value` does not broadcast to the shape of `x`.
        TypeError: if `value` is of a higher kind, such as floats for an integer `x`.
    """
    adapter = adapter_of(x)
    if not is_tensor(value):
        _, (_, value) = promoted("assign", ANY, detach(x), value)
    require_same_framework(adapter, [value])
    value = adapter.grad.detach(value)
    if value.dtype not in (x.dtype,):
        name, given = name_of(adapter, x), name_of(adapter, value)
        if CATEGORY[given] > CATEGORY[name]:
            raise TypeError(f"cannot assign {given} to {name}. Use compat.astype first.")
        value = cast(adapter, value, name)
    if value.shape != x.shape:
        value = broadcast_to(value, x.shape)
    if adapter.devices.locate(value) != adapter.devices.locate(x):
        value = to_device(value, device_of(x))
    adapter.grad.assign(x, value)
    return x
