"""A mistake raises the same error on both frameworks, and never ends or hangs the process."""

from contextlib import nullcontext
from math import nan

import numpy as np
import pytest

import compat as xp
from compat._ops.linalg.checks import LinAlgError
from compat._registry import overrides
from compat.nn import functional as F

pytestmark = [pytest.mark.usefixtures("compat_backend"), pytest.mark.old_paddle_may_refuse]


def cyclic():
    nest = []
    nest += [nest, nest]
    return nest


# Each is an expression over m, a 2 x 3 matrix that takes gradients, and t, which makes a tensor.
MISTAKES = {
    IndexError: """
        xp.take(m, t([2]), axis=0); xp.take(m, t([-3]), axis=0); xp.take(m, t([10**12]), axis=1)
        xp.take(m[:0], t([0]), axis=0); xp.index_select(xp.detach(m), 0, t([-3]))
        xp.take_along_axis(m, t([[3]])); xp.take_along_axis(m, t([[-4]])); xp.gather(m, 0, t([[9]]))
        xp.put_along_axis(m, t([[3]]), 1.0); xp.index_add(m, t([2]), 1.0)
        F.embedding(t([-1]), m); F.embedding(t([2]), m); F.one_hot(t([3]), 3)
        F.cross_entropy(m, t([0, 3])); F.cross_entropy(m, t([0, -1]))
        xp.sum(m, axis=2); xp.max(m, axis=(0, -3)); xp.argmax(m, axis=2); xp.sort(m, axis=2)
        xp.expand_dims(m, 3); xp.squeeze(m, 2); xp.permute_dims(m, (0, 2)); xp.flip(m, axis=2)
        xp.unstack(m, axis=2); xp.split(m, size=1, axis=-3); xp.roll(m, 1, axis=2)
        xp.moveaxis(m, 0, 2); xp.flip(t(1), axis=0); xp.repeat(m, 2, axis=2); xp.unstack(t(1))
        xp.concat([m], axis=2); xp.stack([m], axis=3); F.softmax(m, 2); xp.fft.fft(m, axis=2)
    """,
    ValueError: """
        xp.randn((-1, -1)); xp.zeros(-1); xp.ones((2**40, 2**40)); xp.ones((1,) * 10); xp.eye(-1)
        xp.arange(0, 1, 0); xp.arange(nan); xp.linspace(0, 1, -1); xp.randint(1, 1, 2)
        xp.randperm(-1); xp.manual_seed(-1); xp.asarray([[1], [1, 2]]); xp.asarray([1, [2]])
        xp.asarray(cyclic()); xp.pow(t([2]), -1); xp.pow(t([2]), t([1, -1]))
        xp.argmax(m[:0]); xp.min(m[:0], axis=0); xp.sum(m, axis=(0, 0)); xp.cumulative_sum(m)
        xp.add(m, m.T); xp.less(t([1, 2]), t([1, 2, 3])); xp.where(m > 0, m.T, 1); xp.add(m, m[:0])
        xp.atan2(m, m.T); xp.pow(m, m.T); xp.maximum(m, m[:0]); xp.where(m.T > 0, m, m)
        xp.matmul(m, m); xp.matmul(m[0, 0], m); xp.matmul(m, m[0, :1]); xp.matmul(m[:0], m)
        xp.matmul(m[0], m[0, :2]); xp.tensordot(m, m.T); xp.vecdot(m, m.T)
        xp.einsum("ij,jk", m, m); xp.einsum("ij->k", m); xp.einsum("i", m); xp.einsum("i$", m)
        xp.reshape(m, (0, 3)); xp.reshape(m, (4,)); xp.reshape(m, (-1, -1)); xp.reshape(m, (-2, -3))
        xp.reshape(m, (4, -1)); xp.reshape(m[:0], (1,)); xp.reshape(m, ()); xp.squeeze(m, 0)
        xp.permute_dims(m, (0, 0)); xp.permute_dims(m, (0,)); xp.broadcast_to(m, (3,))
        xp.broadcast_to(m, (0, 3)); xp.broadcast_to(m, ()); xp.broadcast_to(m, (4, 3))
        xp.broadcast_to(m, (-1, 3)); xp.tile(m, (-1,)); xp.repeat(m, -1); xp.pad(m, -1)
        xp.concat([]); xp.concat([m, m.T]); xp.concat([m, m.T[:0]]); xp.concat([m, m[0]])
        xp.stack([m, m.T]); xp.stack([m, m[:0]]); xp.split(m, sections=2, axis=1)
        xp.split(m, size=0); xp.split(m, size=[1, 2]); xp.split(m, size=[-1, 3])
        xp.stack([xp.ones((1,) * 9)]); xp.expand_dims(xp.ones((1,) * 9)); xp.zeros((0, 2**62))
        xp.reshape(m, (6,) + (1,) * 9); xp.tile(m, (1,) * 10); xp.broadcast_to(t(1), (1,) * 10)
        xp.take(xp.ones((1,) * 9), t([[0]]), axis=0); xp.meshgrid(*[t([1])] * 10); xp.meshgrid(m)
        xp.zeros((-1, -1)); xp.full((-1,), 1); xp.roll(m, (1, 2), axis=0); xp.flip(m, axis=(0, 0))
        xp.index_add(m, t([0]), xp.ones((2, 3))); xp.repeat(m, t([1, -1]), axis=0)
        xp.tril(m[0]); xp.topk(m, 4); xp.take_along_axis(m, t([0])); xp.nonzero(m[0, 0])
        xp.linalg.inv(m); xp.matmul(xp.ones((2, 0, 3, 4)), xp.ones((3, 4, 2)))
        xp.matmul(xp.ones((2, 2, 3)), xp.ones((0, 3, 3)))
        xp.fft.fft(m, n=0); xp.fft.irfft(m[:, :1]); F.linear(m, m.T); F.linear(m, m, m[0])
        F.linear(m, m, m[0, :1]); F.layer_norm(m, 2); F.group_norm(m, 2); F.dropout(m, 2)
        F.batch_norm(m[:1], None, None, training=True); F.conv1d(m, xp.ones((1, 2, 4)))
        F.conv1d(m, xp.ones((1, 3, 1))); F.max_pool2d(m[None], 3); F.avg_pool2d(m[None], 2, 0)
        F.mse_loss(m, m[0]); F.cross_entropy(m, t([0])); F.l1_loss(m, m, reduction="avg")
    """,
    TypeError: """
        xp.exp([1.0]); xp.exp(np.ones(1)); xp.add(1, 2); xp.add(m, "1"); xp.add(m, np.ones(3))
        xp.sum(None); xp.zeros(1.5); xp.zeros(1, dtype="float"); xp.asarray(["1"]); xp.asarray(None)
        xp.asarray(np.ma.array([1])); xp.astype(t([1j]), "float32"); xp.less(t([1j]), 0)
        xp.bitwise_and(m, m); xp.subtract(m > 0, m > 0); xp.where(m, m, m); xp.clip(t([1]), 0.5)
        xp.take(m, t([0.0]), axis=0); xp.split(m); xp.concat(m); xp.rand(1, dtype="int32")
        F.softmax(t([1]), 0); xp.sum(m, axis=0.5); xp.concat([m, m], axis=0.5); xp.clamp([1.0], 0)
        xp.take(m, t([True, False]), axis=0); xp.take_along_axis(m, m > 0); xp.gather(m, 0, m > 0)
        xp.index_select(m, 0, t([True])); xp.take_along_axis(xp.ones(0), xp.ones(0))
        xp.reshape(m, (2.0, 3)); xp.reshape([1], 1); xp.tile(m, (1.5, 1)); xp.zeros((2, 1.5))
        xp.tril(m, k=0.5); xp.stack([m, 1]); xp.unstack([1]); xp.zeros_like([1]); xp.eye(1.5)
    """,
    ZeroDivisionError: "xp.floor_divide(t([1]), 0); xp.remainder(t([1]), t([1, 0]))",
    LinAlgError: """
        xp.linalg.inv(xp.ones((2, 2))); xp.linalg.solve(xp.ones((2, 2)), m)
        xp.linalg.cholesky(-xp.eye(2)); xp.linalg.svd(m * nan); xp.linalg.eig(xp.eye(2) * nan)
        xp.linalg.cholesky(xp.eye(2) * nan)
    """,
    OverflowError: """
        xp.add(t([1], dtype="int8"), 300); xp.asarray([2**63]); xp.asarray([300], dtype="uint8")
        xp.asarray(np.array([2**63], "uint64")); xp.full(1, nan, dtype="int32")
    """,
    xp.UnsupportedError: """
        xp.zeros(1, dtype='uint16'); xp.astype(m, np.uint32); F.embedding(t([0]), m, sparse=True)
    """,
}
CASES = [
    (error, expression.strip())
    for error, text in MISTAKES.items()
    for expression in text.strip().replace("\n", ";").split(";")
]


@pytest.mark.parametrize(
    ("error", "expression"), CASES, ids=[expression for _, expression in CASES]
)
@pytest.mark.parametrize("mode", [nullcontext, overrides.disabled], ids=["kernel", "definition"])
def test_mistake(error, expression, mode):
    names = {"xp": xp, "F": F, "np": np, "nan": nan, "cyclic": cyclic, "t": xp.asarray}
    with mode(), pytest.raises(error) as caught:
        eval(expression, {**names, "m": xp.ones((2, 3), requires_grad=True)})
    assert caught.type is error
    assert "Hint:" not in str(caught.value)  # a message of ours, not one from Paddle's C++
