"""An operator that is defined in Python: its kernels by device, and its backward pass."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from compat._devices.placement import default_device, device_of
from compat._errors import GradError, UnsupportedError
from compat._grad import flags, modes
from compat._registry.dispatch import is_tensor
from compat._tree import tensors_in
from compat.torch import _markers
from compat.torch.autograd.function import Function

Kernel = Callable[..., Any]
ANY_DEVICE, COMPOSITE, OWN_AUTOGRAD = "default", "composite", "autograd"

OPERATORS: dict[str, CustomOpDef] = {}
"""By their names, such as "mylib::sin", or "mylib::sin.out" for an overload."""


class CustomOpDef:
    """A function that autograd does not look into, unless its kernel is a composite one."""

    def __init__(self, name: str) -> None:
        if not all(part.isidentifier() for part in name.replace(".", "_").partition("::")[::2]):
            raise ValueError(f"an operator's name is written like 'mylib::sin', not {name!r}")
        self._qualname, self.__name__ = name, name.partition("::")[2]
        self.kernels: dict[str, Kernel] = {}
        self.backward: Kernel | None = None
        self.setup_context: Kernel | None = None

    def __repr__(self) -> str:
        return f"<CustomOpDef({self._qualname})>"

    def __getattr__(self, overload: str) -> CustomOpDef:
        if overload in ("default", "_opoverload"):
            return self
        if overload.startswith("_") or f"{self._qualname}.{overload}" not in OPERATORS:
            raise AttributeError(f"the operator has no overload named {overload!r}")
        return OPERATORS[f"{self._qualname}.{overload}"]

    def register_kernel(
        self, device_types: str | Iterable[str] | None, fn: Kernel | None = None, /
    ) -> Any:
        """Set the function that runs on these types of device, or with `None` on any."""
        if fn is None:
            return partial(self.register_kernel, device_types)
        kinds = [device_types] if isinstance(device_types, str) else device_types or [ANY_DEVICE]
        self.kernels.update(dict.fromkeys(kinds, fn))
        return fn

    def register_autograd(
        self, backward: Kernel, /, *, setup_context: Kernel | None = None
    ) -> None:
        """Set `backward(ctx, *gradients)` and `setup_context(ctx, inputs, output)`."""
        self.backward, self.setup_context = backward, setup_context

    # Only torch's compilers need a fake kernel, and `vmap` works without a rule.
    register_fake = register_vmap = staticmethod(_markers.optionally_with_options)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        tensors = tensors_in([args, kwargs])
        kinds = [device_of(x).type for x in tensors] or [default_device().type]
        kind = next((kind for kind in kinds if kind != "cpu"), "cpu")
        key = next((key for key in (kind, ANY_DEVICE, COMPOSITE) if key in self.kernels), None)
        if key is None:
            raise NotImplementedError(
                f"{self._qualname} has no Python kernel for {kind}. Add one with register_kernel."
            )
        kernel = self.kernels[key]
        records = modes.is_grad_enabled() and any(map(flags.requires_grad, tensors))
        if records and OWN_AUTOGRAD in self.kernels:
            raise UnsupportedError(
                f"{self._qualname} has a kernel for torch's Autograd key, and compat has no "
                "dispatcher to run it. Use torch.library.register_autograd."
            )
        if key == COMPOSITE and self.backward is None:
            return kernel(*args, **kwargs)
        if not records:
            with modes.no_grad():
                return kernel(*args, **kwargs)
        bound = inspect.signature(kernel).bind(*args, **kwargs)
        bound.apply_defaults()
        call = _Call(self, kernel, bound.args, bound.kwargs)
        results = _Recorded.apply(call, *_picked(call.inputs, bound.args))
        return _filled(call.outputs, iter(results))


_TENSOR = object()


def _outline(value: Any) -> Any:
    """Return a value, or a list or tuple of them, with a mark in place of each tensor."""
    if type(value) in (list, tuple):
        return type(value)(map(_outline, value))
    return _TENSOR if is_tensor(value) else value


def _picked(outline: Any, value: Any) -> list[Any]:
    """Return what `value` has at the marks."""
    if type(outline) not in (list, tuple):
        return [value] if outline is _TENSOR else []
    parts = [None] * len(outline) if value is None else value
    return [x for pair in zip(outline, parts, strict=False) for x in _picked(*pair)]


def _filled(outline: Any, values: Iterator[Any], other: Kernel = _markers.unchanged) -> Any:
    """Return `outline` with `values` at the marks."""
    if type(outline) in (list, tuple) and _picked(outline, None):
        return type(outline)(_filled(part, values, other) for part in outline)
    return next(values) if outline is _TENSOR else other(outline)


class _Call:
    """One call, without its tensors."""

    def __init__(self, op: CustomOpDef, kernel: Kernel, args: Any, keywords: Any) -> None:
        self.op, self.kernel, self.keywords = op, kernel, keywords
        self.inputs, self.outputs = _outline(args), None


class _Context:
    """The `ctx` of the recorded function, but with `needs_input_grad` by the operator's inputs."""

    def __init__(self, ctx: Any) -> None:
        needs = _filled(ctx._call.inputs, iter(ctx.needs_input_grad[1:]), _markers.never)
        vars(self).update(_ctx=ctx, needs_input_grad=needs)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._ctx, name)

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self._ctx, name, value)


class _Recorded(Function):
    @staticmethod
    def forward(ctx: Any, call: _Call, *tensors: Any) -> Any:
        inputs = _filled(call.inputs, iter(tensors))
        output = call.kernel(*inputs, **call.keywords)
        ctx._call, call.outputs = call, _outline(output)
        if call.op.setup_context is not None:
            keywords = {"keyword_only_inputs": call.keywords} if call.keywords else {}
            call.op.setup_context(ctx=_Context(ctx), inputs=inputs, output=output, **keywords)
        return tuple(_picked(call.outputs, output))

    @staticmethod
    def backward(ctx: Any, *gradients: Any) -> Any:
        call = ctx._call
        if call.op.backward is None:
            raise GradError(
                f"{call.op._qualname} has no autograd formula. Add one with register_autograd."
            )
        given = _filled(call.outputs, iter(gradients), _markers.ignored)
        found = call.op.backward(_Context(ctx), *(given if type(given) is tuple else [given]))
        return None, *_picked(call.inputs, found if type(found) is tuple else (found,))
