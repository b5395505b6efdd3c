"""Timing that is fair on a busy machine: the candidates take turns, and each keeps its best."""

import math
import timeit


def best_times(statements, names, rounds, seconds=0.002):
    """Return the seconds for one run of each statement, or `None` for one that fails."""
    timers = {}
    for position, statement in enumerate(statements):
        try:
            timer = timeit.Timer(statement, globals=names)
            timer.timeit(2)
        except Exception:
            if position < 2:  # the native call and ours must work
                raise
            continue
        timers[position] = timer
    number = max(1, round(seconds / min(timers[0].repeat(3, 1))))
    best = dict.fromkeys(timers, math.inf)
    for _ in range(rounds):
        for position, timer in timers.items():
            best[position] = min(best[position], timer.timeit(number) / number)
    return [best.get(position) for position in range(len(statements))]


def geometric_mean(ratios):
    known = [ratio for ratio in ratios if ratio is not None]
    return math.exp(sum(map(math.log, known)) / len(known))
