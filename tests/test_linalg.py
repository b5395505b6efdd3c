"""Linear algebra where it is degenerate: singular, repeated, NaN or empty."""

from contextlib import nullcontext

import numpy as np
import pytest

import compat as xp
from compat._ops.linalg.checks import solved
from compat._registry import overrides
from tests.helpers import leaf, values

pytestmark = [pytest.mark.usefixtures("compat_backend", "route"), pytest.mark.old_paddle_may_refuse]

WEIGHTS = np.array([[1.0, 2], [3, 5]])


@pytest.fixture(params=[nullcontext, overrides.disabled], ids=["kernel", "definition"])
def route(request):
    with request.param():
        yield


def gradient(function, matrix):
    x = leaf(matrix, "float64")
    return np.array(values(xp.grad(xp.sum(function(x)), x)[0]))


@pytest.mark.parametrize("matrix", [np.eye(2), [[0.6, -0.8], [0.8, 0.6]], [[1, 1e-6], [0, 1]]])
def test_pinv_has_the_gradient_of_inv_at_repeated_singular_values(matrix):
    inverse = np.linalg.inv(matrix)
    found = gradient(lambda x: xp.linalg.pinv(x) * xp.asarray(WEIGHTS), matrix)
    np.testing.assert_allclose(found, -inverse.T @ WEIGHTS @ inverse.T, atol=1e-12)


@pytest.mark.parametrize("shape", [(4, 3), (3, 4)])
def test_pinv_follows_differences_among_matrices_of_one_rank(shape):
    rng = np.random.default_rng(0)
    column, row = rng.normal(size=(shape[0], 1)), rng.normal(size=(1, shape[1]))
    weights, step = rng.normal(size=shape[::-1]), rng.normal(size=column.shape)
    found = gradient(
        lambda x: xp.linalg.pinv(xp.matmul(x, xp.asarray(row))) * xp.asarray(weights), column
    )
    ends = [
        np.sum(np.linalg.pinv((column + h * step) @ row, 1e-9) * weights) for h in (1e-6, -1e-6)
    ]
    assert np.sum(found * step) == pytest.approx((ends[0] - ends[1]) / 2e-6, rel=1e-6)


def test_the_vectors_of_equal_singular_values_have_no_gradient():
    def rotation(x):
        u, _, vh = xp.linalg.svd(x)
        return xp.matmul(u, vh) * xp.asarray(WEIGHTS)

    assert np.isnan(gradient(rotation, np.eye(2))).any()


def test_equal_and_zero_values_do_no_harm_if_their_vectors_are_unused():
    matrix, expected = np.diag([2.0, 0, 0]), np.zeros((3, 3))
    # The first vector turns by the entry that couples it to another, over the gap of 2.
    expected[1, 0] = 0.5
    found = gradient(lambda x: xp.linalg.svd(x).U[1, 0], matrix)
    np.testing.assert_allclose(found, expected, atol=1e-12)
    found = gradient(lambda x: xp.linalg.eigh(x).eigenvectors[1, 2], matrix)
    np.testing.assert_allclose(found, (expected + expected.T) / 2, atol=1e-12)
    np.testing.assert_allclose(gradient(xp.linalg.svdvals, np.eye(3)), np.eye(3))


def test_nan_passes_through_and_spares_the_rest_of_the_batch():
    batch = np.array([np.full((2, 2), np.nan), 2 * np.eye(2)])
    x, expected = xp.asarray(batch), batch / 4
    np.testing.assert_array_equal(values(xp.linalg.inv(x)), expected)
    np.testing.assert_array_equal(values(xp.linalg.solve(x, xp.eye(2))), expected)
    np.testing.assert_array_equal(gradient(xp.linalg.det, batch), batch)
    np.testing.assert_array_equal(values(xp.linalg.slogdet(x).sign), [0, 1])


def test_a_singular_matrix_spoils_only_its_own_gradient_of_slogdet():
    found = gradient(lambda x: xp.linalg.slogdet(x).logabsdet, [np.ones((2, 2)), 2 * np.eye(2)])
    assert not np.isfinite(found[0]).any()
    np.testing.assert_array_equal(found[1], np.eye(2) / 2)


def test_the_failure_of_a_device_is_not_blamed_on_the_matrix():
    def kernel(x):
        raise RuntimeError("cusolver error: CUSOLVER_STATUS_INTERNAL_ERROR")

    with pytest.raises(RuntimeError, match="cusolver"):
        solved(kernel, "the matrix is singular", [xp.eye(2)])


def test_an_empty_constant_operand_leaves_a_gradient_of_zeros():
    found = gradient(lambda x: xp.matmul(xp.zeros((0, 2), dtype="float64"), x), WEIGHTS)
    np.testing.assert_array_equal(found, np.zeros((2, 2)))


@pytest.mark.parametrize(
    "shapes", [((3,), (3,)), ((3,), (2, 3, 4)), ((2, 5, 3), (3,)), ((2, 1, 5, 3), (4, 3, 2))]
)
def test_the_integer_product_for_accelerators(compat_backend, monkeypatch, shapes):
    if compat_backend.name != "torch":
        pytest.skip("Paddle has the kernel")
    from compat.backends.torch import linalg

    monkeypatch.setattr(linalg, "_MOST_PRODUCTS_AT_ONCE", 20)
    a, b = [np.random.default_rng(0).integers(-(2**28), 2**28, shape) for shape in shapes]
    assert values(linalg.integer_matmul(xp.asarray(a), xp.asarray(b))) == (a @ b).tolist()
