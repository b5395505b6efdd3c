"""A search along a line for a step that meets the strong Wolfe conditions, with torch's steps."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, NamedTuple


class Point(NamedTuple):
    """The function at one step along the line."""

    step: float
    value: float
    slope: float
    gradient: Any = None


def cubic_minimum(a: Point, b: Point, bounds: tuple[float, float] | None = None) -> float:
    """Return where the cubic through two points is least, within `bounds` or between them."""
    a, b = (a, b) if a.step <= b.step else (b, a)
    low, high = bounds or (a.step, b.step)
    try:
        bend = a.slope + b.slope - 3 * (a.value - b.value) / (a.step - b.step)
        root = math.sqrt(bend * bend - a.slope * b.slope)
        share = (b.slope + root - bend) / (b.slope - a.slope + 2 * root)
    except (ValueError, ZeroDivisionError):  # the cubic has no minimum
        return (low + high) / 2
    best = b.step - (b.step - a.step) * share
    return (low + high) / 2 if math.isnan(best) else min(max(best, low), high)


def strong_wolfe(
    at: Callable[[float], Point],
    start: Point,
    step: float,
    *,
    decrease: float = 1e-4,
    curvature: float = 0.9,
    narrowest: float = 0.0,
    tries: int = 25,
) -> tuple[Point, int]:
    """Return the best point, and how many were evaluated: the first and at most `tries` more.

    The step grows until a minimum is enclosed, and that interval shrinks down to `narrowest`.
    """

    def is_too_high(point: Point) -> bool:
        return point.value > start.value + decrease * point.step * start.slope

    def is_flat(point: Point) -> bool:
        return abs(point.slope) <= -curvature * start.slope

    last, new, count = start, at(step), 1
    while count <= tries:
        if is_too_high(new) or (count > 2 and new.value >= last.value):
            break
        if is_flat(new):
            return new, count
        if new.slope >= 0:
            break
        further = new.step + 0.01 * (new.step - last.step), 10 * new.step
        last, new, count = new, at(cubic_minimum(last, new, further)), count + 1
    else:
        last = start
    best, other = (last, new) if last.value <= new.value else (new, last)
    was_near_an_end = False
    while count <= tries and abs(best.step - other.step) >= narrowest:
        low, high = sorted((best.step, other.step))
        step, margin = cubic_minimum(best, other), 0.1 * (high - low)
        is_near_an_end = min(high - step, step - low) < margin
        if is_near_an_end and (was_near_an_end or not low < step < high):
            step = high - margin if high - step < step - low else low + margin
            is_near_an_end = False
        new, count, was_near_an_end = at(step), count + 1, is_near_an_end
        if is_too_high(new) or new.value >= best.value:
            best, other = (new, best) if new.value < best.value else (best, new)
        elif is_flat(new):
            return new, count
        else:
            best, other = new, best if new.slope * (other.step - best.step) >= 0 else other
    return best, count
