"""Window functions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from operator import index
from typing import Any

from compat import _dtypes
from compat._ops.checks import as_shape
from compat._typing import Tensor
from compat.torch._functions.ranges import from_array
from compat.torch._table import export


def window(
    length: int,
    periodic: bool,
    curve: Callable[[Any, Any], Any],
    options: dict[str, Any],
    single: float = 1.0,
) -> Tensor:
    """Return `curve(numpy, t)`, for `t` from 0 to 1. A periodic window stops short of 1.

    A window of one point holds `single`.
    """
    import numpy as np

    (count,) = as_shape(index(length))
    dtype = options.pop("dtype", None)
    if dtype is not None and _dtypes.CATEGORY[_dtypes.dtype_name(dtype)] < _dtypes.FLOAT:
        raise TypeError(f"a window has a floating dtype, not {_dtypes.dtype_name(dtype)}")
    if count <= 1:
        return from_array(np.full(count, single), dtype, options)
    return from_array(curve(np, np.linspace(0, 1, count, endpoint=not periodic)), dtype, options)


def cosine_sum(
    length: int, periodic: bool, coefficients: Sequence[float], options: dict[str, Any]
) -> Tensor:
    def curve(np: Any, t: Any) -> Any:
        return sum((-1) ** k * a * np.cos(2 * np.pi * k * t) for k, a in enumerate(coefficients))

    return window(length, periodic, curve, options)


@export()
def hamming_window(
    window_length: int,
    periodic: bool = True,
    alpha: float = 0.54,
    beta: float = 0.46,
    **options: Any,
) -> Tensor:
    """Return the window `alpha - beta * cos(2 * pi * t)`."""
    return cosine_sum(window_length, periodic, (alpha, beta), options)


@export()
def hann_window(window_length: int, periodic: bool = True, **options: Any) -> Tensor:
    """Return the window `sin(pi * t) ** 2`."""
    return hamming_window(window_length, periodic, 0.5, 0.5, **options)


@export()
def blackman_window(window_length: int, periodic: bool = True, **options: Any) -> Tensor:
    """Return Blackman's window, a sum of three cosines."""
    return cosine_sum(window_length, periodic, (0.42, 0.5, 0.08), options)


@export()
def bartlett_window(window_length: int, periodic: bool = True, **options: Any) -> Tensor:
    """Return a triangular window."""
    return window(window_length, periodic, lambda np, t: 1 - abs(2 * t - 1), options)


@export()
def kaiser_window(
    window_length: int, periodic: bool = True, beta: float = 12.0, **options: Any
) -> Tensor:
    """Return Kaiser's window, which a larger `beta` makes narrower."""

    def curve(np: Any, t: Any) -> Any:
        return np.i0(2 * beta * np.sqrt(t * (1 - t))) / np.i0(beta)

    return window(window_length, periodic, curve, options)
