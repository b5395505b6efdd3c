"""Window functions of `M` points. With `sym=False` they are periodic, for spectral analysis."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from compat._typing import Tensor
from compat.torch._functions import windows as _windows
from compat.torch._modules import complete
from compat.torch._table import spelled


@spelled
def general_cosine(M: int, *, a: Sequence[float], sym: bool = True, **options: Any) -> Tensor:
    """Return a sum of cosines, with the coefficients `a` in alternating signs."""
    if a is None or not len(a):
        raise ValueError("general_cosine needs at least one coefficient in a")
    return _windows.cosine_sum(M, not sym, a, options)


@spelled
def general_hamming(M: int, *, alpha: float = 0.54, sym: bool = True, **options: Any) -> Tensor:
    """Return the window `alpha - (1 - alpha) * cos(2 * pi * t)`."""
    return _windows.hamming_window(M, not sym, alpha, 1 - alpha, **options)


@spelled
def hamming(M: int, *, sym: bool = True, **options: Any) -> Tensor:
    """Return Hamming's window."""
    return _windows.hamming_window(M, not sym, **options)


@spelled
def hann(M: int, *, sym: bool = True, **options: Any) -> Tensor:
    """Return the window `sin(pi * t) ** 2`."""
    return _windows.hann_window(M, not sym, **options)


@spelled
def blackman(M: int, *, sym: bool = True, **options: Any) -> Tensor:
    """Return Blackman's window, a sum of three cosines."""
    return _windows.blackman_window(M, not sym, **options)


@spelled
def nuttall(M: int, *, sym: bool = True, **options: Any) -> Tensor:
    """Return Nuttall's window, a sum of four cosines."""
    return _windows.cosine_sum(M, not sym, (0.3635819, 0.4891775, 0.1365995, 0.0106411), options)


@spelled
def bartlett(M: int, *, sym: bool = True, **options: Any) -> Tensor:
    """Return a triangular window."""
    return _windows.bartlett_window(M, not sym, **options)


@spelled
def kaiser(M: int, *, beta: float = 12.0, sym: bool = True, **options: Any) -> Tensor:
    """Return Kaiser's window, which a larger `beta` makes narrower."""
    if beta < 0:
        raise ValueError(f"beta cannot be negative, as {beta} is")
    return _windows.kaiser_window(M, not sym, beta, **options)


def _span(M: int, sym: bool) -> int:
    """Return the steps from one end of the symmetric window to the other."""
    return M - 1 if sym or M == 1 else M


@spelled
def cosine(M: int, *, sym: bool = True, **options: Any) -> Tensor:
    """Return one arch of a sine, whose zeros lie half a step outside."""
    span = _span(M, sym)
    return _windows.window(
        M, not sym, lambda np, t: np.sin(np.pi * (t * span + 0.5) / (span + 1)), options
    )


@spelled
def gaussian(M: int, *, std: float = 1.0, sym: bool = True, **options: Any) -> Tensor:
    """Return a bell curve, whose standard deviation is `std` steps."""
    if std <= 0:
        raise ValueError(f"std must be positive, not {std}")
    scale = _span(M, sym) / std
    return _windows.window(
        M, not sym, lambda np, t: np.exp(-(((t - 0.5) * scale) ** 2) / 2), options
    )


@spelled
def exponential(
    M: int, *, center: float | None = None, tau: float = 1.0, sym: bool = True, **options: Any
) -> Tensor:
    """Return `exp(-abs(n - center) / tau)`. Only a periodic window takes a `center`."""
    if tau <= 0:
        raise ValueError(f"tau must be positive, not {tau}")
    if sym and center is not None:
        raise ValueError("a symmetric window has its center in the middle. Pass sym=False.")
    span = _span(M, sym)
    peak = span / 2 if center is None else center

    def curve(np: Any, t: Any) -> Any:
        return np.exp(-abs(t * span - peak) / tau)

    return _windows.window(M, not sym, curve, options, single=math.exp(-abs(peak) / tau))


__getattr__ = complete(__name__)
