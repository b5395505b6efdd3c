"""Comparing two trees, and saying where and how they differ."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from numbers import Number
from typing import Any, NamedTuple

from compat._dtypes import dtype_name, name_of
from compat._ops.conversion import to_numpy
from compat._registry.dispatch import adapter_of, backend_of, is_tensor
from compat._tree import branches_of, tensors_in

_MOST_SHOWN = 10
# Relative and absolute, coarsest first. Those of torch.testing, which users know.
TOLERANCES = {
    "bfloat16": (1.6e-2, 1e-5),
    "float16": (1e-3, 1e-5),
    "float32": (1.3e-6, 1e-5),
    "complex64": (1.3e-6, 1e-5),
    "float64": (1e-7, 1e-7),
    "complex128": (1e-7, 1e-7),
}


def assert_close(
    actual: object,
    expected: object,
    *,
    rtol: float | None = None,
    atol: float | None = None,
    equal_nan: bool = True,
) -> None:
    """Assert that two trees have the same structure and shapes, and close values.

    A leaf is a tensor of either framework on any device, a NumPy array, a number, or a nested
    list of numbers. Two tensors must also have the same dtype. Values are close if
    `abs(actual - expected) <= atol + rtol * abs(expected)`; the defaults follow the coarser
    dtype, and are 0 for integers. Any other leaves must be equal.

    Raises:
        AssertionError: with the path and the worst element of each leaf that differs.
    """
    __tracebackhide__ = True
    Comparison(("actual", "expected"), rtol, atol, equal_nan).check({"": (actual, expected)})


class _Numbers(NamedTuple):
    array: Any
    dtype: str
    framework: str | None


def _numbers(leaf: Any) -> _Numbers | None:
    import numpy as np

    if is_tensor(leaf):
        return _Numbers(to_numpy(leaf), name_of(adapter_of(leaf), leaf), backend_of(leaf).name)
    if not isinstance(leaf, (np.ndarray, np.generic, Number, list, tuple, range)):
        return None
    try:
        array = np.asarray(leaf)
    except (ValueError, TypeError, RuntimeError):
        return None
    name = array.dtype.name
    array = array.astype("float32") if name == "bfloat16" else array
    return _Numbers(array, name, None) if array.dtype.kind in "biufc" else None


def _described(node: object) -> str:
    if is_tensor(node):
        return f"a tensor of shape {tuple(node.shape)}"
    branches = branches_of(node)
    if branches is not None:
        return f"a {type(node).__name__} of {len(branches)}"
    from reprlib import repr as short_repr

    return short_repr(node)


def _are_equal(first: Any, second: Any) -> bool:
    import numpy as np

    if all(type(x).__module__.startswith(("torch", "paddle")) for x in (first, second)):
        try:
            return dtype_name(first) == dtype_name(second)
        except TypeError:
            pass
    if isinstance(first, np.ndarray) or isinstance(second, np.ndarray):
        return np.array_equal(first, second)
    return first is second or bool(first == second)


class Comparison:
    """`sides` name where the two trees came from."""

    def __init__(
        self, sides: tuple[str, str], rtol: float | None, atol: float | None, equal_nan: bool
    ) -> None:
        for name, value in {"rtol": rtol, "atol": atol}.items():
            if value is not None and not value >= 0:
                raise ValueError(f"{name} must be 0 or more, not {value}")
        self._sides, self._rtol, self._atol, self._equal_nan = sides, rtol, atol, equal_nan

    def check(self, pairs: dict[str, tuple[object, object]]) -> None:
        __tracebackhide__ = True
        for pair in pairs.values():
            for tree in pair:
                tensors_in(tree)  # refuses cycles and deep nests
        seen: dict[tuple[int, int], object] = {}
        faults = (f for path, pair in pairs.items() for f in self._faults(path, *pair, seen))
        shown = list(islice(faults, _MOST_SHOWN + 1))
        if shown:
            lines = shown[:_MOST_SHOWN] + ["and more"] * (len(shown) > _MOST_SHOWN)
            raise AssertionError("\n  ".join([f"{' and '.join(self._sides)} differ:", *lines]))

    def _faults(
        self, path: str, first: object, second: object, seen: dict[tuple[int, int], object]
    ) -> Iterator[str]:
        if (id(first), id(second)) in seen:
            return
        seen[id(first), id(second)] = first, second
        left, right = branches_of(first), branches_of(second)
        if left is None or right is None:
            fault = self._leaf_fault(first, second)
        elif isinstance(first, (list, tuple)) != isinstance(second, (list, tuple)) or (
            isinstance(first, (list, tuple)) and len(left) != len(right)
        ):
            fault = self._both(_described(first), _described(second))
        else:
            fault = "; ".join(
                f"only {side} has {', '.join(extra)}"
                for side, own, other in zip(self._sides, (left, right), (right, left), strict=True)
                if (extra := [step for step in own if step not in other])
            )
            for step in left:
                if step in right:
                    yield from self._faults(path + step, left[step], right[step], seen)
        if fault:
            yield f"{path}: {fault}" if path else fault

    def _both(self, first: object, second: object, *leaves: _Numbers) -> str:
        sides = list(self._sides)
        for position, leaf in enumerate(leaves):
            if leaf.framework not in (None, sides[position]):
                sides[position] += f" ({leaf.framework})"
        return f"{sides[0]} has {first}, {sides[1]} has {second}"

    def _leaf_fault(self, first: object, second: object) -> str | None:
        left, right = _numbers(first), _numbers(second)
        if left is None or right is None:
            if left is None and right is None and _are_equal(first, second):
                return None
            return self._both(_described(first), _described(second))
        if left.array.shape != right.array.shape:
            shapes = (f"the shape {leaf.array.shape}" for leaf in (left, right))
            return self._both(next(shapes), next(shapes), left, right)
        if left.framework and right.framework and left.dtype != right.dtype:
            return self._both(left.dtype, right.dtype, left, right)
        return self._value_fault(left, right)

    def _value_fault(self, left: _Numbers, right: _Numbers) -> str | None:
        import numpy as np

        usual = next((t for d, t in TOLERANCES.items() if d in (left.dtype, right.dtype)), (0, 0))
        rtol = usual[0] if self._rtol is None else self._rtol
        atol = usual[1] if self._atol is None else self._atol
        a, b = left.array.ravel(), right.array.ravel()
        with np.errstate(all="ignore"):
            if a.dtype.kind in "fc" or b.dtype.kind in "fc":
                wide = np.result_type(a, b, np.float64)
                gap, size = np.abs(a.astype(wide) - b), np.abs(b.astype(wide))
            else:  # Python's integers neither wrap nor round
                gap, size = np.zeros(a.size), np.abs(b.astype(float))
                gap[a != b] = abs(a[a != b].astype(object) - b[a != b].astype(object))
            close = (a == b) | (np.isfinite(gap) & (gap <= atol + rtol * size))
            if self._equal_nan:
                close |= np.isnan(a) & np.isnan(b)
        if close.all():
            return None
        worst = int(np.argmax(np.where(close, -1, np.nan_to_num(gap, nan=np.inf))))
        where = [int(i) for i in np.unravel_index(worst, left.array.shape)]
        count = f"{np.count_nonzero(~close)} of {a.size} values differ, the worst at {where}: "
        return (
            f"{count if where else ''}{self._both(str(a[worst]), str(b[worst]), left, right)} "
            f"(off by {gap[worst]:.3g}, with rtol={rtol:g} and atol={atol:g})"
        )
