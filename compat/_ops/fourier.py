"""The functions of `compat.fft`."""

from __future__ import annotations

from collections.abc import Sequence
from operator import index
from typing import Literal

from compat import _dtypes
from compat._grad.higher_order import mode
from compat._ops.checks import as_axes, as_ints, known, one_of
from compat._ops.complex_parts import conj
from compat._ops.creation import arange
from compat._ops.datatypes import astype
from compat._ops.derivatives import as_linear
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
from compat._ops.reductions.lines import tied_to
from compat._ops.selection import where
from compat._ops.shapes import roll
from compat._registry.dispatch import adapter_of, require_tensor
from compat._registry.overrides import overridable
from compat._typing import Axes, DeviceLike, DType, Tensor, TensorLike

Sizes = Sequence[int] | None
Norm = Literal["backward", "ortho", "forward"]
OPPOSITE: dict[str, Norm] = {"backward": "forward", "forward": "backward"}
"""The norm with which an inverse transform scales as a forward one does."""


@overridable
def transform(x: Tensor, s: Sizes, axes: Sizes, norm: str, *, inverse: bool, half: bool) -> Tensor:
    """`half` says that the signal is real, and its spectrum cut to the half that is enough."""
    one_of("norm", norm, ("backward", "ortho", "forward"))
    from_real, to_real = half and not inverse, half and inverse
    adapter, (x,) = promoted("a Fourier transform", REAL_FLOATING if from_real else FLOATING, x)
    spectrum = _dtypes.complex_of(_dtypes.name_of(adapter, x))
    x = cast(adapter, x, _dtypes.real_of(spectrum) if from_real else spectrum)
    asked = None if s is None else as_ints(s)
    chosen = as_axes(range(-len(asked), 0) if axes is None and asked else axes, x.ndim)
    if not chosen or (asked is not None and len(asked) != len(chosen)):
        raise ValueError("a transform needs at least one axis, and one size for each if any")
    sizes = [known(x.shape[axis]) for axis in chosen]
    if to_real:
        sizes[-1] = 2 * (sizes[-1] - 1)
    sizes = [own if size == -1 else size for own, size in zip(sizes, asked or sizes)]
    if min(sizes) < 1:
        raise ValueError(f"a transform needs at least one point on each axis, not {sizes}")
    if 0 in x.shape:
        sizes[-1] = sizes[-1] // 2 + 1 if from_real else sizes[-1]
        shape = [sizes[chosen.index(i)] if i in chosen else size for i, size in enumerate(x.shape)]
        return tied_to(
            constant(x, 0, shape, _dtypes.real_of(spectrum) if to_real else spectrum), [x]
        )
    if half:
        kernel = adapter.fft.irfftn if inverse else adapter.fft.rfftn
    else:
        kernel = adapter.fft.ifftn if inverse else adapter.fft.fftn
    return (as_linear(kernel) if mode.on else kernel)(x, sizes, chosen, norm)


def _points(n: int | None) -> Sizes:
    if n is not None and index(n) < 1:
        raise ValueError(f"a transform needs at least one point, not {n}")
    return None if n is None else (n,)


@overridable
def fft(
    x: TensorLike, /, *, n: int | None = None, axis: int = -1, norm: Norm = "backward"
) -> Tensor:
    """Return the discrete Fourier transform, over `n` points along `axis`.

    >>> compat.abs(compat.fft.fft(compat.ones(4))).tolist()
    [4.0, 0.0, 0.0, 0.0]
    """
    return transform(x, _points(n), (axis,), norm, inverse=False, half=False)


@overridable
def fftn(
    x: TensorLike, /, *, s: Sizes = None, axes: Sizes = None, norm: Norm = "backward"
) -> Tensor:
    """Return `fft` over several axes, of the sizes `s`."""
    return transform(x, s, axes, norm, inverse=False, half=False)


@overridable
def ifft(
    x: TensorLike, /, *, n: int | None = None, axis: int = -1, norm: Norm = "backward"
) -> Tensor:
    """Return the inverse of `fft`, over `n` points along `axis`."""
    return transform(x, _points(n), (axis,), norm, inverse=True, half=False)


