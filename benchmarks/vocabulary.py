"""Times `cross_entropy` over GPT-2's vocabulary, forward and backward, beside real torch's."""

import numpy as np
from timing import CPU_CLOCK, paired_times

import compat

CLASSES = 50_257
ROWS = (1, 4, 32, 256)
OPTIONS = {"plain": {}, "padded": {"ignore_index": 0}, "smoothed": {"label_smoothing": 0.1}}


def steps(rows, options):
    import torch

    rng = np.random.default_rng(0)
    scores = rng.standard_normal((rows, CLASSES), "float32") * 3
    classes = rng.integers(1, CLASSES, rows)
    classes[1::4] = 0
    theirs = torch.tensor(scores, requires_grad=True), torch.tensor(classes)
    ours = compat.asarray(scores, requires_grad=True), compat.asarray(classes)

    def native():
        theirs[0].grad = None
        torch.nn.functional.cross_entropy(*theirs, **options).backward()

    def step():
        compat.zero_grad(ours[0])
        compat.backward(compat.nn.functional.cross_entropy(*ours, **options))

    return native, step


def report(backend):
    if "torch" not in compat.available_backends():
        return
    print(f"\n{backend.name} {backend.version}: time over torch's, by the number of rows")
    print(" " * 12 + "".join(f"{rows:8}" for rows in ROWS))
    for title, options in OPTIONS.items():
        times = [paired_times(steps(rows, options), {}, 11, 0.02, CPU_CLOCK) for rows in ROWS]
        print(f"{title:12}" + "".join(f"{ours / theirs:8.2f}" for theirs, ours in times))


if __name__ == "__main__":
    report(compat.set_backend("paddle"))
