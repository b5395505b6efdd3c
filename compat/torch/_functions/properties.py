"""What a tensor says of itself: its shape, dtype, device, layout and values."""

from __future__ import annotations

from functools import cache
from typing import Any

from compat._devices import meta
from compat._dtypes import BITS, CATEGORY, COMPLEX, FLOAT, dtype_name, name_of
from compat._errors import UnsupportedError
from compat._grad.flags import requires_grad
from compat._grad.modes import is_grad_enabled
from compat._ops import conversion
from compat._ops.checks import UNKNOWN, as_axis, count_of
from compat._registry import dispatch
from compat._registry.dispatch import adapter_of
from compat._typing import Tensor
from compat.torch import _types
from compat.torch._functions.views import movedim
from compat.torch._missing import unsupported
from compat.torch._sizes import shape_of
from compat.torch._table import METHODS, attribute, export, method
from compat.torch._types import Size, TracedSize

_new_tuple = tuple.__new__


@attribute()
def shape(self: Tensor) -> Size:
    sizes = self.shape
    if UNKNOWN in sizes:
        sizes = [TracedSize() if size == UNKNOWN else size for size in sizes]
    return _new_tuple(Size, sizes)


@method()
def size(self: Tensor, dim: int | None = None) -> Any:
    """Return the shape, or the size of one axis."""
    if dim is None:
        return shape.get(self)
    sizes = self.shape
    found = sizes[
        dim if type(dim) is int and -len(sizes) <= dim < len(sizes) else as_axis(dim, len(sizes))
    ]
    return TracedSize() if found == UNKNOWN else found


@method("ndimension")
def dim(self: Tensor) -> int:
    """Return the number of axes."""
    return len(self.shape)


attribute(name="ndim")(lambda self: len(self.shape))
attribute(name="dtype")(lambda self: self.dtype)
attribute(name="layout")(lambda self: _types.layout.strided)
attribute(name="name")(lambda self: None)
attribute(name="names")(lambda self: (None,) * len(self.shape))
for _kind in ("sparse", "sparse_csr", "quantized", "nested", "mkldnn"):
    attribute(name=f"is_{_kind}")(lambda self: False)


@export("nelement")
def numel(input: Tensor) -> int:
    """Return the number of elements."""
    return count_of(shape_of(input))


def _name(x: Tensor) -> str:
    return name_of(adapter_of(x), x)


@method()
def element_size(self: Tensor) -> int:
    """Return the bytes that one element takes."""
    return BITS[_name(self)] // 8


attribute(name="itemsize")(element_size)
attribute(name="nbytes")(lambda self: numel(self) * element_size(self))


@export()
def is_floating_point(input: Tensor) -> bool:
    """Return whether the dtype is real and floating."""
    return CATEGORY[_name(input)] == FLOAT


@export()
def is_complex(input: Tensor) -> bool:
    """Return whether the dtype is complex."""
    return CATEGORY[_name(input)] == COMPLEX


@export()
def is_signed(input: Tensor) -> bool:
    """Return whether the dtype holds negative numbers."""
    return _name(input) not in ("bool", "uint8")


@export()
def is_tensor(obj: object, /) -> bool:
    """Return whether `obj` is a tensor."""
    return dispatch.is_tensor(obj)


@export()
def is_same_size(input: Tensor, other: Tensor) -> bool:
    """Return whether both have one shape."""
    return bool(shape.get(input) == shape.get(other))


_device = cache(_types.device)


@attribute()
def device(self: Tensor) -> _types.device:
    return _device("meta") if meta.holds(self) else _device(*adapter_of(self).devices.locate(self))


def _add_device_test(kind: str) -> None:
    attribute(name=f"is_{kind}")(lambda self: device.get(self).type == kind)


for _kind in ("cpu", "cuda", "xpu", "mps", "meta", "xla", "ipu", "mtia", "maia", "vulkan"):
    _add_device_test(_kind)


@export()
def get_device(input: Tensor) -> int:
    """Return the index of the accelerator, or -1 on the CPU."""
    index = adapter_of(input).devices.locate(input)[1]
    return -1 if index is None else index


