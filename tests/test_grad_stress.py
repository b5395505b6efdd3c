"""Autograd beside threads, forks and Ctrl-C."""

import os
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import compat
from compat.autograd import Function, checkpoint
from tests.helpers import assert_close, leaf, paddle_before, run_script, values

pytestmark = [pytest.mark.usefixtures("compat_backend"), pytest.mark.old_paddle_may_refuse]
SLOPE = np.sin(0.5) + 0.5 * np.cos(0.5)


def wave(x):
    return compat.sin(x) * x


def test_checkpoint_leaves_another_threads_graph_alone():
    z, w, x, losses = leaf(2.0), leaf(2.0), leaf(0.5), []

    def block(x):
        if not losses:
            thread = threading.Thread(target=lambda: losses.extend([z * z * z, w * w]))
            thread.start()
            thread.join()
        return wave(x)

    y = checkpoint(block, x)
    compat.backward(losses[0])
    compat.backward(y)
    assert values(z.grad) == 12
    assert_close(x.grad, SLOPE)
    compat.assign(w, 0)
    with pytest.raises(compat.GradError, match="in place"):
        compat.backward(losses[1])


def test_checkpoint_in_many_threads():
    def work(checkpoints):
        found = set()
        for _ in range(150):
            x = leaf(0.5)
            compat.backward(checkpoint(wave, x) if checkpoints else wave(x))
            found.add(round(values(x.grad), 9))
        return found

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(work, [True, True, True, False])) == [{round(SLOPE, 9)}] * 4
    finally:
        sys.setswitchinterval(interval)


@pytest.mark.compat_only("paddle")
def test_checkpoint_gives_paddles_hooks_back(compat_backend):
    x, saved = leaf(0.5), []
    checkpoint(wave, x)
    with compat_backend.native.autograd.saved_tensors_hooks(saved.append, lambda _: None):
        wave(x)
        with pytest.raises(compat.GradError, match="one pair"):
            checkpoint(wave, x)
    assert saved


@pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_grad_in_a_child_forked_during_grad():
    inside, done = threading.Event(), threading.Event()

    class Waiting(Function):
        forward = staticmethod(lambda ctx, x: x * 1)
        backward = staticmethod(lambda ctx, g: (inside.set(), done.wait(20), g)[-1])

    def child():
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(10)
        return values(compat.grad(x * x, x)[0]) == 6

    x = leaf(3.0)
    with ThreadPoolExecutor(1) as pool:
        pool.submit(compat.grad, Waiting.apply(x), x)
        inside.wait()
        if not (pid := os.fork()):
            try:
                os._exit(not child())
            finally:
                os._exit(2)
        status = os.waitpid(pid, 0)[1]
        done.set()
    assert status == 0


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="there is no timer signal")
def test_ctrl_c_at_any_moment_arrives_and_changes_nothing(compat_backend):
    if paddle_before(3, 0):
        pytest.skip("checkpoint is for Paddle 3.0 and later")
    script = """
        import random, signal, compat
        from compat._grad.higher_order import mode
        from compat.autograd import Function, checkpoint, hvp

        class Double(Function):
            forward = staticmethod(lambda ctx, x: x * 2)
            backward = staticmethod(lambda ctx, g: g * 2)

        def f(x):
            return compat.sum(checkpoint(lambda x: Double.apply(x * x) * x, x))

        def step():
            x = compat.ones(2, requires_grad=True)
            compat.backward(f(x))
            return x.grad.tolist(), compat.grad(f(x), x)[0].tolist(), hvp(f, x, x)[1].tolist()

        step()
        random.seed(0)
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        arrived = 0
        for _ in range(300):
            try:
                signal.setitimer(signal.ITIMER_REAL, random.uniform(1e-4, 3e-3))
                for _ in range(50):
                    step()
            except KeyboardInterrupt:
                arrived += 1
            assert compat.is_grad_enabled() and not (mode.on or mode.nested or mode.recomputing)
            assert step() == ([6, 6], [6, 6], [12, 12])
        print(arrived)
    """
    # Python drops an interrupt that comes in a finalizer, such as those in torch's checkpoint.
    assert int(run_script(script, env={"COMPAT_BACKEND": compat_backend.name})) >= 270
