"""Losses at the points and sizes that the table does not draw. Closed forms are the reference."""

import numpy as np
import pytest
from scipy.special import log_softmax

import compat
from compat.nn import functional
from tests.helpers import assert_close, leaf

pytestmark = pytest.mark.usefixtures("compat_backend")


def test_logits_of_zero_have_their_gradient():
    x = leaf([0.0, 0.0])
    target = compat.asarray([0.0, 1.0], dtype=x.dtype)
    loss = functional.binary_cross_entropy_with_logits(x, target, reduction="sum")
    assert_close(compat.grad(loss, x)[0], [0.5, -0.5])


def test_a_small_loss_keeps_its_digits():
    zero, one = compat.zeros(1), compat.ones(1)
    found = [
        functional.binary_cross_entropy(one * np.exp(-20).item(), zero),
        functional.binary_cross_entropy_with_logits(one * 20, one),
        functional.soft_margin_loss(one * 20, one),
    ]
    assert [x.item() for x in found] == pytest.approx([np.exp(-20)] * 3, rel=1e-5, abs=0)


@pytest.mark.parametrize("rows", [3, 7])  # in one block, and in two
@pytest.mark.parametrize("smoothing", [0.0, 0.1])
def test_a_vocabulary_with_padding_and_two_passes(rows, smoothing):
    scores = np.random.default_rng(0).normal(size=(rows, 50_257)) * 20
    classes = np.array([-100, *range(1, rows)])
    right = np.full(scores.shape, smoothing / 50_257)
    right[range(1, rows), classes[1:]] += 1 - smoothing
    logs, shares = log_softmax(scores, 1), (classes >= 0)[:, None] / (rows - 1)
    x = leaf(scores)
    loss = functional.cross_entropy(x, compat.asarray(classes), label_smoothing=smoothing)
    assert_close(loss, -(logs * right * shares).sum())
    for _ in range(2):
        compat.backward(loss, retain_graph=True)
    assert_close(x.grad, 2 * (np.exp(logs) - right) * shares)
