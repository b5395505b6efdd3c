"""The rows of elementwise functions."""

import numpy as np
from scipy import special

from tests.table.draws import floating, one, same_dtype, two
from tests.table.rows import BOOL, COMPLEX, FLOAT, FULL, INT, NUMERIC, REAL, call, row

row("abs negative positive sign square", one(), NUMERIC)
row("real conj isfinite isinf isnan logical_not", one(), NUMERIC)
row("imag", one(), COMPLEX)
for name in "exp expm1 sin cos tan sinh cosh tanh asinh atan".split():
    row(name, one(-1.25, 1.25), reference=floating(getattr(np, name)))
for name in "sqrt log log1p log2 log10 acosh reciprocal".split():
    row(name, one(1.25, 4), reference=floating(getattr(np, name)))
for name in "asin acos atanh".split():
    row(name, one(-0.75, 0.75), FLOAT + COMPLEX)
row("rsqrt", one(1, 4), REAL, floating(lambda x: 1 / np.sqrt(x)))
row("erf", one(), REAL, floating(same_dtype(special.erf)))
row("erfinv", one(-0.75, 0.75), FLOAT, same_dtype(special.erfinv))
row("sigmoid", one(), REAL, floating(same_dtype(special.expit)))
row("ceil floor trunc", one(), REAL)
row("round", one(), NUMERIC)
row("signbit", one(), REAL, special=False)
row("bitwise_invert", one(), INT + BOOL)
row("add multiply equal not_equal logical_and logical_or logical_xor", two())
row("subtract", two(), NUMERIC)
row("divide", two(second=(1, 3)))
row("maximum minimum less less_equal greater greater_equal", two(), REAL + BOOL)
row("atan2 hypot logaddexp", two(), FLOAT)
row("copysign", two(), FLOAT, special=False)
row("nextafter", two(), FULL, gradient=False)
row("pow", two(1, 3), NUMERIC)
row("remainder", two(-9, 9, (1, 4)), REAL)
row("floor_divide", two(-9, 9, (1, 4)), REAL, gradient=False, special=False)
row("bitwise_and bitwise_or bitwise_xor", two(), INT + BOOL)
row("bitwise_left_shift bitwise_right_shift", two(second=(0, 9)), INT)
row(
    "allclose",
    lambda d: call(x := d.array(), d.pick(x, d.array(x.shape)), equal_nan=d.flag()),
    reads=True,
)


def clipping(d):
    x = d.array()
    low, high = d.pick(None, 1, d.array(d.smaller(x.shape), 0, 1)), d.pick(2, d.array((), 2, 3))
    return call(x, low, high)


def choosing(d):
    shape = d.shape()
    return call(
        np.asarray(d.rng.random(d.smaller(shape)) < 0.5), d.array(shape), d.array(d.smaller(shape))
    )


row("clip clamp", clipping, REAL, np.clip)
row("where", choosing)
