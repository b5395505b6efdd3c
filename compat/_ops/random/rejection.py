"""Samplers that try until a draw is accepted, one value at a time.

How many numbers each uses decides all that follow, so they make the same tries as torch's do.
"""

from __future__ import annotations

from math import ceil, exp, floor, inf, isfinite, lgamma, log, log1p, nan, sqrt

from compat._ops.random.streams import TorchStream

_SMALL_MEAN = 10
_THIRD = 11184811 / 2**25  # in float32, as torch has it


def gamma(stream: TorchStream, shape: float) -> float:
    """Marsaglia and Tsang's method (2000): a normal value, cubed."""
    if not 0 < shape < inf:
        return shape if shape >= 0 else nan
    if shape < 1:
        shrink: float = (1 - stream.next_uniform()) ** (1 / shape)
        return shrink * gamma(stream, shape + 1)
    centre = shape - _THIRD
    while True:
        z = stream.next_normal()
        cube = (1 + z / sqrt(9 * centre)) ** 3
        if cube > 0 and log(1 - stream.next_uniform()) < z * z / 2 + centre * (
            1 - cube + log(cube)
        ):
            return centre * cube


def poisson(stream: TorchStream, rate: float) -> float:
    """Count arrivals if they are few, and otherwise use Hörmann's transformed rejection (1993)."""
    if rate == 0 or not isfinite(rate):
        return rate
    if rate < _SMALL_MEAN:
        arrivals, product, limit = 0, stream.next_uniform(), exp(-rate)
        while product > limit:
            arrivals, product = arrivals + 1, product * stream.next_uniform()
        return arrivals
    b = 0.931 + 2.53 * sqrt(rate)
    a, height = 0.02483 * b - 0.059, 1.1239 + 1.1328 / (b - 3.4)
    while True:
        k, density, is_sure = _propose(stream, a, b, rate + 0.43, 0.9277 - 3.6224 / (b - 2))
        if is_sure or (k >= 0 and log(density * height) <= k * log(rate) - rate - lgamma(k + 1)):
            return k


def binomial(stream: TorchStream, count: float, p: float) -> float:
    """Count waits between successes if they are few, and otherwise reject as `poisson` does."""
    if count <= 0 or p <= 0:
        return 0
    if not isfinite(count + p):
        return nan
    if p > 0.5:
        return count - binomial(stream, count, 1 - p)
    if count * p < _SMALL_MEAN:
        successes, trials = -1, 0
        while trials <= count:
            successes += 1
            trials += ceil(min(log(stream.next_uniform()) / log1p(-p), 2 * count + 1))
        return successes

    def log_mass(k: int) -> float:
        return k * log(p / (1 - p)) - lgamma(k + 1) - lgamma(count - k + 1)

    deviation = sqrt(count * p * (1 - p))
    b = 1.15 + 2.53 * deviation
    a, height = 0.0248 * b + 0.01 * p - 0.0873, (2.83 + 5.1 / b) * deviation
    peak = log_mass(floor((count + 1) * p))
    while True:
        k, density, is_sure = _propose(stream, a, b, count * p + 0.5, 0.92 - 4.2 / b)
        if 0 <= k <= count and (is_sure or log(density * height) <= log_mass(k) - peak):
            return k


def _propose(
    stream: TorchStream, a: float, b: float, centre: float, sure_below: float
) -> tuple[int, float, bool]:
    """Return a count from Hörmann's hat, a height under the hat, and if that surely passes."""
    offset, level = stream.next_uniform() - 0.5, stream.next_uniform()
    margin = 0.5 - abs(offset)
    k = floor((2 * a / margin + b) * offset + centre)
    return k, level / (a / margin**2 + b), margin >= 0.07 and level <= sure_below
