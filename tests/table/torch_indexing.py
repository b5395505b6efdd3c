"""The rows of torch's functions that read and write by index or by mask."""

import numpy as np

from tests.table.rows import ANY, FLOAT, INT, NUMERIC, REAL, call, torch_row


def rows(names, draw, *args, **options):
    torch_row(names, draw, *args, prefix="torch.", **options)


def within(d, shape, size):
    return np.asarray(d.rng.integers(0, max(size, 1), shape))


def indexed(d, *, distinct=False):
    """Return a tensor, an axis, and an index that may be smaller along the other axes."""
    x = d.array()
    if not x.ndim:
        return x, d.pick(0, -1), np.zeros((), "int64")
    size = x.shape[axis := d.axis(x)]
    shape = [d.pick(n, n, max(n - 1, min(n, 1))) for n in x.shape]
    if distinct:
        index = np.argsort(d.rng.random([*shape[:axis], size, *shape[axis:][1:]]), axis)
        return x, axis, index.take(range((size + 1) // 2), axis)
    shape[axis] = d.size() if size else 0
    return x, axis, within(d, shape, size)


def scattering(d, *options, distinct=False, **named):
    x, axis, index = indexed(d, distinct=distinct)
    # torch has no gradient for a source that is larger than the index.
    larger = tuple(size + (d.dtype in INT and d.flag()) for size in index.shape)
    return call(x, axis, index, d.array(larger), *options, **named)


def by_slices(d, *options, distinct=False, **named):
    x = d.array(d.shape(1))
    size = x.shape[axis := d.axis(x)]
    index = d.rng.permutation(size)[1:] if distinct else within(d, d.size() if size else 0, size)
    return call(x, axis, index, d.array(x.take(index, axis).shape), *options, **named)


def masked(d):
    x = d.array()
    return x, np.asarray(d.rng.random(d.smaller(x.shape)) < 0.5)


def filling(d):
    return d.pick(1, 2.5, d.array(()))


def putting(d):
    x, accumulate = d.array(), d.flag()
    index = d.indices(3 * bool(x.size), x.size) if accumulate else d.rng.permutation(x.size)[::2]
    return call(x, index, d.array(index.shape), accumulate)


def taking_along(d):
    x = d.array(d.shape(1))
    shape = [d.pick(size, 1) for size in x.shape]
    shape[axis := d.axis(x)] = d.size() if x.size else 0
    return call(x, within(d, shape, x.shape[axis]), d.pick(axis, axis, None))


def slicing(d):
    x = d.array(d.shape(1))
    axis, bounds = d.axis(x), (d.pick(None, 1, -2), d.pick(None, 2, 9), d.int(1, 2))
    part = x.take(np.arange(x.shape[axis])[slice(*bounds)], axis)
    return call(x, d.array(part.shape), axis, *bounds)


def selecting(d):
    x = d.array(d.shape(1, least=1))
    return call(x, d.array(x.take(0, axis := d.axis(x)).shape), axis, d.pick(0, -1))


def on_diagonal(d):
    x, offset = d.matrices(), d.int(-2, 2)
    return call(x, d.array(np.diagonal(x, offset, 0, -1).shape), offset, 0, -1)


rows("gather", lambda d: call(*indexed(d)))
rows("index_select", lambda d: call(*by_slices(d)[0][:3]))
rows("take", lambda d: call(x := d.array(), d.indices(d.shape() if x.size else 0, x.size)))
rows("take_along_dim", taking_along)
rows("masked_select", lambda d: call(*masked(d)))
rows("argwhere", lambda d: call(d.array()), gradient=False)
rows("nonzero", lambda d: call(d.array(), as_tuple=d.flag()), gradient=False)
rows("nonzero_static", lambda d: call(d.array(), size=d.int(0, 5)), gradient=False)
rows("unravel_index", lambda d: call(within(d, d.shape(), 24), d.pick((2, 3, 4), 24)), ("int64",))

rows("scatter", lambda d: scattering(d, distinct=True))
rows("scatter[number]", lambda d: call(*indexed(d), d.pick(1, 2.5)))
rows(
    "scatter[reduce]",
    lambda d: call(*indexed(d), 2, reduce=d.pick("add", "multiply")),
    REAL,
    gradient=False,
)
rows("scatter_add", scattering)
for reduce in ("sum", "mean", "prod", "amax", "amin"):
    dtypes = {"sum": ANY, "mean": NUMERIC}.get(reduce, REAL)
    rows(
        f"scatter_reduce[{reduce}]",
        lambda d, reduce=reduce: scattering(d, reduce, include_self=d.flag()),
        dtypes,
    )
rows("index_add", lambda d: by_slices(d, alpha=d.pick(1, 2)))
rows("index_copy", lambda d: by_slices(d, distinct=True))
rows(
    "index_reduce",
    lambda d: by_slices(d, d.pick("prod", "mean", "amax", "amin"), include_self=d.flag()),
    FLOAT + INT,
)
rows("index_fill", lambda d: call(*by_slices(d, distinct=True)[0][:3], filling(d)))
rows("masked_fill", lambda d: call(*masked(d), filling(d)))
rows("masked_scatter", lambda d: call(*(m := masked(d)), d.array((m[0].size + 1,))))
rows("put", putting)
rows("slice_scatter", slicing)
rows("select_scatter", selecting)
rows("diagonal_scatter", on_diagonal)
rows(
    "as_strided_scatter",
    lambda d: call(d.array((4, 6)), d.array((2, 3)), (2, 3), (7, 2), 1),
    gradient=False,  # torch's own is wrong for the input
)
rows(
    "Tensor.fill_diagonal_",
    lambda d: call(d.array(d.pick(d.shape(2, 2), (7, 2), (2, 2, 2))), 2, d.flag()),
    gradient=False,
)
