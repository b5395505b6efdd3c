"""The rows of further activations, norms, lookups and attention, with real torch as reference."""

import numpy as np

from tests.table.layers import activation, maybe, varied, with_dim
from tests.table.rows import FLOAT, FULL, call, torch_row


def layer_row(names, draw, dtypes=FLOAT, **options):
    torch_row(names, draw, dtypes, prefix="nn.functional.", **options)


# In float64, torch's gradient of this has a constant that is rounded to float32.
layer_row("hardsigmoid", lambda d: call(d.array(None, -7, 7)), tolerance=100)
layer_row("celu", activation(alpha=(1.0, 0.5, 2.0)))
layer_row("relu6 hardswish selu mish logsigmoid", lambda d: call(d.array(None, -7, 7)))
layer_row("softsign tanhshrink sigmoid tanh rrelu", activation())
layer_row("hardtanh", activation(min_val=(-1.0, 0.25), max_val=(1.0, 2)))
layer_row("hardshrink softshrink", activation(lambd=(0.5, 1.25)))
layer_row("threshold", activation(threshold=(0, 0.5), value=(2, -1.5)))
layer_row("glu", lambda d: call(d.array((2, d.size(), 2 * d.size(2))), d.pick(0, -1)))
layer_row("prelu", lambda d: call(d.array((2, 3, *d.shape(0, 2))), d.array(d.pick((), (1,), (3,)))))
layer_row("softmin softmax[special] log_softmax[special]", with_dim)
torch_row("torch.softmax torch.log_softmax", with_dim, FLOAT)
layer_row(
    " ".join(f"{name}[inplace]" for name in ("relu", "relu6", "elu", "silu", "hardswish", "mish")),
    lambda d: call(d.array(), inplace=True),
    gradient=False,
)
torch_row(
    "relu_ elu_ celu_ selu_ leaky_relu_ hardtanh_ rrelu_",
    activation(),
    FULL,
    prefix="torch.nn.functional.",
    gradient=False,
)


def surely(d):
    """Return arguments of a dropout for which nothing is left to chance."""
    return call(d.array((d.size(1), 2, d.size(3))), 1.0, True)


def with_sure_winners(logits):
    rows, classes = logits.shape
    logits[np.arange(rows), np.arange(rows) % classes] += 200
    return logits


layer_row("dropout1d dropout2d alpha_dropout feature_alpha_dropout", surely)
layer_row("dropout3d", lambda d: call(d.array((d.size(1), 1, 2, d.size(3))), 1.0, True))
torch_row(
    "dropout feature_dropout alpha_dropout feature_alpha_dropout", surely, FLOAT, prefix="torch."
)
layer_row(
    "gumbel_softmax",
    lambda d: call(with_sure_winners(d.array((d.size(1), d.size(2)))), hard=d.flag()),
    FULL,
    special=False,
)


def instance_norming(d):
    x = varied(d, (2, 3, 3, *d.shape(0, 2, least=1)))
    statistics = (None, None) if d.smooth else (d.array((3,)), d.array((3,), 1, 2))
    return call(x, *statistics, maybe(d, (3,)), maybe(d, (3,)), d.smooth or d.flag(), 0.3)


def rms_norming(d):
    x = d.array(d.shape(1, 3, least=1), 0.5, 3)
    shape = x.shape[-d.int(1, x.ndim) :]
    return call(x, shape, maybe(d, shape), d.pick(None, 0.1))


def batch_norming(d):
    x, eps = varied(d, (3, 2, *d.shape(0, 2, least=1))), d.pick(1e-5, 0.1)
    statistics = (None, None) if d.smooth else (d.array((2,)), d.array((2,), 1, 2))
    return call(
        x, maybe(d, (2,)), maybe(d, (2,)), *statistics, d.smooth or d.flag(), 0.3, eps, False
    )


layer_row("instance_norm", instance_norming, FULL, special=False)
layer_row("rms_norm", rms_norming)
layer_row(
    "local_response_norm",
    lambda d: call(d.array((2, 4, *d.shape(1, 2, least=1))), d.int(1, 5), 0.5),
    FULL,
    special=False,
)
torch_row("torch.batch_norm", batch_norming, FULL, special=False)
torch_row(
    "torch.instance_norm",
    lambda d: call(varied(d, (2, 2, 3)), d.array((2,)), None, None, None, True, 0.1, 1e-5, False),
    FULL,
    special=False,
)
torch_row(
    "torch.layer_norm", lambda d: call(varied(d, (2, 3)), (3,), eps=d.pick(1e-5, 0.01)), FLOAT
)
torch_row("torch.group_norm", lambda d: call(varied(d, (2, 4, 3)), 2), FLOAT, special=False)


