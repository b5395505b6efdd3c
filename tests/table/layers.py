"""The rows of `nn.functional`, with each layer written out in NumPy."""

import itertools

import numpy as np
from scipy import special

from tests.table.rows import FLOAT, INT, call, row


def layer(name, draw, reference, dtypes=FLOAT, **options):
    def in_double(*args, **kwargs):
        given = next(
            (a.dtype for a in args if getattr(a, "dtype", np.dtype(int)).kind == "f"), None
        )
        widen = lambda a: a.astype(float) if getattr(a, "dtype", 0) == given and given else a  # noqa: E731
        result = reference(*map(widen, args), **{key: widen(a) for key, a in kwargs.items()})
        first, *rest = result if isinstance(result, tuple) else [result]
        return [np.asarray(first, given), *rest]

    row(f"nn.functional.{name}", draw, dtypes, in_double, **{"special": False, **options})


def activation(**choices):
    return lambda d: call(d.array(), **{name: d.pick(*values) for name, values in choices.items()})


def gelu(x, approximate):
    if approximate == "tanh":
        return x / 2 * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3)))
    return x * special.ndtr(x)


def log_softmax(x, dim):
    return x - np.log(np.sum(np.exp(x), dim, keepdims=True))


def with_dim(d):
    return call(x := d.array(d.shape(1)), d.axis(x))


layer("relu", activation(), lambda x: np.maximum(x, 0), special=True)
layer(
    "leaky_relu",
    activation(negative_slope=(0.01, 0.5, 2)),
    lambda x, negative_slope: np.where(x > 0, x, x * negative_slope),
    special=True,
)
layer(
    "elu",
    activation(alpha=(1, 0.3)),
    lambda x, alpha: np.where(x > 0, x, alpha * np.expm1(x)),
    special=True,
)
layer("gelu", activation(approximate=("none", "tanh")), gelu)
layer("silu", activation(), lambda x: x * special.expit(x))
layer(
    "softplus",
    activation(beta=(1, 0.7), threshold=(20, 1.1)),
    lambda x, beta, threshold: np.where(x * beta > threshold, x, np.logaddexp(0, x * beta) / beta),
    special=True,
)
layer("softmax", with_dim, lambda x, dim: np.exp(log_softmax(x, dim)))
layer("log_softmax", with_dim, log_softmax)
layer(
    "dropout",
    lambda d: call(d.array(), *d.pick((0.5, False), (0.0, True), (1.0, True))),
    lambda x, p, training: x * (1 - p * training),
)
layer(
    "normalize",
    lambda d: call(x := d.array(d.shape(1), 1, 3), d.pick(2, 1), d.axis(x)),
    lambda x, p, dim: x / np.sum(x**p, dim, keepdims=True) ** (1 / p),
)


def maybe(d, shape, low=-3, high=3):
    return d.pick(d.array(shape, low, high), None)


def dense(d):
    x, outputs = d.array(d.shape(1)), d.size()
    return call(x, d.array((outputs, x.shape[-1])), maybe(d, (outputs,)))


layer("linear", dense, lambda x, w, b: x @ w.T + (0 if b is None else b))
layer(
    "embedding",
    lambda d: call(d.rng.integers(0, 3, d.shape()), d.array((3, d.size()))),
    lambda i, w: w[i],
)
layer(
    "one_hot", lambda d: call(d.array(None, 0, 3), 5), lambda i, n: np.eye(n, dtype="int64")[i], INT
)


def standardized(x, axes):
    return (x - x.mean(axes, keepdims=True)) / np.sqrt(x.var(axes, keepdims=True) + 1e-5)


def affine(x, weight, bias, trailing=0):
    shaped = lambda a: a.reshape(a.shape + (1,) * trailing)  # noqa: E731
    return x * (1 if weight is None else shaped(weight)) + (0 if bias is None else shaped(bias))


def varied(d, shape):
    """Return values of which no slice is nearly constant, which would magnify rounding."""
    ramp = np.indices(shape).sum(0) * 2
    return ((x := d.array(shape, -0.75, 0.75)) + ramp).astype(x.dtype)


def layer_norming(d):
    x = varied(d, d.shape(1, 3, least=1))
    shape = x.shape[-d.int(1, x.ndim) :]
    return call(x, shape, maybe(d, shape), maybe(d, shape))


