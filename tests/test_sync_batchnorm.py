"""`SyncBatchNorm` on two ranks, against one batch norm over both their batches."""

import numpy as np
import pytest

import compat
from compat import distributed, nn
from tests.helpers import paddle_before

BATCH, WEIGHTS = np.random.default_rng(0).standard_normal((2, 5, 3, 2))
SHARES = slice(0, 1), slice(1, 5)


def step(layer, rows):
    x = compat.asarray(BATCH[rows], requires_grad=True)
    y = layer.double()(x)
    compat.backward(y, compat.asarray(WEIGHTS[rows]))
    return [compat.to_numpy(t) for t in (y, x.grad, layer.weight.grad, layer.running_var)]


def run_rank():
    model = nn.SyncBatchNorm.convert_sync_batchnorm(nn.Sequential(nn.BatchNorm1d(3)))
    return step(model[0], SHARES[distributed.get_rank()])


def test_the_ranks_share_their_statistics(compat_backend):
    if paddle_before(3, 0):
        pytest.xfail("a group of processes needs Paddle 3.0")
    y, by_x, by_weight, variance = zip(
        *distributed.spawn(run_rank, nprocs=2, device="cpu"), strict=True
    )
    found = np.concatenate(y), np.concatenate(by_x), sum(by_weight), variance[0]
    for ours, expected in zip(found, step(nn.BatchNorm1d(3), slice(None)), strict=True):
        np.testing.assert_allclose(ours, expected, 1e-9, 1e-12)