@overridable
def ifftn(
    x: TensorLike, /, *, s: Sizes = None, axes: Sizes = None, norm: Norm = "backward"
) -> Tensor:
    """Return `ifft` over several axes, of the sizes `s`."""
    return transform(x, s, axes, norm, inverse=True, half=False)


@overridable
def rfft(
    x: TensorLike, /, *, n: int | None = None, axis: int = -1, norm: Norm = "backward"
) -> Tensor:
    """Return the half of `fft` that is enough for real input, over `n` points along `axis`."""
    return transform(x, _points(n), (axis,), norm, inverse=False, half=True)


@overridable
def rfftn(
    x: TensorLike, /, *, s: Sizes = None, axes: Sizes = None, norm: Norm = "backward"
) -> Tensor:
    """Return `rfft` over several axes, of the sizes `s`."""
    return transform(x, s, axes, norm, inverse=False, half=True)


@overridable
def irfft(
    x: TensorLike, /, *, n: int | None = None, axis: int = -1, norm: Norm = "backward"
) -> Tensor:
    """Return the real signal that has this `rfft`, over `n` points along `axis`."""
    return transform(x, _points(n), (axis,), norm, inverse=True, half=True)


@overridable
def irfftn(
    x: TensorLike, /, *, s: Sizes = None, axes: Sizes = None, norm: Norm = "backward"
) -> Tensor:
    """Return `irfft` over several axes, of the sizes `s`."""
    return transform(x, s, axes, norm, inverse=True, half=True)


def hfft(
    x: TensorLike, /, *, n: int | None = None, axis: int = -1, norm: Norm = "backward"
) -> Tensor:
    """Return the real transform of a signal with Hermitian symmetry, given its first half."""
    return irfft(conj(x), n=n, axis=axis, norm=OPPOSITE.get(norm, norm))


def ihfft(
    x: TensorLike, /, *, n: int | None = None, axis: int = -1, norm: Norm = "backward"
) -> Tensor:
    """Return the inverse of `hfft`."""
    return conj(rfft(x, n=n, axis=axis, norm=OPPOSITE.get(norm, norm)))


def _frequencies(cycles: Tensor, n: int, d: float, dtype: DType) -> Tensor:
    _points(n)
    name = dtype_in(
        ONLY_FLOATING, "fftfreq", _dtypes.dtype_name(_dtypes.default if dtype is None else dtype)
    )
    exact = name == "float64" or adapter_of(cycles).dtypes.is_readable(cycles)
    return astype(
        divide(astype(cycles, "float64" if exact else "float32"), n * d), name, copy=False
    )


def fftfreq(n: int, /, *, d: float = 1.0, dtype: DType = None, device: DeviceLike = None) -> Tensor:
    """Return the frequencies of `fft` for `n` samples that lie `d` apart."""
    steps = arange(index(n), device=device)
    return _frequencies(where(steps < (n + 1) // 2, steps, steps - n), n, d, dtype)


def rfftfreq(
    n: int, /, *, d: float = 1.0, dtype: DType = None, device: DeviceLike = None
) -> Tensor:
    """Return the frequencies of `rfft` for `n` samples that lie `d` apart."""
    return _frequencies(arange(index(n) // 2 + 1, device=device), n, d, dtype)


def _shifted(x: Tensor, axes: Axes, direction: int) -> Tensor:
    require_tensor(x)
    chosen = as_axes(axes, x.ndim)
    return roll(x, [direction * (known(x.shape[axis]) // 2) for axis in chosen], axis=chosen)


def fftshift(x: TensorLike, /, *, axes: Axes = None) -> Tensor:
    """Move the zero frequency to the middle."""
    return _shifted(x, axes, 1)


def ifftshift(x: TensorLike, /, *, axes: Axes = None) -> Tensor:
    """Undo `fftshift`."""
    return _shifted(x, axes, -1)
