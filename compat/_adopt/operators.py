"""The guards of operators: torch's meaning if an operand is a tensor, and Python's if not."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from compat._adopt.kinds import DTYPE, HOST, PLAIN, TENSORS, is_tensor
from compat._adopt.searching import is_in
from compat._adopt.text import shown
from compat._adopt.truth import truth
from compat._dtypes import dtype_name
from compat._ops import aliasing
from compat._ops.layouts import laid_out_like
from compat._registry.native_subclass import declared_class
from compat.torch import Tensor
from compat.torch._promotion import is_operand
from compat.torch._table import FUNCTIONS, METHODS, as_torch_raises, in_place
from compat.torch._tensor_class import SPECIAL_METHODS
from compat.torch._tensor_subclasses import own_member

Binary: TypeAlias = Callable[[Any, Any], Any]

_are_in_order = HOST.are_in_order
_NUMBERS = frozenset([bool, int, float, complex])
_ARITHMETIC = "add sub mul truediv floordiv mod pow matmul and or xor lshift rshift".split()
_MIRRORED = {"eq": "eq", "ne": "ne", "lt": "gt", "le": "ge", "gt": "lt", "ge": "le"}


def _with_arrays(x: Any, array: Any) -> tuple[Any, Any]:
    """torch leaves an operation with a NumPy array to NumPy, whose promotion is wider."""
    if not isinstance(array, np.ndarray):
        return x, array
    name = dtype_name(x.dtype)
    common = array.dtype if name == "bfloat16" else np.result_type(name, array.dtype)
    return x, FUNCTIONS["as_tensor"](array.astype(common))


def _declined(name: str, other: Any, x: Any, other_is_left: bool) -> Any:
    """Go on as Python does once a tensor has answered `NotImplemented`. Paddle's would not."""
    if name == "mul" and isinstance(other, (str, bytes, list, tuple)):
        return other * operator.index(METHODS["item"](x))
    if name == "mod" and other_is_left and isinstance(other, str):
        return other % shown(x)
    member = f"__{name}__" if other_is_left else f"__{_MIRRORED.get(name, f'r{name}')}__"
    answer = getattr(type(other), member, lambda *_: NotImplemented)(other, x)
    if answer is not NotImplemented:
        return answer
    if name in ("eq", "ne"):
        return name == "ne"
    raise TypeError(f"unsupported operand types for {name}: 'Tensor' and {type(other).__name__!r}")


def _is_special(x: Any) -> bool:
    return is_tensor(x) and type(x) not in TENSORS


def _of_subclasses(name: str, a: Any, b: Any) -> Any:
    """Python's rules for the operators that a subclass defines, and then torch's."""
    tries = [(a, f"__{name}__", b), (b, f"__{_MIRRORED.get(name, f'r{name}')}__", a)]
    left = Tensor if type(a) in TENSORS else declared_class(a)
    right_is_first = type(b) is not type(a) and isinstance(b, left)
    for x, dunder, other in tries[::-1] if right_is_first else tries:
        member = own_member(type(x).__mro__, dunder) if _is_special(x) else NotImplemented
        if member is not NotImplemented and (result := member(x, other)) is not NotImplemented:
            return result
    if not is_operand(a) or not is_operand(b):
        return _declined(name, *((b, a) if is_tensor(a) else (a, b)), not is_tensor(a))
    return METHODS[f"__{name}__"](a, b)


def _binary(name: str, is_tested: bool = False) -> Binary:
    native: Binary = getattr(operator, f"__{name}__")
    meaning = METHODS[f"__{name}__"].__wrapped__  # type: ignore[attr-defined]
    is_product = name == "matmul"

    def guard(a: Any, b: Any) -> Any:
        left, right = type(a), type(b)
        if left in PLAIN and (right is left or right in PLAIN):
            return native(a, b)
        if not (left in TENSORS and (right is left or right in _NUMBERS or right in TENSORS)):
            if not is_tensor(a) and not is_tensor(b):
                return native(a, b)
            if _is_special(a) or _is_special(b):
                return _of_subclasses(name, a, b)
            if not is_operand(a) or not is_operand(b):
                return _declined(name, *((b, a) if is_tensor(a) else (a, b)), not is_tensor(a))
            a, b = _with_arrays(a, b) if isinstance(b, np.ndarray) else _with_arrays(b, a)[::-1]
        try:
            result = meaning(a, b)
        except (ValueError, TypeError, ArithmeticError) as error:
            raise as_torch_raises(error) from error.__cause__
        if is_tested:
            return truth(result)
        return result if is_product or _are_in_order(a, b) else laid_out_like(result, (a, b))

    return guard


