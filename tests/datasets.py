"""Datasets that a spawned worker can import. They need no framework of their own."""

import os
import random
import signal
import time

import numpy as np


class Numbers:
    """Sample `i` is `i`, after `action(i)`."""

    def __init__(self, count, action=None):
        self.count, self.action = count, action

    def __len__(self):
        return self.count

    def __getitem__(self, index):
        result = self.action and self.action(index)
        return index if result is None else result


def process_id(index):
    return os.getpid()


def host_draws(index):
    return random.random(), np.random.rand()


def fail_at_two(index):
    if index == 2:
        raise KeyError("sample two")


def die_at_two(index):
    if index == 2:
        os.kill(os.getpid(), signal.SIGKILL)


def stall_at_zero(index):
    if index == 0:
        time.sleep(600)
