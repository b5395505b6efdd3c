"""The guards of attributes, subscripts and iteration."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Collection, Iterator, Reversible
from types import MethodType
from typing import Any, NoReturn

import numpy as np

from compat import _dtypes
from compat._adopt.kinds import DTYPE, PLAIN, TENSORS, is_tensor
from compat._adopt.operators import DUNDERS
from compat._adopt.subclasses import SubclassView
from compat._errors import UnsupportedError
from compat._ops import subscripts
from compat._typing import Tensor
from compat.torch import _tensor_class
from compat.torch._missing import unsupported
from compat.torch._names import TENSOR_MEMBERS
from compat.torch._table import ATTRIBUTES, METHODS, Attribute, as_torch_raises
from compat.torch._tensor_subclasses import own_member

_get_item, _set_item = subscripts.get_item, subscripts.set_item


class TensorView:
    """Stands for a tensor during one attribute access or subscript. User code never holds one."""

    __slots__ = ("tensor",)
    tensor: Tensor

    def __getitem__(self, index: Any) -> Tensor:
        return _get_item(self.tensor, index)

    def __setitem__(self, index: Any, value: Any) -> None:
        try:
            _set_item(self.tensor, index, value)
        except (ValueError, ArithmeticError) as error:
            raise as_torch_raises(error) from error.__cause__


def _method(name: str, function: Callable[..., Any]) -> property:
    def shadow(view: TensorView, value: Any) -> NoReturn:
        raise UnsupportedError(f"compat cannot replace the method {name} of one tensor")

    return property(lambda view: MethodType(function, view.tensor), shadow)


def _property(name: str, attribute: Attribute) -> property:
    get = attribute.get

    def set_value(view: TensorView, value: Any) -> None:
        if attribute.set is None:
            raise AttributeError(f"attribute {name!r} of a tensor is not writable")
        attribute.set(view.tensor, value)

    return property(lambda view: get(view.tensor), set_value, lambda view: set_value(view, None))


def _lacking(name: str) -> property:
    def refuse(view: TensorView, value: object = None) -> NoReturn:
        raise unsupported(f"torch.Tensor.{name}")

    return property(refuse, refuse)


def has_member(name: str) -> bool:
    return name in METHODS or name in ATTRIBUTES or name in DUNDERS


# Every name of torch's is covered, so that none reaches Paddle's member of that name.
for _name in TENSOR_MEMBERS - {"__getitem__", "__setitem__"}:
    if _name in ATTRIBUTES:
        setattr(TensorView, _name, _property(_name, ATTRIBUTES[_name]))
    elif has_member(_name):
        setattr(TensorView, _name, _method(_name, DUNDERS.get(_name) or METHODS[_name]))
    elif not _name.startswith("__"):
        setattr(TensorView, _name, _lacking(_name))


def _follow_patch(name: str, value: Any) -> None:
    if name in METHODS and not name.startswith("__"):
        bound = lambda x, /, *args, **kwargs: _bound(value, x)(*args, **kwargs)  # noqa: E731
        setattr(TensorView, name, _method(name, value if value is METHODS[name] else bound))


def _bound(member: Any, x: Tensor) -> Any:
    return member.__get__(x, _tensor_class.Tensor) if hasattr(member, "__get__") else member


_tensor_class.on_patch.append(_follow_patch)


class DTypeView:
    """The members that torch's dtypes have and Paddle's lack."""

    def __init__(self, dtype: Any) -> None:
        self._dtype, name = dtype, _dtypes.dtype_name(dtype)
        self.is_floating_point = _dtypes.CATEGORY[name] == _dtypes.FLOAT
        self.is_complex = _dtypes.CATEGORY[name] == _dtypes.COMPLEX
        self.is_signed = name not in ("bool", "uint8")
        self.itemsize = _dtypes.BITS[name] // 8
        self.to_real = lambda: _dtypes.native_dtype(_dtypes.real_of(name))
        self.to_complex = lambda: _dtypes.native_dtype(_dtypes.complex_of(name))

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            return getattr(self._dtype, name)
        raise AttributeError(f"'torch.dtype' object has no attribute {name!r}")


def view(x: Any) -> Any:
    """Return what has torch's members for `x`. For anything but a tensor or dtype, that is `x`."""
    kind = type(x)
    if kind in PLAIN:
        return x
    if kind in TENSORS or is_tensor(x):
        made = TensorView()
        made.tensor = x
        return made if kind in TENSORS else SubclassView(made, kind.__mro__)
    return DTypeView(x) if kind is DTYPE else x


