"""Compares the batches a second of compat's loader with torch's, and times seeded draws."""

import statistics
import time

import numpy as np
from timing import compare, for_each_backend

import compat
import compat.data
import compat.torch


class Images:
    """Scales a stored image, as the cheapest real dataset would."""

    def __init__(self, count, side, to_tensor):
        self.count, self.to_tensor = count, to_tensor
        self.image = np.random.default_rng(0).integers(0, 256, (3, side, side), "uint8")

    def __len__(self):
        return self.count

    def __getitem__(self, index):
        return self.to_tensor(self.image * np.float32(1 / 255)), index % 10


def loaders(data, to_tensor):
    table = np.zeros((20_000, 64), "float32"), np.arange(20_000)
    datasets = {
        "rows of a table": data.TensorDataset(*map(to_tensor, table)),
        "32 x 32 images, as arrays": Images(10_000, 32, np.asarray),
        "32 x 32 images, as tensors": Images(10_000, 32, to_tensor),
        "224 x 224 images, as tensors": Images(1024, 224, to_tensor),
    }
    return {
        title: data.DataLoader(dataset, batch_size=64, shuffle=True, num_workers=2)
        for title, dataset in datasets.items()
    }


def batches_per_second(loader):
    start = time.perf_counter()
    return sum(1 for _ in loader) / (time.perf_counter() - start)


def report_loaders(backend, rounds=3):
    import torch

    print(f"\n{f'{backend.name} {backend.version}, two workers':48}{'torch /s':>12}{'ours/it':>8}")
    theirs, ours = loaders(torch.utils.data, torch.from_numpy), loaders(compat.data, compat.asarray)
    for title in ours:
        rates = [[batches_per_second(x[title]) for x in (theirs, ours)] for _ in range(rounds)]
        base = statistics.median(rate for rate, _ in rates)
        ratio = statistics.median(own / rate for rate, own in rates)
        print(f"{title:48}{base:12.0f}{ratio:8.2f}", flush=True)


def report_draws(backend):
    x = compat.ones((64, 128, 128))

    def after(seed, draw):
        return lambda: (seed(0), draw())

    draws = {
        "randn(50000, 768), torch's numbers": lambda: compat.torch.randn(50_000, 768),
        "dropout of a million, torch's numbers": lambda: compat.nn.functional.dropout(x),
    }
    seeds = compat.manual_seed, compat.torch.manual_seed
    with compat.torch.random.fork_rng():
        cases = {title: [after(seed, draw) for seed in seeds] for title, draw in draws.items()}
        return compare(backend, cases, rounds=3)


def report(backend):
    if "torch" in compat.available_backends():
        report_loaders(backend)
    return report_draws(backend)


if __name__ == "__main__":
    for_each_backend(report, __doc__)
