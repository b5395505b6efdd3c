"""Our versions of the builtins that would reach a tensor's members from C."""

from __future__ import annotations

import builtins
import itertools
from collections.abc import Callable, Iterable
from functools import partial, reduce
from typing import Any

from compat._adopt.iteration import rows
from compat._adopt.kinds import DTYPE, PLAIN, is_of_subclass, is_tensor
from compat._adopt.members import has_member, view
from compat._adopt.operators import GUARDS, Operand
from compat._adopt.text import shown
from compat._adopt.truth import truth
from compat._registry.dispatch import adapter_of
from compat._registry.native_subclass import declared_class
from compat.torch import Tensor, dtype
from compat.torch._missing import is_missing
from compat.torch._names import TENSOR_MEMBERS
from compat.torch._table import METHODS, as_torch_raises
from compat.torch._tensor_subclasses import own_member

_DTYPE_MEMBERS = (
    "is_floating_point",
    "is_complex",
    "is_signed",
    "itemsize",
    "to_real",
    "to_complex",
)
_ABSENT = object()
_CONVERSIONS = {
    **{name: f"__{name}__" for name in ("bool", "int", "complex", "round", "index")},
    **{"truth": "__bool__", "not_": "__bool__", "range": "__index__"},
}


def _as_number(x: Any, conversion: str) -> Any:
    if is_of_subclass(x) and own_member(type(x).__mro__, conversion) is not NotImplemented:
        return x
    if (count := METHODS["numel"](x)) != 1:
        raise as_torch_raises(ValueError(f"a tensor of {count} elements is no Python scalar"))
    return METHODS["item"](x)


def on_numbers(function: Callable[..., Any]) -> Callable[..., Any]:
    """torch reads a number from any tensor of one element, and Paddle only with no axes."""
    conversion = _CONVERSIONS.get(function.__name__, "__float__")

    def call(*args: Any, **kwargs: Any) -> Any:
        for value in args:
            if type(value) not in PLAIN and is_tensor(value):
                args = tuple(_as_number(x, conversion) if is_tensor(x) else x for x in args)
                break
        return function(*args, **kwargs)

    return call


def _on_truths(function: Callable[[Iterable[Any]], bool]) -> Callable[[Iterable[Any]], bool]:
    return lambda items, /: function(map(truth, rows(items)))


def _passes(test: Callable[[Any], Any], item: Any) -> Any:
    return truth(test(item))


def on_tests(function: Callable[..., Any]) -> Callable[..., Any]:
    """Return ours for `filter`, `takewhile` or another that takes a test and items."""

    def call(test: Callable[[Any], Any] | None, items: Iterable[Any], /) -> Any:
        return function(
            truth if test is None or test is bool else partial(_passes, test), rows(items)
        )

    return call


def _as_text(function: Callable[..., str]) -> Callable[..., str]:
    return lambda *args, **kwargs: function(*map(shown, args[:1]), *args[1:], **kwargs)


def _sum(items: Iterable[Any], /, start: Any = 0) -> Any:
    if type(items) in (list, tuple, range) and PLAIN.issuperset(map(type, items)):
        return builtins.sum(items, start)
    remaining, first = iter(rows(items)), []

    def until_a_tensor() -> Iterable[Any]:
        for item in remaining:
            if type(item) not in PLAIN and is_tensor(item):
                first.append(item)
                return
            yield item

    total = start if is_tensor(start) else builtins.sum(until_a_tensor(), start)
    return reduce(GUARDS["add"], itertools.chain(first, remaining), total)


def _extreme(function: Callable[..., Any]) -> Callable[..., Any]:
    """Return ours for `max` or `min`. Paddle refuses to compare an integer tensor with a float."""

    def call(*args: Any, **kwargs: Any) -> Any:
        try:
            return function(*args, **kwargs)
        except TypeError:
            items = args[0] if len(args) == 1 else args
            if (
                "key" in kwargs
                or type(items) not in (list, tuple)
                or not any(map(is_tensor, items))
            ):
                raise
        return function(items, key=Operand)

    return call


def _pow(*args: Any, **kwargs: Any) -> Any:
    return GUARDS["pow"](*args) if len(args) == 2 and not kwargs else pow(*args, **kwargs)


def _divmod(a: Any, b: Any, /) -> Any:
    if is_tensor(a) or is_tensor(b):
        return GUARDS["floordiv"](a, b), GUARDS["mod"](a, b)
    return divmod(a, b)


def _is_the_frameworks(x: Any, name: str) -> bool:
    if name.startswith("__") or name in vars(x) or not hasattr(type(x), name):
        return False
    return own_member(type(x).__mro__, name) is NotImplemented


def _getattr(target: Any, name: str, /, *default: Any) -> Any:
    kind = type(target)
    if kind is DTYPE and name in _DTYPE_MEMBERS:
        target = view(target)
    elif kind not in PLAIN and is_tensor(target):
        if name in TENSOR_MEMBERS and (has_member(name) or not name.startswith("__")):
            target = view(target) if has_member(name) or not default else _ABSENT
        elif _is_the_frameworks(target, name):
            target = Tensor  # it is Paddle's alone, and code may take it as a sign of NumPy
    found = getattr(target, name, *default)
    # A library that asks whether torch has a name can do without it.
    return default[0] if default and is_missing(found) else found


def attribute_getter(target: Any) -> Any:
    """`target.__getattribute__`, by which a wrapper may forward to a tensor."""
    is_guarded = is_tensor(target) and not is_of_subclass(target)
    return partial(_getattr, target) if is_guarded else target.__getattribute__


def _hasattr(target: Any, name: str, /) -> bool:
    return _getattr(target, name, _ABSENT) is not _ABSENT


def _setattr(target: Any, name: str, value: Any, /) -> None:
    is_guarded = type(target) not in PLAIN and is_tensor(target) and name in TENSOR_MEMBERS
    setattr(view(target) if is_guarded and not name.startswith("__") else target, name, value)


def _type(value: Any, /, *rest: Any) -> Any:
    if rest:
        return type(value, *rest)
    if type(value) is DTYPE:
        return dtype
    if type(value) in PLAIN or not is_tensor(value) or is_of_subclass(value):
        return declared_class(value)
    if adapter_of(value).modules.is_parameter(value):
        from compat.nn import Parameter

        declared = declared_class(value)
        return (
            Parameter if declared.__module__.startswith(("compat.backends", "paddle")) else declared
        )
    return Tensor


def class_of(value: Any) -> Any:
    """`value.__class__`, which an object may answer for itself."""
    claimed = value.__class__
    return _type(value) if claimed is type(value) else claimed


BUILTINS: dict[str, Callable[..., Any]] = {
    **{kind.__name__: on_numbers(kind) for kind in (bool, int, float, complex, round, range)},
    **{function.__name__: _on_truths(function) for function in (any, all)},
    **{function.__name__: _as_text(function) for function in (str, repr, format)},
    **{"abs": GUARDS["abs"], "sum": _sum, "pow": _pow, "divmod": _divmod, "type": _type},
    **{function.__name__: _extreme(function) for function in (max, min)},
    "filter": on_tests(filter),
    "getattr": _getattr,
    "hasattr": _hasattr,
    "setattr": _setattr,
}
