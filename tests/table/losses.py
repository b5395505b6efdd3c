"""The rows of further losses, with real torch as the reference."""

import numpy as np

from tests.table.layers import reductions
from tests.table.rows import FLOAT, FULL, call, torch_row


def loss_row(names, draw, dtypes=FLOAT, **options):
    def with_reduction(d):
        args, kwargs = draw(d)
        return args, {"reduction": reductions(d), **kwargs}

    options = {"special": False, "tolerance": 2, **options}
    torch_row(names, with_reduction, dtypes, prefix="nn.functional.", **options)


def choices(d, **options):
    return {name: d.pick(*values) for name, values in options.items()}


def comparing(low=-3, high=3, **options):
    def draw(d):
        x = d.array(None, low, high)
        return call(x, d.array(x.shape, low, high), **choices(d, **options))

    return draw


def weighted(d):
    x = d.array(d.shape(least=1))
    return call(x, d.array(x.shape), weight=d.array(x.shape, 1, 2))


def signs(d, shape):
    return d.rng.choice([-1, 1], shape)


def class_weights(d, count):
    return None if d.smooth or d.flag() else d.array((count,), 1, 2)  # they take no gradient


def classifying(d):
    x = d.array(d.pick((3,), (d.size(), 3), (2, 3, 2)))
    target = d.rng.choice(
        [0, 1, 2, 1 if d.smooth else -100], x.shape[:1] + x.shape[2:] if x.ndim > 1 else ()
    )
    return call(x, np.asarray(target), class_weights(d, 3))


def many_classes(d):
    """Paddle has a path for few classes, one for few scores, and one for the rest."""
    ignored, count = d.pick(-100, 5), d.pick(40, 500)
    options = d.pick({}, {}, {"label_smoothing": 0.25}, {"weight": class_weights(d, count)})
    target = np.array([1, d.pick(39, ignored), 0])
    return call(d.array((3, count)), target, ignore_index=ignored, **options)


def gaussian(d):
    x = d.array(d.shape(1, 3, least=1))
    var = d.pick(0.5, *[d.array(s, 0.5, 2) for s in (x.shape, x.shape[:-1], (*x.shape[:-1], 1))])
    return call(x, d.array(x.shape), var, d.flag())


loss_row("mse_loss[weight] l1_loss[weight] huber_loss[weight]", weighted)
loss_row("huber_loss", comparing(delta=(1.0, 0.3)))
loss_row("smooth_l1_loss", comparing(beta=(1.0, 0.3, 0.0)))
loss_row(
    "kl_div", comparing(0.25, 1, log_target=(False, True), reduction=("batchmean", "sum", "none"))
)
loss_row("poisson_nll_loss", comparing(0.25, 3, log_input=(False, True), full=(False, True)))
loss_row("gaussian_nll_loss", gaussian)
loss_row("binary_cross_entropy", comparing(0.25, 0.75))
loss_row("soft_margin_loss", comparing(-1, 1), FULL)
loss_row(
    "multilabel_soft_margin_loss",
    lambda d: call(d.array((2, 3)), d.array((2, 3), 0, 1), d.array((3,))),
)
loss_row("nll_loss", classifying)
loss_row("cross_entropy[many]", many_classes, special=True)


def pairs(d, margins=(0.0, 0.3)):
    return call(d.array((3, 4)), d.array((3, 4)), signs(d, 3), d.pick(*margins))


def ranking(d):
    return call(x := d.array(), d.array(x.shape), signs(d, x.shape), d.pick(0.0, 0.3))


def hinging(d):
    return call(x := d.array(), signs(d, x.shape), d.pick(1.0, 0.3))


def triplets(**options):
    return lambda d: call(
        *(d.array((3, 4)) for _ in range(3)),
        **choices(d, margin=(1.0, 2.5), swap=(False, True), **options),
    )


def one_label(d):
    batch = d.shape(0, 1, least=1)  # for an empty one, torch gives stray memory
    target = np.asarray(d.rng.integers(0, 4, batch))
    return call(d.array((*batch, 4)), target, d.int(1, 2), d.pick(1.0, 0.4), class_weights(d, 4))


def several_labels(d):
    x = d.array((*d.shape(0, 1, least=1), 4))
    return call(x, d.rng.integers(-1, 4, x.shape))


loss_row("margin_ranking_loss", ranking)
loss_row("hinge_embedding_loss", hinging)
loss_row("cosine_embedding_loss", pairs, FULL)
loss_row("triplet_margin_loss", triplets(p=(2, 3)), FULL)
loss_row("triplet_margin_with_distance_loss", triplets(), FULL)
loss_row("multi_margin_loss", one_label, FULL)
loss_row("multilabel_margin_loss", several_labels, FULL)


def aligning(d):
    lengths, blank = (d.int(0, 3), d.int(1, 3)), d.pick(0, 3)
    targets = d.rng.integers(1, 3, d.pick((2, 3), sum(lengths)))
    durations = (6, 5 if d.smooth else d.int(1, 6))
    return call(d.array((6, 2, 4)), targets, durations, lengths, blank, zero_infinity=d.flag())


def from_logits(torch, function, logits, *args, **kwargs):
    return function(torch.nn.functional.log_softmax(logits, -1), *args, **kwargs)


loss_row("ctc_loss", aligning, FULL, wrap=from_logits)


def by_number(draw):
    """At torch's top level a reduction is a number."""

    def redraw(d):
        args, kwargs = draw(d)
        return args, {**kwargs, "reduction": d.int(0, 2)}

    return redraw


def counting(d):
    return call(d.array((3,)), d.array((3,), 0, 3), True, d.flag(), 1e-8)


for name, draw in {
    "binary_cross_entropy_with_logits": comparing(0, 1),
    "kl_div": comparing(0.25, 1),
    "poisson_nll_loss": counting,
    "hinge_embedding_loss": hinging,
    "margin_ranking_loss": ranking,
    "cosine_embedding_loss": pairs,
    "triplet_margin_loss": triplets(),
}.items():
    torch_row(f"torch.{name}", by_number(draw), FULL, special=False)
torch_row("torch.ctc_loss", by_number(aligning), FULL, special=False, wrap=from_logits)
torch_row(
    "torch.nn.functional.linear_cross_entropy",
    lambda d: call(d.array((2, 3)), d.array((4, 3)), np.array([3, 0]), reduction=reductions(d)),
    FULL,
    special=False,
)
