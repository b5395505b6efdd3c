"""`torch.fft`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from compat._grad.flags import set_requires_grad
from compat._ops import fourier as _fourier
from compat._ops.complex_parts import conj
from compat._ops.fourier import OPPOSITE, Norm, Sizes
from compat._typing import Axes, DeviceLike, DType, Tensor
from compat.torch._modules import complete
from compat.torch._table import spelled

Transform = Callable[..., Tensor]


def _published(function: Transform, name: str, source: Transform) -> Transform:
    function.__name__ = function.__qualname__ = name
    function.__doc__ = (source.__doc__ or "").partition("\n")[0]
    return spelled(function)


def _along_one(name: str, transform: Transform) -> Transform:
    def call(
        input: Tensor, n: int | None = None, dim: int = -1, norm: Norm | None = None
    ) -> Tensor:
        return transform(input, n=n, axis=dim, norm="backward" if norm is None else norm)

    return _published(call, name, transform)


def _along_several(name: str, transform: Transform, default: Sizes = None) -> Transform:
    def call(
        input: Tensor, s: Sizes = None, dim: Sizes = default, norm: Norm | None = None
    ) -> Tensor:
        return transform(input, s=s, axes=dim, norm="backward" if norm is None else norm)

    return _published(call, name, transform)


def _hfftn(x: Tensor, s: Sizes, axes: Sizes, norm: Norm) -> Tensor:
    """Return the real transform of a signal with Hermitian symmetry, given its first half."""
    return _fourier.irfftn(conj(x), s=s, axes=axes, norm=OPPOSITE.get(norm, norm))


def _ihfftn(x: Tensor, s: Sizes, axes: Sizes, norm: Norm) -> Tensor:
    """Return the inverse of `hfftn`."""
    return conj(_fourier.rfftn(x, s=s, axes=axes, norm=OPPOSITE.get(norm, norm)))


fft = _along_one("fft", _fourier.fft)
ifft = _along_one("ifft", _fourier.ifft)
rfft = _along_one("rfft", _fourier.rfft)
irfft = _along_one("irfft", _fourier.irfft)
hfft = _along_one("hfft", _fourier.hfft)
ihfft = _along_one("ihfft", _fourier.ihfft)
fft2 = _along_several("fft2", _fourier.fftn, (-2, -1))
ifft2 = _along_several("ifft2", _fourier.ifftn, (-2, -1))
rfft2 = _along_several("rfft2", _fourier.rfftn, (-2, -1))
irfft2 = _along_several("irfft2", _fourier.irfftn, (-2, -1))
hfft2 = _along_several("hfft2", _hfftn, (-2, -1))
ihfft2 = _along_several("ihfft2", _ihfftn, (-2, -1))
fftn = _along_several("fftn", _fourier.fftn)
ifftn = _along_several("ifftn", _fourier.ifftn)
rfftn = _along_several("rfftn", _fourier.rfftn)
irfftn = _along_several("irfftn", _fourier.irfftn)
hfftn = _along_several("hfftn", _hfftn)
ihfftn = _along_several("ihfftn", _ihfftn)


def _frequencies(name: str, source: Transform) -> Transform:
    def call(
        n: int,
        d: float = 1.0,
        *,
        dtype: DType = None,
        layout: Any = None,
        device: DeviceLike = None,
        pin_memory: bool = False,
        requires_grad: bool = False,
    ) -> Tensor:
        return set_requires_grad(source(n, d=d, dtype=dtype, device=device), requires_grad)

    return _published(call, name, source)


fftfreq = _frequencies("fftfreq", _fourier.fftfreq)
rfftfreq = _frequencies("rfftfreq", _fourier.rfftfreq)


@spelled
def fftshift(input: Tensor, dim: Axes = None) -> Tensor:
    """Move the zero frequency to the middle."""
    return _fourier.fftshift(input, axes=dim)


@spelled
def ifftshift(input: Tensor, dim: Axes = None) -> Tensor:
    """Undo `fftshift`."""
    return _fourier.ifftshift(input, axes=dim)


__getattr__ = complete(__name__)
