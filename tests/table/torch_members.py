"""The rows of what a tensor tells about itself, of casts and writes, and of a few spellings."""

import numpy as np

from tests.table.draws import one
from tests.table.rows import ANY, BOOL, FLOAT, REAL, Named, call, torch_row


def single(d):
    return call(d.array((1,) * d.int(0, 2)))


def filled(d):
    return call(d.array(d.shape(1, least=1)))


def indexed(d):
    x = d.array(d.shape(1, least=2))
    return x, np.array([1, 0]), d.array((2, *x.shape[1:]))


def putting(d):
    x, rows, values = indexed(d)
    return call(x, (rows,), values, accumulate=d.flag())


def copying(d):
    x = d.array()
    return call(x, d.array(d.smaller(x.shape)))


def query(names, draw, dtypes=ANY, **options):
    torch_row(names, draw, dtypes, gradient=False, **options)


query(
    "numel is_signed is_floating_point is_complex is_tensor is_storage is_inference",
    one(),
    prefix="torch.",
)
query("size dim ndimension nelement element_size tolist _is_view", one(), prefix="torch.Tensor.")
query("torch.Tensor.stride torch.Tensor.storage_offset", filled)
query("torch.Tensor.item torch.is_nonzero", single)
query("torch.is_distributed torch.Tensor.is_distributed torch.Tensor.to_dense", one())
query("torch.Tensor.is_contiguous", filled)
query("torch.Tensor.apply_", lambda d: call(d.array(), abs), ("float32", "int64"))
query("torch.is_same_size", copying)
query("torch.Tensor.__iter__", filled, wrap=lambda torch, f, x: list(f(x)))
query("torch.Tensor.__contains__", lambda d: call(d.array(), 1), REAL)

torch_row(
    "half float double bfloat16 cfloat cdouble cpu",
    one(),
    REAL + BOOL,
    prefix="torch.Tensor.",
    tolerance=2,
    gradient=False,
)
query(
    "bool byte char short int long", one(0, 3), REAL + BOOL, prefix="torch.Tensor.", special=False
)
torch_row("torch.Tensor.to torch.Tensor.type", lambda d: call(d.array(), Named("float64")), REAL)
torch_row(
    "torch.Tensor.type_as", lambda d: call(d.array(), np.zeros(1, "float64")), ("float64", "int32")
)

torch_row("torch.Tensor.__getitem__", lambda d: call(*indexed(d)[:2]))
query("torch.Tensor.__setitem__", lambda d: call(*indexed(d)))
torch_row("torch.index_put", putting)
query("torch.index_put_", putting)
query("torch.Tensor.copy_", copying)
query("torch.zero_", one())
query("torch.fill_", lambda d: call(d.array(), 1))
torch_row("torch.fill", lambda d: call(d.array(), 1))

torch_row(
    "softmax log_softmax softmin",
    lambda d: call(d.array(d.shape(1)), d.pick(0, -1)),
    FLOAT,
    prefix="torch.nn.functional.",
)
torch_row(
    "l1_loss mse_loss",
    lambda d: call(x := d.array(), d.array(x.shape), reduction=d.pick("mean", "sum", "none")),
    FLOAT,
    prefix="torch.nn.functional.",
)
