"""The rows of `compat.torch`'s reductions, scans and sorts."""

from functools import partial

import numpy as np

from tests.table.rows import ANY, BOOL, COMPLEX, FLOAT, FULL, NUMERIC, REAL, Named, call, torch_row

row = partial(torch_row, prefix="torch.")


def dim(d, x):
    return d.axis(x) if x.ndim else d.pick(0, -1)


def over_dims(least=0, **choices):
    def draw(d):
        x = d.array(d.shape(least=least))
        chosen = {name: d.pick(*values) for name, values in choices.items()}
        dims = d.axes(x)
        return call(x, dim(d, x) if dims is None else dims, keepdim=d.flag(), **chosen)

    return draw


def over_one_dim(d):
    x = d.array(d.shape(least=1), -1.5, 1.5)
    return call(x, dim(d, x), d.flag())


def whole(d):
    return call(d.array(d.shape(0, 2, least=1), -1.5, 1.5))


def scanning(d):
    x = d.array(d.shape(0, 2), -1.5, 1.5)
    return call(x, dim(d, x))


def values_only(namespace, function, *args, **kwargs):
    """torch leaves open which of equal values it names."""
    return function(*args, **kwargs).values


def ranking(d):
    x = d.array(d.shape(least=1))
    axis = dim(d, x)
    return call(x, d.int(1, x.shape[axis] if x.ndim else 1), axis, d.flag())


def differencing(d):
    x = d.array(d.shape(1))
    return call(x, d.int(0, 3), d.axis(x), **d.pick({}, {"prepend": x}, {"append": x}))


def quantiles(d):
    x = d.array(d.shape(least=1))
    q = d.pick(0.3, 1.0, np.asarray([0.1, 0.45, 0.8], x.dtype))
    mode = d.pick("linear", "linear", "lower", "higher", "midpoint", "nearest")
    return call(x, q, d.pick(None, dim(d, x)), d.flag(), interpolation=mode)


def searching(d):
    batch = d.shape(0, 2)
    lines = np.sort(d.array((*batch, d.size())), -1)
    values = d.array((*batch, d.size()) if batch else d.shape())
    return call(lines, values, right=d.flag(), out_int32=d.flag())


def observing(d):
    x = d.array((d.size(1), count := d.size(3)))
    weights = {
        "fweights": d.rng.integers(1, 4, count),
        "aweights": d.rng.uniform(1, 2, count).astype(x.real.dtype),
    }
    return call(x, correction=d.int(0, 1), **{k: v for k, v in weights.items() if d.flag()})


row("sum mean all any", over_dims())
row("sum[dtype]", over_dims(dtype=(Named("float64"),)), REAL + BOOL)
row("nansum nanmean", over_dims(), REAL)
row("count_nonzero", lambda d: call(x := d.array(), d.axes(x)))
row("amax amin", over_dims(1), REAL + BOOL)
row("aminmax", lambda d: call(x := d.array(d.shape(least=1)), dim=d.pick(None, dim(d, x))), REAL)
row("prod", over_one_dim)
row("argmax argmin", over_one_dim, REAL)
row("max min", over_one_dim, REAL + BOOL)
row("median nanmedian", over_one_dim, REAL)
row("mode", over_one_dim, REAL, special=False, wrap=values_only)
row("max[all] min[all] median[all] nanmedian[all] prod[all] argmax[all]", whole, REAL)
row("max[two] min[two]", lambda d: call(x := d.array(), d.array(d.smaller(x.shape))), REAL)
row("var std", over_dims(2, correction=(0, 1, 0.5)), FLOAT + COMPLEX)
# torch's running mean turns an infinity into NaN, or not, by where it stands.
row("var_mean std_mean", over_dims(2, correction=(0, 1)), FLOAT + COMPLEX, special=False)
row("var[unbiased]", lambda d: call(d.array(d.shape(1, least=2)), d.flag()), FLOAT)
row("logsumexp", lambda d: call(x := d.array(d.shape(1)), d.axis(x), d.flag()), REAL)
row("cov", observing, FULL + COMPLEX, special=False)
row("corrcoef", lambda d: call(d.generic(d.size(1), 4).reshape(-1, 4)), FULL, special=False)
row("cumsum", scanning)
row("cumprod", scanning, ANY, special=False)
row("cummax cummin", scanning, REAL + BOOL)
row("logcumsumexp", scanning, FLOAT)
row("diff", differencing, NUMERIC + BOOL)
row(
    "sort argsort",
    lambda d: call(x := d.array(), dim=dim(d, x), descending=d.flag(), stable=True),
    REAL + BOOL,
)
row("msort", lambda d: call(d.array()), REAL)
row("topk kthvalue", ranking, REAL, wrap=values_only)
row("quantile nanquantile", quantiles, FULL)
row("searchsorted", searching, REAL)
row(
    "bucketize",
    lambda d: call(d.array(), np.sort(d.array(d.shape(1, 1))), right=d.flag()),
    REAL,
)
