"""`torch.utils.checkpoint`."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from functools import partial, reduce
from typing import Any

from compat._grad import flags
from compat._registry.dispatch import is_tensor
from compat._transforms.checkpoint import run_twice
from compat.torch import _modules

Contexts = tuple[AbstractContextManager[Any], AbstractContextManager[Any]]


def noop_context_fn() -> Contexts:
    """Return a block for each of the two runs, neither of which does anything."""
    return nullcontext(), nullcontext()


def checkpoint(
    function: Callable[..., Any],
    *args: Any,
    use_reentrant: bool | None = None,
    context_fn: Callable[[], Contexts] = noop_context_fn,
    determinism_check: str = "default",
    debug: bool = False,
    early_stop: bool = True,
    preserve_rng_state: bool = True,
    **kwargs: Any,
) -> Any:
    """Return `function(*args, **kwargs)`, and run it again in the backward pass to save memory.

    It always acts as with `use_reentrant=False`. On Paddle the second run never stops early.
    """
    first, later = context_fn()
    blocks = iter([first])

    def run(*given: Any, **named: Any) -> Any:
        with next(blocks, later):
            return function(*given, **named)

    return run_twice(run, args, kwargs, same_draws=preserve_rng_state, updates_again=True)


def _in_turn(functions: list[Callable[[Any], Any]], x: Any) -> Any:
    return reduce(lambda value, function: function(value), functions, x)


def checkpoint_sequential(
    functions: Iterable[Callable[[Any], Any]],
    segments: int,
    input: Any,
    use_reentrant: bool | None = None,
    *,
    preserve_rng_state: bool = True,
) -> Any:
    """Apply `functions` in turn, with a checkpoint round each of the `segments` but the last."""
    steps = list(functions)
    if not 0 < segments <= len(steps):
        raise ValueError(f"cannot make {segments} segments of {len(steps)} functions")
    length = len(steps) // segments
    for _ in range(segments - 1):
        segment, steps = partial(_in_turn, steps[:length]), steps[length:]
        input = checkpoint(segment, input, preserve_rng_state=preserve_rng_state)
    return _in_turn(steps, input)


def detach_variable(inputs: tuple[Any, ...]) -> tuple[Any, ...]:
    """Return each tensor as a new leaf that takes gradients if that did."""
    return tuple(
        flags.set_requires_grad(flags.detach(x), flags.requires_grad(x)) if is_tensor(x) else x
        for x in inputs
    )


__getattr__ = _modules.complete(__name__)
