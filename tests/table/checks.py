"""The check of a row whose reference is NumPy."""

import warnings

import numpy as np

import compat
from tests.table.gradients import check_derivatives
from tests.table.rows import BOOL, INT, as_tensors, results_of

__all__ = ["check_derivatives", "check_values"]

_TOLERANCE = {"float16": 1e-2, "bfloat16": 6e-2, "float32": 3e-5, "complex64": 3e-5}


def _expected_dtype(row, array, drawn):
    """NumPy's, but where compat follows torch."""
    if array.dtype == "uint64":
        return "int64"
    if array.dtype.kind == "f" and row.name != "astype":
        if drawn in INT + BOOL:
            return "float32"
        return "bfloat16" if drawn == "bfloat16" else array.dtype.name
    return array.dtype.name


def check_values(row, draw, device="cpu"):
    args, kwargs = row.draw(draw)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)
        expected = [np.asarray(array) for array in results_of(row.expected(args, kwargs))]
    actual = results_of(row.actual(*as_tensors((args, kwargs), draw.dtype, device)))
    note = f"{row.name} of {draw.dtype}: {args} {kwargs}"
    assert len(actual) == len(expected), note
    for got, want in zip(actual, expected, strict=True):
        if isinstance(got, bool):
            assert got == want, note
            continue
        dtype = _expected_dtype(row, want, draw.dtype)
        assert (str(got.dtype).rpartition(".")[2], tuple(got.shape)) == (dtype, want.shape), note
        # Paddle leaves an empty result on the CPU when a plugin borrows its kernels.
        assert compat.device_of(got) == compat.Device(device) or not want.size, note
        tolerance = max(_TOLERANCE.get(name, 1e-10) for name in (dtype, draw.dtype))
        if want.dtype.kind in "fc":
            scale = np.abs(want[np.isfinite(want)]).max(initial=1)
            np.testing.assert_allclose(
                compat.to_numpy(got), want, tolerance, tolerance * float(scale), err_msg=note
            )
        else:
            np.testing.assert_array_equal(compat.to_numpy(got), want, note)
