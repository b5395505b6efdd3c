"""The rows of the top-level namespace."""

import numpy as np
from scipy import special

from tests.table.rows import ANY, BOOL, COMPLEX, FLOAT, FULL, INT, NUMERIC, REAL, call, row


def one(low=-3, high=3):
    return lambda d: call(d.array(None, low, high))


def two(low=-3, high=3, second=None):
    def draw(d):
        shape = d.shape()
        x1, x2 = (
            d.array(d.pick(shape, d.smaller(shape)), low, high),
            d.array(shape, *second or (low, high)),
        )
        if d.dtype not in COMPLEX and d.int(0, 3) == 3:
            return call(x1, d.pick(x2.dtype.type(2).item(), x2.dtype.type(1.5).item()))
        return call(x1, d.pick(x2, x2[(0,) * x2.ndim + (...,)] if x2.size else x2))

    return draw


def along(draw_options=lambda d, x: {}, least_axes=1, least=0):
    def draw(d):
        x = d.array(d.shape(least_axes, 3, least))
        return call(x, **draw_options(d, x))

    return draw


def reducing(least=0, **choices):
    def options(d, x):
        chosen = {name: d.pick(*values) for name, values in choices.items()}
        return {"axis": d.axes(x), "keepdims": d.flag(), **chosen}

    return along(options, 0, least)


def with_axis(d, x):
    return {"axis": d.axis(x)}


def floating(function):
    return lambda *xs: function(
        *(np.asarray(x, "float32") if np.asarray(x).dtype.kind in "biu" else x for x in xs)
    )


def same_dtype(function):
    return lambda x, *args, **kwargs: np.asarray(function(x, *args, **kwargs)).astype(x.dtype)


# Elementwise
row("abs negative positive sign square", one(), NUMERIC)
row("real conj isfinite isinf isnan logical_not", one(), NUMERIC)
row("imag", one(), COMPLEX)
for name in "exp expm1 sin cos tan sinh cosh tanh asinh atan".split():  # noqa: SIM905
    row(name, one(-1.25, 1.25), reference=floating(getattr(np, name)))
for name in "sqrt log log1p log2 log10 acosh reciprocal".split():  # noqa: SIM905
    row(name, one(1.25, 4), reference=floating(getattr(np, name)))
for name in "asin acos atanh".split():  # noqa: SIM905
    row(name, one(-0.75, 0.75), FLOAT + COMPLEX)
row("rsqrt", one(1, 4), REAL, floating(lambda x: 1 / np.sqrt(x)))
row("erf", one(), REAL, floating(same_dtype(special.erf)))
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


# Reductions
def spread(function):
    def reference(x, axis, keepdims, correction):
        count = x.size // max(1, np.sum(x, axis).size)
        result = function(x, axis=axis, keepdims=keepdims, ddof=correction)
        return result if count > correction else result * np.nan

    return reference


def logsumexp(x, axis, keepdims):
    return np.log(np.sum(floating(np.exp)(x), axis=axis, keepdims=keepdims))


def differencing(d):
    x = d.array(d.shape(1))
    return call(x, axis=d.axis(x), n=d.int(1, 3), **d.pick({}, {"prepend": x}, {"append": x}))


row("sum mean all any count_nonzero", reducing())
row(
    "prod",
    lambda d: call(x := d.array(d.shape(0, 2), -1.5, 1.5), axis=d.axes(x), keepdims=d.flag()),
)
row("max min", reducing(1), REAL + BOOL)
row("median", reducing(1), REAL)
row("var", reducing(correction=(0, 1, 0.5)), REAL, spread(np.var))
row("std", reducing(correction=(0, 1, 0.5)), REAL, spread(np.std))
row("logsumexp", reducing(), REAL, logsumexp)
row(
    "argmax argmin",
    along(lambda d, x: {"axis": d.pick(None, d.axis(x)), "keepdims": d.flag()}, least=1),
    REAL + BOOL,
)
row(
    "cumulative_sum cumulative_prod",
    along(lambda d, x: {"axis": d.axis(x), "include_initial": d.flag()}),
)
row("diff", differencing, NUMERIC)


# Shapes
def joining(d):
    x = d.array(d.shape(1))
    axis = d.axis(x)
    shape = list(x.shape)
    shape[axis] = d.size()
    return [x, d.array(shape), x][: d.int(1, 3)], axis


def squeezing(d):
    x = np.expand_dims(y := d.array(), axis := d.int(-y.ndim - 1, y.ndim))
    return call(x, d.pick(axis, (axis,)))


