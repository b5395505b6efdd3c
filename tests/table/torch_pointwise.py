"""The rows of torch's elementwise functions and operators."""

from functools import partial

import numpy as np

from tests.table.draws import one
from tests.table.rows import (
    ANY,
    BOOL,
    COMPLEX,
    FLOAT,
    FULL,
    INT,
    NUMERIC,
    REAL,
    Named,
    call,
    torch_row,
)

top = partial(torch_row, prefix="torch.")
special = partial(torch_row, prefix="torch.special.")
operator = partial(torch_row, prefix="torch.Tensor.")


def tensors(count, low=-3, high=3, last=None, **choices):
    """Draw tensors that broadcast together, the last from a range of its own, and options."""

    def draw(d):
        shape = d.shape()
        ranges = [(low, high)] * (count - 1) + [last or (low, high)]
        arrays = [d.array(d.pick(shape, shape, d.smaller(shape)), *ends) for ends in ranges]
        return call(*arrays, **{name: d.pick(*values) for name, values in choices.items()})

    return draw


def mixed(low=-3, high=3, last=None, **choices):
    """Draw two operands, of which the second may be a number, or be of another dtype."""
    plain = tensors(2, low, high, last, **choices)

    def draw(d):
        (a, b), options = plain(d)
        if not d.smooth and d.dtype not in COMPLEX:
            wider = np.asarray(2, d.pick("int64", "float64" if d.dtype in FLOAT else "int32"))
            b = d.pick(b, b, 2, 1.5 if d.dtype in FLOAT else 3, wider)
        return call(a, b, **options)

    return draw


operator("__add__ __mul__ __eq__ __ne__", mixed())
operator("__sub__", mixed(), NUMERIC)
operator("__lt__ __le__ __gt__ __ge__", mixed(), REAL + BOOL)
operator("__truediv__", mixed(last=(1, 3)))
operator("__floordiv__ __mod__", mixed(-9, 9, (1, 4)), REAL)
operator("__pow__", mixed(1, 3), NUMERIC)
operator("__and__ __or__ __xor__", mixed(), INT + BOOL)
operator("__lshift__ __rshift__", mixed(last=(0, 70)), INT)
operator("__neg__ __pos__ __abs__", one(), NUMERIC)
operator("__invert__", one(), INT + BOOL)

top("add", mixed(alpha=(1, 2, 0)))
top("sub rsub", mixed(alpha=(1, 2, -3)), NUMERIC)
top("mul eq ne", mixed())
top("lt le gt ge", mixed(), REAL + BOOL)
top("div true_divide", mixed(last=(1, 3)))
top("div[rounded]", mixed(-9, 9, (1, 4), rounding_mode=("trunc", "floor")), REAL)
top("floor_divide remainder fmod", mixed(-9, 9, (1, 4)), REAL)
top("remainder[negative] fmod[negative]", tensors(2, -9, 9, (-4, -1)), FLOAT + INT[:4])
top("pow float_power", mixed(1, 3), NUMERIC)
top("pow[negative]", tensors(2, -2, 2), INT[:4])
top("pow[number]", lambda d: call(d.array(None, 1, 3), d.pick(0, 1, 2, 3, 6, -1, 0.5, -0.5, 2.3)))
top("pow[reflected]", lambda d: call(d.pick(2, 0.5), d.array(None, 0, 3)), REAL)
top("abs neg positive", one(), NUMERIC)
top("square sgn angle conj conj_physical resolve_conj is_conj real", one())
top("isfinite isinf isnan isreal logical_not", one())
top("sign isposinf isneginf", one(), REAL + BOOL)
top("signbit", one(), REAL, special=False)
top("ceil floor trunc round", one(), REAL)
top("round[decimals]", lambda d: call(d.array(None, -99, 99), decimals=d.pick(1, 2, -1)), FULL)
top("frac frexp", one(-9, 9), FLOAT)
top("ldexp", tensors(2), REAL)
top("addcmul", tensors(3, value=(1, 2, 0.5)), NUMERIC)
top("addcdiv", tensors(3, last=(1, 3), value=(1, -0.5)), FLOAT + COMPLEX)
top("lerp", tensors(3, last=(0, 1)), FLOAT + COMPLEX)
top("lerp[number]", lambda d: call(*tensors(2)(d)[0], d.pick(0, 0.25, 0.75, 1)), FLOAT)
top("heaviside", tensors(2), REAL + BOOL)
top("nextafter", tensors(2), FULL, special=False)
top("gcd lcm", tensors(2, -11, 11), INT)
top("copysign", mixed(), REAL, special=False)
top("hypot atan2 logaddexp logaddexp2", tensors(2), FLOAT)
top("maximum minimum fmax fmin", tensors(2), REAL + BOOL)
top("logical_and logical_or logical_xor equal", tensors(2))
top("isclose allclose", tensors(2, rtol=(1e-5, 0.5), atol=(0, 1), equal_nan=(False, True)))
top("bitwise_and bitwise_or bitwise_xor", mixed(), INT + BOOL)
top("bitwise_left_shift bitwise_right_shift", mixed(last=(-1, 9)), INT)
top("bitwise_not", one(), INT + BOOL)

