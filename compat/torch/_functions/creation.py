"""Tensors made from data or from a shape."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from compat import _dtypes
from compat._devices.spec import CPU
from compat._grad.flags import detach, set_requires_grad
from compat._ops import aliasing, conversion, creation, torch_spellings
from compat._ops.checks import as_ints, as_scalar, as_shape, count_of
from compat._registry.dispatch import adapter_of, is_tensor
from compat._typing import DeviceLike, DType, Scalar, Tensor
from compat.torch import _types
from compat.torch._missing import unsupported
from compat.torch._sizes import sizes_from
from compat.torch._table import export

_PYTHON_NUMBERS = frozenset([bool, int, float, complex])


def require_strided(layout: Any) -> None:
    if layout is not None and layout is not _types.layout.strided:
        raise unsupported(getattr(layout, "_torch_path", f"the layout {layout}"))


def number_from(value: Any) -> Scalar:
    """Return a number, which torch lets a tensor of one element stand for."""
    if type(value) in _PYTHON_NUMBERS or not is_tensor(value):
        return as_scalar(value)
    if count_of(value.shape) != 1:
        raise ValueError(
            f"expected a number, not a tensor of shape {tuple(value.shape)}. "
            "To join tensors, use torch.stack."
        )
    return as_scalar(conversion.to_numpy(value).item())


def _from_sequence(data: Any, dtype: DType, device: DeviceLike, requires_grad: bool) -> Tensor:
    shape, leaves = conversion.leaves_of(data)
    name = None if dtype is None else _dtypes.dtype_name(dtype)
    if not set(map(type, leaves)) <= _PYTHON_NUMBERS and all(map(_is_number, leaves)):
        # Each keeps its own dtype, and tensors count as numbers, whatever their axes.
        if name is None:
            name, *others = {_dtype_of_number(leaf) for leaf in leaves}
            for other in others:
                name = _dtypes.promote(name, other)
        leaves = [number_from(leaf) for leaf in leaves]
    return conversion.from_leaves(shape, leaves, name, device, requires_grad)


def _is_number(leaf: Any) -> bool:
    return type(leaf) in _PYTHON_NUMBERS or is_tensor(leaf) or getattr(leaf, "shape", None) == ()


def _dtype_of_number(leaf: Any) -> str:
    if type(leaf) in _PYTHON_NUMBERS:
        return _dtypes.default_for(_dtypes.scalar_category(leaf))
    return _dtypes.dtype_name(leaf.dtype)


def _is_sequence(data: Any) -> bool:
    return isinstance(data, (list, tuple)) or (
        isinstance(data, Sequence) and not isinstance(data, (str, bytes))
    )


@export()
def tensor(
    data: Any,
    *,
    dtype: DType = None,
    device: DeviceLike = None,
    requires_grad: bool = False,
    pin_memory: bool = False,
) -> Tensor:
    """Return a copy of `data` as a tensor with no graph.

    >>> compat.torch.tensor([[1, 2], [3, 4]]).tolist()
    [[1, 2], [3, 4]]
    """
    if type(data) in _PYTHON_NUMBERS:
        return creation.full((), data, dtype=dtype, device=device, requires_grad=requires_grad)
    if _is_sequence(data):
        nest = data if isinstance(data, (list, tuple)) else list(data)
        return _from_sequence(nest, dtype, device, requires_grad)
    return torch_spellings.tensor(data, dtype=dtype, device=device, requires_grad=requires_grad)


@export()
def as_tensor(data: Any, dtype: DType = None, device: DeviceLike = None) -> Tensor:
    """Return `data` as a tensor, sharing its memory and its graph where it can."""
    if _is_sequence(data):
        return tensor(data, dtype=dtype, device=device)
    shared = None if is_tensor(data) else aliasing.sharing(data)
    return conversion.asarray(data if shared is None else shared, dtype=dtype, device=device)


@export()
def asarray(
    obj: Any,
    *,
    dtype: DType = None,
    device: DeviceLike = None,
    copy: bool | None = None,
    requires_grad: bool | None = None,
) -> Tensor:
    """As `as_tensor`, with a say in copying. The bytes of a buffer are read as `dtype`."""
    if isinstance(obj, (bytes, bytearray, memoryview)):
        obj = frombuffer(obj, dtype=_dtypes.default if dtype is None else dtype)
    elif _is_sequence(obj) and copy is not False:
        obj, copy = tensor(obj, dtype=dtype), None
    x = conversion.asarray(obj, dtype=dtype, device=device, copy=copy)
    if requires_grad is None:
        return x
    return set_requires_grad(x) if requires_grad else detach(x)


@export()
def from_numpy(ndarray: Any) -> Tensor:
    """Return a CPU tensor that shares an array, or a copy if that is read-only or reversed."""
    shared = aliasing.sharing(ndarray)
    return torch_spellings.from_numpy(ndarray) if shared is None else shared


@export()
def frombuffer(
    buffer: Any, *, dtype: DType, count: int = -1, offset: int = 0, requires_grad: bool = False
) -> Tensor:
    """Return the bytes of a buffer as a 1-d tensor, which shares them if they are writable."""
    import numpy as np

    name = _dtypes.dtype_name(dtype)
    stored = np.frombuffer(buffer, "int16" if name == "bfloat16" else name, count, offset)
    x = conversion.asarray(stored, device=CPU)
    if name == "bfloat16":
        adapter = adapter_of(x)
        x = adapter.shapes.view_dtype(x, adapter.dtypes.BY_NAME[name])
    return set_requires_grad(x) if requires_grad else x


def _from_sizes(make: Callable[..., Tensor]) -> Callable[..., Tensor]:
    def function(
        *sizes: Any,
        size: Any = None,
        names: None = None,
        dtype: DType = None,
        layout: Any = None,
        device: DeviceLike = None,
        requires_grad: bool = False,
        pin_memory: bool = False,
        memory_format: Any = None,
    ) -> Tensor:
        if layout is not None:
            require_strided(layout)
        if names is not None:
            raise unsupported("naming the axes of a tensor")
        shape = sizes_from(sizes, size)
        return make(shape, dtype=dtype, device=device, requires_grad=requires_grad)

    return _named_after(make, function)


def _like(make: Callable[..., Tensor]) -> Callable[..., Tensor]:
    def function(
        input: Tensor,
        *,
        dtype: DType = None,
        layout: Any = None,
        device: DeviceLike = None,
        requires_grad: bool = False,
        pin_memory: bool = False,
        memory_format: Any = None,
    ) -> Tensor:
        require_strided(layout)
        return make(input, dtype=dtype, device=device, requires_grad=requires_grad)

    return _named_after(make, function)


def _named_after(
    make: Callable[..., Tensor], function: Callable[..., Tensor]
) -> Callable[..., Tensor]:
    function.__name__ = function.__qualname__ = make.__name__
    function.__doc__ = (make.__doc__ or "").partition("\n")[0]
    return export()(function)


empty, zeros, ones = map(_from_sizes, (creation.empty, creation.zeros, creation.ones))
empty_like, zeros_like, ones_like = map(
    _like, (creation.empty_like, creation.zeros_like, creation.ones_like)
)


@export()
def full(
    size: Sequence[int],
    fill_value: Any,
    *,
    dtype: DType = None,
    layout: Any = None,
    device: DeviceLike = None,
    requires_grad: bool = False,
    pin_memory: bool = False,
) -> Tensor:
    """Return a tensor full of `fill_value`, whose kind sets the dtype unless one is given."""
    require_strided(layout)
    value = number_from(fill_value)
    return creation.full(size, value, dtype=dtype, device=device, requires_grad=requires_grad)


@export()
def full_like(
    input: Tensor,
    fill_value: Any,
    *,
    dtype: DType = None,
    layout: Any = None,
    device: DeviceLike = None,
    requires_grad: bool = False,
    pin_memory: bool = False,
    memory_format: Any = None,
) -> Tensor:
    """Return `fill_value` with the shape, and by default the dtype and device, of `input`."""
    require_strided(layout)
    value = number_from(fill_value)
    return creation.full_like(input, value, dtype=dtype, device=device, requires_grad=requires_grad)


@export()
def scalar_tensor(s: Any, *, dtype: DType = None, **options: Any) -> Tensor:
    """Return a number as a tensor with no axes, of the default dtype unless one is given."""
    return full((), s, dtype=_dtypes.default if dtype is None else dtype, **options)


@export()
def empty_strided(size: Sequence[int], stride: Sequence[int], **options: Any) -> Tensor:
    """As `empty`. The strides are a hint: the result is contiguous."""
    if len(as_shape(size)) != len(as_ints(stride)):
        raise ValueError(f"the sizes {tuple(size)} need one stride each, not {tuple(stride)}")
    return empty(size, **options)


@export()
def empty_permuted(size: Sequence[int], physical_layout: Sequence[int], **options: Any) -> Tensor:
    """As `empty`. The order in memory is a hint: the result is contiguous."""
    if sorted(physical_layout) != list(range(len(size))):
        raise ValueError(f"{tuple(physical_layout)} does not name each of the {len(size)} axes")
    return empty(size, **options)
