"""The rows of torch's functions that view, cut, join and rearrange."""

import numpy as np

from tests.table.rows import FLOAT, Named, call, torch_row


def rows(names, draw, *args, **options):
    torch_row(names, draw, *args, prefix="torch.", **options)


def dim(d, x):
    """Return an axis of `x`. torch takes 0 and -1 where there is none."""
    return d.axis(x) if x.ndim else d.pick(0, -1)


def with_dim(*rest, least_axes=1):
    return lambda d: call(x := d.array(d.shape(least_axes)), *[f(d, x) for f in rest], dim(d, x))


def new_shape(d, x):
    return d.pick(x.shape[::-1], (x.size,), (-1,), (1, *x.shape), (*x.shape[:1], -1))


def spread(d, x, sizes):
    """Methods take sizes one by one, too."""
    return call(x, *sizes) if sizes and d.flag() else call(x, d.pick(tuple, list)(sizes))


def permutation(d, x):
    return tuple(int(axis) - x.ndim * d.flag() for axis in d.rng.permutation(x.ndim))


def expanding(d):
    x = d.array(d.smaller(shape := d.shape()))
    extra = len(shape) - x.ndim
    return x, tuple(-1 if i >= extra and d.int(0, 3) == 0 else n for i, n in enumerate(shape))


def with_ones(d):
    return d.array(tuple(d.pick(1, size) for size in d.shape()))


def squeezing(d):
    x = with_ones(d)
    return call(x, *d.pick((), (dim(d, x),), (tuple(range(x.ndim))[::2],)))


def narrowing(d):
    x = d.array(d.shape(1))
    size = x.shape[axis := d.axis(x)]
    start = d.int(0, size)
    return call(x, axis, start - size * (d.flag() and start < size), d.int(0, size - start))


def selecting(d):
    x = d.array(d.shape(1, least=1))
    return call(x, axis := d.axis(x), d.int(-x.shape[axis], x.shape[axis] - 1))


def two_axes(d, ndim):
    return [int(axis) - ndim * d.flag() for axis in d.rng.permutation(ndim)[:2]]


def unfolding(d):
    x = d.array()
    axis = dim(d, x)
    return call(x, axis, d.int(0, x.shape[axis] if x.ndim else 1), d.int(1, 3))


def with_sizes(d):
    x = d.array(d.shape(1))
    length = x.shape[axis := d.axis(x)]
    return call(x, [cut := d.int(0, length), length - cut], axis)


def striding(d):
    return call(d.array((4, 6)), (d.size(), 3), (d.int(0, 4), d.int(1, 3)), d.pick(None, 2))


def joining(d):
    x = d.array(d.shape(1))
    shape = list(x.shape)
    shape[axis := d.axis(x)] = d.size()
    return call([x, d.array(shape), d.array((0,))][: d.int(1, 3)], axis)


def interleaving(d):
    x = d.array(d.shape(1))
    axis = d.pick(None, d.axis(x))
    length = x.size if axis is None else x.shape[axis]
    return call(x, d.pick(d.int(0, 3), d.rng.integers(0, 3, length), np.array([2])), axis)


def vectors(d):
    return [d.array(d.shape(1, 1)) for _ in range(d.int(1, 3))]


rows("reshape view_copy", lambda d: call(x := d.array(), new_shape(d, x)))
rows("Tensor.view Tensor.reshape", lambda d: spread(d, x := d.array(), new_shape(d, x)))
rows(
    "Tensor.view[dtype]",
    lambda d: call(d.array((2, 8)), Named(d.pick("uint8", "int32", "int64"))),
    FLOAT,
    gradient=False,
    special=False,
)
rows("Tensor.view_as Tensor.reshape_as", lambda d: call(x := d.array(), d.array(x.shape[::-1])))
rows("flatten", lambda d: call(x := d.array(), *d.pick((), (dim(d, x),), (0, dim(d, x)))))
rows("ravel clone alias_copy Tensor.contiguous", lambda d: call(d.array()))
rows("unflatten", lambda d: call(d.array((d.size(), 6)), -1, d.pick((2, 3), (-1, 2), (6,))))
rows("squeeze squeeze_copy", squeezing)
rows("unsqueeze unsqueeze_copy", lambda d: call(x := d.array(), d.int(-x.ndim - 1, x.ndim)))
rows("transpose transpose_copy swapaxes movedim", with_dim(dim, least_axes=0))
rows("t t_copy", lambda d: call(d.array(d.shape(0, 2))))
rows("adjoint", lambda d: call(d.matrices()))
rows("permute permute_copy", lambda d: call(x := d.array(), permutation(d, x)))
rows("Tensor.permute", lambda d: spread(d, x := d.array(), permutation(d, x)))
rows("broadcast_to expand_copy", lambda d: call(*expanding(d)))
rows("Tensor.expand Tensor.broadcast_to", lambda d: spread(d, *expanding(d)))
rows("Tensor.expand_as", lambda d: call(d.array(d.smaller(shape := d.shape())), d.array(shape)))
rows("broadcast_tensors", lambda d: call(x := d.array(), d.array(d.smaller(x.shape))))
rows("Tensor.sum_to_size", lambda d: call(x := d.array(), d.smaller(x.shape)))
rows("atleast_1d atleast_2d atleast_3d", lambda d: call(*[d.array() for _ in range(d.int(1, 2))]))