def pairing(d):
    batch = d.shape(0, 2)
    return call(d.array((*batch, 2)), d.array((*batch, 3)), d.array((4, 2, 3)), maybe(d, (4,)))


def bagging(d):
    mode, indices = d.pick("sum", "mean", "max"), d.rng.integers(0, 5, 6)
    offsets = np.array([0, *sorted(d.rng.integers(0, 7, 2)), 6])
    bags = d.pick({}, {"offsets": offsets, "include_last_offset": d.flag()})
    indices = indices if bags else indices.reshape(2, 3)
    return call(
        indices,
        d.array((5, 2)),
        mode=mode,
        per_sample_weights=maybe(d, indices.shape) if mode == "sum" else None,
        padding_idx=d.pick(None, -1),
        **bags,
    )


layer_row("bilinear", pairing, FULL, special=False)
layer_row("embedding_bag", bagging, FULL, special=False)
layer_row(
    "embedding[max_norm]",
    lambda d: call(d.rng.integers(0, 4, 3), d.array((4, 3)), max_norm=2.1, norm_type=d.pick(1, 2)),
    FULL,
    gradient=False,
    special=False,
)
torch_row(
    "torch.embedding", lambda d: call(d.array((3, 2)), d.rng.integers(0, 3, d.shape())), FLOAT
)
layer_row(
    "cosine_similarity",
    lambda d: call(
        x := d.array(d.shape(2, 2, least=2), 0.5, 3),
        d.array(d.pick(x.shape, (1, x.shape[1]))),
        d.pick(0, 1),
    ),
    special=False,
)
layer_row(
    "pairwise_distance",
    lambda d: call(d.array((3, 4)), d.array((4,)), d.pick(2, 1, 3), keepdim=d.flag()),
    special=False,
)
layer_row("pdist", lambda d: call(d.array((d.size(2), 3)), d.pick(2, 1, 3)), FULL, special=False)


def grouped_attention(d):
    query, key, value = d.array((2, 4, 3, 2), -1, 1), d.array((2, 2, 5, 2)), d.array((2, 2, 5, 2))
    return call(query, key, value, is_causal=d.flag(), enable_gqa=True)


def multi_head_attention(d):
    batch, width, heads, targets, sources = d.pick((), (2,)), 4, 2, 3, 2
    small = lambda *shape: d.array(shape, -1, 1)  # noqa: E731
    hidden = lambda *shape: (d.rng.random(shape) < 0.5) & (np.arange(sources) > 0)  # noqa: E731
    biases = d.pick((None, None), (small(1, 1, width), small(1, 1, width)))
    separate = {f"{name}_proj_weight": small(width, width) for name in "qkv"}
    return call(
        *(small(length, *batch, width) for length in (targets, sources, sources)),
        *(width, heads, small(3 * width, width), maybe(d, (3 * width,), -1, 1), *biases),
        *(d.flag(), 0.0, small(width, width), small(width)),
        key_padding_mask=d.pick(None, hidden(*batch, sources)),
        need_weights=d.flag(),
        attn_mask=d.pick(
            None, hidden(targets, sources), hidden(heads * (*batch, 1)[0], targets, sources)
        ),
        average_attn_weights=d.flag(),
        **d.pick({}, {"use_separate_proj_weight": True, **separate}),
    )


def without_none(torch, function, *args, **kwargs):
    return [result for result in function(*args, **kwargs) if result is not None]


layer_row("scaled_dot_product_attention[grouped]", grouped_attention, special=False)
layer_row(
    "multi_head_attention_forward", multi_head_attention, FULL, special=False, wrap=without_none
)


def grouping(d):
    left, right = d.pick((8, 8), (2, 8, 8)), d.pick((8, 8), (2, 8, 8))
    ends = None if len(left) == len(right) == 3 else np.array([4, 8], "int32")
    return call(d.array(left), d.array(right), offs=ends)


torch_row("torch.nn.functional.grouped_mm", grouping, ("float32",), special=False)
