"""Brings operands to one dtype, and explains the mistakes that a kernel has raised on."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from compat import _dtypes
from compat._dtypes import BOOL, CATEGORY, COMPLEX, FLOAT, HALVES, INTEGER, name_of
from compat._errors import DeviceError
from compat._ops.checks import UNKNOWN, as_scalar, broadcast_shapes, known
from compat._registry.dispatch import adapter_of, is_tensor, require_same_framework
from compat._typing import Scalar, Tensor

if TYPE_CHECKING:
    from compat._contract import Adapter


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
    if UNKNOWN in shape:
        known(UNKNOWN)
    return adapter.creation.full_beside(x, tuple(shape), fitted(value, name), dtype)


def promoted(function: str, domain: Domain, *operands: Any) -> tuple[Adapter, list[Tensor]]:
    """Return the operands, of which some may be scalars, as tensors of one dtype."""
    tensors = [x for x in operands if is_tensor(x)]
    adapter = adapter_of(tensors[0] if tensors else operands[0])
    require_same_framework(adapter, tensors)
    names = [name_of(adapter, x) for x in tensors]
    name = names[0]
    for other in names[1:]:
        name = _dtypes.promote(name, other)
    if len(tensors) == len(operands):
        name = dtype_in(domain, function, name)
        dtype = adapter.dtypes.BY_NAME[name]
        return adapter, [
            x if own == name else adapter.dtypes.cast(x, dtype) for x, own in zip(tensors, names)
        ]
    for x in operands:
        if not is_tensor(x):
            name = _dtypes.promote_scalar(name, as_scalar(x))
    name = dtype_in(domain, function, name)
    return adapter, [
        cast(adapter, x, name) if is_tensor(x) else constant(tensors[0], as_scalar(x), (), name)
        for x in operands
    ]


def in_float32(function: Callable[..., Tensor], *operands: Any) -> Tensor:
    """Call `function` with its 16-bit tensors as float32, and round the result once.

    The first tensor decides. Other operands pass as they are.
    """
    first = [x for x in operands if is_tensor(x)][0]  # noqa: RUF015, for Paddle's tracer
    adapter = adapter_of(first)
    name = name_of(adapter, first)
    if name not in HALVES:
        return function(*operands)
    wide = [
        cast(adapter, x, "float32") if is_tensor(x) and name_of(adapter, x) == name else x
        for x in operands
    ]
    result = function(*wide)
    return cast(adapter, result, name) if name_of(adapter, result) == "float32" else result


def require_compatible(*tensors: Tensor) -> None:
    """After a kernel has raised: name the cause if it is two frameworks or two devices."""
    if len(tensors) == 1:
        return
    adapter = adapter_of(tensors[0])
    require_same_framework(adapter, tensors)
    devices = {adapter.devices.locate(x) for x in tensors}
    if len(devices) > 1:
        names = sorted(kind if index is None else f"{kind}:{index}" for kind, index in devices)
        raise DeviceError(f"one call got tensors on {' and '.join(names)}. Use compat.to_device.")


def require_broadcastable(*tensors: Tensor) -> None:
    broadcast_shapes(*[x.shape for x in tensors])
    require_compatible(*tensors)


def holds_any(mask: Tensor) -> bool:
    """Read whether a bool tensor holds a true value. Only where `is_readable` allows it."""
    return 0 not in mask.shape and bool(mask.any())
