"""Recognising an out-of-memory error, and recovering from it."""

from __future__ import annotations

import gc
import operator
from collections.abc import Callable
from functools import partial, wraps
from typing import Concatenate, ParamSpec, TypeVar, overload

from compat._memory.stats import empty_cache

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_RUNTIME_TEXTS = (
    "DefaultCPUAllocator: can't allocate memory",
    "DefaultCPUAllocator: not enough memory",
    *(f"{kind} out of memory" for kind in ("CUDA", "HIP", "XPU", "NPU", "MLU", "MPS backend")),
    *(f"{kind} error: out of memory" for kind in ("CUDA", "HIP")),
    *(f"{library}_STATUS_ALLOC_FAILED" for library in ("CUBLAS", "CUDNN")),
)
# Paddle wraps an error as OSError when it crosses a hook or a custom backward.
_PADDLE_TEXTS = ("ResourceExhaustedError", "(ResourceExhausted)", "CUDA error(2), out of memory")


def is_oom(error: BaseException) -> bool:
    """Return whether `error` says that a device or the host ran out of memory."""
    if isinstance(error, MemoryError):
        return True
    if any(
        (cls.__module__.partition(".")[0], cls.__name__) == ("torch", "OutOfMemoryError")
        for cls in type(error).__mro__
    ):
        return True
    if isinstance(error, RuntimeError):
        return any(text in str(error) for text in _RUNTIME_TEXTS)
    return isinstance(error, (OSError, SystemError)) and any(
        text in str(error) for text in _PADDLE_TEXTS
    )


@overload
def retry_on_oom(
    fn: Callable[Concatenate[int, Arguments], Result], *, batch_size: int
) -> Callable[Arguments, Result]: ...
@overload
def retry_on_oom(
    fn: None = None, *, batch_size: int
) -> Callable[[Callable[Concatenate[int, Arguments], Result]], Callable[Arguments, Result]]: ...
def retry_on_oom(fn: Callable[..., object] | None = None, *, batch_size: int) -> object:
    """Return a function that calls `fn(batch_size, *args, **kwargs)`, halving it until it fits.

    After running out of memory it frees what the failed try held and empties the cache. Other
    errors pass through at once, and so does running out with a batch of 1. Each call starts
    again from `batch_size`. Without `fn` this is a decorator.
    """
    if operator.index(batch_size) < 1:
        raise ValueError(f"batch_size must be at least 1, not {batch_size}")
    if fn is None:
        return partial(retry_on_oom, batch_size=batch_size)

    @wraps(fn)
    def retrying(*args: object, **kwargs: object) -> object:
        size = batch_size
        while True:
            try:
                return fn(size, *args, **kwargs)
            except Exception as error:
                if size == 1 or not is_oom(error):
                    raise
            # Only here, outside the handler, has the traceback let go of the failed try's tensors.
            gc.collect()
            empty_cache()
            size //= 2

    return retrying
