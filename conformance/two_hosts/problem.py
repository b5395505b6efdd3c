"""A linear regression that every rank, and NumPy alone, can set up."""

import numpy as np

STEPS, RATE, MOMENTUM = 40, 0.02, 0.9
TIMEOUT = 25
PAUSE = 0.05  # in each step, so that the cut comes in mid-run


def batch(step, rank):
    rng = np.random.default_rng([step, rank])
    x = rng.standard_normal((8, 3))
    return x, x @ [[1.0], [-2.0], [0.5]] + rng.standard_normal((8, 1))
