"""The rows of functions that rearrange or convert."""

import numpy as np

from tests.table.draws import along, one, with_axis
from tests.table.rows import COMPLEX, call, row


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
