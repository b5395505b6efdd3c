"""The short-time Fourier transform, and its inverse."""

from __future__ import annotations

from typing import Literal

from compat._dtypes import COMPLEX
from compat._ops import fourier, reductions
from compat._ops.checks import known, one_of
from compat._ops.complex_parts import imag, real
from compat._ops.creation import positions
from compat._ops.elementwise import abs, add, divide, multiply
from compat._ops.indexing import index_add
from compat._ops.padding import pad
from compat._ops.promotion import category_of, constant
from compat._ops.shapes import broadcast_to, expand_dims, matrix_transpose, reshape, stack
from compat._ops.slicing import narrow, unfold
from compat._registry.dispatch import adapter_of
from compat._typing import Tensor
from compat.torch._operands import inexact
from compat.torch._table import export

PadMode = Literal["constant", "reflect", "replicate", "circular"]
_PADDING = {"constant": "constant", "reflect": "reflect", "replicate": "edge", "circular": "wrap"}


def _framing(
    x: Tensor, n_fft: int, hop_length: int | None, win_length: int | None, window: Tensor
) -> tuple[int, Tensor]:
    """Return the hop, and the window centred among `n_fft` points."""
    hop = n_fft // 4 if hop_length is None else hop_length
    length = n_fft if win_length is None else win_length
    if hop < 1 or not 0 < length <= n_fft:
        raise ValueError(
            f"hop_length must be positive and win_length from 1 to {n_fft}, not {hop} and {length}"
        )
    if window is None:
        window = constant(real(x), 1, (length,))
    elif tuple(window.shape) != (length,):
        raise ValueError(f"window needs the shape ({length},), not {tuple(window.shape)}")
    before = (n_fft - length) // 2
    return hop, window if length == n_fft else pad(window, (before, n_fft - length - before))


@export()
def stft(
    input: Tensor,
    n_fft: int,
    hop_length: int | None = None,
    win_length: int | None = None,
    window: Tensor = None,
    center: bool = True,
    pad_mode: PadMode = "reflect",
    normalized: bool = False,
    onesided: bool | None = None,
    return_complex: bool | None = None,
    align_to_window: bool | None = None,
) -> Tensor:
    """Return the spectra of overlapping windows of a signal, as (..., frequency, frame)."""
    if inexact("stft", input).ndim not in (1, 2):
        raise ValueError(f"stft takes a signal or a batch of them, not {tuple(input.shape)}")
    hop, window = _framing(input, n_fft, hop_length, win_length, window)
    is_complex = COMPLEX in (category_of(input), category_of(window))
    if return_complex is None and not is_complex:
        raise ValueError("stft of a real signal needs return_complex. Pass return_complex=True.")
    if onesided and is_complex:
        raise ValueError("the spectrum of a complex signal has two sides. Leave out onesided.")
    if center and align_to_window is not None:
        raise ValueError("align_to_window is only for center=False")
    margin = (n_fft - (win_length or n_fft)) // 2 if align_to_window else n_fft // 2 * bool(center)
    if margin:
        one_of("pad_mode", pad_mode, tuple(_PADDING))
        mode = _PADDING[pad_mode] if center else "constant"
        if margin > known(input.shape[-1]) - (mode == "reflect") and mode in ("reflect", "wrap"):
            raise ValueError(
                f"a signal of {input.shape[-1]} points is too short to pad by {margin}"
            )
        input = pad(input, [(0, 0)] * (input.ndim - 1) + [(margin, margin)], mode)  # type: ignore[arg-type]
    if n_fft > known(input.shape[-1]):
        raise ValueError(f"n_fft is {n_fft}, but the signal has only {input.shape[-1]} points")
    frames = multiply(unfold(input, input.ndim - 1, n_fft, hop), window)
    transform = fourier.fft if is_complex or onesided is False else fourier.rfft
    spectra = matrix_transpose(transform(frames, norm="ortho" if normalized else "backward"))
    return stack([real(spectra), imag(spectra)], axis=-1) if return_complex is False else spectra


def _overlapped(frames: Tensor, hop: int) -> Tensor:
    """Add up frames that start `hop` apart."""
    *batch, count, size = frames.shape
    places = add(multiply(expand_dims(positions(frames, count), 1), hop), positions(frames, size))
    total = constant(frames, 0, (*batch, size + hop * (count - 1)))
    return index_add(total, reshape(places, (-1,)), reshape(frames, (*batch, -1)), -1)


@export()
def istft(
    input: Tensor,
    n_fft: int,
    hop_length: int | None = None,
    win_length: int | None = None,
    window: Tensor = None,
    center: bool = True,
    normalized: bool = False,
    onesided: bool | None = None,
    length: int | None = None,
    return_complex: bool = False,
) -> Tensor:
    """Return the signal whose `stft` is nearest to `input`."""
    if category_of(input) != COMPLEX or input.ndim not in (2, 3) or 0 in input.shape:
        raise ValueError("istft takes complex spectra, as (frequency, frame) or a batch of those")
    hop, window = _framing(input, n_fft, hop_length, win_length, window)
    bins, count = input.shape[-2:]
    onesided = bins != n_fft if onesided is None else onesided
    if bins != (n_fft // 2 + 1 if onesided else n_fft):
        raise ValueError(f"{bins} frequencies do not fit n_fft={n_fft} and onesided={onesided}")
    if (return_complex and onesided) or (category_of(window) == COMPLEX and not return_complex):
        raise ValueError("a complex signal needs return_complex=True, and both sides of a spectrum")
    spectra = matrix_transpose(input)
    transform = fourier.ifft if return_complex else fourier.irfft
    frames = transform(spectra, n=n_fft, norm="ortho" if normalized else "backward")
    signal = _overlapped(multiply(frames, window), hop)
    cover = _overlapped(broadcast_to(multiply(window, window), (count, n_fft)), hop)
    start, whole = n_fft // 2 if center else 0, cover.shape[0]
    kept = whole - 2 * start if length is None else min(length, whole - start)
    cover = narrow(cover, 0, start, kept)
    if kept and adapter_of(cover).dtypes.is_readable(cover) and reductions.min(abs(cover)) < 1e-11:
        raise ValueError("the windows leave some points uncovered. Use a shorter hop_length.")
    signal = divide(narrow(signal, signal.ndim - 1, start, kept), cover)
    if length is None or length == kept:
        return signal
    return pad(signal, [(0, 0)] * (signal.ndim - 1) + [(0, length - kept)])