rows("narrow", narrowing)
rows("narrow_copy", lambda d: call(d.array((3, d.size())), 0, 1, 2))
rows("select select_copy", selecting)
rows(
    "diagonal diagonal_copy",
    lambda d: call(x := d.array(d.shape(2, 4)), d.int(-3, 3), *two_axes(d, x.ndim)),
)
rows("Tensor.unfold unfold_copy", unfolding)
rows("as_strided as_strided_copy", striding)
rows("unbind unbind_copy", with_dim())
rows(
    "split Tensor.split split_copy unsafe_split chunk tensor_split",
    with_dim(lambda d, x: d.int(1, 4)),
)
rows("split[sizes] split_with_sizes split_with_sizes_copy", with_sizes)
rows("tensor_split[indices]", with_dim(lambda d, x: [d.int(-4, 4) for _ in range(d.int(0, 3))]))
rows("hsplit vsplit dsplit", lambda d: call(d.array((2, 4, 2)), d.pick(1, 2, [1], [3, 1])))

rows("cat", joining)
rows("stack", lambda d: call([x := d.array(), d.array(x.shape)], d.int(-x.ndim - 1, x.ndim)))
rows("hstack vstack dstack column_stack", lambda d: call([x := d.array(), d.array(x.shape)]))
# After an empty vector, torch's own gradient is a row off.
rows(
    "block_diag",
    lambda d: call(*[d.array(d.pick((), (2,), d.shape(2, 2))) for _ in range(d.int(1, 3))]),
)

rows("flip", lambda d: call(x := d.array(), permutation(d, x)[:2]))
rows("Tensor.flip", lambda d: spread(d, x := d.array(), permutation(d, x)[:2]))
rows("flipud fliplr", lambda d: call(d.matrices()))
rows("roll", lambda d: call(x := d.array(d.shape(1)), d.int(-5, 5), *d.pick((), (d.axis(x),))))
rows("roll[axes]", lambda d: call(x := d.matrices(), (1, -2), (d.axis(x), d.axis(x))))
rows("rot90", lambda d: call(x := d.matrices(), d.int(-4, 4), two_axes(d, x.ndim)))
rows("tile", lambda d: call(d.array(), d.shape()))
rows("Tensor.tile", lambda d: spread(d, d.array(), d.shape()))
rows("Tensor.repeat", lambda d: spread(d, x := d.array(), d.shape(x.ndim, 4)))
rows("repeat_interleave", interleaving)
rows("repeat_interleave[counts]", lambda d: call(d.rng.integers(0, 4, d.size())), ("int64",))
rows("tril triu", lambda d: call(d.matrices(), d.int(-5, 5)))
rows("diag diagflat", lambda d: call(d.array(d.shape(1, 2)), d.int(-2, 2)))
rows("diag_embed", lambda d: call(x := d.array(d.shape(1)), d.int(-2, 2), *two_axes(d, x.ndim + 1)))
rows("meshgrid", lambda d: call(*vectors(d), indexing=d.pick("ij", "xy")))
rows("cartesian_prod", lambda d: call(*vectors(d)))
rows("combinations", lambda d: call(d.array(d.shape(1, 1)), d.int(1, 3), d.flag()))
rows("broadcast_shapes", lambda d: call(shape := d.shape(), d.smaller(shape), 1), ("int64",))
