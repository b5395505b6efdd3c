"""Has Paddle's bytecode tracer take these functions as single operations.

It then calls them on symbolic values, and need not follow their Python: they stay in one graph, for
any batch size. A marked function sees -1 for a size that varies, and must then be right or raise
`UnknownSizeError`, as `python -m conformance.tracing paddle --unknown any` shows.
"""

from __future__ import annotations

from paddle.jit.marker import unified

from compat._ops import (
    creation,
    indexing,
    padding,
    products,
    reductions,
    shapes,
    sorting,
    torch_spellings,
)
from compat._ops.joining import cut
from compat._ops.reshaping import swap_axes

# Not `split` and `unstack`: the tracer would keep their count of results when a size changes.
MARKED = (
    *(shapes.reshape, shapes.permute_dims, shapes.matrix_transpose, shapes.moveaxis, swap_axes),
    *(shapes.expand_dims, shapes.squeeze, shapes.broadcast_arrays, shapes.tile),
    *(shapes.flip, shapes.roll, shapes.tril, shapes.triu),
    *(shapes.concat, shapes.stack, cut),
    *(creation.zeros_like, creation.ones_like, creation.full_like),
    *(indexing.take, indexing.take_along_axis, indexing.put_along_axis, indexing.index_add),
    *(indexing.repeat, padding.pad, torch_spellings.gather, torch_spellings.index_select),
    *(reductions.sum, reductions.prod, reductions.mean, reductions.var, reductions.std),
    *(reductions.max, reductions.min, reductions.argmax, reductions.argmin, reductions.diff),
    *(reductions.all, reductions.any, sorting.sort, sorting.argsort, products.matmul),
    torch_spellings.clamp,
)

for _function in MARKED:
    unified(_function)
