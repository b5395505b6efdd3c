"""The guards for a tensor of a user's class, whose own members come before torch's."""

from __future__ import annotations

from functools import partial
from typing import Any

from compat.torch._overloading import dispatched
from compat.torch._table import ATTRIBUTES, METHODS
from compat.torch._tensor_class import SPECIAL_METHODS
from compat.torch._tensor_subclasses import descriptor, own_member


class SubclassView:
    """As `TensorView`, which is `inherited` here. `classes` are searched first."""

    __slots__ = ("_parts",)

    def __init__(self, inherited: Any, classes: tuple[type, ...]) -> None:
        object.__setattr__(self, "_parts", (inherited.tensor, inherited, classes))

    def __getattribute__(self, name: str) -> Any:
        x, inherited, classes = object.__getattribute__(self, "_parts")
        member = own_member(classes, name)
        if member is not NotImplemented:
            return member.__get__(x, type(x)) if hasattr(member, "__get__") else member
        if name in ATTRIBUTES:
            return dispatched(descriptor(name).__get__, x)
        found = getattr(inherited, name)
        if name == "as_subclass":
            return found
        # Not the guard of an operator, which would find the override again.
        meaning = METHODS.get(name) or SPECIAL_METHODS.get(name) or found.__func__
        return partial(dispatched, meaning, x)

    def __setattr__(self, name: str, value: Any) -> None:
        x, inherited, classes = object.__getattribute__(self, "_parts")
        member = own_member(classes, name)
        if hasattr(member, "__set__"):
            member.__set__(x, value)
        elif name in ATTRIBUTES and ATTRIBUTES[name].set:
            dispatched(descriptor(name).__set__, x, value)
        else:
            setattr(inherited, name, value)

    def __delattr__(self, name: str) -> None:
        delattr(object.__getattribute__(self, "_parts")[1], name)

    def __getitem__(self, index: Any) -> Any:
        return self.__getitem__(index)  # not itself: the lookup above finds it

    def __setitem__(self, index: Any, value: Any) -> None:
        self.__setitem__(index, value)
