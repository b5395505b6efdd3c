"""One or more calls of each layer, and the comparison of a call with real torch's."""

import warnings
from importlib import import_module

import numpy as np
import pytest

import compat
from tests.helpers import native_torch, paddle_before


class Case:
    """`call` builds a layer. An argument is a shape of random floats, an array, or a constant."""

    def __init__(self, call, *args, **kwargs):
        self.call, self.args, self.kwargs = call, args, kwargs

    def __str__(self):
        return self.call


def cases(calls, *args, **kwargs):
    return [Case(call.strip(), *args, **kwargs) for call in calls.split(";")]


def array(*values):
    return np.array(values)


ROWS, LINE, IMAGE, VOLUME = (3, 4), (3, 4, 7), (3, 4, 6, 5), (2, 4, 4, 5, 4)
BY_RANK = {1: LINE, 2: IMAGE, 3: VOLUME}
STEPS, MEMORY, CLASSES, SIGNS = (5, 3, 4), (6, 3, 4), array(1, 0, 3), array(1.0, -1.0, 1.0)
CHANCES = np.linspace(0.05, 0.9, 12).reshape(ROWS)
PADDING = np.arange(5) >= array(5, 2, 4)[:, None]
LATER = np.triu(np.ones((5, 5), bool), 1)
BLOCK = "4, 2, 8, 0.2"
ANY_RANK = """
    Conv{n}d(4, 6, 3, 2, 1, groups=2); Conv{n}d(4, 2, 2, padding='same', padding_mode='circular');
    ConvTranspose{n}d(4, 2, 3, 2, 1, 1, groups=2); LazyConv{n}d(2, 3); LazyConvTranspose{n}d(2, 3);
    BatchNorm{n}d(4, momentum=0.3); InstanceNorm{n}d(4); LazyBatchNorm{n}d();
    InstanceNorm{n}d(4, affine=True, track_running_stats=True); LazyInstanceNorm{n}d();
    MaxPool{n}d(3, 2, 1, ceil_mode=True); AvgPool{n}d(2, padding=1, count_include_pad=False);
    LPPool{n}d(2, 2); AdaptiveAvgPool{n}d(3); AdaptiveMaxPool{n}d(2, True); Dropout{n}d(0.4);
    ZeroPad{n}d(1); ConstantPad{n}d(2, 0.5); ReflectionPad{n}d(2); ReplicationPad{n}d(1);
    CircularPad{n}d(2)
"""
CASES = [
    *[case for n, shape in BY_RANK.items() for case in cases(ANY_RANK.format(n=n), shape)],
    *[
        Case(f"MaxUnpool{n}d(2)", (1, 1, *[1] * n), np.ones((1, 1, *[1] * n), "int64"))
        for n in BY_RANK
    ],
    *cases(
        """
        Identity(); Linear(4, 2); LazyLinear(2); Sequential(Linear(4, 2), Tanh());
        DataParallel(Linear(4, 2, bias=False)); LayerNorm(4, bias=False); RMSNorm(4, 1e-3);
        LayerNorm(4, elementwise_affine=False); BatchNorm1d(4, momentum=None); SyncBatchNorm(4);
        BatchNorm1d(4, affine=False, track_running_stats=False); InstanceNorm1d(3);
        ReLU(); ReLU6(); GELU(); GELU('tanh'); SiLU(); Mish(); SELU(); Tanh(); Sigmoid(); GLU();
        LeakyReLU(0.5); ELU(0.5); CELU(0.5); Softplus(0.5); Threshold(0.1, 2.0); RReLU(); PReLU(4);
        Hardtanh(-0.5, 0.7); Hardsigmoid(); Hardswish(); Hardshrink(); Softshrink(); Softsign();
        LogSigmoid(); Tanhshrink(); Softmax(0); Softmin(1); LogSoftmax(0); Dropout(0.3);
        AlphaDropout(0.3); Unflatten(1, (2, -1)); RNNCell(4, 2, nonlinearity='relu');
        GRUCell(4, 2); LSTMCell(4, 2, bias=False); GRU(4, 2, batch_first=True)
        """,
        ROWS,
    ),
    *cases(
        """
        Linear(5, 2, bias=False); Conv2d(4, 2, (3, 2), padding=(2, 1), padding_mode='reflect');
        Conv2d(4, 2, 3, dilation=2, padding='same', bias=False); LayerNorm([6, 5]); GroupNorm(2, 4);
        LocalResponseNorm(3); Softmax2d(); FeatureAlphaDropout(0.3); Flatten(); Flatten(0, -2);
        PixelShuffle(2); ChannelShuffle(2); Unfold(2, padding=1); Upsample((4, 9), mode='bicubic');
        UpsamplingNearest2d(scale_factor=2); UpsamplingBilinear2d(7); FractionalMaxPool2d(2, 3)
        """,
        IMAGE,
    ),
    Case("FractionalMaxPool3d(2, output_ratio=0.5)", VOLUME),
    Case("ConvTranspose2d(4, 2, 3, 2)", IMAGE, output_size=[14, 11]),
    Case("PixelUnshuffle(2)", (1, 2, 4, 6)),
    Case("Fold((3, 4), 2)", (2, 8, 6)),
    Case("LSTMCell(4, 2)", (4,)),
    *cases("Embedding(4, 3, padding_idx=-1); Embedding(4, 3, max_norm=1.0)", CLASSES),
    Case("EmbeddingBag(4, 3, mode='max', padding_idx=1)", CLASSES, array(0, 2)),
    *cases(
        """
        Bilinear(4, 4, 2); PairwiseDistance(3.0); CosineSimilarity(0); L1Loss(reduction='sum');
        MSELoss(); MSELoss(reduce=False); SmoothL1Loss(beta=0.5); HuberLoss(delta=0.5);
        KLDivLoss(reduction='batchmean', log_target=True); PoissonNLLLoss()
        """,
        ROWS,
        ROWS,
    ),
    *cases(
        """
        CrossEntropyLoss(tensor([1.0, 2, 3, 4]), label_smoothing=0.1); NLLLoss(ignore_index=0);
        MultiMarginLoss(2, 0.5); LinearCrossEntropyLoss(4, 5, bias=True, ignore_index=1)
        """,
        ROWS,
        CLASSES,
    ),
    *cases("BCEWithLogitsLoss(pos_weight=tensor(2.0)); MultiLabelSoftMarginLoss()", ROWS, CHANCES),
    Case("AdaptiveLogSoftmaxWithLoss(4, 9, [2, 5, 7], 1.5)", (4, 4), array(1, 8, 3, 2)),
    Case("BCELoss(tensor(2.0))", CHANCES, CHANCES[::-1].copy()),
    Case("GaussianNLLLoss(full=True)", ROWS, ROWS, CHANCES),
    *cases("SoftMarginLoss(); HingeEmbeddingLoss(0.5)", (3,), SIGNS),
    Case("MultiLabelMarginLoss()", (4,), array(2, 0, -1, 1)),
    Case("CosineEmbeddingLoss(0.1)", ROWS, ROWS, SIGNS),
    Case("MarginRankingLoss(0.5)", (3,), (3,), SIGNS),
    *cases("TripletMarginLoss(swap=True); TripletMarginWithDistanceLoss()", ROWS, ROWS, ROWS),
    Case("CTCLoss(blank=3)", STEPS, array([0, 1], [2, 2], [1, 0]), array(5, 4, 3), array(2, 2, 1)),
    *cases(
        """
        RNN(4, 3, 2, 'relu'); RNN(4, 3, bias=False); GRU(4, 3, 2, bidirectional=True); LSTM(4, 3);
        LSTM(4, 3, 3, dropout=0.4, bidirectional=True, batch_first=True); LSTM(4, 3, 2, proj_size=2)
        """,
        STEPS,
    ),
    Case("GRU(4, 2, 2)", STEPS, (2, 3, 2)),
    Case("MultiheadAttention(4, 2, 0.2)", STEPS, STEPS, STEPS, PADDING, attn_mask=LATER),
    Case("MultiheadAttention(4, 2, add_bias_kv=True, vdim=3)", STEPS, MEMORY, (6, 3, 3)),
    Case("MultiheadAttention(4, 1, batch_first=True)", *[STEPS] * 3, need_weights=False),
    Case(f"TransformerEncoderLayer({BLOCK}, 'gelu', norm_first=True)", STEPS, LATER, PADDING),
    Case(f"TransformerEncoder(TransformerEncoderLayer({BLOCK}), 2, LayerNorm(4))", STEPS),
    Case(f"TransformerDecoderLayer({BLOCK})", STEPS, MEMORY, LATER, tgt_is_causal=True),
    Case(f"TransformerDecoder(TransformerDecoderLayer({BLOCK}, bias=False), 2)", STEPS, MEMORY),
    Case("Transformer(4, 2, 1, 2, 8)", MEMORY, STEPS, tgt_mask=LATER),
]


