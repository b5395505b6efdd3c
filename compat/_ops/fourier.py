"""The functions of `compat.fft`."""

from __future__ import annotations

import math
from collections.abc import Sequence
from operator import index

from compat import _dtypes
from compat._ops.checks import as_axes, as_ints, one_of
from compat._ops.complex_parts import conj
from compat._ops.creation import arange, finished
from compat._ops.elementwise import divide
from compat._ops.promotion import (
    FLOATING,
    ONLY_FLOATING,
    REAL_FLOATING,
    cast,
    constant,
    dtype_in,
    promoted,
)
from compat._ops.selection import where
from compat._ops.shapes import roll
from compat._registry.dispatch import require_tensor
from compat._typing import Axes, DeviceLike, DType, Tensor

Sizes = Sequence[int] | None
_OPPOSITE = {"backward": "forward", "forward": "backward"}


def _transform(name: str, x: Tensor, s: Sizes, axes: Sizes, norm: str) -> Tensor:
    one_of("norm", norm, ("backward", "ortho", "forward"))
    adapter, (x,) = promoted(name, REAL_FLOATING if name == "rfftn" else FLOATING, x)
    spectrum = _dtypes.complex_of(_dtypes.name_of(adapter, x))
    x = cast(adapter, x, _dtypes.real_of(spectrum) if name == "rfftn" else spectrum)
    asked = None if s is None else as_ints(s)
    chosen = as_axes(range(-len(asked), 0) if axes is None and asked else axes, x.ndim)
    if not chosen or (asked is not None and len(asked) != len(chosen)):
        raise ValueError("a transform needs at least one axis, and one size for each if any")
    sizes = [x.shape[axis] for axis in chosen]
    if name == "irfftn":
        sizes[-1] = 2 * (sizes[-1] - 1)
    sizes = [own if size == -1 else size for own, size in zip(sizes, asked or sizes)]
    if min(sizes) < 1:
        raise ValueError(f"a transform needs at least one point on each axis, not {sizes}")
    if 0 in x.shape:
        sizes[-1] = sizes[-1] // 2 + 1 if name == "rfftn" else sizes[-1]
        shape = [sizes[chosen.index(i)] if i in chosen else size for i, size in enumerate(x.shape)]
        return constant(x, 0, shape, _dtypes.real_of(spectrum) if name == "irfftn" else spectrum)
    return getattr(adapter.fft, name)(x, sizes, chosen, norm)


def _along(name: str, x: Tensor, n: int | None, axis: int, norm: str) -> Tensor:
    if n is not None and index(n) < 1:
        raise ValueError(f"a transform needs at least one point, not {n}")
    return _transform(name, x, None if n is None else (n,), (axis,), norm)


def fft(x: Tensor, /, *, n: int | None = None, axis: int = -1, norm: str = "backward") -> Tensor:
    """Return the discrete Fourier transform, over `n` points along `axis`."""
    return _along("fftn", x, n, axis, norm)


def fftn(x: Tensor, /, *, s: Sizes = None, axes: Sizes = None, norm: str = "backward") -> Tensor:
    """Return `fft` over several axes, of the sizes `s`."""
    return _transform("fftn", x, s, axes, norm)


def ifft(x: Tensor, /, *, n: int | None = None, axis: int = -1, norm: str = "backward") -> Tensor:
    """Return the inverse of `fft`, over `n` points along `axis`."""
    return _along("ifftn", x, n, axis, norm)


def ifftn(x: Tensor, /, *, s: Sizes = None, axes: Sizes = None, norm: str = "backward") -> Tensor:
    """Return `ifft` over several axes, of the sizes `s`."""
    return _transform("ifftn", x, s, axes, norm)


def rfft(x: Tensor, /, *, n: int | None = None, axis: int = -1, norm: str = "backward") -> Tensor:
    """Return the half of `fft` that is enough for real input, over `n` points along `axis`."""
    return _along("rfftn", x, n, axis, norm)


def rfftn(x: Tensor, /, *, s: Sizes = None, axes: Sizes = None, norm: str = "backward") -> Tensor:
    """Return `rfft` over several axes, of the sizes `s`."""
    return _transform("rfftn", x, s, axes, norm)


def irfft(x: Tensor, /, *, n: int | None = None, axis: int = -1, norm: str = "backward") -> Tensor:
    """Return the real signal that has this `rfft`, over `n` points along `axis`."""
    return _along("irfftn", x, n, axis, norm)


def irfftn(x: Tensor, /, *, s: Sizes = None, axes: Sizes = None, norm: str = "backward") -> Tensor:
    """Return `irfft` over several axes, of the sizes `s`."""
    return _transform("irfftn", x, s, axes, norm)


def hfft(x: Tensor, /, *, n: int | None = None, axis: int = -1, norm: str = "backward") -> Tensor:
    """Return the real transform of a signal with Hermitian symmetry, given its first half."""
    return irfft(conj(x), n=n, axis=axis, norm=_OPPOSITE.get(norm, norm))


def ihfft(x: Tensor, /, *, n: int | None = None, axis: int = -1, norm: str = "backward") -> Tensor:
    """Return the inverse of `hfft`."""
    return conj(rfft(x, n=n, axis=axis, norm=_OPPOSITE.get(norm, norm)))


def _frequencies(cycles: Tensor, n: int, d: float, dtype: DType, device: DeviceLike) -> Tensor:
    if index(n) < 1:
        raise ValueError(f"a transform needs at least one point, not {n}")
    name = _dtypes.default if dtype is None else _dtypes.dtype_name(dtype)
    return finished(divide(cycles, n * d), dtype_in(ONLY_FLOATING, "fftfreq", name), device, False)


def fftfreq(n: int, /, *, d: float = 1.0, dtype: DType = None, device: DeviceLike = None) -> Tensor:
    """Return the frequencies of `fft` for `n` samples that lie `d` apart."""
    steps = arange(n, dtype="float64", device="cpu")
    return _frequencies(where(steps < math.ceil(n / 2), steps, steps - n), n, d, dtype, device)


def rfftfreq(
    n: int, /, *, d: float = 1.0, dtype: DType = None, device: DeviceLike = None
) -> Tensor:
    """Return the frequencies of `rfft` for `n` samples that lie `d` apart."""
    return _frequencies(arange(n // 2 + 1, dtype="float64", device="cpu"), n, d, dtype, device)


def _shifted(x: Tensor, axes: Axes, direction: int) -> Tensor:
    require_tensor(x)
    chosen = as_axes(axes, x.ndim)
    return roll(x, [direction * (x.shape[axis] // 2) for axis in chosen], axis=chosen)


def fftshift(x: Tensor, /, *, axes: Axes = None) -> Tensor:
    """Move the zero frequency to the middle."""
    return _shifted(x, axes, 1)


def ifftshift(x: Tensor, /, *, axes: Axes = None) -> Tensor:
    """Undo `fftshift`."""
    return _shifted(x, axes, -1)
