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
from ._elementwise import FLOATS, DTypes

Kernel = Callable[..., Any]


def is_mixed(x: Tensor, rest: tuple[Any, ...]) -> bool:
    return any(
        [isinstance(y, Tensor) and y.is_floating_point() and y.dtype != x.dtype for y in rest]
    )


def tried(
    function: Kernel, *, repeatable: bool = True, promotes: bool = False, dtypes: DTypes = FLOATS
) -> Callable[[Kernel], Kernel]:
    """Return a decorator that makes a kernel the override of `function` for tensors of `dtypes`.

    Unless the kernel is `repeatable`, some derivative of it is missing or wrong, and `higher_order`
    takes the definition. One that `promotes` takes mixed dtypes, but by rules of its own.
    """

    # A function of one tensor has no dtypes to mix, and is spared the question.
    hints = [hint for name, hint in function.__annotations__.items() if name != "return"]
    may_mix = any(["Tensor" in str(hint) or "Any" in str(hint) for hint in hints[1:]])

    def register(kernel: Kernel) -> Kernel:
        @overrides(function)
        def override(x: Any, *rest: Any) -> Any:
            if not (isinstance(x, Tensor) and x.dtype in dtypes) or (not repeatable and mode.on):
                return NotImplemented
            # The compiler lets no refusal be caught.
            if may_mix and (promotes or is_compiling()) and is_mixed(x, rest):
                return NotImplemented
            try:
                return kernel(x, *rest)
            except torch.OutOfMemoryError:
                raise
            except (*REFUSALS, AssertionError, ZeroDivisionError):
                return NotImplemented

        return kernel

    return register
