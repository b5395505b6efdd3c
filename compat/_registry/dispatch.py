"""Maps a tensor to its framework's adapter.

The hot path is `isinstance` against module globals, because both frameworks' compilers trace
that as one graph; a dictionary keyed by type, or a context variable, splits it.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, TypeGuard, cast

from compat._registry import loading, overrides
from compat._registry.loading import Backend
from compat._registry.probe import FRAMEWORKS

if TYPE_CHECKING:
    from compat._contract import Adapter
    from compat._typing import Tensor as AnyTensor


class _Vacant:
    TYPES = ()
    STRICT = False


first = second = cast("Adapter", _Vacant)


def prefer(adapter: Adapter) -> None:
    """Give `adapter` the slot that is tried first."""
    global first, second
    if adapter is not first:
        first, second = adapter, first


def adapter_of(x: AnyTensor) -> Adapter:
    # Read once: another thread may switch backends between the test and the return.
    adapter = first
    if isinstance(x, adapter.TYPES):
        return adapter
    adapter = second
    if isinstance(x, adapter.TYPES):
        return adapter
    return backend_of(x)._adapter


def require_tensor(x: object) -> None:
    adapter_of(x)


def backend_of(x: AnyTensor) -> Backend:
    """Return the backend that the tensor `x` belongs to, whichever is active.

    Raises:
        TypeError: if `x` is not a tensor.
    """
    backend = _find(x)
    if backend is None:
        raise TypeError(
            f"expected a tensor, not {type(x).__name__}. Make one with compat.asarray(...)."
        )
    return backend


def is_tensor(x: object) -> TypeGuard[AnyTensor]:
    """Return whether `x` is a tensor of any backend. Imports no framework."""
    return isinstance(x, first.TYPES) or _find(x) is not None


def _find(x: object) -> Backend | None:
    if isinstance(x, (int, float, complex, str, list, tuple, dict)) or x is None:
        return None
    for backend in tuple(loading.loaded.values()):
        if isinstance(x, backend._adapter.TYPES):
            return backend
    # By ancestry, not through sys.modules, where "torch" may be Paddle's proxy.
    for cls in type(x).__mro__:
        if cls.__name__ == "Tensor" and cls.__module__ in FRAMEWORKS:
            return loading.load(cls.__module__)
    return None


def require_same_framework(adapter: Adapter, tensors: object) -> None:
    """Raise unless every item of the list or tuple `tensors` is a tensor of `adapter`."""
    for x in cast("list[object]", tensors):
        if not isinstance(x, adapter.TYPES):
            other = backend_of(x).name
            own = next(b.name for b in loading.loaded.values() if b._adapter.TYPES == adapter.TYPES)
            raise TypeError(
                f"one call got tensors of both {own} and {other}. Bring them to one framework "
                f"first, with compat.convert(x, {own!r})."
            )


def _fill_slot(backend: Backend) -> None:
    global first, second
    if not first.TYPES:
        first = backend._adapter
        overrides.install(backend._overrides, active=False)
    elif not second.TYPES:
        second = backend._adapter


loading.on_load.append(_fill_slot)


class _AnyFramework(type):
    def __instancecheck__(cls, instance: object) -> bool:
        return is_tensor(instance)


class Tensor(metaclass=_AnyFramework):
    """A tensor of any backend, for annotations and `isinstance`."""

    def __init__(self, *args: object, **kwargs: object) -> None:
        raise TypeError("compat.Tensor is only a type. Make tensors with compat.asarray(...).")