def view_of_super(parent: Any) -> Any:
    """As `view`, for the result of `super()`."""
    if type(parent) is not super or not is_tensor(x := parent.__self__):  # type: ignore[attr-defined]
        return parent
    made, classes = TensorView(), type(x).__mro__
    made.tensor = x
    place = [*map(id, classes)].index(id(parent.__thisclass__))  # type: ignore[attr-defined]
    return SubclassView(made, classes[place + 1 :])


_SEQUENCE_LOOKUPS = tuple(kind.__getitem__ for kind in (list, tuple, str, range, np.ndarray))


def item_of(x: Any, index: Any) -> Any:
    """`x[index]`. Any torch tensor of one element is a position, and Paddle's only if 0-d."""
    kind = type(x)
    if kind in PLAIN and (type(index) is int or type(index) in PLAIN):
        return x[index]
    if kind in TENSORS:
        return _get_item(x, index)
    if is_tensor(x):
        return view(x)[index]
    if not is_tensor(index) or position(index) is index:
        return x[index]
    if getattr(kind, "__getitem__", None) in _SEQUENCE_LOOKUPS:
        return x[operator.index(METHODS["item"](index))]
    try:
        return x[index]  # it may want the tensor itself, as a dataset does
    except TypeError as error:
        if "0-dimensional" not in str(error):
            raise
    return x[position(index)]


def position(x: Any) -> Any:
    """Return a tensor of one element without its axes, since only so can Paddle's be an index."""
    if type(x) in PLAIN or not is_tensor(x) or not x.ndim or math.prod(x.shape) != 1:
        return x
    return METHODS["reshape"](x, ())


class _ListTarget:
    def __init__(self, items: list[Any]) -> None:
        self._items = items

    def __setitem__(self, index: Any, value: Any) -> None:
        self._items[position(index)] = value


def target(x: Any, index: Any) -> Any:
    """As `view`, for `x[index] = value` where the index may be a tensor."""
    if type(x) not in PLAIN:
        return view(x)
    return _ListTarget(x) if type(x) is list and type(index) is not int else x


class _Rows:
    """Stands for a tensor in a loop or a call such as `zip`, so that its rows are known views."""

    def __init__(self, tensor: Tensor) -> None:
        self._tensor = tensor

    def __iter__(self) -> Iterator[Tensor]:
        x = self._tensor
        if type(x) in TENSORS or own_member(type(x).__mro__, "__iter__") is not NotImplemented:
            found: Iterator[Tensor] = view(x).__iter__()
            return found
        return (row for row in view(x).unbind(0))  # so that the rows keep its class

    def __reversed__(self) -> Any:
        return iter(METHODS["flip"](self._tensor, 0))


def rows(x: Any) -> Any:
    return _Rows(x) if type(x) not in PLAIN and is_tensor(x) else x


def is_instance(x: Any, classes: Any) -> bool:
    if isinstance(x, classes):
        return True
    return is_tensor(x) and any(issubclass(kind, classes) for kind in (Collection, Reversible))


def is_no_tensor_pattern(cls: type, names: str) -> bool:
    if cls is _tensor_class.Tensor:
        raise UnsupportedError(
            f"a class pattern would read Paddle's {names} from the tensor. "
            "Match Tensor() alone, and read them in the guard or the body."
        )
    return True
