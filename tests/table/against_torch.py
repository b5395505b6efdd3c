"""The checks of a row whose reference is real torch."""

import re
import warnings
from itertools import compress, repeat

import numpy as np

import compat
from tests.helpers import dtype_of
from tests.table.rows import as_tensors, flattened, mapped, tensors_of

_TOLERANCE = {"float16": 1e-2, "bfloat16": 6e-2, "float32": 3e-5, "complex64": 3e-5}
_REFUSALS = (RuntimeError, ValueError, TypeError, IndexError)
_NO_KERNEL = re.compile("not implemented|not supported|does not support|only supports?", re.I)


def torch_tensors(arguments, dtype):
    import torch

    def convert(array):
        x = torch.from_numpy(array.copy())
        return x.bfloat16() if dtype == "bfloat16" and array.dtype == "float32" else x

    return mapped(convert, arguments)


def assert_like(got, want, drawn, note, factor=1):
    """Compare a result with torch's, in type, dtype, shape and values."""
    assert compat.is_tensor(got) == compat.is_tensor(want), f"{got!r} for {want!r}: {note}"
    if compat.is_tensor(want):
        assert (dtype_of(got), tuple(got.shape)) == (dtype_of(want), tuple(want.shape)), note
        dtypes, got, want = (dtype_of(want), drawn), compat.to_numpy(got), compat.to_numpy(want)
    else:
        assert isinstance(got, type(want)), f"{got!r} for {want!r}: {note}"
        dtypes, got, want = (drawn,), np.asarray(got), np.asarray(want)
    if np.array_equal(got, want):
        return
    assert want.dtype.kind in "fc", f"{got!r} for {want!r}: {note}"
    tolerance = factor * max(_TOLERANCE.get(name, 1e-9) for name in dtypes)
    scale = float(np.abs(want[np.isfinite(want)]).max(initial=1))
    np.testing.assert_allclose(got, want, tolerance, tolerance * scale, err_msg=note)


def _share_memory(x, y):
    if 0 in x.shape or 0 in y.shape:
        return x is y
    if hasattr(x, "_is_shared_buffer_with"):
        return x._is_shared_buffer_with(y)
    return x.untyped_storage().data_ptr() == y.untyped_storage().data_ptr()


def _assert_fresh(ours, torchs, count, note):
    """Past the `count` arguments, a tensor may share memory only where torch's does."""
    for later in range(count, len(ours)):
        for earlier in range(later):
            if _share_memory(ours[later], ours[earlier]):
                shares = 0 in ours[later].shape or _share_memory(torchs[later], torchs[earlier])
                assert shares, f"result {later - count} needs memory of its own: {note}"


def check_like_torch(row, arguments, dtype):
    """Compare results, and the arguments afterwards. Return whether torch gave a result."""
    note = f"{row.name} of {dtype}: {arguments}"
    theirs, ours = torch_tensors(arguments, dtype), as_tensors(arguments, dtype)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            expected = row.native(*theirs)
    except _REFUSALS as refusal:
        try:
            row.actual(*ours)
        except _REFUSALS:
            return False
        # A dtype for which torch merely lacks a kernel is no mistake of the caller's.
        if _NO_KERNEL.search(str(refusal)):
            return False
        raise AssertionError(f"torch raises {refusal!r}: {note}") from None
    actual = row.actual(*ours)
    assert len(flattened(actual)) == len(flattened(expected)), note
    for got, want in zip(flattened(actual), flattened(expected), strict=True):
        assert_like(got, want, dtype, note, row.tolerance)
    for got, want in zip(tensors_of(ours), tensors_of(theirs), strict=True):
        assert_like(got, want, dtype, f"an argument afterwards: {note}", row.tolerance)
    count = len(tensors_of(ours))
    _assert_fresh(tensors_of([ours, actual]), tensors_of([theirs, expected]), count, note)
    return True


def _is_inexact(x):
    return "float" in dtype_of(x) or "complex" in dtype_of(x)


def _weights(y, position):
    rng = np.random.default_rng(position)
    shape = tuple(y.shape)
    parts = rng.integers(2, 9, (2, *shape)) / 4
    return np.asarray(parts[0] + 1j * parts[1] if "complex" in dtype_of(y) else parts[0])


def _gradients(y, inputs, weights):
    seed = compat.backend_of(y)._adapter.creation.from_numpy(weights)
    found = compat.grad(y, inputs, seed, retain_graph=True, allow_unused=True)
    return [compat.zeros_like(x) if g is None else g for x, g in zip(inputs, found, strict=True)]


def _torch_differentiates(row, arguments, dtype, varied):
    theirs = torch_tensors(arguments, dtype)
    for x in compress(filter(_is_inexact, tensors_of(theirs)), varied):
        x.requires_grad_()
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            results = [y for y in tensors_of(row.native(*theirs)) if y.requires_grad]
            if results:
                sum(y.sum().real for y in results).backward()
    except _REFUSALS:
        return False
    return bool(results)


def variable_in_torch(row, arguments, dtype, count):
    """Flag those of the `count` floating arguments by which torch can differentiate this call."""
    if _torch_differentiates(row, arguments, dtype, [True] * count):
        return [True] * count
    alone = np.eye(count, dtype=bool)
    return [count > 1 and _torch_differentiates(row, arguments, dtype, flags) for flags in alone]


def check_gradients_like_torch(row, arguments, dtype, varied=None):
    """Compare the gradient of each result alone, by all floating arguments or the `varied`."""
    note = f"the gradient of {row.name} of {dtype}: {arguments}"
    theirs, ours = torch_tensors(arguments, dtype), as_tensors(arguments, dtype)
    inputs = [
        [
            compat.set_requires_grad(x)
            for x in compress(filter(_is_inexact, tensors_of(side)), varied or repeat(True))
        ]
        for side in (theirs, ours)
    ]
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            expected = {
                position: _gradients(y, inputs[0], _weights(y, position))
                for position, y in enumerate(tensors_of(row.native(*theirs)))
                if y.requires_grad
            }
    except _REFUSALS:
        return
    results = tensors_of(row.actual(*ours))
    for position, wanted in expected.items():
        y = results[position]
        for got, want in zip(_gradients(y, inputs[1], _weights(y, position)), wanted, strict=True):
            assert_like(got, want, dtype, note, row.tolerance)
