"""Initial weights. Each takes the draws that torch's function of its name takes, in its order."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any

from compat._dtypes import FLOAT, name_of
from compat._grad.flags import detach
from compat._grad.modes import no_grad
from compat._models import truncated_normal
from compat._ops import aliasing, random
from compat._ops.checks import count_of, one_of
from compat._ops.conversion import assign, from_array_in, to_numpy
from compat._ops.promotion import category_of
from compat._ops.random import AnyGenerator, numpy_generator, portable_generator
from compat._registry.dispatch import adapter_of, backend_of
from compat._typing import Tensor

if TYPE_CHECKING:
    pass

skipping = ContextVar("skipping", default=False)  # set by `skip_init`
_LINEAR = ("linear", "sigmoid", *[f"conv{t}{n}d" for t in ("", "_transpose") for n in (1, 2, 3)])
_GAINS = {**dict.fromkeys(_LINEAR, 1.0), "tanh": 5 / 3, "relu": math.sqrt(2), "selu": 0.75}


def _set(tensor: Tensor, value: Any) -> Tensor:
    """Write unrecorded, and through to the tensor that `tensor` may be a view of."""
    if not backend_of(tensor)._has("aliasing", "write"):
        return assign(tensor, value)
    with no_grad():
        return aliasing.write(tensor, value)


def _source(tensor: Tensor, generator: AnyGenerator | None) -> AnyGenerator | None:
    adapter = adapter_of(tensor)
    if category_of(tensor) < FLOAT:
        raise TypeError(f"a random initializer takes floats, not {name_of(adapter, tensor)}")
    return generator or portable_generator(adapter)


def _draw_into(
    tensor: Tensor, draw: Callable[..., Tensor], a: float, b: float, generator: Any
) -> Tensor:
    generator = _source(tensor, generator)
    if skipping.get() or 0 in tensor.shape:
        return tensor
    return _set(tensor, draw(detach(tensor), a, b, generator))


def _fill(tensor: Tensor, array: Any) -> Tensor:
    return _set(tensor, from_array_in(adapter_of(tensor), array))


def constant_(tensor: Tensor, val: float) -> Tensor:
    """Fill with `val`."""
    is_whole = isinstance(val, float) and category_of(tensor) < FLOAT and val.is_integer()
    return _set(tensor, int(val) if is_whole else val)


def zeros_(tensor: Tensor) -> Tensor:
    """Fill with 0."""
    return _set(tensor, False)


def ones_(tensor: Tensor) -> Tensor:
    """Fill with 1."""
    return _set(tensor, True)


def eye_(tensor: Tensor) -> Tensor:
    """Fill a matrix with the identity."""
    import numpy as np

    if tensor.ndim != 2:
        raise ValueError(f"eye_ takes a matrix, not the shape {tuple(tensor.shape)}")
    return _fill(tensor, np.eye(*tensor.shape, dtype=bool))  # type: ignore[misc,unused-ignore]


def uniform_(
    tensor: Tensor, a: float = 0.0, b: float = 1.0, generator: AnyGenerator | None = None
) -> Tensor:
    """Draw evenly from `a` to `b`."""
    if not a <= b:
        raise ValueError(f"uniform_ needs a <= b, not {a} and {b}")
    return _draw_into(tensor, random.uniform, a, b, generator)


def normal_(
    tensor: Tensor, mean: float = 0.0, std: float = 1.0, generator: AnyGenerator | None = None
) -> Tensor:
    """Draw from a normal distribution."""
    if not std >= 0:
        raise ValueError(f"std cannot be negative, as {std} is")
    return _draw_into(tensor, random.normal, mean, std, generator)


def trunc_normal_(
    tensor: Tensor,
    mean: float = 0.0,
    std: float = 1.0,
    a: float = -2.0,
    b: float = 2.0,
    generator: AnyGenerator | None = None,
) -> Tensor:
    """Draw from a normal distribution, keeping only the values from `a` to `b`."""
    if not (a < b and std > 0):
        raise ValueError(f"trunc_normal_ needs a < b and std > 0, not {a}, {b} and {std}")
    generator = _source(tensor, generator)
    if skipping.get() or 0 in tensor.shape:
        return tensor
    if rng := numpy_generator(generator):
        return _fill(tensor, truncated_normal.on_host(rng, tuple(tensor.shape), mean, std, a, b))
    return _set(tensor, truncated_normal.by_rejection(detach(tensor), mean, std, a, b, generator))


def calculate_gain(nonlinearity: str, param: float | None = None) -> float:
    """Return the factor that keeps variance steady through `nonlinearity`."""
    one_of("nonlinearity", nonlinearity, (*_GAINS, "leaky_relu"))
    if nonlinearity == "leaky_relu":
        return math.sqrt(2 / (1 + (0.01 if param is None else param) ** 2))
    return _GAINS[nonlinearity]


def fans(tensor: Tensor) -> tuple[int, int]:
    """Return how many inputs each output of a weight has, and how many outputs each input."""
    if tensor.ndim < 2:
        raise ValueError(f"fans need at least 2 axes, not the shape {tuple(tensor.shape)}")
    outputs, inputs, *window = tensor.shape
    return inputs * count_of(window), outputs * count_of(window)


def fan(tensor: Tensor, mode: str) -> int:
    one_of("mode", mode.lower(), ("fan_in", "fan_out"))
    return fans(tensor)[mode.lower() == "fan_out"]


def _xavier_std(tensor: Tensor, gain: float) -> float:
    return gain * math.sqrt(2 / (sum(fans(tensor)) or 1))


def xavier_uniform_(
    tensor: Tensor, gain: float = 1.0, generator: AnyGenerator | None = None
) -> Tensor:
    """Draw evenly, with the variance `gain**2 * 2 / (fan_in + fan_out)`."""
    bound = math.sqrt(3) * _xavier_std(tensor, gain)
    return uniform_(tensor, -bound, bound, generator)


def xavier_normal_(
    tensor: Tensor, gain: float = 1.0, generator: AnyGenerator | None = None
) -> Tensor:
    """Draw normally, with the variance `gain**2 * 2 / (fan_in + fan_out)`."""
    return normal_(tensor, 0.0, _xavier_std(tensor, gain), generator)


def _kaiming_std(tensor: Tensor, a: float, mode: str, nonlinearity: str) -> float:
    return calculate_gain(nonlinearity, a) / math.sqrt(fan(tensor, mode) or 1)


def kaiming_uniform_(
    tensor: Tensor,
    a: float = 0,
    mode: str = "fan_in",
    nonlinearity: str = "leaky_relu",
    generator: AnyGenerator | None = None,
) -> Tensor:
    """Draw evenly, with the variance `gain**2 / fan`."""
    bound = math.sqrt(3) * _kaiming_std(tensor, a, mode, nonlinearity)
    return uniform_(tensor, -bound, bound, generator)


def kaiming_normal_(
    tensor: Tensor,
    a: float = 0,
    mode: str = "fan_in",
    nonlinearity: str = "leaky_relu",
    generator: AnyGenerator | None = None,
) -> Tensor:
    """Draw normally, with the variance `gain**2 / fan`."""
    return normal_(tensor, 0.0, _kaiming_std(tensor, a, mode, nonlinearity), generator)


def orthogonal_(tensor: Tensor, gain: float = 1, generator: AnyGenerator | None = None) -> Tensor:
    """Draw orthonormal rows or columns, with all axes after the first taken as one."""
    import numpy as np

    columns, rows = fans(tensor)[0], tensor.shape[0]
    generator = _source(tensor, generator)
    if skipping.get() or 0 in tensor.shape:
        return tensor
    if rng := numpy_generator(generator):
        tall = rng.standard_normal((max(rows, columns), min(rows, columns)))
    else:
        drawn = to_numpy(random.normal(detach(tensor), 0.0, 1.0, generator)).reshape(rows, columns)
        tall = (drawn.T if rows < columns else drawn).astype(np.result_type(drawn, np.float64))
    q, r = np.linalg.qr(tall)
    q *= gain * np.sign(np.diagonal(r))  # without the signs, the draw is not even
    return _fill(tensor, (q.T if rows < columns else q).reshape(tuple(tensor.shape)))


def sparse_(
    tensor: Tensor, sparsity: float, std: float = 0.01, generator: AnyGenerator | None = None
) -> Tensor:
    """Draw a matrix normally, and set the share `sparsity` of each column to 0."""
    if tensor.ndim != 2:
        raise ValueError(f"sparse_ takes a matrix, not the shape {tuple(tensor.shape)}")
    values = to_numpy(normal_(tensor, 0.0, std, generator))
    rows, shuffler = len(values), _source(tensor, generator)
    for column in values.T:
        column[
            to_numpy(random.randperm(rows, generator=shuffler))[: math.ceil(sparsity * rows)]
        ] = 0
    return _fill(tensor, values)


def dirac_(tensor: Tensor, groups: int = 1) -> Tensor:
    """Fill a convolution's weight so that each group passes as many inputs through as it can."""
    import numpy as np

    shape = tuple(tensor.shape)
    if len(shape) not in (3, 4, 5) or shape[0] % groups:
        raise ValueError(f"dirac_ takes 3 to 5 axes, the first a multiple of {groups}, not {shape}")
    values = np.zeros((groups, shape[0] // groups, *shape[1:]), bool)
    channels = np.arange(min(values.shape[1:3]))
    centres: Any = (slice(None), channels, channels, *[size // 2 for size in shape[2:]])
    values[centres] = True
    return _fill(tensor, values.reshape(shape))
