"""torch's layer functions check their arguments, so each is simply tried.

What one refuses goes to the definition, which promotes the dtypes or names the mistake.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.compiler import is_compiling

from compat._grad.higher_order import mode
from compat._ops.checks import REFUSALS

from . import overrides

Kernel = Callable[..., Any]


def is_mixed(x: Tensor, rest: tuple[Any, ...]) -> bool:
    return any(
        [isinstance(y, Tensor) and y.is_floating_point() and y.dtype != x.dtype for y in rest]
    )


def tried(
    function: Kernel, *, repeatable: bool = True, promotes: bool = False
) -> Callable[[Kernel], Kernel]:
    """Return a decorator that makes a kernel the override of `function` for floating tensors.

    Unless the kernel is `repeatable`, some derivative of it is missing or wrong, and `higher_order`
    takes the definition. One that `promotes` takes mixed dtypes, but by rules of its own.
    """

    def register(kernel: Kernel) -> Kernel:
        @overrides(function)
        def override(x: Any, *rest: Any) -> Any:
            if not (isinstance(x, Tensor) and x.is_floating_point()) or (
                not repeatable and mode.on
            ):
                return NotImplemented
            # The compiler lets no refusal be caught.
            if (promotes or is_compiling()) and is_mixed(x, rest):
                return NotImplemented
            try:
                return kernel(x, *rest)
            except torch.OutOfMemoryError:
                raise
            except (*REFUSALS, AssertionError, ZeroDivisionError):
                return NotImplemented

        return kernel

    return register
