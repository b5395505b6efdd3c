"""Gradient clipping."""

from __future__ import annotations

from collections.abc import Iterable

from compat._ops.creation import zeros
from compat._registry.dispatch import adapter_of, is_tensor, require_same_framework
from compat._typing import Tensor


def clip_grad_norm_(
    parameters: Tensor | Iterable[Tensor],
    max_norm: float,
    norm_type: float = 2.0,
    error_if_nonfinite: bool = False,
    foreach: bool | None = None,
) -> Tensor:
    """Scale the gradients in place so that their joint norm is at most `max_norm`.

    Returns the norm from before. `foreach` is accepted for torch's sake, and left to the framework.

    Raises:
        RuntimeError: with `error_if_nonfinite`, if the norm is NaN or infinite.
    """
    if not float(max_norm) >= 0:
        raise ValueError(f"max_norm cannot be negative, as {max_norm} is")
    given: list[Tensor] = [parameters] if is_tensor(parameters) else list(parameters)
    if not given:
        return zeros(())
    adapter = adapter_of(given[0])
    require_same_framework(adapter, given)
    graded = list({id(x): x for x in given if x.grad is not None}.values())
    if not graded:
        return adapter.creation.full_beside(given[0], (), 0, adapter.FLOATS[0])
    return adapter.optim.clip_gradients(
        graded, float(max_norm), float(norm_type), error_if_nonfinite
    )
