"""Long mixed use leaves memory flat and the modes intact."""

import itertools
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import compat
from compat.nn import functional

CALLS_A_ROUND = 25


class Cube(compat.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        ctx.save_for_backward(x)
        return x * x * x

    @staticmethod
    def backward(ctx, gradient):
        return 3 * gradient * compat.square(ctx.saved_tensors[0])


def one_round(name, number):
    """About 25 calls, whose results are known. Other threads switch the backend meanwhile."""
    compat.set_backend(name)
    x = compat.set_requires_grad(compat.full((2, 2), 2.0))
    with compat.no_grad():
        frozen = compat.concat([compat.exp(x), compat.ones_like(x)], axis=1)
        assert not compat.requires_grad(compat.matmul(x, frozen))
    y = compat.sum(compat.add(Cube.apply(x), functional.relu(compat.multiply(x, 2))))
    if number % 2:
        (slope,) = compat.grad(y, x)
    else:
        compat.backward(y)
        slope = x.grad
        compat.zero_grad([x])
    assert np.array_equal(compat.to_numpy(compat.detach({"a": slope})["a"]), np.full((2, 2), 14))
    with pytest.raises(ValueError, match="shape"), compat.no_grad():
        compat.reshape(x, (3,))
    assert compat.is_grad_enabled()
    assert compat.device_of(compat.to_device(x, "cpu")) == compat.default_device()


@pytest.mark.parametrize("threads", [1, 8])
def test_100_000_calls_and_1_000_switches(threads):
    names = itertools.cycle(compat.available_backends())
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-4)
    try:
        with compat.use_backend(next(names)), ThreadPoolExecutor(threads) as pool:

            def step():
                list(pool.map(one_round, [next(names) for _ in range(40)], range(40)))

            steps = 100_000 // (40 * CALLS_A_ROUND)
            compat.testing.assert_no_leak(step, steps=steps, tolerance=40 * 64)
    finally:
        sys.setswitchinterval(interval)
    assert compat.is_grad_enabled()
