"""A linear regression that every rank, and NumPy alone, can set up."""

import sys

import numpy as np

STEPS, RATE, MOMENTUM = 40, 0.02, 0.9
TIMEOUT = 25
PAUSE = 0.05  # in each step, so that the cut comes in mid-run


def note_failure(path):
    """Have an uncaught error leave a file, whose time is when the wait gave up."""

    def hook(kind, error, traceback):
        path.write_text(str(error))
        sys.__excepthook__(kind, error, traceback)

    sys.excepthook = hook


def batch(step, rank):
    rng = np.random.default_rng([step, rank])
    x = rng.standard_normal((8, 3))
    return x, x @ [[1.0], [-2.0], [0.5]] + rng.standard_normal((8, 1))