@method()
def stride(self: Tensor, dim: int | None = None) -> Any:
    """Return the steps between neighbours in memory, along each axis or along one."""
    steps = adapter_of(self).shapes.layout(self)[0]
    return steps if dim is None else steps[as_axis(dim, len(steps))]


@method()
def storage_offset(self: Tensor) -> int:
    """Return how many elements into its memory this tensor starts."""
    return adapter_of(self).shapes.layout(self)[1]


@method()
def data_ptr(self: Tensor) -> int:
    """Return the address of the first element, or 0 if there is none."""
    return 0 if 0 in self.shape else conversion.data_ptr(self)


@method()
def is_contiguous(self: Tensor, memory_format: Any = None) -> bool:
    """Return whether the elements lie in C order without holes, or with the channels last."""
    if "channels_last" in str(memory_format):
        if self.ndim != (5 if "3d" in str(memory_format) else 4):
            return False
        self = movedim(self, 1, -1)
    return adapter_of(self).aliasing.is_contiguous(self)


@method()
def is_set_to(self: Tensor, tensor: Tensor) -> bool:
    """Return whether both are the same elements of the same memory."""
    return all(read(self) == read(tensor) for read in (data_ptr, shape.get, stride))


class Storage:
    """Which memory a tensor lies in, for code that looks for tied weights."""

    def __init__(self, x: Tensor, unit: int = 1) -> None:
        self._unit = unit
        self._address = data_ptr(x) - storage_offset(x) * element_size(x)
        self._bytes, self.device = adapter_of(x).aliasing.storage_bytes(x), device.get(x)

    def data_ptr(self) -> int:
        return self._address

    def nbytes(self) -> int:
        return self._bytes

    def size(self) -> int:
        return self._bytes // self._unit

    __len__ = size

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        raise unsupported(f"torch.UntypedStorage.{name}")


@method()
def untyped_storage(self: Tensor) -> Storage:
    """Return the address and size of the memory that this tensor lies in."""
    return Storage(self)


@method()
def storage(self: Tensor) -> Storage:
    """As `untyped_storage`, with a size that counts elements."""
    return Storage(self, element_size(self))


@method()
def to_dense(self: Tensor, dtype: Any = None, *, masked_grad: bool = True) -> Tensor:
    """Return this tensor, which is dense already, in `dtype` if one is given."""
    return self if dtype is None else METHODS["to"](self, dtype)


export(name="is_distributed")(lambda input: False)


def _values(x: Tensor) -> Any:
    try:
        return conversion.to_numpy(x)
    except AssertionError:
        if adapter_of(x).layouts.strides(x) is not None:
            raise
    raise UnsupportedError("a traced tensor has no values to read or to branch on. Run it eagerly.")


@method()
def item(self: Tensor) -> Any:
    """Return the only element as a Python number."""
    count = count_of(self.shape)
    if count != 1:
        raise RuntimeError(f"a Tensor with {count} elements cannot be converted to Scalar")
    return _values(self).item()


@method()
def tolist(self: Tensor) -> Any:
    """Return the values as nested lists of Python numbers."""
    return _values(self).tolist()


@export()
def is_nonzero(input: Tensor) -> bool:
    """Return whether the only element is other than 0."""
    return bool(item(input))


@method()
def numpy(self: Tensor, *, force: bool = False) -> Any:
    """Return a NumPy array with the same memory. With `force` it may be a copy, from any device."""
    adapter = adapter_of(self)
    if dtype_name(self.dtype) == "bfloat16":
        raise TypeError("NumPy has no bfloat16. Use x.float().numpy().")
    if not force and requires_grad(self) and is_grad_enabled():
        raise RuntimeError("Can't call numpy() on a tensor that requires grad. detach() it first.")
    if adapter.devices.locate(self)[0] == "cpu":
        return adapter.aliasing.shared_array(self)
    if not force:
        raise TypeError(f"NumPy cannot read a tensor on {device.get(self)}. Use x.cpu() first.")
    return conversion.to_numpy(self)
