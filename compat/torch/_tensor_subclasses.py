"""Instances of subclasses of `torch.Tensor`, which are of a subclass of the native tensor too."""

from __future__ import annotations

import copy
from functools import cache
from inspect import getattr_static
from typing import Any
from weakref import WeakSet

from compat._errors import UnsupportedError
from compat._grad.flags import requires_grad
from compat._ops import aliasing, subscripts
from compat._registry.dispatch import adapter_of, backend_of, is_tensor
from compat._registry.native_subclass import declared_class, native_subclass
from compat._typing import Tensor
from compat.torch import _overloading
from compat.torch._table import ATTRIBUTES, METHODS

_ABSENT = object()
_NOT_USERS = ("abc", "builtins", "compat", "paddle", "pybind11_builtins", "typing")
_prepared: WeakSet[type] = WeakSet()


def is_users(cls: type) -> bool:
    """Whether a class among a tensor's ancestors is neither compat's nor the framework's."""
    is_stand_in = "_compat_declared" in vars(cls)
    return not is_stand_in and cls.__module__.partition(".")[0] not in _NOT_USERS


def own_member(classes: tuple[type, ...], name: str) -> Any:
    """Return the first definition of `name` that a user's class has, or `NotImplemented`."""
    return next((vars(c)[name] for c in classes if name in vars(c) and is_users(c)), NotImplemented)


def prepare(native: type[Any]) -> None:
    """Hide from compat's own code the members of torch's that a subclass overrides.

    That code asks for `x.shape` and expects the framework's. Adopted code finds the overrides.
    """
    if native in _prepared:
        return
    base = native._compat_base
    for name in {name for cls in native.__mro__ if is_users(cls) for name in vars(cls)}:
        is_torchs = name in METHODS or name in ATTRIBUTES
        if is_torchs and (member := getattr_static(base, name, _ABSENT)) is not _ABSENT:
            setattr(native, name, member)
    if own_member(native.__mro__, "__torch_dispatch__") not in (NotImplemented, _overloading.off):
        raise UnsupportedError(
            f"{native.__name__} defines __torch_dispatch__, which needs torch's dispatcher. "
            "Use __torch_function__, or run it on torch itself."
        )
    if _overloading.overloads(native):
        _overloading.state.has_tensors = True
        if own_member(native.__mro__, "__torch_function__") is not NotImplemented:
            native._compat_own_gradient, native._compat_clear_own = _own_gradient, _clear_own
    _prepared.add(native)


@cache
def descriptor(name: str) -> property:
    """Return `torch.Tensor.<name>`, whose `__get__` and `__set__` a `__torch_function__` gets."""
    return property(ATTRIBUTES[name].get, ATTRIBUTES[name].set)


def _own_gradient(x: Tensor) -> Tensor | None:
    """A parameter may stand for another tensor, and answer with that one's gradient."""
    objects = _overloading.with_subclasses(x)
    return (
        _overloading.handed_to(objects, descriptor("grad").__get__, (x,), {}) if objects else None
    )


def _clear_own(x: Tensor) -> None:
    if _own_gradient(x) is not None:
        _overloading.dispatched(descriptor("grad").__set__, x, None)


def as_class(x: Tensor, cls: type[Any]) -> Tensor:
    """Return a view of all of `x` that is an instance of `cls`."""
    backend = backend_of(x)
    native = native_subclass(cls, backend, backend._adapter.TYPES[0])
    prepare(native)
    return adapter_of(x).aliasing.as_class(as_plain(x), native)


def as_plain(x: Tensor) -> Tensor:
    return aliasing.viewed(subscripts.sliced, x, (...,), {}, True)


def converted(result: Any, cls: type[Any]) -> Any:
    """Return the result of a function with each tensor in it as an instance of `cls`."""
    if is_tensor(result):
        return result if isinstance(result, cls) else as_class(result, cls)
    if not isinstance(result, (tuple, list)) or not any(map(is_tensor, result)):
        return result
    return getattr(type(result), "_make", type(result))([converted(x, cls) for x in result])


def own_attributes(x: Tensor) -> dict[str, Any]:
    """Return what a program has set on a tensor."""
    own = getattr(x, "__dict__", {})  # an older Paddle's tensors have none
    return {key: a for key, a in own.items() if not key.startswith("_compat_")}


def classed_like(x: Tensor, model: Tensor) -> Tensor:
    """Return `x` with the class and attributes that `model.detach()` has."""
    if not _overloading.with_subclasses(model):
        return x
    detached = METHODS["detach"](model)
    if not hasattr(type(detached), "_compat_base"):
        return x
    made = as_class(x, declared_class(detached))
    made.__dict__.update(own_attributes(detached))
    return made


def rebuilt(cls: Any, data: Tensor, takes_gradients: bool, attributes: dict[str, Any]) -> Tensor:
    made = cls._make_subclass(cls, data, takes_gradients)
    made.__dict__.update(attributes)
    return made


def recipe(x: Tensor) -> tuple[Any, ...]:
    """Return the arguments of `rebuilt` that give `x` again."""
    return declared_class(x), x.detach(), requires_grad(x), own_attributes(x)


def deep_copied(x: Tensor, memo: dict[int, Any]) -> Tensor:
    if not x.is_leaf and requires_grad(x):
        raise RuntimeError("only a leaf of the graph can be deep-copied. detach() it first.")
    cls, data, takes_gradients, attributes = recipe(x)
    made = memo[id(x)] = rebuilt(cls, data.clone(), takes_gradients, {})
    made.__dict__.update(copy.deepcopy(attributes, memo))
    return made
