"""The checks that a row can be put through."""

import warnings
from itertools import compress

import numpy as np

import compat
from tests.table.rows import BOOL, INT, as_tensors, mapped, results_of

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


def scalar_function(row, draw, device="cpu"):
    """Return `f` and its float64 inputs. `f` is the row's function under a nonlinear outer one."""
    arguments = row.draw(draw)
    inputs = []
    mapped(lambda a: inputs.append(a) if a.dtype.kind in "fc" else None, arguments)

    def f(*tensors):
        supply = iter(tensors)
        given = mapped(
            lambda a: next(supply) if a.dtype.kind in "fc" else compat.asarray(a, device=device),
            arguments,
        )
        parts = []
        for y in filter(compat.is_tensor, results_of(row.actual(*given))):
            if compat.isdtype(y.dtype, "complex floating"):
                parts += [compat.real(y), compat.imag(y)]
            elif compat.isdtype(y.dtype, "real floating"):
                parts.append(y)
        weights = np.random.default_rng(0)
        terms = [
            compat.sum(
                compat.sin(y * 0.3)
                * compat.asarray(weights.uniform(1, 2, tuple(y.shape)), device=device)
            )
            for y in parts
        ]
        return sum(terms[1:], terms[0]) if terms else None

    return f, inputs


def check_derivatives(row, draw, order=1, device="cpu"):
    """Compare a derivative along a random line with a difference of the order before."""
    f, inputs = scalar_function(row, draw, device)
    # Some inputs are constants, since a rule can fail for just a part of its arguments.
    varied = [draw.pick(True, True, False) for _ in inputs]
    steps = [draw.array(x.shape, -1, 1) * flag for x, flag in zip(inputs, varied, strict=True)]

    def derivative(n, offset):
        xs = [
            compat.asarray(np.asarray(x + offset * step), device=device, requires_grad=flag)
            for x, step, flag in zip(inputs, steps, varied, strict=True)
        ]
        value = f(*xs)
        for taken in range(n):
            if value is None or not compat.requires_grad(value):
                return 0.0
            gradients = compat.grad(
                value, compress(xs, varied), create_graph=taken < n - 1, allow_unused=True
            )
            terms = [
                compat.sum(compat.real(g * compat.asarray(np.asarray(step.conj()), device=device)))
                for g, step in zip(gradients, compress(steps, varied), strict=True)
                if g is not None
            ]
            value = sum(terms[1:], terms[0]) if terms else None
        return 0.0 if value is None else compat.to_numpy(value).item()

    if np.isnan(derivative(0, 0)):
        return  # such as the unbiased variance of one value
    h = 1e-5
    expected = (derivative(order - 1, h) - derivative(order - 1, -h)) / (2 * h)
    np.testing.assert_allclose(
        derivative(order, 0), expected, 2e-6, 2e-6, err_msg=f"{row.name}: {inputs}"
    )
