"""Several processes, on `torch.distributed` or `paddle.distributed`.

In a single process every call works, as in a world of one.
"""

from compat._distributed.collectives import (
    all_gather,
    all_gather_object,
    all_reduce,
    barrier,
    broadcast,
)
from compat._distributed.group import get_rank, get_world_size, init, is_initialized, shutdown
from compat._distributed.parallel import data_parallel
from compat._distributed.spawning import spawn

__all__ = [
    "all_gather",
    "all_gather_object",
    "all_reduce",
    "barrier",
    "broadcast",
    "data_parallel",
    "get_rank",
    "get_world_size",
    "init",
    "is_initialized",
    "shutdown",
    "spawn",
]
