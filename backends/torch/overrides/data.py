"""What a loader's worker asks of torch."""

import torch

from compat._data import threads

from . import overrides


@overrides(threads.use_one_thread)
def use_one_thread() -> None:
    torch.set_num_threads(1)
