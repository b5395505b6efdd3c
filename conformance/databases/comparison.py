"""Finds where two sets of results differ by more than rounding."""

from typing import NamedTuple

import numpy as np

from conformance.databases.sides import Array

TOLERANCES = {"float16": 4e-3, "bfloat16": 3e-2, "float32": 1e-4, "complex64": 1e-4}
DOUBLE_TOLERANCE = 1e-8


class Difference(NamedTuple):
    label: str  # such as "output 0" or "gradient 1"
    kind: str
    detail: str

    def __str__(self):
        return f"{self.label} {self.kind}: {self.detail}"


def differences(expected, found, elementwise, exact=None, tolerance=DOUBLE_TOLERANCE):
    """Yield the differences. A value is right too if it is as near to `exact` as torch's own.

    The tolerance is that of the narrowest dtype in the call. It is relative to each element of an
    elementwise function, and otherwise to the largest element.
    """
    arrays = [x for x in expected.values() if isinstance(x, Array)]
    tolerance = max([tolerance, *[TOLERANCES.get(x.dtype, 0) for x in arrays]])
    extra = [label for label in found if label not in expected and "gradient" not in label]
    for label in [*expected, *extra]:
        a, b = expected.get(label, "nothing"), found.get(label, "nothing")
        if not (isinstance(a, Array) and isinstance(b, Array)):
            if repr(a) != repr(b):
                yield Difference(label, "presence", f"expected {a!r:.60}, got {b!r:.60}")
        elif a.values.shape != b.values.shape:
            yield Difference(label, "shape", f"expected {a.values.shape}, got {b.values.shape}")
        elif a.dtype != b.dtype:
            yield Difference(label, "dtype", f"expected {a.dtype}, got {b.dtype}")
        elif not np.array_equal(a.values, b.values):
            better = (exact or {}).get(label)
            wrong = _wrong(a.values, b.values, better, tolerance, elementwise)
            inputs = _inputs(expected, wrong.shape) if elementwise else []
            yield from _examples(label, wrong, a.values, b.values, inputs)


def _wrong(a, b, better, tolerance, elementwise):
    if a.dtype.kind not in "fc":
        return np.asarray(a != b)
    wrong = _apart(a, b, tolerance, elementwise)
    if isinstance(better, Array) and better.values.shape == a.shape:
        better = better.values.astype(a.dtype)
        wrong = wrong & _apart(better, b, tolerance, elementwise)
        own_error = abs(a - better) if elementwise else _largest(a - better)
        wrong = wrong & ~(abs(b - better) <= 2 * np.where(np.isfinite(own_error), own_error, 0))
    return np.asarray(wrong)


def _largest(x):
    return float(np.abs(np.where(np.isfinite(x), x, 0)).max(initial=0))


def _apart(a, b, tolerance, elementwise):
    scale = 0.1 if elementwise else max(0.1, _largest(a))
    return ~np.isclose(b, a, tolerance, tolerance * scale, equal_nan=True)


def _inputs(results, shape):
    arguments = [x.values for label, x in results.items() if label.startswith("argument")]
    return [np.broadcast_to(x, shape) for x in arguments if x.shape in (shape, ())]


def _examples(label, wrong, a, b, inputs):
    """Yield one wrong element at finite inputs, one at an infinity, and one at a NaN."""
    nan, infinite = (np.any([test(x) for x in inputs], axis=0) for test in (np.isnan, np.isinf))
    kinds = {"value": ~nan & ~infinite, "value at infinity": ~nan & infinite, "value at NaN": nan}
    for kind, mask in kinds.items():
        if (here := wrong & mask).any():
            at = tuple(np.argwhere(here)[0].tolist())
            where = ", ".join(str(x[at]) for x in inputs) or f"index {list(at)}"
            detail = f"expected {a[at]}, got {b[at]} at {where} ({here.sum()} of {here.size})"
            yield Difference(label, kind, detail)
