"""`torch.Tensor`: the type that every native tensor passes for, with torch's members."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from compat import _dtypes
from compat._grad.flags import requires_grad, set_requires_grad
from compat._models.parameter import Parameter
from compat._ops.creation import empty
from compat._registry import loading
from compat._registry.dispatch import adapter_of, is_tensor
from compat._registry.native_subclass import declared_class
from compat._typing import DeviceLike
from compat.torch import _tensor_subclasses as subclasses
from compat.torch._missing import missing
from compat.torch._names import TENSOR_MEMBERS
from compat.torch._overloading import DisableTorchFunctionSubclass
from compat.torch._table import ATTRIBUTES, FUNCTIONS, METHODS, in_place
from compat.torch._types import Size

on_patch: list[Callable[[str], None]] = []
"""Told of each assignment such as `torch.Tensor.cuda = ...`, and of its undoing."""

TYPED_NAMES = {
    **{"bool": "Bool", "uint8": "Byte", "int8": "Char", "int16": "Short", "int32": "Int"},
    **{"int64": "Long", "float16": "Half", "bfloat16": "BFloat16", "float32": "Float"},
    **{"float64": "Double", "complex64": "ComplexFloat", "complex128": "ComplexDouble"},
}


def _special_method(name: str) -> Callable[..., Any]:
    """Return a method such as `__radd__`, which a table of overrides may name."""
    side, plain = name[2], f"__{name[3:]}"

    def call(self: Any, *args: Any) -> Any:
        if plain in METHODS and side == "r":
            return METHODS[plain](*args, self)
        if plain in METHODS and side == "i":
            return in_place(METHODS[plain])(self, *args)
        if name == "__len__":
            return len(self)
        return getattr(METHODS["item"](self), name)()

    call.__name__ = call.__qualname__ = name
    return call


_ARITHMETIC = "add sub mul truediv floordiv mod pow matmul and or xor lshift rshift".split()
_SPECIAL = [
    side + stem for side in "ri" for stem in _ARITHMETIC
] + "len bool int float index".split()
SPECIAL_METHODS = {
    name: _special_method(name) for stem in _SPECIAL if (name := f"__{stem}__") in TENSOR_MEMBERS
}


def from_sizes_or_data(args: tuple[Any, ...], dtype: Any, device: DeviceLike) -> Any:
    """torch's oldest constructors take separate sizes, a `Size`, or data."""
    if len(args) == 1 and isinstance(args[0], Size):
        args = args[0]
    elif len(args) == 1 and isinstance(args[0], (list, tuple)):
        return FUNCTIONS["tensor"](args[0], dtype=dtype, device=device)
    elif len(args) == 1 and not isinstance(args[0], int):
        return FUNCTIONS["as_tensor"](args[0], dtype=dtype, device=device)
    return empty(args or (0,), dtype=dtype, device=device)


def _gives_held_tensor(func: Any) -> bool:
    owner = getattr(func, "__self__", None)
    held = ATTRIBUTES.keys() & {"grad", "_grad", "_base"} if type(owner) is property else ()
    return any(owner is subclasses.descriptor(name) for name in held)


if TYPE_CHECKING:
    _ParameterType = type
else:
    _ParameterType = type(Parameter)  # so that a class can derive from both


class _TensorType(_ParameterType):
    def mro(cls) -> list[type]:
        """As in torch, where `Parameter` derives from `Tensor`, the latter comes after it."""
        order = super().mro()
        if Parameter in order and order.index(Tensor) < order.index(Parameter):
            order.remove(Tensor)
            order.insert(order.index(Parameter) + 1, Tensor)
        return order

    def __instancecheck__(cls, instance: object) -> bool:
        return is_tensor(instance) if cls is Tensor else super().__instancecheck__(instance)

    def __subclasscheck__(cls, subclass: type) -> bool:
        adapters = [backend._adapter for backend in tuple(loading.loaded.values())]
        native = cls is Tensor and any(issubclass(subclass, a.TYPES) for a in adapters)
        is_parameter = cls is Tensor and Parameter in subclass.__mro__
        return native or is_parameter or super().__subclasscheck__(subclass)

    def __call__(cls, *args: Any, **kwargs: Any) -> Any:
        declared: Any = vars(cls).get("_compat_declared", cls)
        made = declared.__new__(declared, *args, **kwargs)
        if cls is not Tensor and isinstance(made, declared):
            declared.__init__(made, *args, **kwargs)
        return made

    def __setattr__(cls, name: str, value: Any) -> None:
        super().__setattr__(name, value)
        for follow in on_patch if cls is Tensor else ():
            follow(name)

    def __delattr__(cls, name: str) -> None:
        super().__delattr__(name)
        for follow in on_patch if cls is Tensor else ():
            follow(name)

    def __getattr__(cls, name: str) -> Any:
        if name in METHODS:
            return METHODS[name]
        if name in SPECIAL_METHODS:
            return SPECIAL_METHODS[name]
        if name in ATTRIBUTES:
            return subclasses.descriptor(name)
        if name in TENSOR_MEMBERS and not name.startswith("__"):
            return missing(f"torch.Tensor.{name}")
        raise AttributeError(f"type object 'Tensor' has no attribute {name!r}")


