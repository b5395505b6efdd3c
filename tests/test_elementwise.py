"""Elementwise functions where the table does not reach: far tails, long sums, mixed operands."""

import itertools
import math
import operator

import numpy as np
import pytest
from scipy import special as reference

import compat
from compat._ops import special
from compat._registry import overrides
from compat.torch import special as torch_special
from compat.torch._table import ATTRIBUTES, FUNCTIONS, METHODS
from tests.helpers import paddle_before


@pytest.fixture(autouse=True, params=["overrides", "definitions"])
def path(request, compat_backend):
    if compat_backend.name == "paddle" and paddle_before(3, 3):
        pytest.skip("these repairs are for Paddle 3.3")
    if request.param == "overrides":
        yield
    else:
        with overrides.disabled():
            yield


def gradient(function, values, dtype="float32"):
    x = compat.asarray(values, dtype=dtype, requires_grad=True)
    return compat.to_numpy(compat.grad(compat.sum(function(x)), x)[0])


@pytest.mark.parametrize("count", [40, 5000])
def test_float32_roots_are_exact(count):
    patterns = np.random.default_rng(0).integers(0, 2**32, count, "uint32").view("float32")
    values = np.concatenate([patterns, np.float32([0, 4, math.inf, -1, 1e-45, 9])])
    with np.errstate(invalid="ignore"):
        expected = np.sqrt(values.astype("float64")).astype("float32")
    x = compat.asarray(values, copy=True)
    last_place = 0 if compat.get_backend().name == "paddle" else 2**-23
    np.testing.assert_allclose(compat.to_numpy(compat.sqrt(x)), expected, last_place)
    np.testing.assert_allclose(compat.to_numpy(compat.sqrt(x[::2])), expected[::2], last_place)
    slopes = gradient(compat.sqrt, [4.0, math.inf, 0.0] * count)
    assert slopes.tolist() == [0.25, 0, math.inf] * count


@pytest.mark.parametrize(
    ("function", "values", "expected"),
    [
        (compat.abs, [math.inf, -math.inf, 2, 0, math.nan], [1, -1, 1, 0, 0]),
        (compat.acosh, [math.inf, 1e30], [0, 0]),
        (compat.asinh, [math.inf, -1e30], [0, 0]),
        (lambda x: compat.pow(x, 0), [0.0, 2.0], [0, 0]),
        (lambda x: compat.pow(0.0, x), [0.0, 2.0], [0, 0]),
        (lambda x: compat.hypot(x, x), [0.0, 3.0], [math.nan, math.sqrt(2)]),
        (lambda x: compat.logaddexp(x, x), [-math.inf, 3.0], [math.nan, 1]),
        (special.digamma, [-7.75, -0.3, 2.0], reference.polygamma(1, [-7.75, -0.3, 2.0])),
        (special.digamma, [-1e-5, math.inf], [1e10, 0]),
        (special.i0e, [0.0], [0]),
        (torch_special.entr, [0.0, -0.0, 1.0, math.inf], [math.inf, math.inf, -1, -math.inf]),
    ],
)
def test_gradients_at_edges(function, values, expected):
    found = gradient(function, values * 16)  # enough for the vectorised kernels
    np.testing.assert_allclose(found, list(expected) * 16, 1e-5, 1e-20)


def test_the_divisor_of_a_remainder_gets_the_quotient_that_was_used():
    assert gradient(lambda y: compat.remainder(1.0, y), [0.1], "float64").tolist() == [-9]


@pytest.mark.parametrize("shape", [(8, 3, 224, 224), (1_200_000,)])
@pytest.mark.parametrize(
    "function",
    [compat.add, compat.multiply, compat.maximum, lambda x, s: compat.where(x < 0, x, s)],
)
def test_the_gradient_of_a_broadcast_operand_does_not_drift(function, shape):
    ones = compat.ones(shape)
    assert gradient(lambda s: compat.mean(function(ones, s)), 2.0) == pytest.approx(1, 1e-4)


@pytest.mark.old_paddle_may_refuse
@pytest.mark.parametrize(("dtype", "tolerance"), [("float32", 1e-6), ("float64", 1e-10)])
@pytest.mark.parametrize("shape", [2e5, 1e8, 1e20])
def test_the_incomplete_gamma_function_of_a_huge_shape(shape, dtype, tolerance):
    x = np.append(shape + np.linspace(-4, 4, 9) * shape**0.5, [shape / 2, shape * 2]).astype(dtype)
    a = np.full_like(x, shape)
    with overrides.disabled():
        found = special.upper_gamma(compat.asarray(x), compat.asarray(a))
    expected = reference.gammaincc(a.astype("float64"), x.astype("float64"))
    np.testing.assert_allclose(compat.to_numpy(found), expected, 0, tolerance)


@pytest.mark.parametrize(("dtype", "tolerance"), [("float32", 2e-5), ("float64", 1e-12)])
@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("erfinv", [1e-30, -1e-8, 0.01, 0.4, 0.6, 1 - 2**-24, -1 + 2**-24, 1, -1, 1.5, -math.inf]),
        ("erfc", [-30, -1, 0, 0.4, 0.6, 2, 5, 9, math.inf, -math.inf]),
        ("erfcx", [-5, -0.1, 0, 0.1, 3, 30, 1e6, 1e30, math.inf]),
        ("log_ndtr", [-1e6, -40, -2, -1, 0, 3, 9]),
        ("ndtri", [1e-35, 1e-9, 0.009, 0.02, 0.5, 0.9, 1 - 2**-20, 0, 1, 2]),
        ("digamma", [-2.5, 1e-3, 7, 1e6]),
        ("sinc", [0, 1e-9, 0.07, 0.09, 2.5]),
    ],
)
def test_special_functions_keep_their_digits(name, values, dtype, tolerance):
    values = np.asarray(values, dtype)
    found = compat.to_numpy(getattr(torch_special, name)(compat.asarray(values)))
    np.testing.assert_allclose(found, getattr(reference, name)(values.astype("float64")), tolerance)


