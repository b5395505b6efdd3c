"""Our versions of the builtins, and of `operator`, which would reach a tensor's members from C."""

from __future__ import annotations

import builtins
import copy
import itertools
import math
import operator
from collections.abc import Callable, Iterable
from functools import partial, reduce
from typing import Any

import numpy as np

from compat._adopt.kinds import DTYPE, PLAIN, is_of_subclass, is_tensor
from compat._adopt.members import has_member, rows, view
from compat._adopt.operators import GUARDS
from compat._adopt.other_packages import deep_copy, shallow_copy, ufunc
from compat._adopt.searching import is_in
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


def _as_number(x: Any) -> Any:
    if (count := METHODS["numel"](x)) != 1:
        raise as_torch_raises(ValueError(f"a tensor of {count} elements is no Python scalar"))
    return METHODS["item"](x)


def _on_numbers(function: Callable[..., Any]) -> Callable[..., Any]:
    """torch reads a number from any tensor of one element, and Paddle only with no axes."""

    def call(*args: Any, **kwargs: Any) -> Any:
        for value in args:
            if type(value) not in PLAIN and is_tensor(value):
                args = tuple(_as_number(x) if is_tensor(x) else x for x in args)
                break
        return function(*args, **kwargs)

    return call


def _on_truths(function: Callable[[Iterable[Any]], bool]) -> Callable[[Iterable[Any]], bool]:
    return lambda items, /: function(map(truth, rows(items)))


def _passes(test: Callable[[Any], Any], item: Any) -> Any:
    return truth(test(item))


def _on_tests(function: Callable[..., Any]) -> Callable[..., Any]:
    """Return ours for `filter`, `takewhile` or another that takes a test and items."""

    def call(test: Callable[[Any], Any] | None, items: Iterable[Any], /) -> Any:
        return function(truth if test is None else partial(_passes, test), rows(items))

    return call


def _compress(data: Iterable[Any], selectors: Iterable[Any]) -> Iterable[Any]:
    return itertools.compress(rows(data), map(truth, rows(selectors)))


def _accumulate(iterable: Iterable[Any], func: Any = None, **initial: Any) -> Iterable[Any]:
    return itertools.accumulate(rows(iterable), GUARDS["add"] if func is None else func, **initial)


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
    **{kind.__name__: _on_numbers(kind) for kind in (bool, int, float, complex, round, range)},
    **{function.__name__: _on_truths(function) for function in (any, all)},
    **{function.__name__: _as_text(function) for function in (str, repr, format)},
    **{"abs": GUARDS["abs"], "sum": _sum, "pow": _pow, "divmod": _divmod, "type": _type},
    "filter": _on_tests(filter),
    "getattr": _getattr,
    "hasattr": _hasattr,
    "setattr": _setattr,
}


class _Getter:
    """An `attrgetter`, `itemgetter` or `methodcaller` that gives a tensor torch's members."""

    def __init__(self, make: Any, /, *args: Any, **kwargs: Any) -> None:
        self._native, self._names = make(*args, **kwargs), args
        self._is_dotted = make is operator.attrgetter

    def __call__(self, target: Any, /) -> Any:
        if not self._is_dotted:
            return self._native(view(target))
        found = tuple(reduce(_getattr, name.split("."), target) for name in self._names)
        return found if len(found) > 1 else found[0]

    def __repr__(self) -> str:
        return repr(self._native)


def _getter(make: Any) -> Callable[..., _Getter]:
    return lambda *args, **kwargs: _Getter(make, *args, **kwargs)


def _get_item(target: Any, index: Any, /) -> Any:
    return view(target)[index]


def _set_item(target: Any, index: Any, value: Any, /) -> None:
    view(target)[index] = value


def _contains(container: Any, item: Any, /) -> bool:
    return is_in(item, container)


def _product(items: Iterable[Any], /, *, start: Any = 1) -> Any:
    return reduce(GUARDS["mul"], rows(items), start)


_OURS: dict[Any, Any] = {
    **{
        f: _on_numbers(f)
        for f in vars(math).values()
        if callable(f) and f not in (math.fsum, math.dist)
    },
    **{getattr(builtins, name): ours for name, ours in BUILTINS.items()},
    **{getattr(operator, f"__{n}__"): GUARDS[n] for n in GUARDS if hasattr(operator, f"__{n}__")},
    **{f: _getter(f) for f in (operator.attrgetter, operator.itemgetter, operator.methodcaller)},
    **{operator.getitem: _get_item, operator.setitem: _set_item, operator.contains: _contains},
    **{operator.inv: GUARDS["invert"], math.prod: _product},
    **{f: _on_tests(f) for f in (itertools.takewhile, itertools.dropwhile, itertools.filterfalse)},
    **{itertools.compress: _compress, itertools.accumulate: _accumulate},
    **{copy.copy: shallow_copy, copy.deepcopy: deep_copy},
    **{f: _on_numbers(f) for f in (operator.truth, operator.not_, operator.index)},
}
_BY_IDENTITY = {id(theirs): ours for theirs, ours in _OURS.items()}


def swapped(function: Any) -> Any:
    if type(function) is np.ufunc:
        return partial(ufunc, function)
    return _BY_IDENTITY.get(id(function), function)
