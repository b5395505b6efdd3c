"""Recognising an out-of-memory error, and recovering from it."""

from __future__ import annotations

import gc
import operator
import re
from collections.abc import Callable
from functools import partial, wraps
from typing import Concatenate, ParamSpec, TypeVar, overload

from compat._memory.stats import empty_cache

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

# As a driver or a vendor's library puts it, inside whichever error the framework raises.
_VENDOR_TEXTS = (
    r"\b(CUDA|HIP|XPU|NPU|MLU|MUSA|MPS backend)( driver)?( error(:|\(2\),))? out of memory",
    r"\b(CU|HIP|ROC)[A-Z]+_(STATUS_)?(ALLOC(ATION)?_FAILED|INTERNAL_ERROR_\w+_ALLOCATION_FAILED)",
    r"\b(CUDA_ERROR_OUT_OF_MEMORY|cudaErrorMemoryAllocation|hipErrorOutOfMemory)",
    r"_ERROR_OUT_OF_(DEVICE|HOST)_MEMORY|XDNN_NO_ENOUGH_WORKSPACE|XPUERR_NOMEM",
    r"ACL_ERROR_RT_MEMORY_ALLOCATION|Invalid buffer size: [\d.]+ [GM]i?B",
)
_FRAMEWORK_TEXTS = (
    r"DefaultCPUAllocator: (can't allocate|not enough) memory",
    # On a MIG slice, torch fails as it gathers the details for its out-of-memory message.
    r"NVML_SUCCESS == r INTERNAL ASSERT FAILED.*CUDACachingAllocator",
    r"ResourceExhaustedError|\(ResourceExhausted\)",
)


def is_oom(error: BaseException) -> bool:
    """Return whether `error` says that a device or the host ran out of memory.

    >>> import compat
    >>> compat.is_oom(RuntimeError("CUDA out of memory")), compat.is_oom(RuntimeError("no"))
    (True, False)
    """
    return isinstance(error, MemoryError) or is_framework_oom(error)


def is_framework_oom(error: BaseException) -> bool:
    """As `is_oom`, but false where Python or NumPy ran out."""
    if any(
        cls.__name__ == "OutOfMemoryError"
        and cls.__module__ in ("torch", "torch.cuda", "compat.torch")
        for cls in type(error).__mro__
    ):
        return True
    # Paddle wraps an error as OSError when it crosses a hook or a custom backward.
    return isinstance(error, (RuntimeError, MemoryError, OSError, SystemError)) and any(
        re.search(text, str(error)) for text in (*_FRAMEWORK_TEXTS, *_VENDOR_TEXTS)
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
