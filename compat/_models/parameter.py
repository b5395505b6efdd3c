"""`Parameter`, and telling each framework's modules and parameters from other things."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from compat._grad.flags import set_requires_grad
from compat._ops.creation import empty
from compat._registry.dispatch import adapter_of, is_tensor
from compat._registry.loading import Backend, imported_backends
from compat._typing import Tensor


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


class _AnyParameter(type):
    def __instancecheck__(cls, instance: object) -> bool:
        return is_parameter(instance)


if TYPE_CHECKING:
    _AnyTensor = Any
else:
    _AnyTensor = _AnyParameter("_AnyTensor", (), {})


class Parameter(_AnyTensor):  # type: ignore[misc]
    """A tensor that a module trains: the native parameter of the framework that `data` is in.

    It shares memory with `data`. `isinstance` holds for either framework's parameters.
    """

    def __new__(cls, data: Tensor = None, requires_grad: bool = True) -> Tensor:
        data = empty(0) if data is None else data
        return set_requires_grad(adapter_of(data).modules.parameter(data), requires_grad)

    def __init_subclass__(cls) -> None:
        raise TypeError("Parameter cannot be subclassed portably. Set attributes on one instead.")
