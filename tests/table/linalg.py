"""The rows of `linalg` and `fft`."""

import numpy as np

from tests.table.rows import COMPLEX, FULL, NUMERIC, call, row

FLOATING = FULL + COMPLEX


def adjoint(xp, x):
    return xp.conj(xp.matrix_transpose(x))


def on_hermitian(xp, function, x, **options):
    return function(x + adjoint(xp, x), **options)


def eigh(xp, function, x):
    values, vectors = on_hermitian(xp, function, x)
    return values, xp.abs(vectors)


def eig(xp, function, x):
    values, vectors = function(x)
    rebuilt = xp.matmul(xp.multiply(vectors, xp.expand_dims(values, -2)), xp.linalg.inv(vectors))
    return xp.sort(xp.real(values), axis=-1), xp.multiply(rebuilt, 1 + 0j)


def svd(xp, function, x, **options):
    u, s, vh = function(x, **options)
    if options["full_matrices"]:
        return s, xp.matmul(u, adjoint(xp, u)), xp.matmul(adjoint(xp, vh), vh)
    return s, xp.abs(u), xp.matmul(xp.multiply(u, xp.expand_dims(s, -2)), vh)


def square(d):
    return call(d.square())


def oblong(d, **options):
    return call(d.generic(d.size(), d.size()), **options)


def nonempty(d, **options):
    return call(d.generic(d.size(1), d.size(1)), **options)


def solving(d):
    x = d.square()
    return call(x, d.array(d.pick(x.shape[-1:], (*d.smaller(x.shape[:-2]), x.shape[-1], d.size()))))


def crossing(d):
    shape = d.shape(0, 2)
    axis = d.int(-len(shape) - 1, -1)
    return call(*(np.moveaxis(d.array((*shape, 3)), -1, axis) for _ in range(2)), axis=axis)


def measuring(d):
    x = d.array(d.shape(1, 3, least=1))
    axis = d.pick(None, d.axis(x), (0, -1) if x.ndim > 1 else None)
    return call(
        x, axis=axis, keepdims=d.flag(), ord=d.pick(2, 2, 1, 0, 3, -1, 1.5, np.inf, -np.inf)
    )


def linalg(names, draw, dtypes=FLOATING, **options):
    row(
        " ".join(f"linalg.{name}" for name in names.split()), draw, dtypes, special=False, **options
    )


linalg("inv det slogdet", square)
linalg("solve", solving)
linalg("cholesky", lambda d: call(d.square(), upper=d.flag()), wrap=on_hermitian)
linalg("matrix_power", lambda d: call(d.square() / 4, d.int(-2, 5)))
linalg("eigh", square, wrap=eigh)
linalg("eigvalsh", square, wrap=on_hermitian)
linalg("eig", square, wrap=eig)
linalg("eigvals", square, wrap=lambda xp, function, x: xp.sort(xp.real(function(x)), axis=-1))
linalg("qr", lambda d: oblong(d, mode="reduced" if d.smooth else d.pick("reduced", "complete")))
linalg("svd", lambda d: oblong(d, full_matrices=not d.smooth and d.flag()), wrap=svd)
linalg("pinv", oblong)
linalg("svdvals", lambda d: call(d.generic(d.size(), d.size())[d.pick((), (None, None))]))
linalg("matrix_rank", nonempty)
linalg(
    "matrix_norm",
    lambda d: nonempty(
        d, keepdims=d.flag(), ord=d.pick("fro", "nuc", 1, -1, 2, -2, np.inf, -np.inf)
    ),
)
linalg("vector_norm", measuring)
linalg("diagonal trace", lambda d: call(d.matrices(), offset=d.int(-5, 5)), NUMERIC)
linalg("outer", lambda d: call(d.array(d.shape(1, 1)), d.array(d.shape(1, 1))), NUMERIC)
linalg("cross", crossing, NUMERIC)


def signal(d):
    x = d.array(d.shape(1, 3, least=2))
    return call(
        x, n=d.pick(None, d.int(1, 6)), axis=d.axis(x), norm=d.pick("backward", "ortho", "forward")
    )


def image(d):
    x = d.array(d.shape(1, 3, least=2))
    axes = tuple(int(axis) for axis in d.rng.permutation(x.ndim)[: d.int(1, x.ndim)])
    sizes = tuple(d.int(1, 5) for _ in axes)
    return call(
        x,
        **d.pick({}, {"axes": axes}, {"axes": axes, "s": sizes}),
        norm=d.pick("backward", "ortho"),
    )


row("fft.fft fft.ifft fft.irfft fft.hfft", signal, FLOATING, special=False)
row("fft.rfft fft.ihfft", signal, FULL, special=False)
row("fft.fftn fft.ifftn fft.irfftn", image, FLOATING, special=False)
row("fft.rfftn", image, FULL, special=False)
row(
    "fft.fftshift fft.ifftshift",
    lambda d: call(x := d.array(d.shape(1)), axes=d.pick(None, d.axis(x))),
    FLOATING,
)