def test_the_lower_gamma_function_keeps_its_digits_where_it_is_small():
    a, x = np.array([0.5, 3, 20, 150]), np.array([1e-12, 1e-3, 2, 100])
    found = torch_special.gammainc(compat.asarray(a), compat.asarray(x))
    np.testing.assert_allclose(compat.to_numpy(found), reference.gammainc(a, x), 1e-10)


def test_polygamma_below_zero():
    x = np.array([-7.75, -0.3, 2.0])
    expected = (
        reference.polygamma(2, 1 - x) - 2 * np.pi**3 / np.tan(np.pi * x) / np.sin(np.pi * x) ** 2
    )
    found = special.polygamma(2, compat.asarray(x))
    np.testing.assert_allclose(compat.to_numpy(found)[:2], expected[:2], 1e-10)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_frexp_is_exact_from_the_subnormals_to_the_largest(dtype):
    limits = np.finfo(dtype)
    values = [limits.smallest_subnormal, limits.tiny, limits.max, 1, 1 - limits.epsneg, -8, 0]
    values = np.asarray(values * 4, dtype)
    mantissa, exponent = FUNCTIONS["frexp"](compat.asarray(values))
    assert [mantissa.tolist(), exponent.tolist()] == [part.tolist() for part in np.frexp(values)]


@pytest.mark.parametrize("name", ["abs", "ceil", "floor", "round", "trunc"])
def test_a_large_integer_keeps_its_low_digits(name):
    assert getattr(compat, name)(compat.asarray([2**60 + 1])).tolist() == [2**60 + 1]


def test_a_number_is_not_rounded_to_16_bits_first():
    x = compat.asarray([2.0**-10], dtype="float16")
    assert compat.to_numpy(compat.multiply(x, 2.0**17)).tolist() == [128]
    assert compat.to_numpy(METHODS["__mul__"](x, compat.asarray(2.0**17))).tolist() == [128]


OPERANDS = [
    np.float32([1.5, -0.0, 0, 1e-20, -7, math.inf, math.nan]),
    np.array([3, -1, 2**53 + 1, -5, 1, 7, 39]),
    np.uint8([200, 1, 44, 3, 2, 9, 5]),
    np.array([1, 0, 1, 1, 0, 1, 1], bool),
    np.array(0.1),
    np.array(3),
    *(2, 0, -1, 300, 0.5, -0.0, True, 2**53 + 1),
]


@pytest.mark.parametrize(
    "name",
    "add sub mul truediv floordiv mod pow and or xor lshift rshift eq ne lt le gt ge".split(),
)
def test_operators_promote_as_in_torch(name):
    torch = pytest.importorskip("torch")

    def outcome(function, make, pair):
        try:
            return compat.to_numpy(function(*[make(v) if hasattr(v, "ndim") else v for v in pair]))
        except (RuntimeError, TypeError):
            return None

    for pair in itertools.product(OPERANDS, repeat=2):
        if any(hasattr(operand, "ndim") for operand in pair):
            expected = outcome(getattr(operator, f"__{name}__"), torch.tensor, pair)
            found = outcome(METHODS[f"__{name}__"], compat.asarray, pair)
            assert (found is None) == (expected is None), pair
            if expected is None:
                continue
            assert (found.dtype, found.shape) == (expected.dtype, expected.shape), pair
            if found.dtype.kind == "f":
                np.testing.assert_allclose(found, expected, 1e-5, err_msg=str(pair))
                assert (np.signbit(found) == np.signbit(expected))[expected == 0].all(), pair
            else:
                assert (found == expected).all(), pair


def test_an_operator_defers_to_an_operand_that_it_does_not_know():
    assert METHODS["__eq__"](compat.ones(1), None) is NotImplemented
    with pytest.raises(TypeError, match="tensors or numbers"):
        FUNCTIONS["add"](compat.ones(1), [1])


@pytest.mark.parametrize("path", ["overrides"], indirect=True)  # only a kernel gives a true view
def test_the_parts_of_a_complex_tensor_can_be_written(path):
    z = compat.asarray([1 + 2j, 3 + 4j])
    ATTRIBUTES["imag"].set(z, 5)
    METHODS["mul_"](FUNCTIONS["view_as_real"](z), 2)
    METHODS["add_"](ATTRIBUTES["real"].get(z), 1)
    assert compat.to_numpy(z).tolist() == [3 + 10j, 7 + 10j]


def test_zeta_far_below_zero():
    s, q = np.meshgrid([2.0, 3.0, 2.5], [-1001.2, -12.25, -5.75, -0.25, 0.5, 40.0])
    found = torch_special.zeta(compat.asarray(s), compat.asarray(q))
    np.testing.assert_allclose(compat.to_numpy(found), reference.zeta(s, q), 1e-10)


def test_a_polynomial_of_a_huge_degree_is_refused_at_once():
    with pytest.raises(compat.UnsupportedError, match="up to degree 10,000"):
        torch_special.legendre_polynomial_p(compat.ones(2), 1e20)
