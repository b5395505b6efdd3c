"""The rows of the functions over images, with real torch as the reference."""

import numpy as np

import compat
from tests.table.rows import ANY, FLOAT, FULL, call, torch_row


def image_row(names, draw, dtypes=FLOAT, **options):
    torch_row(names, draw, dtypes, prefix="nn.functional.", **options)


def images(d, rank, channels=None, least=4, batch=None):
    batch = d.shape(0, 1) if batch is None else batch
    return d.array((*batch, channels or d.int(1, 2), *each(d, rank, least, least + 3)))


def each(d, rank, low, high):
    return tuple(d.int(low, high) for _ in range(rank))


def padding(d):
    rank, mode = d.int(1, 3), d.pick("reflect", "replicate", "circular")
    return call(images(d, rank), each(d, 2 * rank, d.pick(0, -1), 3), mode)


def filling(d):
    x = d.array(d.shape(1, 3, least=2))
    return call(x, each(d, 2 * d.int(0, x.ndim), -1, 2), value=d.pick(None, 1))


image_row("pad", filling, ANY)
image_row("pad[edges]", padding)
torch_row("torch.constant_pad_nd", lambda d: call(d.array(d.shape(1)), (1, 2), 1))


def convolving(rank, transposed):
    def draw(d):
        groups, inputs, outputs = each(d, 3, 1, 2)
        x = images(d, rank, groups * inputs, least=3 if transposed else 5)
        channels = (groups * inputs, outputs) if transposed else (groups * outputs, inputs)
        weight = d.array((*channels, *each(d, rank, 1, 3)), -1, 1)
        stride, dilation = each(d, rank, 1, 3), each(d, rank, 1, 2)
        options = {"stride": stride, "padding": each(d, rank, 0, 1), "dilation": dilation}
        # With it, torch raises at a third derivative outside `higher_order`.
        if transposed and not d.smooth:
            options["output_padding"] = [
                d.int(0, max(n) - 1) for n in zip(stride, dilation, strict=True)
            ]
        return call(x, weight, d.pick(None, d.array((groups * outputs,))), groups=groups, **options)

    return draw


def general_convolution(d):
    transposed = d.flag()
    x, weight = images(d, 2, 2, batch=(2,)), d.array((2, 2, 2, 3))
    return call(x, weight, None, (2, 1), (1, 0), (1, 1), transposed, (int(transposed), 0), 1)


image_row("conv3d", convolving(3, False), special=False, tolerance=4)
image_row("conv2d[complex]", convolving(2, False), ("complex64",), special=False)
image_row(
    "conv_tbc",
    lambda d: call(d.array((5, 2, 3)), d.array((2, 3, 4)), d.array((4,)), d.int(0, 2)),
    FULL,
    special=False,
)
torch_row("torch.convolution", general_convolution, FULL, special=False)


