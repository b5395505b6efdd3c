"""The patterns that tensor functions follow on their way to a kernel.

Each has a short path for float32 and float64, and a general one that promotes, checks and widens.
Mistakes that a framework catches by itself are looked into only once it has raised, which is free.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import WRAPPER_ASSIGNMENTS
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, cast as typed

from compat import _dtypes
from compat._dtypes import BOOL, CATEGORY, COMPLEX, FLOAT, INTEGER, name_of
from compat._errors import DeviceError
from compat._ops.checks import as_scalar, broadcast_shapes
from compat._registry import dispatch
from compat._registry.dispatch import adapter_of, is_tensor, require_same_framework
from compat._typing import Operand, Scalar, Tensor

if TYPE_CHECKING:
    from compat._contract import Adapter


Stub = TypeVar("Stub", bound=Callable[..., Any])


class Domain(NamedTuple):
    """The dtypes that a function takes."""

    description: str
    categories: tuple[int, ...]
    lifts: int = BOOL
    """Bools and integers are first cast to this category's default dtype, unless it is BOOL."""


ANY = Domain("any", (BOOL, INTEGER, FLOAT, COMPLEX))
NUMERIC = Domain("numeric", (INTEGER, FLOAT, COMPLEX))
ORDERED = Domain("real", (BOOL, INTEGER, FLOAT))
REAL = Domain("integer or real floating", (INTEGER, FLOAT))
FLOATING = Domain("floating", (FLOAT, COMPLEX), lifts=FLOAT)
REAL_FLOATING = Domain("real", (FLOAT,), lifts=FLOAT)
ONLY_FLOATING = Domain("real floating", (FLOAT,))
BITS = Domain("bool or integer", (BOOL, INTEGER))
INTEGERS = Domain("integer", (INTEGER,))


def dtype_in(domain: Domain, function: str, name: str) -> str:
    """Return the dtype that `function` computes in, given operands of dtype `name`."""
    if domain.lifts and CATEGORY[name] < FLOAT:
        return _dtypes.default_for(domain.lifts)
    if CATEGORY[name] not in domain.categories:
        raise TypeError(
            f"{function} takes {domain.description} tensors, not {name}. Use compat.astype first."
        )
    return name


def category_of(x: Tensor) -> int:
    return CATEGORY[name_of(adapter_of(x), x)]


def cast(adapter: Adapter, x: Tensor, name: str) -> Tensor:
    if name_of(adapter, x) == name:
        return x
    return adapter.dtypes.cast(x, adapter.dtypes.BY_NAME[name])


def fitted(value: Scalar, name: str) -> Scalar:
    """Return `value` as the kind of Python scalar that the dtype `name` holds."""
    category = CATEGORY[name]
    if category == COMPLEX:
        return complex(value)
    if isinstance(value, complex):
        raise TypeError(f"{name} cannot hold the complex number {value}")
    if category != INTEGER:
        return float(value) if category == FLOAT else bool(value)
    low, high = _dtypes.integer_range(name)
    if not low - 1 < value < high + 1:
        raise OverflowError(f"{name} cannot hold {value}. Use a wider dtype.")
    return int(value)


def constant(x: Tensor, value: Scalar, shape: Sequence[int] = (), name: str = "") -> Tensor:
    """Return a tensor full of `value` on the device of `x`, by default 0-d and of its dtype."""
    adapter = adapter_of(x)
    name = name or name_of(adapter, x)
    dtype = adapter.dtypes.BY_NAME[name]
    return adapter.creation.full_beside(x, tuple(shape), fitted(value, name), dtype)


def promoted(function: str, domain: Domain, *operands: Any) -> tuple[Adapter, list[Tensor]]:
    """Return the operands, of which some may be scalars, as tensors of one dtype."""
    flags = [is_tensor(operand) for operand in operands]
    tensors = [operand for operand, flag in zip(operands, flags) if flag]
    adapter = adapter_of(tensors[0] if tensors else operands[0])
    require_same_framework(adapter, tensors)
    name = name_of(adapter, tensors[0])
    for x in tensors[1:]:
        name = _dtypes.promote(name, name_of(adapter, x))
    for operand, flag in zip(operands, flags):
        if not flag:
            name = _dtypes.promote_scalar(name, as_scalar(operand))
    name = dtype_in(domain, function, name)
    return adapter, [
        cast(adapter, operand, name) if flag else constant(tensors[0], as_scalar(operand), (), name)
        for operand, flag in zip(operands, flags)
    ]


def require_compatible(*tensors: Tensor) -> None:
    """After a kernel has raised: name the cause if it is two frameworks or two devices."""
    adapter = adapter_of(tensors[0])
    require_same_framework(adapter, tensors)
    devices = {adapter.devices.locate(x) for x in tensors}
    if len(devices) > 1:
        names = sorted(kind if index is None else f"{kind}:{index}" for kind, index in devices)
        raise DeviceError(f"one call got tensors on {' and '.join(names)}. Use compat.to_device.")


def require_broadcastable(*tensors: Tensor) -> None:
    broadcast_shapes(*[x.shape for x in tensors])
    require_compatible(*tensors)


def unary_kernel(name: str, domain: Domain) -> Callable[[Tensor], Tensor]:
    """Return a function that calls an elementwise kernel. The domain has float32 and float64."""

    def function(x: Tensor, /) -> Tensor:
        adapter = dispatch.first
        if isinstance(x, adapter.TYPES) and x.dtype in adapter.FLOATS:
            return getattr(adapter.elementwise, name)(x)
        return general(name, domain, x)

    return function


def binary_kernel(name: str, domain: Domain) -> Callable[[Operand, Operand], Tensor]:
    """Like `unary_kernel`, for two operands of which one may be a scalar."""

    def function(x1: Operand, x2: Operand, /) -> Tensor:
        adapter = dispatch.first
        if isinstance(x1, adapter.TYPES):
            dtype = x1.dtype
            if dtype in adapter.FLOATS:
                if isinstance(x2, adapter.TYPES):
                    if x2.dtype in (dtype,):  # not ==, which is slow on Paddle
                        try:
                            return getattr(adapter.elementwise, name)(x1, x2)
                        except Exception:
                            require_broadcastable(x1, x2)
                            raise
                elif isinstance(x2, (float, int)) and name in adapter.elementwise.WITH_SCALAR:
                    return adapter.elementwise.WITH_SCALAR[name](x1, float(x2))
        return general(name, domain, x1, x2)

    return function


def elementwise(domain: Domain) -> Callable[[Stub], Stub]:
    """Turn a signature with a docstring into the function that calls the kernel of its name."""

    def implement(stub: Stub) -> Stub:
        make = unary_kernel if stub.__code__.co_argcount == 1 else binary_kernel
        function = make(stub.__name__, domain)
        # Not functools.wraps: Paddle's compiler would follow it, and compile the empty stub.
        for attribute in WRAPPER_ASSIGNMENTS:
            setattr(function, attribute, getattr(stub, attribute))
        return typed("Stub", function)

    return implement


def general(name: str, domain: Domain, *operands: Any) -> Tensor:
    """Call an elementwise kernel on operands of any dtype."""
    adapter, tensors = promoted(name, domain, *operands)
    try:
        return adapter.dtypes.widened(getattr(adapter.elementwise, name), *tensors)
    except Exception:
        require_broadcastable(*tensors)
        raise


def holds_any(mask: Tensor) -> bool:
    """Read whether a bool tensor holds a true value. Only where `is_readable` allows it."""
    return 0 not in mask.shape and bool(mask.any())
