"""Shows a limit of Paddle on the CPU: a rank that is 30 seconds late breaks its own kind of group.

A group that compat started waits for its `timeout`. This takes a minute, most of it asleep.

    python conformance/late_rank.py
"""

import os
import socket
import time

import paddle

import compat
from compat import distributed, torch

LATE = 35


def natively(rank, port):
    os.environ.update(PADDLE_TRAINER_ID=str(rank), PADDLE_TRAINERS_NUM="2")
    os.environ.update(PADDLE_MASTER=f"127.0.0.1:{port}", PADDLE_DISTRI_BACKEND="gloo")
    os.environ.update(PADDLE_CURRENT_ENDPOINT=f"127.0.0.1:{port}")
    paddle.distributed.init_parallel_env()


def by_compat(rank, port):
    os.environ.update(RANK=str(rank), WORLD_SIZE="2")
    distributed.init("cpu", timeout=2 * LATE)


def work(rank, start, port):
    os.environ.update(MASTER_ADDR="127.0.0.1", MASTER_PORT=str(port), GLOO_SOCKET_IFNAME="lo")
    start(rank, port)
    time.sleep(LATE * rank)
    try:
        total = distributed.all_reduce(compat.ones(1)).item()
    except RuntimeError:
        total = None
    assert total == (2 if start is by_compat else None), f"{start.__name__} gave {total}"
    print(f"started {start.__name__}, rank {rank} {'goes on' if total else 'fails'}", flush=True)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


if __name__ == "__main__":
    compat.set_backend("paddle")
    groups = [
        torch.multiprocessing.start_processes(work, (start, free_port()), 2, False, False, "fork")
        for start in (natively, by_compat)
    ]
    for group in groups:
        while not group.join():
            pass