def splitting(d):
    x = d.array(d.shape(1))
    length = x.shape[axis := d.axis(x)]
    cut = d.int(0, length)
    return call(
        x,
        axis=axis,
        **d.pick({"size": d.int(1, 3)}, {"size": [cut, length - cut]}, {"sections": length or 2}),
    )


def split(x, axis, size=None, sections=None):
    cuts = range(size, x.shape[axis], size) if isinstance(size, int) else size and size[:1]
    return np.split(x, sections or list(cuts), axis)


def repeating(d):
    x = d.array(d.shape(1))
    return call(x, d.int(0, 3), axis=d.pick(None, d.axis(x)))


def padding(d):
    mode = d.pick("constant", "edge", "reflect", "symmetric", "wrap")
    x = d.array(d.shape(1, 3, least=int(mode != "constant")))
    pairs = [(d.int(0, 5), d.int(0, 2)) for _ in x.shape]
    return call(
        x, d.pick(pairs, pairs[0], 1), mode, **{"constant_values": 1} if mode == "constant" else {}
    )


def permuting(d):
    x = d.array()
    return call(x, tuple(int(axis) - x.ndim * d.flag() for axis in d.rng.permutation(x.ndim)))


row(
    "reshape",
    lambda d: call(x := d.array(), d.pick(x.shape[::-1], (x.size,), (-1,), (1, *x.shape))),
)
row("permute_dims permute", permuting, reference=np.permute_dims)
row("matrix_transpose linalg.matrix_transpose", lambda d: call(d.matrices()))
row("moveaxis", lambda d: call(x := d.array(d.shape(1)), d.axis(x), d.axis(x)))
row(
    "expand_dims unsqueeze",
    lambda d: call(x := d.array(), d.int(-x.ndim - 1, x.ndim)),
    reference=np.expand_dims,
)
row("squeeze", squeezing)
row("broadcast_to", lambda d: call(d.array(d.smaller(shape := d.shape())), shape))
row("broadcast_arrays", lambda d: call(x := d.array(), d.array(d.smaller(x.shape))))
row(
    "meshgrid",
    lambda d: call(
        *(d.array(d.shape(1, 1)) for _ in range(d.int(1, 3))), indexing=d.pick("xy", "ij")
    ),
)
row("flip", along(lambda d, x: {"axis": d.axes(x)}, 0))
row("roll", lambda d: call(x := d.array(d.shape(1)), d.int(-5, 5), axis=d.pick(None, d.axis(x))))
row("tile", lambda d: call(d.array(), d.shape()))
row("tril triu", lambda d: call(d.matrices(), k=d.int(-5, 5)))
row("concat", lambda d: call((j := joining(d))[0], axis=d.pick(j[1], None)))
row("cat", lambda d: call(*joining(d)), reference=np.concatenate)
row("stack", lambda d: call([x := d.array(), d.array(x.shape)], axis=d.int(-x.ndim - 1, x.ndim)))
row("unstack", along(with_axis))
row("split", splitting, reference=split)
row("repeat", repeating)
row("pad", padding)
row("contiguous", one(), reference=np.array)
row("asarray", one())
row("tensor", one(), reference=np.array, gradient=False)
row(
    "astype",
    lambda d: call(
        d.array(None, 0, 3),
        d.pick("complex128", "bool")
        if d.dtype in COMPLEX
        else d.pick("float64", "complex128", "int32", "bool"),
    ),
    special=False,
)
row("zeros_like ones_like", one(), gradient=False)
row("full_like", lambda d: call(d.array(), 1), gradient=False)


