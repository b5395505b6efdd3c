"""Judges a program's outcome by that on real torch."""

import numpy as np

# A gradient that is zero on paper, such as that of a bias before a norm, is rounding noise.
# So each one under the key "gradients" counts as no smaller than this share of the largest there.
NOISE_FLOOR = 1e-2


def _magnitude(array):
    if array.dtype.kind not in "fc":
        return 0.0
    return float(np.abs(array[np.isfinite(array)]).max(initial=0))


def _gap(actual, expected, floor):
    if expected.dtype.kind not in "fc":
        return 0.0 if np.array_equal(actual, expected) else np.inf
    finite = np.isfinite(expected)
    if not np.array_equal(actual[~finite], expected[~finite], equal_nan=True):
        return np.inf
    worst = float(np.abs(actual[finite] - expected[finite]).max(initial=0))
    if np.isnan(worst):
        return np.inf
    return worst and worst / max(_magnitude(expected), floor, np.finfo(float).tiny)


def judge(actual, expected, tolerance):
    """Return "same" with the largest relative difference, or "different" or "error" with why."""
    if "error" in actual:
        return "error", actual["error"]
    actual, expected = actual["values"], expected["values"]
    if unmatched := actual.keys() ^ expected.keys():
        return "different", f"only one side has {min(unmatched)}"
    floors, gaps = {}, {}
    for path, (_, array) in expected.items():
        if "gradients" in path:
            group = path.rpartition("[")[0]
            floors[group] = max(floors.get(group, 0), NOISE_FLOOR * _magnitude(array))
    for path, (dtype, array) in expected.items():
        found_dtype, found = actual[path]
        if (found_dtype, found.shape) != (dtype, array.shape):
            return "different", f"{path} is {found_dtype} {found.shape}, not {dtype} {array.shape}"
        gaps[path] = _gap(found, array, floors.get(path.rpartition("[")[0], 0))
    worst = max(gaps, key=gaps.get)
    if gaps[worst] > tolerance:
        return "different", f"{worst} is off by {gaps[worst]:.1e}"
    return "same", float(f"{gaps[worst]:.0e}")
