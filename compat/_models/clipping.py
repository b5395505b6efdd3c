"""Gradient clipping. `foreach` is accepted for torch's sake, and left to the framework."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from compat._grad.flags import detach
from compat._ops.conversion import assign
from compat._ops.creation import zeros
from compat._ops.datatypes import astype, result_type
from compat._ops.elementwise import add, divide, isfinite, multiply
from compat._ops.linalg.norms import vector_norm
from compat._ops.promotion import constant
from compat._ops.selection import clip
from compat._ops.shapes import stack
from compat._registry.dispatch import adapter_of, is_tensor, require_same_framework
from compat._registry.overrides import overridable
from compat._typing import Tensor


def _listed(tensors: Tensor | Iterable[Tensor]) -> list[Tensor]:
    given: list[Tensor] = [tensors] if is_tensor(tensors) else list(tensors)
    if given:
        require_same_framework(adapter_of(given[0]), given)
    return given


def _gradients(parameters: list[Tensor]) -> list[Tensor]:
    found = [x.grad for x in {id(x): x for x in parameters}.values()]
    return [detach(gradient) for gradient in found if gradient is not None]


@overridable
def norms_of(tensors: list[Tensor], order: float) -> Sequence[Tensor]:
    return [vector_norm(x, ord=order) for x in tensors]


@overridable
def scale_in_place(tensors: list[Tensor], factor: Tensor) -> None:
    for x in tensors:
        assign(x, multiply(x, factor))


def get_total_norm(
    tensors: Tensor | Iterable[Tensor],
    norm_type: float = 2.0,
    error_if_nonfinite: bool = False,
    foreach: bool | None = None,
) -> Tensor:
    """Return the norm of all the tensors' elements, taken as one vector.

    Raises:
        RuntimeError: with `error_if_nonfinite`, if the norm is NaN or infinite.
    """
    given, order = [detach(x) for x in _listed(tensors)], float(norm_type)
    if not given:
        return zeros(())
    norm = vector_norm(stack(list(norms_of(given, order))), ord=order)
    if error_if_nonfinite and not isfinite(norm):
        raise RuntimeError("the norm of the gradients is non-finite, so they cannot be clipped")
    return norm


def clip_grads_with_norm_(
    parameters: Tensor | Iterable[Tensor],
    max_norm: float,
    total_norm: Tensor,
    foreach: bool | None = None,
) -> None:
    """Scale the gradients in place by `max_norm / total_norm`, if that is less than 1."""
    if gradients := _gradients(_listed(parameters)):
        norm = astype(total_norm, result_type(total_norm.dtype, "float32"), copy=False)
        scale_in_place(gradients, clip(divide(float(max_norm), add(norm, 1e-6)), max=1.0))


def clip_grad_norm_(
    parameters: Tensor | Iterable[Tensor],
    max_norm: float,
    norm_type: float = 2.0,
    error_if_nonfinite: bool = False,
    foreach: bool | None = None,
) -> Tensor:
    """Scale the gradients in place so that their joint norm is at most `max_norm`.

    Returns the norm from before.

    Raises:
        RuntimeError: with `error_if_nonfinite`, if the norm is NaN or infinite.
    """
    if not float(max_norm) >= 0:
        raise ValueError(f"max_norm cannot be negative, as {max_norm} is")
    given = _listed(parameters)
    gradients = _gradients(given)
    if given and not gradients:
        return constant(given[0], 0, (), "float32")
    norm = get_total_norm(gradients, norm_type, error_if_nonfinite)
    clip_grads_with_norm_(given, max_norm, norm)
    return norm


def clip_grad_value_(
    parameters: Tensor | Iterable[Tensor], clip_value: float, foreach: bool | None = None
) -> None:
    """Keep each element of each gradient from `-clip_value` to `clip_value`, in place."""
    for gradient in _gradients(_listed(parameters)):
        assign(gradient, clip(gradient, -float(clip_value), float(clip_value)))