def flattened(result):
    if isinstance(result, tuple):
        return [x for part in result for x in flattened(part)]
    return [] if result is None else [result]


def _record(space, case, backward):
    """Return all that can be seen of two training steps and one inference, from one seed."""
    rng, seen = np.random.default_rng(0), {}

    def made(argument):
        if isinstance(argument, tuple):
            return space.tensor(rng.standard_normal(argument), requires_grad=True)
        return space.tensor(argument) if isinstance(argument, np.ndarray) else argument

    space.manual_seed(0)
    names = {name: getattr(space.nn, name, None) for name in compat.nn.__all__}
    layer = eval(case.call, {**names, "tensor": space.tensor, "utils": space.nn.utils}).double()
    for step, training in enumerate((True, True, False)):
        args = [made(argument) for argument in case.args]
        outputs = flattened(
            layer.train(training)(*args, **{k: made(x) for k, x in case.kwargs.items()})
        )
        trained = [y for y in outputs if compat.requires_grad(y)]
        if trained:
            backward(
                sum((y * space.tensor(rng.standard_normal(tuple(y.shape)))).sum() for y in trained)
            )
        seen |= {f"output {i} of call {step}": y for i, y in enumerate(outputs)}
        seen |= {
            f"gradient {i} of call {step}": x.grad
            for i, x in enumerate(args)
            if compat.is_tensor(x)
        }
    seen |= {f"gradient of {name}": x.grad for name, x in layer.named_parameters()}
    return layer, seen | dict(layer.state_dict())


def assert_like_torch(case):
    torch = native_torch()
    if paddle_before(3, 3):
        pytest.skip("torch's seeded numbers need Paddle 3.3")
    if torch.__version__ < "2.13" and not hasattr(torch.nn, case.call.partition("(")[0]):
        pytest.skip("this torch lacks the layer")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        theirs, expected = _record(torch, case, torch.Tensor.backward)
        ours, found = _record(import_module("compat.torch"), case, compat.backward)
    assert list(found) == list(expected)
    for key, x in expected.items():
        assert (found[key] is None) == (x is None), key
        if x is not None:
            np.testing.assert_allclose(
                compat.to_numpy(found[key]), x.detach(), 1e-5, 1e-6, err_msg=key, strict=True
            )
    if torch.__version__ >= "2.13":
        assert repr(ours) == repr(theirs)
        settings = {k: x for k, x in vars(theirs).items() if k[0] != "_" and not callable(x)}
        settings = {
            k: x for k, x in settings.items() if not compat.is_tensor(x) and k not in _PRIVATE
        }
        assert {name: getattr(ours, name, "absent") for name in settings} == settings


_PRIVATE = {"activation_relu_or_gelu"}  # for torch's own fused kernel
