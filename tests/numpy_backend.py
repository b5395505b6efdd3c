"""A small third backend: NumPy arrays on the CPU, without gradients."""

from types import SimpleNamespace

import numpy as np

native = np
TYPES = (np.ndarray,)
FLOATS = (np.dtype("float32"), np.dtype("float64"))


def kernel(function):
    """NumPy gives a scalar where the contract wants a 0-d tensor."""
    return lambda *args: np.asarray(function(*args))


_NAMES = ("bool", "int32", "int64", "float32", "float64")
dtypes = SimpleNamespace(
    BY_NAME={name: np.dtype(name) for name in _NAMES},
    NAMES={np.dtype(name): name for name in _NAMES},
    cast=lambda x, dtype: x.astype(dtype),
    widened=lambda call, *args: call(*args),
    is_readable=lambda x: True,
)
devices = SimpleNamespace(CPU="cpu", accelerators=dict, locate=lambda x: ("cpu", None))
creation = SimpleNamespace(
    ones=lambda shape, dtype, place: np.ones(shape, dtype),
    full_beside=lambda x, shape, value, dtype: np.full(shape, value, dtype),
    from_numpy=np.asarray,
    to_numpy=np.array,
)
elementwise = SimpleNamespace(exp=kernel(np.exp), add=kernel(np.add), divide=kernel(np.divide))
reductions = SimpleNamespace(sum=kernel(lambda x, axis, keep: x.sum(axis, keepdims=keep)))