def group_norming(d):
    x = varied(d, (2, 4, *d.shape(0, 2, least=1)))
    return call(x, d.pick(1, 2), maybe(d, (4,)), maybe(d, (4,)))


def batch_norming(d):
    x = varied(d, (3, 2, *d.shape(0, 2, least=1)))
    return call(x, maybe(d, (2,)), maybe(d, (2,)), d.flag())


def with_running_figures(xp, function, x, weight, bias, training):
    line = xp.reshape(xp.sum(xp.ones_like(x), axis=(0, *range(2, x.ndim))), (2,))
    mean, var = xp.full_like(line, 0.5), xp.full_like(line, 2)
    return function(x, mean, var, weight, bias, training)


def batch_norm(x, mean, var, weight, bias, training):
    shaped = (-1, *[1] * (x.ndim - 2))
    fixed = (x - mean.reshape(shaped)) / np.sqrt(var.reshape(shaped) + 1e-5)
    return affine(
        standardized(x, (0, *range(2, x.ndim))) if training else fixed, weight, bias, x.ndim - 2
    )


layer(
    "layer_norm",
    layer_norming,
    lambda x, shape, w, b: affine(standardized(x, tuple(range(-len(shape), 0))), w, b),
)
layer(
    "group_norm",
    group_norming,
    lambda x, n, w, b: affine(
        standardized(x.reshape(2, n, -1), 2).reshape(x.shape), w, b, x.ndim - 2
    ),
)
layer("batch_norm", batch_norming, batch_norm, wrap=with_running_figures)


def convolving(rank):
    def draw(d):
        groups, dilation = d.pick(1, 2), d.pick(1, 2)
        x = d.array((*d.shape(0, 1), groups * d.int(1, 2), *(d.int(5, 6) for _ in range(rank))))
        weight = d.array(
            (
                groups * d.int(1, 2),
                x.shape[-rank - 1] // groups,
                *(d.int(1, 3) for _ in range(rank)),
            )
        )
        stride, padding = d.pick((1, "same"), (1, 0), (2, 1), (1, "valid"))
        return call(x, weight, maybe(d, weight.shape[:1]), stride, padding, dilation, groups)

    return draw