top("clamp", lambda d: call(d.array(), d.pick(None, 0, 0.5, 2.5), d.pick(1, 1.5)), REAL)
top("clamp[tensors]", tensors(3), REAL)
top("clamp_min clamp_max", mixed(), REAL)
top("nan_to_num", tensors(1, nan=(0.0, None, 2), posinf=(None, 9.0), neginf=(None, -9.0)))


def choosing(d):
    (a, b), _ = mixed()(d)
    return call(np.asarray(d.rng.random(a.shape) < 0.5), *d.pick((a, b), (b, a)))


top("where", choosing)
top("where[indices]", one())
operator("where", lambda d: call(x := d.array(), np.asarray(x.real > 0), d.array(x.shape)))

top("imag view_as_real", one(), COMPLEX)
top("view_as_complex", lambda d: call(d.array((*d.shape(least=1), 2))), FULL)
top("complex", tensors(2), FULL)
top("polar", tensors(2, 1, 3), FULL, special=False)

top("exp exp2 expm1 sin cos tan sinh cosh tanh asinh atan sigmoid sinc", one(-1.25, 1.25))
top("sqrt rsqrt log log1p log2 log10 acosh reciprocal", one(1.25, 4))
top("asin acos atanh", one(-0.75, 0.75), FLOAT + COMPLEX)
top("erf erfc i0 deg2rad rad2deg", one(), REAL + BOOL)
top("erfinv", one(-0.75, 0.75), FLOAT)
top("logit", tensors(1, 0.25, 0.75, eps=(None, 0.3)), FLOAT)
top("lgamma digamma", one(0.25, 6), REAL)
top("polygamma", lambda d: call(d.int(0, 3), d.array(None, 0.5, 4)), REAL, special=False)
operator("polygamma", lambda d: call(d.array(None, 0.5, 4), 1), REAL, special=False)
top("mvlgamma", lambda d: call(d.array(None, 2, 5), d.int(1, 3)), REAL)
EDGES = np.array([0, -1, 0.5, 30, np.inf, -np.inf, np.nan])
top(
    "igamma[edges] igammac[edges] special.zeta[edges]",
    lambda d: call(EDGES.astype(d.dtype)[:, None], EDGES.astype(d.dtype)),
    FULL,
    special=False,
    gradient=False,
)
top("igamma igammac", tensors(2, 0.5, 9), FLOAT, special=False)
top("xlogy", tensors(2, last=(0.25, 3)), REAL)

special("erfcx i0e i1 i1e ndtr log_ndtr", one(), FULL + INT)
special("entr", one(0.25, 3), REAL)
special("ndtri", one(0.25, 0.75), FULL)
special("xlog1py", tensors(2, last=(0, 3)), REAL)
special("zeta", tensors(2, 1.5, 5), FULL, special=False)
special("softmax log_softmax logsumexp", lambda d: call(d.array(d.shape(1, least=1)), 0), FULL)
special(
    " ".join(
        [f"{s}chebyshev_polynomial_{kind}" for s in ("", "shifted_") for kind in "tuvw"]
        + ["hermite_polynomial_h hermite_polynomial_he laguerre_polynomial_l legendre_polynomial_p"]
    ),
    tensors(2, -1, 1, (-1, 6)),
    FULL,
    special=False,
    gradient=False,
)

top("result_type", mixed(), wrap=lambda _, f, *args: str(f(*args)).rpartition(".")[2])
top("can_cast", lambda d: call(Named(d.pick(*ANY)), Named(d.dtype)))
top(
    "promote_types",
    lambda d: call(Named(d.pick(*ANY)), Named(d.dtype)),
    wrap=lambda _, f, *args: str(f(*args)).rpartition(".")[2],
)


def lists(count, *rest, low=0.25, high=0.75):
    def draw(d):
        shapes = [d.shape(least=1) for _ in range(2)]
        return call(*[[d.array(shape, low, high) for shape in shapes] for _ in range(count)], *rest)

    return draw


def foreach(names, draw, in_place=True):
    top(names, draw, FULL, prefix="torch._foreach_", special=False)
    if in_place:
        names = " ".join(f"{name}_" for name in names.split())
        top(names, draw, FULL, prefix="torch._foreach_", special=False, gradient=False)


foreach("abs acos asin atan ceil cos cosh erf erfc exp expm1 floor frac lgamma log log10", lists(1))
foreach("log1p log2 neg reciprocal round rsqrt sigmoid sign sin sinh sqrt tan tanh trunc", lists(1))
foreach("add sub mul div pow maximum minimum", lists(2))
foreach("clamp_min clamp_max", lists(1, [0.4, 0.6]))
foreach("addcmul addcdiv", lists(3, [0.5, 2]))
foreach("lerp", lists(2, 0.25))
foreach("clone max norm", lists(1), in_place=False)
top("_foreach_zero_", lists(1), FULL, gradient=False)
top("_foreach_copy_", lists(2), FULL, gradient=False)
