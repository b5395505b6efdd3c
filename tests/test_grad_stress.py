"""Autograd beside threads, forks and Ctrl-C."""

import itertools
import os
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

import numpy as np
import pytest

import compat
from compat._grad.higher_order import mode
from compat.autograd import Function, checkpoint
from tests.helpers import assert_close, ctrl_c_at, leaf, paddle_before, run_script, values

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


def test_an_error_in_checkpoint_that_is_still_held_leaves_backward_working():
    def failing(x):
        raise KeyError(wave(x))

    with pytest.raises(KeyError) as held:  # as a notebook holds its last traceback
        checkpoint(failing, leaf(0.5))
    compat.backward(wave(x := leaf(0.5)))
    assert_close(x.grad, SLOPE)
    assert "x" in held.traceback[-1].locals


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


def optimizer_step(kind):
    optimizer = kind([x := leaf(1.0)])
    compat.backward(x * x)
    return optimizer.step


def checkpointed_dropout():
    x = leaf([1.0, 2.0])
    loss = compat.sum(checkpoint(lambda x: wave(compat.nn.functional.dropout(x)), x))
    compat.rand(3)  # so that the rerun starts from another state than the present one
    return lambda: compat.backward(loss)


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize(
    "prepare",
    [
        lambda: compat.no_grad(lambda: None),
        lambda: compat.autograd.higher_order(lambda: None),
        lambda: optimizer_step(compat.optim.RMSprop),
        lambda: optimizer_step(compat.optim.Rprop),
        checkpointed_dropout,
    ],
    ids=["no_grad", "higher_order", "RMSprop", "Rprop", "checkpoint"],
)
def test_ctrl_c_as_any_function_starts_leaves_the_modes_and_the_generator(prepare):
    def draw_after(interrupt):
        compat.manual_seed(0)
        work = prepare()
        try:
            with interrupt:
                work()
                sys.settrace(None)
        except KeyboardInterrupt:
            return True, values(compat.rand(()))
        return False, values(compat.rand(()))

    expected = draw_after(nullcontext())[1]
    for count in itertools.count(1):
        arrived, draw = draw_after(ctrl_c_at(count))
        assert (compat.is_grad_enabled(), mode.on, mode.recomputing) == (True, False, False), count
        assert draw == expected, count
        if not arrived:
            break
    assert count > 3
