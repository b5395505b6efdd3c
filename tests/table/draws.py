"""Ways to draw arguments, and to adapt NumPy's references, that several topics share."""

import numpy as np

from tests.table.rows import COMPLEX, call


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
