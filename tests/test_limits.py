"""The entries of docs/limits.md that a CPU can show, each with the framework alone.

A failure here means that a framework has been mended, and the entry can go.
"""

import asyncio
import gc
import sys
import threading

import numpy as np
import pytest

import compat
from tests.helpers import ctrl_c_at, paddle_before, run_script

pytestmark = pytest.mark.usefixtures("compat_backend")
DEATHS = """
    import os, resource, paddle

    def scratch_space():
        x = paddle.ones([2**24])
        size = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (size + 100 * 2**20, -1))
        paddle.nonzero(x)

    def long_chain():
        y = paddle.to_tensor([1.0], stop_gradient=False)
        for _ in range(200_000):
            y = y * 1.0

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    for work in (scratch_space, long_chain):
        if not (child := os.fork()):
            try:
                work()
            finally:
                os._exit(0)
        print("ended by a signal:", os.WIFSIGNALED(os.waitpid(child, 0)[1]), flush=True)
"""


@pytest.fixture
def paddle(compat_backend):
    if compat_backend.name != "paddle" or paddle_before(3, 3) or sys.platform != "linux":
        pytest.skip("a limit of Paddle 3.3, as seen on Linux")
    return compat_backend.native


def test_paddle_dies_of_scratch_space_and_of_a_long_chain(paddle):
    assert run_script(DEATHS, env={"OMP_NUM_THREADS": "1"}).count("by a signal: True") == 2


def test_paddle_leaks_for_each_array_that_it_takes(paddle):
    batch = np.ones(4, "float32")
    gc.collect()
    before = sys.getallocatedblocks()
    for _ in range(5000):
        paddle.to_tensor(batch)
    gc.collect()
    assert sys.getallocatedblocks() - before > 5000


def test_the_global_generator_is_shared_between_threads(compat_backend):
    def after_a_seed(meanwhile):
        compat.manual_seed(0)
        (thread := threading.Thread(target=meanwhile)).start()
        thread.join()
        return compat_backend.native.rand([4]).tolist()

    alone = after_a_seed(lambda: None)
    assert after_a_seed(lambda: compat_backend.native.rand([4])) != alone
    assert after_a_seed(lambda: compat.rand(4, generator=compat.Generator(0))) == alone


def test_a_grad_mode_round_an_await_reaches_other_tasks(compat_backend):
    async def in_a_block():
        with compat_backend.native.no_grad():
            await asyncio.sleep(0)

    @compat.no_grad
    async def decorated():
        await asyncio.sleep(0)

    async def beside(other):
        task = asyncio.create_task(other())
        await asyncio.sleep(0)
        recording = compat.is_grad_enabled()
        await task
        return recording

    assert [asyncio.run(beside(other)) for other in (in_a_block, decorated)] == [False, True]


def test_ctrl_c_as_a_block_ends_leaves_recording_off(compat_backend):
    with compat.enable_grad():  # which puts the mode back
        with pytest.raises(KeyboardInterrupt), ctrl_c_at(1, "__exit__"):  # noqa: SIM117
            with compat_backend.native.no_grad():
                pass
        assert not compat.is_grad_enabled()