def _augmented(name: str, binary: Binary) -> Binary:
    native: Binary = getattr(operator, f"__i{name}__")
    write, dunder = in_place(binary), f"__i{name}__"

    def guard(a: Any, b: Any) -> Any:
        left = type(a)
        if left in PLAIN and (type(b) is left or type(b) in PLAIN):
            return native(a, b)
        if left not in TENSORS and not is_tensor(a):
            if not is_tensor(b):
                return native(a, b)
            # Not by the operator, which asks Paddle before it extends a list.
            own = getattr(type(a), f"__i{name}__", None)
            result = NotImplemented if own is None or isinstance(a, np.ndarray) else own(a, b)
            return binary(a, b) if result is NotImplemented else result
        if left not in TENSORS and (own := own_member(left.__mro__, dunder)) is not NotImplemented:
            return own(a, b)
        if aliasing.updated_in_one_kernel(a, name, b):
            return a
        # torch has no `@=`, and leaves an array to NumPy. Both make a new tensor.
        is_new = name == "matmul" or isinstance(b, np.ndarray) or not is_operand(b)
        return binary(a, b) if is_new else write(a, b)

    return guard


def _unary(name: str) -> Callable[[Any], Any]:
    native, meaning = getattr(operator, f"__{name}__"), METHODS[f"__{name}__"]

    def guard(x: Any) -> Any:
        if type(x) in PLAIN or not is_tensor(x):
            return native(x)
        own = NotImplemented if type(x) in TENSORS else own_member(type(x).__mro__, f"__{name}__")
        return meaning(x) if own is NotImplemented else own(x)

    return guard


GUARDS: dict[str, Callable[..., Any]] = {name: _binary(name) for name in (*_ARITHMETIC, *_MIRRORED)}
GUARDS.update({f"i{name}": _augmented(name, GUARDS[name]) for name in _ARITHMETIC})
GUARDS.update({name: _unary(name) for name in ("neg", "pos", "abs", "invert")})
GUARDS.update({"in": is_in, "not_in": lambda item, container: not is_in(item, container)})
for _name, _guard in GUARDS.items():
    # Named after its place in the runtime, so that `operator.add` can still be pickled.
    _guard.__module__, _guard.__qualname__ = "compat._adopt.runtime", f"op_{_name}"
    _guard.__name__ = getattr(operator, f"__{_name}__", _guard).__name__


def is_same(a: Any, b: Any) -> bool:
    """`a is b`. Each of torch's dtypes is one object, even after pickling."""
    return a is b or (type(a) is DTYPE is type(b) and bool(a == b))


def filled_in(template: Any, values: Any) -> Any:
    """`template % values`, for a tuple or dict of values."""
    return template % shown(values) if type(template) is str else GUARDS["mod"](template, values)


TESTS = {name: _binary(name, is_tested=True) for name in _MIRRORED}
"""Comparisons of which only the truth is used. Paddle's is slow, and raises another error."""


def _reflected(guard: Binary) -> Binary:
    return lambda a, b: guard(b, a)


DUNDERS = {f"__{name}__": GUARDS[name] for name in GUARDS if name not in ("in", "not_in")}
DUNDERS.update({f"__r{name}__": _reflected(GUARDS[name]) for name in _ARITHMETIC})
DUNDERS["__bool__"] = truth
DUNDERS.update({name: SPECIAL_METHODS[name] for name in ("__int__", "__float__", "__index__")})


class Operand:
    """One part of a chain such as `a < f() < b`, which must be evaluated only once."""

    __slots__ = ("value",)

    def __init__(self, value: Any) -> None:
        self.value = value

    def __contains__(self, item: Operand) -> bool:
        return is_in(item.value, self.value)


def _add_comparison(name: str) -> None:
    setattr(Operand, f"__{name}__", lambda a, b: GUARDS[name](a.value, b.value))


for _name in _MIRRORED:
    _add_comparison(_name)
