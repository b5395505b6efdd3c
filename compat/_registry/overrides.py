"""Lets an adapter answer a call with a native kernel, in place of the function's definition.

An override takes every parameter of its function by position, in the order of the signature. It
returns `NotImplemented` unless it knows its kernel to be right for those arguments on their
device, and the definition then runs. So a tensor of another framework needs no case of its own.
"""

from __future__ import annotations

from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import WRAPPER_ASSIGNMENTS
from importlib import import_module
from inspect import CO_VARARGS, CO_VARKEYWORDS
from pkgutil import iter_modules
from types import ModuleType
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])


@dataclass(frozen=True, slots=True)
class Kernel:
    """An override as data, which spares an elementwise function the frame of a second call.

    `call` is right on every device for tensors of `types` that share one of `dtypes`.
    """

    call: Callable[..., Any]
    types: type[Any] | tuple[type[Any], ...]
    dtypes: Container[Any]
    any_order: bool
    """Whether its derivatives are right at every order, so that `higher_order` may use it."""
    commonest: Any = None
    """The one of `dtypes` that is recognised without a search."""


class Slot:
    """Holds what one function tries at the moment: first the kernel, then the override."""

    __slots__ = ("creates", "kernel", "override")

    def __init__(self, creates: bool) -> None:
        self.creates = creates
        self.kernel: Kernel | None = None
        self.override: Callable[..., Any] | None = None


class Overrides:
    """The overrides of one adapter."""

    def __init__(self) -> None:
        self.entries: dict[Slot, Callable[..., Any]] = {}
        self.kernels: dict[Slot, Kernel] = {}

    def kernel(self, function: Callable[..., Any], kernel: Kernel) -> None:
        """Register the kernel of an `elementwise` function."""
        self.kernels[slot_of(function)] = kernel

    def __call__(self, function: Callable[..., Any]) -> Callable[[Function], Function]:
        """Return a decorator that registers the override of an `overridable` function."""

        def register(override: Function) -> Function:
            self.entries[slot_of(function)] = override
            return override

        return register


SLOTS: dict[Callable[..., Any], Slot] = {}
_installed: tuple[Overrides, bool] = (Overrides(), False)
_enabled = True

# Each function gets code of its own: a `*args` frame costs three times a plain one, and
# torch.compile counts its recompilations by code object.
_TEMPLATE = """
def bind(definition, slot):
    def {name}({parameters}):
        override = slot.override
        if override:
            result = override({by_position})
            if result is not NotImplemented:
                return result
        return definition({as_declared})
    return {name}
"""


def _entry_point(definition: Function, creates: bool) -> Function:
    code = definition.__code__
    if code.co_flags & CO_VARKEYWORDS:
        raise TypeError(f"{definition.__name__} takes **kwargs, which have no position")
    count, named = code.co_argcount, code.co_argcount + code.co_kwonlyargcount
    positional, keywords = code.co_varnames[:count], code.co_varnames[count:named]
    rest = [code.co_varnames[named]] if code.co_flags & CO_VARARGS else []
    starred = [f"*{name}" for name in rest]
    parameters = [*positional, *(starred or ["*"] * bool(keywords)), *keywords]
    if code.co_posonlyargcount:
        parameters.insert(code.co_posonlyargcount, "/")
    source = _TEMPLATE.format(
        name=definition.__name__,
        parameters=", ".join(parameters),
        by_position=", ".join([*positional, *rest, *keywords]),
        as_declared=", ".join([*positional, *starred, *[f"{name}={name}" for name in keywords]]),
    )
    scope: dict[str, Any] = {}
    exec(compile(source, f"<compat {definition.__name__}>", "exec"), globals(), scope)
    slot = Slot(creates)
    function = scope["bind"](definition, slot)
    # Not functools.wraps: Paddle's compiler would follow it past the override.
    for attribute in (*WRAPPER_ASSIGNMENTS, "__defaults__", "__kwdefaults__"):
        setattr(function, attribute, getattr(definition, attribute))
    SLOTS[function] = slot
    return cast("Function", function)


def overridable(definition: Function) -> Function:
    """Let adapters override a function that follows its tensors to their framework."""
    return _entry_point(definition, creates=False)


def overridable_creation(definition: Function) -> Function:
    """Let adapters override a function that takes no tensor, so only while they are active."""
    return _entry_point(definition, creates=True)


def slot_of(function: Callable[..., Any]) -> Slot:
    if function not in SLOTS:
        raise TypeError(f"{function.__name__} has an override, so decorate it with @overridable")
    return SLOTS[function]


def collect(package: ModuleType) -> Overrides:
    """Import each module of an adapter's `overrides` package, and return the table they fill."""
    for module in iter_modules(package.__path__):
        import_module(f"{package.__name__}.{module.name}")
    return cast("Overrides", package.overrides)


def install(table: Overrides, active: bool) -> None:
    """Put `table` in force. `active` says whether its backend is the one that makes new tensors."""
    global _installed
    _installed = table, active
    for slot in tuple(SLOTS.values()):
        in_force = _enabled and (active or not slot.creates)
        slot.override = table.entries.get(slot) if in_force else None
        slot.kernel = table.kernels.get(slot) if in_force else None


@contextmanager
def disabled() -> Iterator[None]:
    """Run the definitions alone, in the whole process. Tests hold the overrides to them."""
    global _enabled
    before, _enabled = _enabled, False
    install(*_installed)
    try:
        yield
    finally:
        _enabled = before
        install(*_installed)
