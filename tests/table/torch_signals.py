"""The rows of `compat.torch`'s Fourier transforms, calculus, sets and histograms."""

from functools import partial

import numpy as np

from tests.table.linalg import FLOATING, image, signal
from tests.table.rows import BOOL, COMPLEX, FULL, INT, REAL, Named, call, torch_row

row = partial(torch_row, prefix="torch.", special=False)


def along_one(d):
    (x,), options = signal(d)
    return call(x, options["n"], options["axis"], d.pick(None, options["norm"]))


def along_two(d):
    sizes = d.pick(None, (d.int(1, 5), d.int(1, 5)))
    return call(d.array(d.shape(2, 3, least=2)), sizes, norm=d.pick(None, "ortho", "forward"))


def along_several(d):
    (x,), options = image(d)
    return call(x, options.get("s"), options.get("axes"), options["norm"])


def framing(d):
    length = d.pick(8, 6)
    window = d.rng.uniform(0.5, 1, length).astype(np.empty(0, d.dtype).real.dtype)
    return 8, d.int(1, 3), length, window


def analysing(d):
    x = d.array((*d.shape(0, 1, least=1), 13))
    mode = d.pick("reflect", "constant", "replicate", "circular")
    return call(x, *framing(d), d.flag(), mode, d.flag(), return_complex=d.flag())


def synthesising(d):
    x = d.array((*d.shape(0, 1, least=1), bins := d.pick(5, 8), 4))
    options = {"length": d.pick(None, 3), "return_complex": bins == 8 and d.flag()}
    return call(x, *framing(d), normalized=d.flag(), **options)


def coordinates(d, count):
    return np.cumsum(d.array((count,), 1, 2))


def integrating(d):
    y = d.array(d.shape(1, least=1))
    axis = d.axis(y)
    spacing = d.pick({}, {"dx": 0.5}, {"x": coordinates(d, y.shape[axis])}, {"x": d.array(y.shape)})
    return call(y, dim=axis, **spacing)


def differentiating(d):
    y = d.array(d.shape(1, 2, least=3))
    spacing = d.pick(1, 0.5, [coordinates(d, size) for size in y.shape])
    return call(y, spacing=spacing, edge_order=d.int(1, 2))


def distinct(d):
    x = d.array(d.shape(1, least=1), 0, 1)
    return call(x, return_inverse=d.flag(), return_counts=d.flag(), dim=d.pick(None, d.axis(x)))


def counting(d):
    x = d.array(d.shape(1, 1), 0, 6)
    return call(x, d.pick(None, d.rng.uniform(0, 1, x.shape).astype("float32")), d.int(0, 9))


def binning(d):
    x = d.array(d.shape(least=1))
    bins = d.pick(
        {"bins": d.int(1, 5)}, {"bins": 4, "range": (-2, 2)}, {"bins": coordinates(d, 3) - 3}
    )
    return call(x, **bins, weight=d.pick(None, d.array(x.shape, 1, 2)), density=d.flag())


row("fft.fft fft.ifft fft.irfft fft.hfft", along_one, FLOATING)
row("fft.rfft fft.ihfft", along_one, FULL)
row("fft.fft2 fft.ifft2 fft.irfft2 fft.hfft2", along_two, FLOATING)
row("fft.rfft2 fft.ihfft2", along_two, FULL)
row("fft.fftn fft.ifftn fft.irfftn fft.hfftn", along_several, FLOATING)
row("fft.rfftn fft.ihfftn", along_several, FULL)
row(
    "fft.fftshift fft.ifftshift",
    lambda d: call(x := d.array(d.shape(1)), d.pick(None, d.axis(x))),
    FLOATING,
)
row(
    "fft.fftfreq fft.rfftfreq",
    lambda d: call(d.int(1, 9), 0.3, dtype=Named(d.dtype)),
    FULL,
    gradient=False,
)
row("stft", analysing, FLOATING)
row("istft", synthesising, COMPLEX)
row("trapezoid cumulative_trapezoid", integrating, (*FULL, "int64"))
row("gradient", differentiating, FULL)
row("unique unique_consecutive", distinct, REAL + BOOL, gradient=False)
row("isin", lambda d: call(d.array(), d.array(), invert=d.flag()), REAL, special=True)
row("bincount", counting, INT)
row("histc", lambda d: call(d.array(), d.int(1, 7), *d.pick((), (-1, 2))), FULL, gradient=False)
row("histogram", binning, FULL, gradient=False)
row("histogramdd", lambda d: call(d.array((7, 2)), [2, 4], density=d.flag()), FULL, gradient=False)
