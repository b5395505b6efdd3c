"""The guards of attributes."""

from __future__ import annotations

from collections.abc import Callable
from types import MethodType
from typing import Any, NoReturn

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

    def __delitem__(self, index: Any) -> NoReturn:
        raise TypeError("a tensor's items cannot be deleted. Index those to keep.")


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


def member_of_views(name: str) -> property:
    if name in ATTRIBUTES:
        return _property(name, ATTRIBUTES[name])
    return _method(name, DUNDERS.get(name) or METHODS[name]) if has_member(name) else _lacking(name)


# Every name of torch's is covered, so that none reaches Paddle's member of that name.
for _name in TENSOR_MEMBERS - {"__getitem__", "__setitem__"}:
    if has_member(_name) or not _name.startswith("__"):
        setattr(TensorView, _name, member_of_views(_name))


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


def is_no_tensor_pattern(cls: type, names: str) -> bool:
    if cls is _tensor_class.Tensor:
        raise UnsupportedError(
            f"a class pattern would read Paddle's {names} from the tensor. "
            "Match Tensor() alone, and read them in the guard or the body."
        )
    return True
