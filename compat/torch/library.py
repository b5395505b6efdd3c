"""`torch.library`: operators that are defined in Python. They appear in `torch.ops`."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from typing import Any

from compat.torch import _markers
from compat.torch._custom_ops import (
    ANY_DEVICE,
    COMPOSITE,
    OPERATORS,
    OWN_AUTOGRAD,
    CustomOpDef as CustomOpDef,
    Kernel,
)
from compat.torch._modules import complete

_DISPATCH_KEYS = {
    **{"": COMPOSITE, "CompositeImplicitAutograd": COMPOSITE},
    **{"CompositeExplicitAutograd": ANY_DEVICE},
    **{f"Autograd{device}": OWN_AUTOGRAD for device in ("", "CPU", "CUDA", "XPU")},
}


def _operator(op: Any) -> CustomOpDef:
    """An unknown name is of a compiled operator. What is registered for it is never called."""
    if isinstance(op, CustomOpDef):
        return op
    name = op.removesuffix(".default") if isinstance(op, str) else "compiled::operator"
    return OPERATORS.get(name) or CustomOpDef(name)


def custom_op(
    name: str,
    fn: Kernel | None = None,
    /,
    *,
    mutates_args: str | Iterable[str],
    device_types: str | Iterable[str] | None = None,
    schema: str | None = None,
    tags: Any = None,
) -> Any:
    """Make a function into an operator, whose gradient comes from `register_autograd`."""
    if fn is None:
        return partial(custom_op, name, mutates_args=mutates_args, device_types=device_types)
    op = OPERATORS[name] = CustomOpDef(name)
    op.register_kernel(device_types, fn)
    op.__doc__ = fn.__doc__
    return op


triton_op, wrap_triton = custom_op, _markers.unchanged


def define(qualname: str, schema: str, *, lib: Library | None = None, tags: Any = ()) -> None:
    """Declare an operator. Its arguments are those of its kernel, so `schema` is not read."""
    for name in (qualname.partition(".")[0], qualname):
        OPERATORS.setdefault(name, CustomOpDef(name))


def impl(
    qualname: str | Library, types: Any, func: Any = None, *, lib: Library | None = None
) -> Any:
    """Set an operator's kernel for these types of device, or for these dispatch keys."""
    if isinstance(qualname, Library):  # the older form: impl(library, name, key)
        key = func or qualname.dispatch_key
        return partial(impl, qualname._qualified(types), key)
    if func is None:
        return partial(impl, qualname, types)
    keys = [types] if isinstance(types, str) else types
    kinds = [_DISPATCH_KEYS.get(key, key.lower()) for key in keys]
    return _operator(qualname).register_kernel(kinds, func)


def register_kernel(op: Any, device_types: Any, func: Any = None, /, *, lib: Any = None) -> Any:
    """Set an operator's kernel for these types of device, or with `None` for any."""
    return _operator(op).register_kernel(device_types, func)


def register_autograd(
    op: Any, backward: Kernel, /, *, setup_context: Kernel | None = None, lib: Any = None
) -> None:
    """Set an operator's `backward(ctx, *gradients)` and `setup_context(ctx, inputs, output)`."""
    _operator(op).register_autograd(backward, setup_context=setup_context)


def register_fake(op: Any, func: Kernel | None = None, /, **options: Any) -> Any:
    """Accept a rule that only torch's compilers and its `vmap` need."""
    return _markers.optionally_with_options(func)


impl_abstract = register_vmap = register_fake


class Library:
    """A namespace of operators."""

    def __init__(self, ns: str, kind: str, dispatch_key: str = "") -> None:
        self.ns, self.kind, self.dispatch_key = ns, kind, dispatch_key
        self._defined: list[str] = []

    def _qualified(self, name: Any) -> Any:
        return f"{self.ns}::{name}" if isinstance(name, str) and "::" not in name else name

    def define(self, schema: str, alias_analysis: str = "", *, tags: Any = ()) -> str:
        """Declare the operator that `schema` names, and return that name."""
        name = schema.partition("(")[0].strip()
        self._defined.append(self._qualified(name))
        define(self._defined[-1], schema)
        return name

    def impl(self, op_name: Any, fn: Kernel, dispatch_key: str = "", **options: Any) -> None:
        """Set an operator's kernel for a dispatch key such as "CPU"."""
        impl(self._qualified(op_name), dispatch_key or self.dispatch_key, fn)

    _register_fake = _markers.ignored

    def _destroy(self) -> None:
        while self._defined:
            OPERATORS.pop(self._defined.pop(), None)


__getattr__ = complete(__name__)
