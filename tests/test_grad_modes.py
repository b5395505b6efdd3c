"""Grad modes under recursion, threads, generators and tasks."""

import asyncio
import threading

import pytest

import compat

pytestmark = pytest.mark.usefixtures("compat_backend")


def records():
    recorded = compat.requires_grad(compat.ones(1, requires_grad=True) * 2)
    assert recorded == compat.is_grad_enabled()
    return recorded


def test_blocks_nest_and_survive_errors():
    guard = compat.no_grad()
    with pytest.raises(KeyError), guard, guard:  # noqa: PT012
        with compat.enable_grad():
            assert records()
        assert not records()
        raise KeyError
    assert records()


def test_set_grad_enabled_in_its_three_forms():
    with compat.set_grad_enabled(False):
        assert not records()
    decorated = compat.set_grad_enabled(False)(records)
    assert (records(), decorated()) == (True, False)
    compat.set_grad_enabled(False)
    assert not records()
    compat.set_grad_enabled(True)


def test_recursion():
    @compat.no_grad
    def descend(depth):
        return [records(), *descend(depth - 1)] if depth else []

    assert descend(3) == [False] * 3
    assert records()


def test_a_generator_is_covered_only_while_it_runs():
    @compat.no_grad()
    def steps():
        try:
            received = yield records()
            yield received
        except KeyError:
            yield records()

    running = steps()
    assert (next(running), records(), running.send("x"), running.throw(KeyError)) == (
        False,
        True,
        "x",
        False,
    )
    running.close()
    assert records()


def test_threads_do_not_share_a_mode():
    seen = []
    with compat.no_grad():
        thread = threading.Thread(target=lambda: seen.append(records()))
        thread.start()
        thread.join()
    assert seen == [True]


def test_overlapping_tasks():
    @compat.no_grad()
    async def covered():
        await asyncio.sleep(0)
        return records()

    async def with_block(turns):
        with compat.no_grad():
            for _ in range(turns):
                await asyncio.sleep(0)

    async def uncovered():
        return records()

    async def main():
        await asyncio.gather(with_block(1), with_block(2))
        return await asyncio.gather(covered(), uncovered())

    assert asyncio.run(main()) == [False, True]
