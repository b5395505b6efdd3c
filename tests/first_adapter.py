"""A whole third backend, on NumPy, with the kernels that the first release asked for and no others.

It must keep working as it is: add nothing to it.
"""

from types import SimpleNamespace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import special

native = np
TYPES = (np.ndarray,)
FLOATS = (np.dtype("float32"), np.dtype("float64"))
BOOL, INDEX = (np.dtype("bool"),), (np.dtype("int64"),)


def topic(source=None, same="", **kernels):
    """NumPy gives a scalar where the contract wants a 0-d tensor."""

    def arrays(function):
        def kernel(*args):
            with np.errstate(all="ignore"):
                result = function(*args)
            return (
                tuple(map(np.asarray, result))
                if isinstance(result, (tuple, list))
                else np.asarray(result)
            )

        return kernel

    kernels.update({name: getattr(source, name) for name in same.split()})
    return SimpleNamespace(**{name: arrays(function) for name, function in kernels.items()})


_NAMES = "bool uint8 int8 int16 int32 int64 float16 float32 float64 complex64 complex128".split()
dtypes = SimpleNamespace(
    BY_NAME={name: np.dtype(name) for name in _NAMES},
    NAMES={np.dtype(name): name for name in _NAMES},
    cast=lambda x, dtype: x.astype(dtype),
    widened=lambda call, *args: call(*args),
    is_readable=lambda x: True,
)
devices = SimpleNamespace(CPU="cpu", accelerators=dict, locate=lambda x: ("cpu", None))
grad = SimpleNamespace(
    requires_grad=lambda x: False,
    detach=lambda x: x,
    assign=np.copyto,
    is_enabled=lambda: False,
    set_enabled=lambda flag: None,
)
creation = topic(
    np,
    "empty_like zeros_like ones_like",
    empty=lambda shape, dtype, _: np.empty(shape, dtype),
    zeros=lambda shape, dtype, _: np.zeros(shape, dtype),
    ones=lambda shape, dtype, _: np.ones(shape, dtype),
    **dict.fromkeys(("clone", "to_numpy"), np.array),
    **dict.fromkeys(("contiguous", "dense", "from_numpy"), lambda x: np.asarray(x, order="C")),
    full=lambda shape, value, dtype, _: np.full(shape, value, dtype),
    full_beside=lambda _, shape, value, dtype: np.full(shape, value, dtype),
    arange=lambda count, _: np.arange(count),
    arange_beside=lambda _, count: np.arange(count),
)
elementwise = topic(
    np,
    """abs acos acosh asin asinh atan atanh bitwise_invert ceil conj cos cosh exp expm1 floor imag
    isfinite isinf isnan log log10 log1p log2 negative real reciprocal round sign signbit sin sinh
    sqrt square tan tanh trunc add atan2 bitwise_and bitwise_left_shift bitwise_or bitwise_xor
    bitwise_right_shift copysign divide equal floor_divide greater greater_equal hypot less clip
    less_equal logaddexp maximum minimum multiply nextafter not_equal pow remainder subtract""",
    erf=special.erf,
    sigmoid=special.expit,
    rsqrt=lambda x: 1 / np.sqrt(x),
    complex=lambda x, y: x + 1j * y,
    where=lambda x1, x2, condition: np.where(condition, x1, x2),
)
elementwise.WITH_SCALAR = {}
shapes = topic(
    np,
    "broadcast_to tile flip squeeze expand_dims tril triu reshape stack roll",
    permute=np.transpose,
    concat=np.concatenate,
    split=lambda x, sizes, axis: np.split(x, np.cumsum(sizes)[:-1], axis),
    unstack=lambda x, axis: np.unstack(x, axis=axis),
    narrow=lambda x, axis, start, length: x.take(np.arange(start, start + length), axis),
    diagonal=lambda x, offset: np.diagonal(x, offset, -2, -1),
)


def _reducing(function):
    return lambda x, axis, keep, *ddof: function(
        x, axis=axis, keepdims=keep, **dict(zip(["ddof"], ddof, strict=False))
    )


reductions = topic(
    np,
    "cumsum cumprod",
    **{
        name: _reducing(getattr(np, name))
        for name in "sum prod mean max min argmax argmin all any var std".split()
    },
    logsumexp=_reducing(special.logsumexp),
    norm=_reducing(np.linalg.vector_norm),
)


def _scatter(x, values, indices, axis):
    np.put_along_axis(result := x.copy(), indices, values, axis)
    return result


def _index_add(x, values, indices, axis):
    np.add.at(result := x.copy(), (slice(None),) * axis + (indices,), values)
    return result


def _argsort(x, axis, descending):
    if not descending:
        return np.argsort(x, axis, stable=True)
    return x.shape[axis] - 1 - np.flip(np.argsort(np.flip(x, axis), axis, stable=True), axis)


indexing = topic(
    take=np.take,
    gather=np.take_along_axis,
    scatter=_scatter,
    index_add=_index_add,
    argsort=_argsort,
    searchsorted=lambda line, values, right: np.searchsorted(
        line, values, "right" if right else "left"
    ),
    nonzero=np.argwhere,
)
linalg = topic(
    np.linalg,
    "matmul solve inv det cholesky svdvals eigvalsh slogdet eigh qr svd",
    eig=lambda x: [part.astype(np.result_type(x, "complex64")) for part in np.linalg.eig(x)],
    einsum=lambda x, rest, equation: np.einsum(equation, x, *rest),
)
fft = topic(np.fft, "fftn ifftn rfftn irfftn")


def _conv2d(x, weight, bias, stride, padding, dilation, groups):
    x = np.pad(x, [(0, 0), (0, 0), *[(p, p) for p in padding]])
    spans = [(size - 1) * step + 1 for size, step in zip(weight.shape[2:], dilation, strict=True)]
    windows = sliding_window_view(x, spans, (2, 3))[
        :, :, :: stride[0], :: stride[1], :: dilation[0], :: dilation[1]
    ]
    parts = zip(np.split(windows, groups, 1), np.split(weight, groups), strict=True)
    result = np.concatenate([np.einsum("nchwij,ocij->nohw", *part) for part in parts], 1)
    return result if bias is None else result + bias[:, None, None]


nn = topic(
    relu=lambda x: np.maximum(x, 0),
    softmax=special.softmax,
    log_softmax=special.log_softmax,
    linear=lambda x, weight, bias: x @ weight.T + (0 if bias is None else bias),
    conv2d=_conv2d,
)
