"""The rows of torch's functions that make tensors."""

import numpy as np

from tests.table.rows import ANY, FLOAT, FULL, INT, Named, call, torch_row


def rows(names, draw, dtypes=ANY, **options):
    torch_row(names, draw, dtypes, prefix="torch.", gradient=False, **options)


def asked(d):
    return {"dtype": d.pick(Named(d.dtype), Named(d.dtype), None)}


def sizes(d):
    shape = d.shape()
    return d.pick((shape,), (list(shape),), shape or ((),))


def unset(namespace, function, *args, **kwargs):
    return namespace.zeros_like(function(*args, **kwargs))


def data(d):
    x = d.array(None, 0, 3)
    return d.pick(x, x.tolist(), [np.float32(1), 2.0], [np.ones(()), np.zeros(())], range(3))


def bounds(d):
    start, step = d.pick(0, 2, 0.5), d.pick(1, 2, 1.5)
    return d.pick((d.pick(5, 2.5, 0),), (start, 7), (start, 7.3, step), (9, start, -step))


rows("tensor as_tensor asarray", lambda d: call(data(d)))
rows("tensor[dtype]", lambda d: call(d.array(None, 0, 3).tolist(), **asked(d)))
rows("Tensor.new_tensor Tensor.new", lambda d: call(d.array(), [[1, 0]]))
rows("zeros ones", lambda d: call(*sizes(d), **asked(d)))
rows("empty", lambda d: call(*sizes(d), **asked(d)), wrap=unset)
rows("empty_strided empty_permuted", lambda d: call((1, d.size()), (1, 0), **asked(d)), wrap=unset)
rows("full", lambda d: call(d.shape(), d.pick(1, 2.5, True), **asked(d)))
rows("scalar_tensor", lambda d: call(d.pick(1, 2.5, True), **asked(d)))
rows("zeros_like ones_like", lambda d: call(d.array(), dtype=d.pick(None, Named("int32"))))
rows("empty_like", lambda d: call(d.array()), wrap=unset)
rows("full_like", lambda d: call(d.array(), d.pick(1, 2.5, np.array(3.0))))
rows("Tensor.new_zeros Tensor.new_ones", lambda d: call(d.array(), *sizes(d)))
rows("Tensor.new_empty_strided", lambda d: call(d.array(), (2, 3), (3, 1)), wrap=unset)
rows("Tensor.new_full", lambda d: call(d.array(), d.shape(), 2, dtype=d.pick(None, Named("bool"))))
rows("frombuffer", lambda d: call(bytearray(range(32)), dtype=Named(d.dtype)), FLOAT + INT)

rows("arange", lambda d: call(*bounds(d), **asked(d)), FLOAT + INT)
rows("range", lambda d: call(d.pick(0, 1), d.pick(4, 5.5), d.pick(1, 2), **asked(d)), FULL + INT)
rows(
    "linspace logspace",
    lambda d: call(d.pick(0, 1, 0.5), d.pick(2, 1.9, 0), d.int(0, 7), **asked(d)),
    (*FULL, "int64", "complex128"),
)
rows("eye", lambda d: call(*d.shape(1, 2), **asked(d)))
rows("tril_indices triu_indices", lambda d: call(d.size(), d.size(), d.int(-5, 5)), INT)
rows(
    "hann_window hamming_window blackman_window bartlett_window kaiser_window",
    lambda d: call(d.int(0, 9), d.flag(), **asked(d)),
    FULL,
)