class Tensor(metaclass=_TensorType):
    """A tensor of the active framework, for annotations, `isinstance`, methods and subclasses."""

    __module__ = "compat.torch"

    def __new__(cls, *args: Any, device: DeviceLike = None, **kwargs: Any) -> Any:
        args = (*args, *kwargs.values())
        keeps_dtype = len(args) == 1 and is_tensor(args[0])
        made = from_sizes_or_data(args, None if keeps_dtype else _dtypes.default, device)
        return made if cls is Tensor else as_subclass(made, cls)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        pass  # the native class's would make the tensor again

    @staticmethod
    def _make_subclass(cls: Any, data: Any, require_grad: bool = False) -> Any:
        if not issubclass(cls, Parameter):
            alias = adapter_of(data).aliasing.detached(data, True)
            return set_requires_grad(as_subclass(alias, cls), require_grad)
        made = Parameter.__new__(cls, data, require_grad)
        if cls is not Parameter:
            subclasses.prepare(type(made))
        return made

    @classmethod
    def __torch_function__(
        cls, func: Any, types: tuple[type, ...], args: Any = (), kwargs: Any = None
    ) -> Any:
        if not all(issubclass(cls, kind) for kind in types):
            return NotImplemented
        with DisableTorchFunctionSubclass():
            result = func(*args, **kwargs or {})
        is_exempt = cls is Tensor or issubclass(cls, Parameter) or _gives_held_tensor(func)
        return result if is_exempt else subclasses.converted(result, cls)

    def __repr__(self, *, tensor_contents: str | None = None) -> str:
        from compat.torch._functions.printing import text_of

        cls = declared_class(self)
        is_named = issubclass(cls, Tensor) and subclasses.is_users(cls)
        text = text_of(self, cls.__name__ if is_named else "tensor")
        return f"Parameter({text})" if is_named and issubclass(cls, Parameter) else text

    def __str__(self) -> str:
        return repr(self)

    def __format__(self, spec: str) -> str:
        return object.__format__(self, spec)

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        return subclasses.rebuilt, subclasses.recipe(self)

    def __deepcopy__(self, memo: dict[int, Any]) -> Any:
        return subclasses.deep_copied(self, memo)


def as_subclass(self: Any, cls: Any) -> Any:
    """Return a view of this whole tensor that is an instance of `cls`."""
    if not (isinstance(cls, type) and issubclass(cls, Tensor)):
        raise TypeError(f"as_subclass takes a subclass of torch.Tensor, not {cls!r}")
    if issubclass(cls, Parameter):
        return Tensor._make_subclass(cls, self, requires_grad(self))
    return subclasses.as_plain(self) if cls is Tensor else subclasses.as_class(self, cls)


METHODS["as_subclass"] = as_subclass  # not through `method`: no class may overload it


class TypedTensor(type):
    """The type of `torch.LongTensor` and its kin."""

    dtype_name: str
    device_type: str

    @property
    def dtype(cls) -> Any:
        return _dtypes.native_dtype(cls.dtype_name)

    def __instancecheck__(cls, instance: Any) -> bool:
        if not is_tensor(instance) or _dtypes.dtype_name(instance.dtype) != cls.dtype_name:
            return False
        return bool(ATTRIBUTES["device"].get(instance).type == cls.device_type)

    def __call__(cls, *args: Any, device: DeviceLike = None) -> Any:
        return from_sizes_or_data(args, cls.dtype_name, device or cls.device_type)


def typed_tensors(module: str, device_type: str) -> dict[str, TypedTensor]:
    members = {"__module__": module, "device_type": device_type}
    return {
        f"{kind}Tensor": TypedTensor(f"{kind}Tensor", (), {**members, "dtype_name": name})
        for name, kind in TYPED_NAMES.items()
        if not name.startswith("complex")
    }
