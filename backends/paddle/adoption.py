"""What adopted code needs of Paddle."""

from __future__ import annotations

from functools import cache
from typing import Any

from compat._contract.adoption import Function

from .layouts import are_in_order as are_in_order
from .versions import IS_CURRENT, too_old

# The bytecode tracer replays side effects, and gets those of our guards wrong.
if IS_CURRENT:
    from paddle.jit.sot import psdb, utils

    traced_functions = utils.StepInfoManager().step_record
    stop_tracing = psdb.fallback


def require_support() -> None:
    if not IS_CURRENT:
        raise too_old("running torch code", "3.3")


@cache
def _marks() -> dict[str, Any]:
    from paddle.jit.marker import unified

    return dict(vars(unified(lambda: None, for_sot=False, for_ast=True)))


def rewritten(function: Function, /) -> Function:
    # The mark is made once, since a closure in a loop is marked each time.
    function.__dict__.update(_marks())
    return function
