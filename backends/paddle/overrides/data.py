"""What a loader's worker asks of Paddle."""

from paddle.base import core

from compat._data import threads

from . import overrides


@overrides(threads.use_one_thread)
def use_one_thread() -> None:
    core.set_num_threads(1)
