"""The rows of indexing."""

import numpy as np

from tests.table.draws import along
from tests.table.rows import call, row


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