# Indexing
def indexing(d, *, distinct=False):
    x = d.array(d.shape(1, 3))
    axis, shape = d.axis(x), list(x.shape)
    shape[axis] = d.size() if x.shape[axis] else 0
    if distinct:
        return (
            x,
            np.argsort(d.rng.random(x.shape), axis).take(range(x.shape[axis] // 2), axis),
            axis,
        )
    return x, d.indices(shape, x.shape[axis]), axis


def taking(d):
    x = d.array(d.shape(1))
    size = x.shape[axis := d.axis(x)]
    return x, d.indices(d.size() if size else 0, size), axis


def put_along_axis(x, indices, values, axis):
    np.put_along_axis(result := x.copy(), indices, values, axis)
    return result


def index_add(x, indices, values, axis):
    np.add.at(result := x.copy(), (slice(None),) * (axis % x.ndim) + (indices,), values)
    return result


row("take", lambda d: call(*(t := taking(d))[:2], axis=t[2]))
row(
    "index_select",
    lambda d: call((t := taking(d))[0], t[2], t[1]),
    reference=lambda x, dim, i: np.take(x, i, dim),
)
row("take_along_axis", lambda d: call(*(t := indexing(d))[:2], axis=t[2]))
row(
    "gather",
    lambda d: call((t := indexing(d))[0], t[2], t[1]),
    reference=lambda x, dim, i: np.take_along_axis(x, i, dim),
)
row(
    "put_along_axis",
    lambda d: call(*(t := indexing(d, distinct=True))[:2], d.array(t[1].shape), axis=t[2]),
    reference=put_along_axis,
)
row(
    "index_add",
    lambda d: call(*(t := taking(d))[:2], d.array(np.take(*t).shape), axis=t[2]),
    reference=index_add,
)
row("nonzero", along(), reads=True)


# Sorting and sets
def argsort(x, axis, descending):
    if not descending:
        return np.argsort(x, axis, stable=True)
    return x.shape[axis] - 1 - np.flip(np.argsort(np.flip(x, axis), axis, stable=True), axis)


def topk(x, k, axis, largest):
    indices = argsort(x, axis, largest).take(range(k), axis)
    return np.take_along_axis(x, indices, axis), indices


def unique(*fields):
    def reference(x):
        indices = np.argsort(flat := x.ravel(), stable=True)
        starts = np.r_[True, flat[indices][1:] != flat[indices][:-1]][: x.size]
        inverse = np.empty(x.size, "int64")
        inverse[indices] = np.cumsum(starts) - 1
        found = (
            flat[indices[starts]],
            indices[starts],
            inverse.reshape(x.shape),
            np.bincount(inverse),
        )
        return [found[field] for field in fields]

    return reference


sorting = along(lambda d, x: {"axis": d.axis(x), "descending": d.flag()})
row("argsort", sorting, REAL + BOOL, argsort)
row("sort", sorting, REAL + BOOL, lambda x, **o: np.take_along_axis(x, argsort(x, **o), o["axis"]))
row(
    "topk",
    along(
        lambda d, x: {
            "axis": (a := d.axis(x)),
            "k": d.int(min(1, x.shape[a]), x.shape[a]),
            "largest": d.flag(),
        }
    ),
    REAL,
    topk,
)
row(
    "searchsorted",
    lambda d: call(np.sort(d.array(d.shape(1, 1))), d.array(), side=d.pick("left", "right")),
    REAL + BOOL,
)
row("isin", lambda d: call(d.array(), d.array(), invert=d.flag()))
row("unique_all", one(), ANY, unique(0, 1, 2, 3), reads=True)
row("unique_counts", one(), ANY, unique(0, 3), reads=True)
row("unique_inverse", one(), ANY, unique(0, 2), reads=True)
row("unique_values", one(), ANY, unique(0), reads=True)


# Products
def multiplying(d):
    inner, batch = d.size(), d.shape(0, 2)
    left = d.pick((inner,), (*batch, d.size(), inner))
    return call(d.array(left), d.array(d.pick((inner,), (*d.smaller(batch), inner, d.size()))))


def contracting(d):
    shared = d.shape(0, 2)
    x1, x2 = d.array(d.shape(0, 1) + shared), d.array(shared + d.shape(0, 1))
    return call(
        x1, x2, axes=d.pick(len(shared), (tuple(range(-len(shared), 0)), tuple(range(len(shared)))))
    )


def summing(d):
    equation = d.pick(
        "ij,jk->ik",
        "bij,bjk",
        "ii->i",
        "ii",
        "ij->",
        "i,j->ji",
        "...j,j->...",
        "ij,jk,ki->i",
        "ij,ij->j",
        "iji,j",
        "...i,...i->...",
    )
    sizes = {label: d.size() for label in "bijk"}
    batch = d.shape(0, 2)
    terms = equation.partition("->")[0].split(",")
    shapes = [
        d.smaller(batch) * ("..." in t) + tuple(sizes[k] for k in t.strip(".")) for t in terms
    ]
    return call(equation, *map(d.array, shapes))


row("matmul linalg.matmul", multiplying, NUMERIC, special=False)
row("tensordot linalg.tensordot", contracting, NUMERIC, special=False)
row(
    "vecdot linalg.vecdot",
    lambda d: call(x := d.array(d.shape(1)), d.array(x.shape), axis=d.int(-x.ndim, -1)),
    NUMERIC,
    special=False,
)
row("einsum", summing, NUMERIC, special=False)
