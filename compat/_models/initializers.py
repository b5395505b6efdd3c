"""Initial weights, drawn on the host."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

from compat._dtypes import name_of
from compat._ops.checks import count_of, one_of
from compat._ops.conversion import assign, from_array_in
from compat._ops.promotion import ONLY_FLOATING, dtype_in
from compat._ops.random import Generator, weights_rng
from compat._registry.dispatch import adapter_of
from compat._typing import Tensor

if TYPE_CHECKING:
    import numpy as np

_LINEAR = ("linear", "sigmoid", *[f"conv{t}{n}d" for t in ("", "_transpose") for n in (1, 2, 3)])
_GAINS = {**dict.fromkeys(_LINEAR, 1.0), "tanh": 5 / 3, "relu": math.sqrt(2), "selu": 0.75}


def _source(tensor: Tensor, generator: Generator | None) -> tuple[np.random.Generator, Any]:
    adapter = adapter_of(tensor)
    name = dtype_in(ONLY_FLOATING, "a random initializer", name_of(adapter, tensor))
    return weights_rng(adapter, generator), "float64" if name == "float64" else "float32"


def _fill(tensor: Tensor, array: Any) -> Tensor:
    return assign(tensor, from_array_in(adapter_of(tensor), array))


def constant_(tensor: Tensor, val: float) -> Tensor:
    """Fill with `val`."""
    return assign(tensor, val)


def zeros_(tensor: Tensor) -> Tensor:
    """Fill with 0."""
    return assign(tensor, False)


def ones_(tensor: Tensor) -> Tensor:
    """Fill with 1."""
    return assign(tensor, True)


def eye_(tensor: Tensor) -> Tensor:
    """Fill a matrix with the identity."""
    import numpy as np

    if tensor.ndim != 2:
        raise ValueError(f"eye_ takes a matrix, not the shape {tuple(tensor.shape)}")
    return _fill(tensor, np.eye(*tensor.shape, dtype=bool))  # type: ignore[misc,unused-ignore]


def uniform_(
    tensor: Tensor, a: float = 0.0, b: float = 1.0, generator: Generator | None = None
) -> Tensor:
    """Draw evenly from `a` to `b`."""
    if not a <= b:
        raise ValueError(f"uniform_ needs a <= b, not {a} and {b}")
    rng, dtype = _source(tensor, generator)
    array = rng.random(tuple(tensor.shape), dtype)
    array *= b - a
    array += a
    return _fill(tensor, array)


def normal_(
    tensor: Tensor, mean: float = 0.0, std: float = 1.0, generator: Generator | None = None
) -> Tensor:
    """Draw from a normal distribution."""
    if not std >= 0:
        raise ValueError(f"std cannot be negative, as {std} is")
    rng, dtype = _source(tensor, generator)
    array = rng.standard_normal(tuple(tensor.shape), dtype)
    array *= std
    array += mean
    return _fill(tensor, array)


def trunc_normal_(
    tensor: Tensor,
    mean: float = 0.0,
    std: float = 1.0,
    a: float = -2.0,
    b: float = 2.0,
    generator: Generator | None = None,
) -> Tensor:
    """Draw from a normal distribution, keeping only the values from `a` to `b`."""
    from statistics import NormalDist

    import numpy as np

    if not (a < b and std > 0):
        raise ValueError(f"trunc_normal_ needs a < b and std > 0, not {a}, {b} and {std}")
    rng, _ = _source(tensor, generator)
    normal, count = NormalDist(mean, std), count_of(tensor.shape)
    low, high = normal.cdf(a), normal.cdf(b)
    if low == high:
        raise ValueError(f"{a} to {b} is too far from the mean {mean} to draw from")
    values, missing = np.empty(count), np.arange(count)
    while missing.size and high - low > 0.1:  # quick, unless most draws are thrown away
        values[missing] = drawn = rng.normal(mean, std, missing.size)
        missing = missing[(drawn < a) | (drawn > b)]
    quantiles = rng.uniform(low, high, missing.size).clip(1e-300, 1 - 2**-53)
    values[missing] = [normal.inv_cdf(quantile) for quantile in quantiles]
    return _fill(tensor, values.clip(a, b).reshape(tuple(tensor.shape)))


def calculate_gain(nonlinearity: str, param: float | None = None) -> float:
    """Return the factor that keeps variance steady through `nonlinearity`."""
    one_of("nonlinearity", nonlinearity, (*_GAINS, "leaky_relu"))
    if nonlinearity == "leaky_relu":
        return math.sqrt(2 / (1 + (0.01 if param is None else param) ** 2))
    return _GAINS[nonlinearity]


def _fans(tensor: Tensor) -> tuple[int, int]:
    if tensor.ndim < 2:
        raise ValueError(f"fans need at least 2 axes, not the shape {tuple(tensor.shape)}")
    outputs, inputs, *window = tensor.shape
    return max(inputs * count_of(window), 1), max(outputs * count_of(window), 1)


def xavier_uniform_(
    tensor: Tensor, gain: float = 1.0, generator: Generator | None = None
) -> Tensor:
    """Draw evenly, with the variance `gain**2 * 2 / (fan_in + fan_out)`."""
    bound = gain * math.sqrt(6 / sum(_fans(tensor)))
    return uniform_(tensor, -bound, bound, generator)


def xavier_normal_(tensor: Tensor, gain: float = 1.0, generator: Generator | None = None) -> Tensor:
    """Draw normally, with the variance `gain**2 * 2 / (fan_in + fan_out)`."""
    return normal_(tensor, 0.0, gain * math.sqrt(2 / sum(_fans(tensor))), generator)


def _kaiming_std(tensor: Tensor, a: float, mode: str, nonlinearity: str) -> float:
    one_of("mode", mode, ("fan_in", "fan_out"))
    return calculate_gain(nonlinearity, a) / math.sqrt(_fans(tensor)[mode == "fan_out"])


def kaiming_uniform_(
    tensor: Tensor,
    a: float = 0,
    mode: str = "fan_in",
    nonlinearity: str = "leaky_relu",
    generator: Generator | None = None,
) -> Tensor:
    """Draw evenly, with the variance `gain**2 / fan`."""
    bound = math.sqrt(3) * _kaiming_std(tensor, a, mode, nonlinearity)
    return uniform_(tensor, -bound, bound, generator)


def kaiming_normal_(
    tensor: Tensor,
    a: float = 0,
    mode: str = "fan_in",
    nonlinearity: str = "leaky_relu",
    generator: Generator | None = None,
) -> Tensor:
    """Draw normally, with the variance `gain**2 / fan`."""
    return normal_(tensor, 0.0, _kaiming_std(tensor, a, mode, nonlinearity), generator)


def orthogonal_(tensor: Tensor, gain: float = 1, generator: Generator | None = None) -> Tensor:
    """Draw orthonormal rows or columns, with all axes after the first taken as one."""
    import numpy as np

    rows, columns = tensor.shape[0] if tensor.ndim else 0, _fans(tensor)[0]
    if 0 in tensor.shape:
        return tensor
    rng, _ = _source(tensor, generator)
    q, r = np.linalg.qr(rng.standard_normal((max(rows, columns), min(rows, columns))))
    q *= gain * np.sign(np.diagonal(r))  # without the signs, the draw is not even
    return _fill(tensor, (q.T if rows < columns else q).reshape(tuple(tensor.shape)))
