"""Timing that is fair where the machine's speed drifts: the candidates take turns."""

import argparse
import math
import sys
import time
import timeit
from operator import truediv
from statistics import median

import compat

CPU_CLOCK = time.perf_counter if sys.platform == "win32" else time.process_time
"""Leaves out the time that other processes take. Windows counts it too coarsely."""


def paired_times(statements, names, rounds, seconds=0.002, clock=time.perf_counter):
    """Return the seconds for one run of each statement, or `None` for one that fails.

    Each is the first statement's median time, scaled by the median ratio to it within a round.
    """
    timers = {}
    for position, statement in enumerate(statements):
        try:
            timer = timeit.Timer(statement, timer=clock, globals=names)
            timer.timeit(2)
        except Exception:
            if position < 2:  # the native call and ours must work
                raise
            continue
        timers[position] = timer
    number = max(1, round(seconds / min(timers[0].repeat(3, 1))))
    times = {position: [] for position in timers}
    for _ in range(rounds):
        for position, timer in timers.items():
            times[position].append(timer.timeit(number) / number)
    return [
        median(times[0]) * median(map(truediv, times[position], times[0]))
        if position in times
        else None
        for position in range(len(statements))
    ]


def geometric_mean(ratios):
    known = [ratio for ratio in ratios if ratio is not None]
    return math.exp(sum(map(math.log, known)) / len(known))


def compare(backend, cases, rounds=30, seconds=0.01):
    """Print and return, for each case of a baseline and ours, our time over the baseline's."""
    print(f"\n{f'{backend.name} {backend.version}':48}{'baseline µs':>12}{'ratio':>8}")
    ratios = {}
    for title, pair in cases.items():
        base, ours = paired_times(pair, {}, rounds, seconds)
        ratios[title] = ours / base
        print(f"{title:48}{base * 1e6:12.0f}{ratios[title]:8.2f}", flush=True)
    return ratios


def for_each_backend(report, description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("backends", nargs="*", default=compat.available_backends())
    for name in parser.parse_args().backends:
        report(compat.set_backend(name))
