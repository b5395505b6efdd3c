"""`torch.testing`: comparing tensors, and making random ones."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from compat import _dtypes
from compat._devices.placement import device_of
from compat._grad.flags import set_requires_grad
from compat._ops.conversion import to_numpy
from compat._registry.dispatch import is_tensor
from compat._testing.closeness import TOLERANCES
from compat._typing import DeviceLike, DType, Tensor
from compat.torch._modules import complete
from compat.torch._sizes import sizes_from
from compat.torch._table import FUNCTIONS, METHODS

_NUMBERS = {bool: "bool", int: "int64", float: "float64", complex: "complex128"}


class _Leaf(NamedTuple):
    kind: str  # only leaves of one kind can be compared
    values: Any
    dtype: str
    device: str = "cpu"
    stride: tuple[int, ...] = ()


def _leaf(x: Any) -> _Leaf:
    if is_tensor(x):
        dtype = _dtypes.dtype_name(x.dtype)
        return _Leaf("tensor", to_numpy(x), dtype, str(device_of(x)), METHODS["stride"](x))
    if isinstance(x, np.ndarray):
        return _Leaf("array", x, x.dtype.name, stride=x.strides)
    number = x.item() if isinstance(x, np.generic) else x
    for kind, dtype in _NUMBERS.items():
        if isinstance(number, kind):
            return _Leaf("boolean" if kind is bool else "number", np.asarray(number), dtype)
    if x is None:
        return _Leaf("None", np.asarray(0), "None")
    raise TypeError(f"cannot compare a {type(x).__name__}. Give tensors, arrays or numbers.")


def _is_sequence(x: object) -> bool:
    return isinstance(x, Sequence) and not isinstance(x, str)


def _pairs(actual: Any, expected: Any, path: str = "") -> Iterator[tuple[str, _Leaf, _Leaf]]:
    if _is_sequence(actual) and _is_sequence(expected):
        if len(actual) != len(expected):
            raise AssertionError(f"The lengths{path} differ: {len(actual)} != {len(expected)}")
        keys: Any = range(len(expected))
    elif isinstance(actual, Mapping) and isinstance(expected, Mapping):
        if unmatched := set(actual) ^ set(expected):
            raise AssertionError(f"The keys{path} differ: only one side has {unmatched}")
        keys = expected
    else:
        first, second = _leaf(actual), _leaf(expected)
        if first.kind != second.kind:
            raise TypeError(f"cannot compare a {first.kind} with a {second.kind}{path}")
        yield path, first, second
        return
    for key in keys:
        yield from _pairs(actual[key], expected[key], f"{path or ' at '}[{key!r}]")


def _value_fault(
    actual: _Leaf, expected: _Leaf, rtol: float | None, atol: float | None, equal_nan: bool
) -> str | None:
    if rtol is None or atol is None:
        usual = [TOLERANCES.get(leaf.dtype, (0, 0)) for leaf in (actual, expected)]
        rtol, atol = map(max, zip(*usual, strict=True))
    a, b = actual.values, expected.values
    wide = np.result_type(a, b, np.float64)
    with np.errstate(all="ignore"):
        gap, size = np.abs(a.astype(wide) - b), np.abs(b.astype(wide))
        # Large integers that differ can be one float, so a gap of 0 proves nothing.
        close = (a == b) | (np.isfinite(gap) & (gap <= atol + rtol * size) & (rtol + atol > 0))
        close |= equal_nan & np.isnan(a) & np.isnan(b)
        relative = gap / size
    if close.all():
        return None
    noun = "Tensor-likes" if a.ndim else "Scalars"
    lines = [f"{noun} are not {'close' if rtol or atol else 'equal'}!", ""]
    lines.append(f"Mismatched elements: {np.count_nonzero(~close)} / {a.size}")
    for kind, gaps, limit in (("absolute", gap, atol), ("relative", relative, rtol)):
        worst = tuple(map(int, np.unravel_index(np.argmax(np.where(close, -1, gaps)), a.shape)))
        lines.append(
            f"Greatest {kind} difference: {gaps[worst]} at index {worst}, "
            f"{a[worst]} for {b[worst]} (up to {limit} allowed)"
        )
    return "\n".join(lines)


def assert_close(
    actual: Any,
    expected: Any,
    *,
    allow_subclasses: bool = True,
    rtol: float | None = None,
    atol: float | None = None,
    equal_nan: bool = False,
    check_device: bool = True,
    check_dtype: bool = True,
    check_layout: bool = True,
    check_stride: bool = False,
    msg: str | Callable[[str], str] | None = None,
) -> None:
    """Assert that tensors, arrays or numbers are close, alone or in sequences and mappings.

    Close means `abs(actual - expected) <= atol + rtol * abs(expected)`, by default with the
    tolerances of the coarser dtype.

    >>> x = compat.torch.ones(2)
    >>> compat.torch.testing.assert_close({"x": x}, {"x": x * (1 + 1e-7)})
    """
    __tracebackhide__ = True
    if (rtol is None) != (atol is None):
        raise ValueError("give both of rtol and atol, or neither")
    checked = {"device": check_device, "dtype": check_dtype, "stride": check_stride}
    for path, first, second in list(_pairs(actual, expected)):
        sides = {"shape": (first.values.shape, second.values.shape)}
        sides |= {
            key: (getattr(first, key), getattr(second, key)) for key in checked if checked[key]
        }
        faults = [
            f"The values for attribute {key!r} do not match: {own} != {other}."
            for key, (own, other) in sides.items()
            if own != other
        ]
        if fault := faults[0] if faults else _value_fault(first, second, rtol, atol, equal_nan):
            fault += f"\n\nThey differ{path}." if path else ""
            raise AssertionError(msg(fault) if callable(msg) else msg or fault)


def assert_allclose(
    actual: Any,
    expected: Any,
    rtol: float | None = None,
    atol: float | None = None,
    equal_nan: bool = True,
    msg: str = "",
) -> None:
    """The older and looser form of `assert_close`, which converts what it is given."""
    actual = FUNCTIONS["as_tensor"](actual)
    expected = (
        expected if is_tensor(expected) else FUNCTIONS["tensor"](expected, dtype=actual.dtype)
    )
    if rtol is None and atol is None:
        loose = {"float16": (1e-3, 1e-3), "float32": (1e-4, 1e-5), "float64": (1e-5, 1e-8)}
        both = [loose.get(_dtypes.dtype_name(x.dtype), (0, 0)) for x in (actual, expected)]
        rtol, atol = map(max, zip(*both, strict=True))
    assert_close(
        actual, expected, rtol=rtol, atol=atol, equal_nan=equal_nan, check_dtype=False, msg=msg
    )


def _bounds(name: str, low: float | None, high: float | None) -> tuple[float, float]:
    is_whole = _dtypes.CATEGORY[name] < _dtypes.FLOAT
    if name == "bool":
        least, most, usual = 0, 2, (0, 2)
    else:
        info = FUNCTIONS["iinfo" if is_whole else "finfo"](name)
        least, most, usual = info.min, info.max + (name != "int64" and is_whole), (-9, 9 + is_whole)
    low, high = usual[0] if low is None else low, usual[1] if high is None else high
    if not (low < high or (low == high and not is_whole)) or high < least or low >= most:
        raise ValueError(f"no {name} lies from low={low} up to high={high}")
    low, high = max(low, least), min(high, most)
    return (math.ceil(low), math.ceil(high)) if is_whole else (low, high)


def make_tensor(
    *shape: Any,
    dtype: DType,
    device: DeviceLike,
    low: float | None = None,
    high: float | None = None,
    requires_grad: bool = False,
    noncontiguous: bool = False,
    exclude_zero: bool = False,
    memory_format: Any = None,
) -> Tensor:
    """Return a tensor of values that are uniform in `[low, high)`, by default from -9 to 9."""
    name, sizes = _dtypes.dtype_name(dtype), tuple(sizes_from(shape))
    category, is_whole = _dtypes.CATEGORY[name], _dtypes.CATEGORY[name] < _dtypes.FLOAT
    if noncontiguous and memory_format is not None:
        raise ValueError("give noncontiguous or memory_format, not both")
    if requires_grad and is_whole:
        raise ValueError(f"a tensor of {name} cannot require a gradient")
    low, high = _bounds(name, low, high)
    spaced = noncontiguous and math.prod(sizes) > 1
    sizes = (*sizes[:-1], 2 * sizes[-1]) if spaced else sizes
    if is_whole:
        x = FUNCTIONS["randint"](low, high, sizes, dtype=dtype, device=device)
    else:
        parts = (*sizes, 2) if category == _dtypes.COMPLEX else sizes
        x = FUNCTIONS["empty"](parts, dtype=_dtypes.real_of(name), device=device)
        scale = 2 if high - low >= FUNCTIONS["finfo"](name).max else 1  # the width would overflow
        x = METHODS["mul_"](METHODS["uniform_"](x, low / scale, high / scale), scale)
        x = FUNCTIONS["view_as_complex"](x) if category == _dtypes.COMPLEX else x
    if exclude_zero:
        instead = 1 if is_whole else FUNCTIONS["finfo"](name).tiny
        x = METHODS["masked_fill"](x, FUNCTIONS["eq"](x, 0), instead)
    x = x[..., 1::2] if spaced else x
    return set_requires_grad(x) if requires_grad else x


__getattr__ = complete(__name__)
