"""Ways to mend a kernel whose second or third derivative Paddle lacks, inside `higher_order`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from compat._grad.higher_order import repaired
from compat._ops.derivatives import Kernel, Rule, as_linear, with_rule
from compat._typing import Tensor

from .dtypes import DIFFERENTIABLE


def ruled(kernel: Kernel, rule: Rule) -> Kernel:
    return repaired(kernel, with_rule(kernel, rule))


def linear(kernel: Kernel, count: int = 1) -> Kernel:
    return repaired(kernel, as_linear(kernel, count))


def joining(kernel: Callable[[Sequence[Tensor], int], Any]) -> Kernel:
    """Paddle cannot differentiate a join twice if one of its parts is a constant."""

    def flagged(x: Tensor) -> Tensor:
        if x.stop_gradient and x.dtype in DIFFERENTIABLE:
            x = x.detach()
            x.stop_gradient = False
        return x

    def repair(tensors: Sequence[Tensor], axis: int) -> Tensor:
        constant = all([x.stop_gradient for x in tensors])
        return kernel(tensors if constant else [flagged(x) for x in tensors], axis)

    return repaired(kernel, repair)