def convolve(x, weight, bias, stride, padding, dilation, groups):
    rank = weight.ndim - 2
    spans = [dilation * (size - 1) for size in weight.shape[2:]]
    margins = [
        {"same": (n // 2, n - n // 2), "valid": (0, 0)}.get(padding, (padding, padding))
        for n in spans
    ]
    x = np.pad(x, [(0, 0)] * (x.ndim - rank) + margins)
    views = np.lib.stride_tricks.sliding_window_view(x, [n + 1 for n in spans], range(-rank, 0))
    views = views[(..., *[slice(None, None, stride)] * rank, *[slice(None, None, dilation)] * rank)]
    equation = "...cxk,ock->...ox" if rank == 1 else "...cxykl,ockl->...oxy"
    pairs = zip(np.split(views, groups, -2 * rank - 1), np.split(weight, groups), strict=True)
    return affine(
        np.concatenate([np.einsum(equation, *pair) for pair in pairs], -rank - 1), None, bias, rank
    )


def pooling(**choices):
    def draw(d):
        x = d.array((*d.shape(0, 1), 2, d.int(5, 7), d.int(5, 6)))
        options = {name: d.pick(*values) for name, values in choices.items()}
        return call(x, d.int(2, 3), d.pick(None, 1, 2), d.int(0, 1), ceil_mode=d.flag(), **options)

    return draw


def pool(summarize, x, kernel, stride, padding, ceil_mode, dilation=1):
    """`summarize` gets a window's values, their flat positions, and its count with the padding."""
    stride, (height, width) = stride or kernel, x.shape[-2:]
    reach = dilation * (kernel - 1) + 1

    def windows(size):
        last = size + padding - reach + (stride - 1) * ceil_mode
        starts = range(-padding, min(last + 1, size), stride)
        return [range(start, min(start + reach, size + padding), dilation) for start in starts]

    cells = []
    for rows, columns in itertools.product(windows(height), windows(width)):
        inside = [
            r * width + c for r in rows for c in columns if 0 <= r < height and 0 <= c < width
        ]
        values = x.reshape(*x.shape[:-2], height * width)[..., inside]
        cells.append(summarize(values, np.array(inside), len(rows) * len(columns)))
    return np.stack(cells, -1).reshape(*x.shape[:-2], len(windows(height)), len(windows(width)))


def max_pool(*args, return_indices, **options):
    values = pool(lambda v, at, n: v.max(-1), *args, **options)
    return (
        (values, pool(lambda v, at, n: at[v.argmax(-1)], *args, **options))
        if return_indices
        else values
    )


def avg_pool(*args, count_include_pad, divisor_override, **options):
    return pool(
        lambda v, at, n: v.sum(-1) / (divisor_override or (n if count_include_pad else len(at))),
        *args,
        **options,
    )


layer("conv1d", convolving(1), convolve)
layer("conv2d", convolving(2), convolve)
layer("max_pool2d", pooling(dilation=(1, 1, 2), return_indices=(False, False, True)), max_pool)
layer(
    "avg_pool2d",
    pooling(count_include_pad=(True, False), divisor_override=(None, None, 3)),
    avg_pool,
)


def attending(d):
    batch, (length, keys, width) = d.shape(0, 2, least=1), d.shape(3, 3, least=1)
    allowed = d.rng.random((length, keys)) < 0.6
    mask = d.pick(
        {}, {"is_causal": True}, {"attn_mask": allowed}, {"attn_mask": d.array((length, keys))}
    )
    shapes = (length, width), (keys, width), (keys, d.size(1))
    return call(
        *(d.array(batch + shape, -1, 1) for shape in shapes), scale=d.pick(None, 0.3), **mask
    )


def attention(query, key, value, scale, attn_mask=None, is_causal=False):
    scores = query @ key.swapaxes(-1, -2) * (scale or query.shape[-1] ** -0.5)
    mask = np.tri(*scores.shape[-2:], dtype=bool) if is_causal else attn_mask
    weights = np.exp(scores) * (1 if mask is None else mask if mask.dtype == bool else np.exp(mask))
    return weights / np.maximum(weights.sum(-1, keepdims=True), 1e-300) @ value


def reduced(losses, reduction, count=None):
    return (
        losses
        if reduction == "none"
        else losses.sum()
        / (1 if reduction == "sum" else np.float64(losses.size if count is None else count))
    )


def reductions(d):
    return d.pick("mean", "sum", "none")


def comparing(d):
    return call(x := d.array(), d.array(x.shape), reduction=reductions(d))


def classifying(d):
    batch, classes, rest = d.size(), d.size(1), d.shape(0, 1, least=1)
    labels = d.rng.choice([-100, *range(classes)] if not d.smooth else classes, (batch, *rest))
    target = d.pick(labels, labels, d.array((batch, classes, *rest), 0, 1))
    weight = None if d.smooth else maybe(d, (classes,), 1, 2)  # it takes no gradient
    return call(
        d.array((batch, classes, *rest)),
        target,
        weight,
        reduction=reductions(d),
        label_smoothing=d.pick(0, 0.25),
    )


def cross_entropy(x, target, weight, reduction, label_smoothing):
    classes, count, kept = x.shape[1], None, 1
    weight = np.ones(classes) if weight is None else weight
    if target.dtype.kind == "i":
        kept = target != -100
        count = weight[target[kept]].sum()
        target = np.moveaxis(np.eye(classes)[target * kept], -1, 1)
    target = target * (1 - label_smoothing) + label_smoothing / classes
    return reduced(
        -affine(log_softmax(x, 1) * target, weight, None, x.ndim - 2).sum(1) * kept,
        reduction,
        count,
    )


def deciding(d):
    x = d.array()
    return call(
        x,
        d.array(x.shape, 0, 1),
        maybe(d, x.shape[-1:]),
        reduction=reductions(d),
        pos_weight=maybe(d, x.shape[-1:], 1, 2),
    )


def binary_cross_entropy(x, target, weight, reduction, pos_weight):
    losses = affine(target, pos_weight, None) * np.logaddexp(0, -x) + (1 - target) * np.logaddexp(
        0, x
    )
    return reduced(affine(losses, weight, None), reduction)


layer("scaled_dot_product_attention", attending, attention)
layer("mse_loss", comparing, lambda x, y, reduction: reduced((x - y) ** 2, reduction))
layer("l1_loss", comparing, lambda x, y, reduction: reduced(abs(x - y), reduction))
layer("cross_entropy", classifying, cross_entropy)
layer("binary_cross_entropy_with_logits", deciding, binary_cross_entropy)
