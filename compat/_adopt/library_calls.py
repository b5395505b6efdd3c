"""Our versions of the standard library's functions that would reach a tensor's members from C."""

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

from compat._adopt.builtin_calls import BUILTINS, on_numbers, on_tests
from compat._adopt.copying import deep_copy, shallow_copy
from compat._adopt.iteration import rows
from compat._adopt.members import view
from compat._adopt.numpy_calls import ufunc
from compat._adopt.operators import GUARDS
from compat._adopt.searching import is_in
from compat._adopt.truth import truth


def _compress(data: Iterable[Any], selectors: Iterable[Any]) -> Iterable[Any]:
    return itertools.compress(rows(data), map(truth, rows(selectors)))


def _accumulate(iterable: Iterable[Any], func: Any = None, **initial: Any) -> Iterable[Any]:
    return itertools.accumulate(rows(iterable), GUARDS["add"] if func is None else func, **initial)


class _Getter:
    """An `attrgetter`, `itemgetter` or `methodcaller` that gives a tensor torch's members."""

    def __init__(self, make: Any, /, *args: Any, **kwargs: Any) -> None:
        self._native, self._names = make(*args, **kwargs), args
        self._is_dotted = make is operator.attrgetter

    def __call__(self, target: Any, /) -> Any:
        if not self._is_dotted:
            return self._native(view(target))
        found = tuple(reduce(BUILTINS["getattr"], name.split("."), target) for name in self._names)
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
        f: on_numbers(f)
        for f in vars(math).values()
        if callable(f) and f not in (math.fsum, math.dist)
    },
    **{getattr(builtins, name): ours for name, ours in BUILTINS.items()},
    **{getattr(operator, f"__{n}__"): GUARDS[n] for n in GUARDS if hasattr(operator, f"__{n}__")},
    **{f: _getter(f) for f in (operator.attrgetter, operator.itemgetter, operator.methodcaller)},
    **{operator.getitem: _get_item, operator.setitem: _set_item, operator.contains: _contains},
    **{operator.inv: GUARDS["invert"], math.prod: _product},
    **{f: on_tests(f) for f in (itertools.takewhile, itertools.dropwhile, itertools.filterfalse)},
    **{itertools.compress: _compress, itertools.accumulate: _accumulate},
    **{copy.copy: shallow_copy, copy.deepcopy: deep_copy},
    **{f: on_numbers(f) for f in (operator.truth, operator.not_, operator.index)},
}
_BY_IDENTITY = {id(theirs): ours for theirs, ours in _OURS.items()}


def swapped(function: Any) -> Any:
    if type(function) is np.ufunc:
        return partial(ufunc, function)
    return _BY_IDENTITY.get(id(function), function)
