"""The rows of `torch.masked`, `torch.signal.windows`, Bessel's functions and layers' kernels."""

from functools import partial

import numpy as np

from tests.table.rows import FULL, Named, call, torch_row

row = partial(torch_row, prefix="torch.", special=False)


def masked(d, *before, **options):
    """Each line keeps its first two elements, since the result for an empty one is unspecified."""
    x = d.array(d.shape(1, least=3))
    axis = d.axis(x)
    mask = d.rng.random(x.shape) < 0.5
    np.moveaxis(mask, axis, 0)[:2] = True
    return call(x, *before, axis, mask=d.pick(mask, mask, None), **options)


def reducing(d):
    return masked(d, keepdim=d.flag())


def in_masked(names):
    return " ".join(f"masked.{name}" for name in names.split())


row(in_masked("sum prod amax amin argmax argmin"), reducing, (*FULL, "int64"))
row(in_masked("mean median logsumexp"), reducing, FULL)
row(in_masked("var std"), lambda d: masked(d, correction=d.pick(None, 0, 0.5)), FULL)
row(in_masked("cumsum cumprod softmax log_softmax softmin"), masked, FULL)
row(in_masked("norm normalize"), lambda d: masked(d, d.pick(1.0, 2.0, float("inf"))), FULL)
row(
    "masked.logaddexp",
    lambda d: call(d.array((3, 2)), d.array((3, 2)), input_mask=d.rng.random((3, 2)) < 0.5),
    FULL,
)


def window(d, **options):
    return call(d.int(0, 9), **{"sym": d.flag(), "dtype": Named(d.dtype), **options})


for name, draw in {
    **dict.fromkeys("bartlett blackman cosine hamming hann nuttall".split(), window),
    "exponential": lambda d: window(d, tau=2.0, **d.pick({}, {"center": 1.0, "sym": False})),
    "gaussian": lambda d: window(d, std=1.5),
    "general_cosine": lambda d: window(d, a=[0.5, 0.3, 0.2]),
    "general_hamming": lambda d: window(d, alpha=0.7),
    "kaiser": lambda d: window(d, beta=3.0),
}.items():
    row(f"signal.windows.{name}", draw, FULL, gradient=False)

for name in """bessel_j0 bessel_j1 bessel_y0 bessel_y1 modified_bessel_k0 modified_bessel_k1
    scaled_modified_bessel_k0 scaled_modified_bessel_k1 spherical_bessel_j0""".split():
    # torch's J and Y have seven digits even in double precision.
    row(f"special.{name}", lambda d: call(d.array(None, -3, 40)), ("float32",), gradient=False)
    edges = np.array([0.0, -0.0, 1e-12, 1e6, np.inf, np.nan], "float32")
    row(f"special.{name}[edges]", lambda d, x=edges: call(x), ("float32",), gradient=False)


def affine(d, size):
    return d.pick((None, None), (d.array((size,)), d.array((size,))))


row("native_layer_norm", lambda d: call(d.array((2, 3, 4)), (4,), *affine(d, 4), 1e-3), FULL)
row(
    "native_group_norm",
    lambda d: call(d.array((2, 4, 3)), *affine(d, 4), 2, 4, 3, d.pick(1, 2), 1e-3),
    FULL,
    gradient=False,  # torch's is wrongly 0 for a statistic alone. Its databases check all together.
)
row(
    "native_batch_norm",
    lambda d: call(d.array((3, 2, 4)), *affine(d, 2), None, None, True, 0.1, 1e-3),
    FULL,
)
row(
    "grid_sampler grid_sampler_2d",
    lambda d: call(
        d.array((1, 2, 3, 4)), d.array((1, 2, 2, 2), -1, 1), d.pick(0, 2), d.int(0, 2), d.flag()
    ),
    FULL,
)
row(
    "grid_sampler_3d",
    lambda d: call(d.array((1, 1, 2, 3, 4)), d.array((1, 1, 2, 2, 3), -1, 1), 0, 1, d.flag()),
    FULL,
)
row(
    "_softmax_backward_data",
    lambda d: call(d.array((2, 3)), d.array((2, 3)), d.int(-2, 1), Named(d.dtype)),
    FULL,
)


def segmented(d):
    runs = d.pick({"lengths": np.array([2, 0, 3])}, {"offsets": np.array([0, 1, 1, 4, 5])})
    reduce = d.pick("sum", "mean", "prod", "max", "min")
    return call(d.array((5, *d.shape(0, 1, least=1))), reduce, **runs, initial=d.pick(None, 0.3))


row("segment_reduce _segment_reduce", segmented, FULL)
