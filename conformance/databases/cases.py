"""What the three databases have in common: entries, which yield cases."""

import random
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
import torch


class Case(NamedTuple):
    group: str  # the dtype, layout and variant
    arguments: Any  # for the report
    run: Callable  # from a side to its results


class Entry(NamedTuple):
    database: str
    label: str
    is_present: Callable  # on a side
    cases: Callable[["Sampler"], Iterator[Case]]
    elementwise: bool = False


class Sampler(NamedTuple):
    """Chooses at most `limit` samples of each group, or all of them if that is 0."""

    limit: int
    seed: int

    def choose(self, group, generate):
        torch.default_generator.manual_seed(self.seed)
        random.seed(self.seed)
        np.random.seed(self.seed)
        samples = list(generate())
        if 0 < self.limit < len(samples):
            return random.Random(f"{group} {self.seed}").sample(samples, self.limit)
        return samples


def leaves_of(tree):
    if isinstance(tree, (dict, list, tuple)):
        items = tree.values() if isinstance(tree, dict) else tree
        return [leaf for item in items for leaf in leaves_of(item)]
    return [tree]


def dtype_name(dtype):
    return str(dtype).rpartition(".")[2].lower()


def describe(value):
    """Return arguments in short: tensors by dtype and shape, and the smallest with their values."""
    if isinstance(value, torch.Tensor):
        is_small = value.layout == torch.strided and not value.is_meta and 0 < value.numel() <= 3
        text = f"{dtype_name(value.dtype)}{list(value.shape)}"
        return f"{text}={value.tolist()}" if is_small else text
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}={describe(item)}" for key, item in value.items()) + "}"
    if isinstance(value, (list, tuple)):
        return "(" + ", ".join(map(describe, value)) + ")"
    return repr(value)
