"""`Parameter` and `Buffer`, and telling each framework's modules and parameters from the rest."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from compat._devices import meta
from compat._devices.placement import device_of
from compat._grad import flags
from compat._ops.creation import empty
from compat._registry.dispatch import adapter_of, backend_of, is_tensor
from compat._registry.loading import Backend, imported_backends
from compat._registry.native_subclass import native_subclass
from compat._registry.selection import use_backend
from compat._typing import DeviceLike, DType, Tensor


def is_parameter(x: object) -> bool:
    return is_tensor(x) and adapter_of(x).modules.is_parameter(x)


def backend_of_module(x: object) -> Backend | None:
    if not callable(x) or isinstance(x, type):
        return None
    for backend in imported_backends():
        if backend._has("modules", "Native") and isinstance(x, backend._adapter.modules.Native):
            return backend
    return None


def is_module(x: object) -> bool:
    """Return whether `x` is a module: compat's, or a native one of either framework."""
    return backend_of_module(x) is not None


def module_backend(x: object) -> Backend:
    backend = backend_of_module(x)
    if backend is None:
        raise TypeError(f"expected a module, not {type(x).__name__}. Subclass compat.nn.Module.")
    return backend


class _ByTest(type):
    """Lets a class name the test for its instances, which are the framework's own tensors."""

    def __instancecheck__(cls, instance: object) -> bool:
        test = vars(cls).get("_is_instance")
        return bool(test(instance)) if test else super().__instancecheck__(instance)


if TYPE_CHECKING:
    _AnyTensor = Any
else:
    _AnyTensor = _ByTest("_AnyTensor", (), {})


def _class_under(cls: type[Any], backend: Backend) -> Any:
    base = backend._adapter.modules.Parameter
    if cls is Parameter:
        return base
    return cls if issubclass(cls, base) else native_subclass(cls, backend, base)


class Parameter(_AnyTensor):  # type: ignore[misc]
    """A tensor that a module trains: the native parameter of the framework that `data` is in.

    It shares memory with `data`. `isinstance` holds for either framework's parameters. A subclass
    makes its instance with `super().__new__(cls, data, requires_grad)`.
    """

    _is_instance = staticmethod(is_parameter)

    def __new__(cls, data: Tensor = None, requires_grad: bool = True) -> Tensor:
        data = empty(0) if data is None else data
        backend = backend_of(data)
        native = backend._adapter.modules
        if cls is Parameter:
            made = native.parameter(data)
        else:
            made = native.parameter_of_class(_class_under(cls, backend), data)
        if meta.holds(data):
            meta.mark(made)
        return flags.set_requires_grad(made, requires_grad)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        pass  # the native class's would make the tensor again


class Buffer(_AnyTensor):  # type: ignore[misc]
    """Marks a tensor, so that assigning it to a module is `register_buffer`."""

    _is_instance = staticmethod(lambda x: is_tensor(x) and getattr(x, "_is_buffer", False))

    def __new__(cls, data: Tensor = None, *, persistent: bool = True) -> Tensor:
        data = empty(0) if data is None else data
        made = flags.set_requires_grad(flags.detach(data), flags.requires_grad(data))
        made.persistent, made._is_buffer = persistent, True
        return made


def is_lazy(param: object) -> bool:
    """Return whether `param` still waits for its shape."""
    return is_tensor(param) and hasattr(param, "materialize")


def _fill_in(
    x: Tensor, shape: Sequence[int], device: DeviceLike = None, dtype: DType = None
) -> None:
    backend = backend_of(x)
    with use_backend(backend.name):
        data = empty(shape, dtype=dtype or x.dtype, device=device or device_of(x))
    backend._adapter.modules.replace_data(x, data, None)
    x.__dict__.pop("materialize", None)


class UninitializedParameter(Parameter):
    """A parameter without elements, until `materialize` gives it a shape."""

    def __new__(
        cls, requires_grad: bool = True, device: DeviceLike = None, dtype: DType = None
    ) -> Tensor:
        return super().__new__(cls, empty(0, dtype=dtype, device=device), requires_grad)

    def materialize(
        self, shape: Sequence[int], device: DeviceLike = None, dtype: DType = None
    ) -> None:
        """Become an ordinary parameter of `shape`, in place, with unset values."""
        _fill_in(self, shape, device, dtype)
        self.__class__ = _class_under(Parameter, backend_of(self))

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        return _uninitialized, (flags.detach(self), flags.requires_grad(self))

    def __deepcopy__(self, memo: dict[int, Any]) -> Tensor:
        return _uninitialized(flags.detach(self).clone(), flags.requires_grad(self))

    def __repr__(self) -> str:
        return "<UninitializedParameter>"


def _uninitialized(data: Tensor, requires_grad: bool) -> Tensor:
    return Parameter.__new__(UninitializedParameter, data, requires_grad)


class UninitializedBuffer(Buffer):
    """A buffer without elements, until `materialize` gives it a shape."""

    _is_instance = staticmethod(lambda x: is_lazy(x) and not is_parameter(x))

    def __new__(
        cls,
        requires_grad: bool = False,
        device: DeviceLike = None,
        dtype: DType = None,
        persistent: bool = True,
    ) -> Tensor:
        data = empty(0, dtype=dtype, device=device, requires_grad=requires_grad)
        made = super().__new__(cls, data, persistent=persistent)
        made.materialize = partial(_fill_in, made)
        return made
