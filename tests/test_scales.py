"""Very large and very small values, where a kernel that squares them or adds 1 goes wrong."""

import numpy as np
import pytest

import compat as xp
from tests.helpers import dtype_of, leaf, values

pytestmark = [pytest.mark.usefixtures("compat_backend"), pytest.mark.old_paddle_may_refuse]

MATRIX = np.array([[3.0, 1, -2], [4, -1, 0.5], [1, 2, 2]])
DIRECTIONS = np.array([1.1 + 0.7j, -0.6 + 0.9j, 0.9 + 1e-17j, 1])


def assert_relatively_close(actual, expected, dtype):
    assert dtype_of(actual) == dtype
    np.testing.assert_allclose(values(actual), expected, rtol=100 * np.finfo(dtype).eps)


@pytest.mark.parametrize("mode", ["reduced", "complete"])
@pytest.mark.parametrize("dtype", ["float32", "float64", "complex64", "complex128"])
def test_qr_of_scaled_columns_scales_those_of_r(dtype, mode):
    matrix = MATRIX + 1j * MATRIX.T if "complex" in dtype else MATRIX
    large = float(np.finfo(dtype).max) ** 0.7
    scales = np.array([[[large] * 3], [[1 / large] * 3], [[1 / large, large, 1]]])
    q, r = xp.linalg.qr(xp.asarray(matrix * scales, dtype=dtype), mode=mode)
    expected_q, expected_r = np.linalg.qr(matrix)
    assert_relatively_close(q, [expected_q] * 3, dtype)
    assert_relatively_close(r, expected_r * scales, dtype)


@pytest.mark.parametrize("matrix", [[[1, 2], [1e-25, 3]], [[0, 2], [0, 3]]])
def test_qr_has_numpys_signs_for_a_column_that_is_nearly_done(matrix):
    r = xp.linalg.qr(xp.asarray(matrix, dtype="float32")).R
    assert_relatively_close(r, np.linalg.qr(matrix)[1], "float32")


@pytest.mark.parametrize(("name", "scale"), [("std", 1e25), ("std", 1e-25), ("var", 7e18)])
def test_the_spread_of_values_whose_squares_are_out_of_range(name, scale):
    found = getattr(xp, name)(xp.asarray(MATRIX * scale, dtype="float32"))
    assert_relatively_close(found, getattr(np, name)(MATRIX * scale), "float32")


@pytest.mark.parametrize("scale", [1e-25, 1e-12, 1e-6])
@pytest.mark.parametrize("dtype", ["complex64", "complex128"])
def test_complex_log1p_and_expm1_follow_their_series_near_zero(dtype, scale):
    z = DIRECTIONS * scale
    x = xp.asarray(z, dtype=dtype)
    assert_relatively_close(xp.log1p(x), z - z**2 / 2 + z**3 / 3, dtype)
    assert_relatively_close(xp.expm1(x), z + z**2 / 2 + z**3 / 6, dtype)


@pytest.mark.parametrize(
    ("name", "value", "slope"),
    [
        ("log1p", lambda z: np.log(1 + z), lambda z: 1 / (1 + z)),
        ("expm1", lambda z: np.exp(z) - 1, np.exp),
    ],
)
def test_complex_log1p_and_expm1_and_their_gradients_at_any_distance(name, value, slope):
    z = np.concatenate([DIRECTIONS * scale for scale in (0, 0.3, 0.5, 3)])
    x = leaf(z, "complex128")
    y = getattr(xp, name)(x)
    assert_relatively_close(y, value(z), "complex128")
    assert_relatively_close(xp.grad(xp.sum(xp.real(y)), x)[0], np.conj(slope(z)), "complex128")