def windows(d, rank):
    kernel = each(d, rank, 1, 3)
    stride = d.pick(None, each(d, rank, 1, 3))
    return kernel, stride, tuple(d.int(0, size // 2) for size in kernel)


def max_pooling(rank):
    return lambda d: call(
        images(d, rank, least=5), *windows(d, rank), d.pick(1, 1, 2), d.flag(), d.flag()
    )


def averaging(rank):
    def draw(d):
        divisor = [d.pick(None, None, 3)] * (rank > 1)
        return call(images(d, rank), *windows(d, rank), d.flag(), d.flag(), *divisor)

    return draw


def norm_pooling(rank):
    def draw(d):
        x = d.array(images(d, rank).shape, 0.5, 2)
        return call(x, d.pick(1, 2, 1.5), d.int(1, 3), d.pick(None, 2), d.flag())

    return draw


def adapting(rank, *options):
    return lambda d: call(
        images(d, rank), d.pick(1, 2, each(d, rank, 1, 9)), *[d.flag() for _ in options]
    )


def unpooling(rank):
    def draw(d):
        x = images(d, rank, least=1)
        count = int(np.prod(x.shape[-rank:]))
        indices = d.rng.permutation(count * 2**rank)[:count].reshape(x.shape[-rank:])
        return call(x, np.broadcast_to(indices, x.shape).copy(), 2)

    return draw


def fractional(rank):
    def draw(d):
        x = images(d, rank, least=6, batch=(2,))
        size = d.pick({"output_size": each(d, rank, 1, 4)}, {"output_ratio": (0.5,) * rank})
        return call(x, d.int(1, 2), return_indices=d.flag(), **size)

    return draw


def with_samples(rank):
    def wrap(torch, function, x, *args, **kwargs):
        samples = np.random.default_rng(0).random((*x.shape[:2], rank))
        device = compat.device_of(x) if torch is compat else None
        samples = torch.asarray(samples, dtype=x.dtype, device=device)
        return function(x, *args, _random_samples=samples, **kwargs)

    return wrap


for rank in (1, 2, 3):
    image_row(f"conv_transpose{rank}d", convolving(rank, True), special=False, tolerance=4)
    label = "[axes]" * (rank == 2)
    image_row(f"max_pool{rank}d{label}", max_pooling(rank))
    image_row(f"avg_pool{rank}d{label}", averaging(rank), FULL if rank == 3 else FLOAT)
    image_row(f"lp_pool{rank}d", norm_pooling(rank), FULL, special=False)
    image_row(f"adaptive_avg_pool{rank}d", adapting(rank))
    image_row(f"adaptive_max_pool{rank}d", adapting(rank, "return_indices"))
    image_row(f"max_unpool{rank}d", unpooling(rank), FULL)
for rank in (2, 3):
    image_row(f"fractional_max_pool{rank}d", fractional(rank), wrap=with_samples(rank))
torch_row("torch.max_pool1d_with_indices", lambda d: call(images(d, 1), 2), FLOAT)
torch_row("torch.adaptive_max_pool1d", lambda d: call(images(d, 1), 3), FLOAT)


def resizing(*modes, antialias=False):
    def draw(d):
        mode = d.pick(*modes)
        rank = {"linear": 1, "trilinear": 3}.get(
            mode, 2 if "bi" in mode or antialias else d.int(1, 3)
        )
        size = d.pick(
            {"size": each(d, rank, 1, 12)},
            {
                "scale_factor": d.pick(2, 0.5, 1.7, 0.6, 3),
                "recompute_scale_factor": d.pick(None, True),
            },
        )
        corners = d.flag() if "linear" in mode or "cubic" in mode else None
        if antialias:  # torch's kernel is wrong for a result that is one pixel wide
            size = d.pick({"size": each(d, rank, 2, 12)}, {"scale_factor": d.pick(0.7, 1.7)})
        x = images(d, rank, least=3, batch=(d.size(),))
        return call(x, mode=mode, align_corners=corners, antialias=antialias, **size)

    return draw


def bytes_of(draw):
    def redraw(d):
        (x,), options = draw(d)
        return call(d.rng.integers(0, 256, x.shape, "uint8"), **options)

    return redraw


image_row("interpolate", resizing("linear", "bilinear", "bicubic", "trilinear"), special=False)
image_row("interpolate[nearest]", resizing("nearest", "nearest-exact", "area"))
image_row(
    "interpolate[antialias]", resizing("bilinear", "bicubic", antialias=True), FULL, special=False
)
image_row("interpolate[plain_bytes]", bytes_of(resizing("bilinear", "bicubic")), ("uint8",))
image_row(
    "interpolate[bytes]", bytes_of(resizing("bilinear", "bicubic", antialias=True)), ("uint8",)
)
torch_row(
    "upsample upsample_nearest upsample_bilinear",
    lambda d: call(images(d, 2, batch=(1,)), (3, 9)),
    FULL,
    prefix="torch.nn.functional.",
    special=False,
)


def sampling(d):
    mode, batch = d.pick("bilinear", "nearest", "bicubic"), d.size()
    rank = 2 if mode == "bicubic" else d.int(2, 3)
    x = images(d, rank, least=1, batch=(batch,))
    grid = d.array((batch, *each(d, rank, 1, 3), rank), -2.5, 2.5)
    return call(x, grid, mode, d.pick("zeros", "border", "reflection"), d.flag())


def mapping(d):
    rank, batch = d.int(2, 3), d.size(1)
    return call(d.array((batch, rank, rank + 1)), (batch, 1, *each(d, rank, 2, 4)), d.flag())


image_row("grid_sample", sampling, FULL, special=False)
image_row("affine_grid", mapping, FULL, special=False)


def patches(d):
    return each(d, 2, 1, 3), d.pick(1, 2), each(d, 2, 0, 2), each(d, 2, 1, 3)


def folding(d):
    size, options = each(d, 2, 5, 7), patches(d)
    kernel, dilation, margins, stride = map(np.array, options)
    counts = (size + 2 * margins - dilation * (kernel - 1) - 1) // stride + 1
    return call(d.array((*d.shape(0, 1), 2 * kernel.prod(), counts.prod())), size, *options)


image_row("unfold", lambda d: call(images(d, 2, least=5), *patches(d)))
image_row("fold", folding)
image_row("pixel_shuffle", lambda d: call(images(d, 2, 8, least=1), d.int(1, 2)), ANY)
image_row(
    "pixel_unshuffle", lambda d: call(d.array((*d.shape(0, 2, least=1), 2, 2, 4)), d.int(1, 2)), ANY
)
image_row(
    "channel_shuffle",
    lambda d: call(images(d, d.int(1, 2), 6, batch=(d.size(1),)), d.pick(1, 2, 3)),
)


def pooling_with_indices(name):
    rank = int(name[-2])
    if name.startswith("fractional"):
        return {"draw": fractional(rank), "wrap": with_samples(rank)}
    return {"draw": adapting(rank) if name.startswith("adaptive") else max_pooling(rank)}


for name in [
    f"{kind}max_pool{rank}d" for kind in ("", "adaptive_", "fractional_") for rank in (1, 2, 3)
]:
    if name != "fractional_max_pool1d":
        torch_row(
            f"torch.nn.functional.{name}_with_indices",
            dtypes=("float32",),
            **pooling_with_indices(name),
        )
